"""Replacement of detected credentials with placeholders such as `[card-ending-4242]` and `[key-3fa9c1d2]`.

One value always gets one placeholder, so masked texts can still be compared. The values are remembered, in memory and
for the whole process: a key that was recognised by its label is then masked wherever it appears, and a placeholder that
is typed into a field or a URL stands for its value.
"""

import hashlib
import re
import secrets
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from surefoot.core.credentials import PLACEHOLDER, Match, extract_digits, find_credentials
from surefoot.core.errors import SurefootError
from surefoot.core.urls import remove_userinfo

URL_FIELDS = frozenset({"url", "destination_url", "href"})
"""Record fields that hold a page's URL. They lose their user name and password, so that they stay parsable."""
_MAX_REMEMBERED = 10_000
_MAX_RECENT = 200
_MAX_CACHED_LENGTH = 20_000
_MIN_CREDENTIAL_TEXT_LENGTH = 8
_PASSWORD_SALT = secrets.token_bytes(16)
"""A password can be guessed from an unsalted digest. A key cannot."""

_values_by_placeholder: dict[str, dict[str, str]] = {}
"""For each placeholder name, the latest spelling of each value. Two cards can end in the same digits."""
_recent_keys: dict[str, None] = {}
_is_card_by_digits: dict[str, bool] = {}
_find_cached = lru_cache(maxsize=256)(find_credentials)


def find_sensitive(text: str) -> list[Match]:
    """Return the credentials in `text`, in order and without overlaps. Their kinds are card, key and password."""
    matches = _detect_and_remember(text)
    for key in [key for key in _recent_keys if key in text]:
        matches += [Match(*match.span(), "key") for match in re.finditer(re.escape(key), text)]
    result: list[Match] = []
    for match in sorted(matches, key=lambda match: (match.start, -match.end)):
        if not result or match.start >= result[-1].end:
            result.append(match)
    return result


def mask_text(text: str) -> str:
    if len(text) < _MIN_CREDENTIAL_TEXT_LENGTH:
        return text
    parts, position = [], 0
    for start, end, kind in find_sensitive(text):
        parts += [text[position:start], _create_placeholder(kind, text[start:end])]
        position = end
    return "".join(parts) + text[position:]


def mask_data(data: Any) -> Any:
    """Mask each string in JSON-like `data`. A dictionary key counts as the label of its value."""
    for label, text in _iterate_strings(data):
        note_labelled_value(label, text)
    return _mask_strings(data)


def note_labelled_value(label: str, value: str) -> None:
    """Remember `value` as a credential if it is one by itself or after `label`."""
    if len(value) >= _MIN_CREDENTIAL_TEXT_LENGTH:
        _detect_and_remember(value if " " in value else f"{label}: {value}")


def note_masked_value(masked_text: str, value: str) -> None:
    """Remember `value` as a key if another process masked it as one. That process knew it by its label."""
    if masked_text.startswith("[key-") and masked_text == _create_placeholder("key", value):
        _insert_bounded(_recent_keys, value, None, _MAX_RECENT)


def unmask_text(text: str) -> str:
    """Replace each placeholder with its value. Raise SurefootError for one whose value is unknown or ambiguous."""

    def get_value(match: re.Match[str]) -> str:
        values = list(_values_by_placeholder.get(match["name"], {}).values())
        if len(values) != 1:
            cause = f"{len(values)} different values" if values else "a value that this process has not seen"
            raise SurefootError(f"[{match['name']}] is a mask for {cause}. Give the value itself, or read it again.")
        return values[0]

    return PLACEHOLDER.sub(get_value, text)


def get_recent_values() -> list[str]:
    """Return the card numbers and keys that were masked last."""
    recent = islice(reversed(_values_by_placeholder.items()), _MAX_RECENT)
    return [value for name, values in recent if not name.startswith("password") for value in values.values()]


def _detect_and_remember(text: str) -> list[Match]:
    matches = []
    for match in (_find_cached if len(text) <= _MAX_CACHED_LENGTH else find_credentials)(text):
        value = text[match.start : match.end]
        if match.kind in ("key", "password"):
            matches.append(match)
            if match.kind == "key":
                _insert_bounded(_recent_keys, value, None, _MAX_RECENT)
            continue
        digits = extract_digits(value)
        if match.kind == "card" or (match.kind == "identifier" and digits not in _is_card_by_digits):
            _insert_bounded(_is_card_by_digits, digits, match.kind == "card", _MAX_REMEMBERED)
        if _is_card_by_digits.get(digits, True):
            matches.append(match._replace(kind="card"))
    return matches


def _create_placeholder(kind: str, value: str) -> str:
    if kind == "card":
        identity = extract_digits(value)
        name, value = f"card-ending-{identity[-4:]}", re.sub(r"%20|\+", " ", value)
    else:
        salt = _PASSWORD_SALT if kind == "password" else b""
        identity, name = value, f"{kind}-{hashlib.sha256(salt + value.encode(errors='replace')).hexdigest()[:8]}"
    values = _values_by_placeholder.get(name, {}) | {identity: value}
    _insert_bounded(_values_by_placeholder, name, values, _MAX_REMEMBERED)
    return f"[{name}]"


def _insert_bounded[Value](table: dict[str, Value], key: str, value: Value, max_size: int) -> None:
    """Make `key` the newest entry, and evict the oldest one beyond `max_size`."""
    table.pop(key, None)
    table[key] = value
    if len(table) > max_size:
        del table[next(iter(table))]


def _iterate_strings(data: Any, label: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(data, str):
        yield label, data
    elif isinstance(data, dict):
        for key, value in data.items():
            yield from _iterate_strings(value, str(key))
    elif isinstance(data, list | tuple):
        for value in data:
            yield from _iterate_strings(value, label)


def _mask_strings(data: Any, field: str = "") -> Any:
    if isinstance(data, str):
        return mask_text(remove_userinfo(data) if field in URL_FIELDS else data)
    if isinstance(data, dict):
        return {key: _mask_strings(value, key) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_mask_strings(value) for value in data]
    return data
