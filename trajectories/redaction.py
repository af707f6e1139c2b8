"""Replaces secrets and personal data with placeholders such as `<email_1>`. Equal values get the same placeholder."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote as encode
from urllib.parse import unquote_plus

from surefoot.core import lexicon, pii, templates
from surefoot.core.storage.redaction import EXEMPT_FIELDS
from surefoot.core.urls import is_random, is_session_key
from surefoot.trajectories.invariants import compile_pattern
from surefoot.trajectories.model import Step, Trajectory

PLACEHOLDER_PATTERN = re.compile(r"<(\w+_\d+)>")

_EXEMPT_FIELD_NAMES = EXEMPT_FIELDS | {"source", "placeholders", "discriminator"}
"""Fields whose values Surefoot generates, and which never contain page or agent text."""
_QUERY_PAIR = re.compile(r"[?&;#]([\w.-]{1,40})=([^\s&#;\"'<>]+)")
_CREDENTIAL = re.compile(r"://([^\s/@]+)(?=@)|\bBearer ([\w.~+/=-]{12,})|(?<![\w-])(eyJ[\w-]{8,}\.[\w-]+\.[\w-]*)")
_LONG_WORD = re.compile(r"[\w-]{16,}", re.ASCII)
_URL_COMPONENT = re.compile(r"(?<=[=/])[^\s/?&=#\"]+")
_MIN_TOKEN_LENGTH = 6
"""A shorter token is indistinguishable from ordinary text, so it is replaced only where its context identifies it."""

Span = tuple[int, int, str]
"""The start offset, end offset and kind of a private value."""


def redact_trajectory(
    trajectory: Trajectory,
    patterns: Sequence[str] = (),
    secrets: Iterable[str] = (),
    redact_secrets: Callable[[str], str] = str,
) -> Trajectory:
    """Return `trajectory` with its private values replaced.

    `patterns` are the user's regular expressions, `secrets` are known values, and `redact_secrets` removes the secrets
    of a vault.
    """
    data = _map_strings(trajectory.model_dump(), redact_secrets)
    redactor = _Redactor([compile_pattern(pattern) for pattern in patterns])
    for secret in secrets:
        redactor.add_value("secret", secret)
    _map_strings(data, redactor.collect_values)
    for step, step_data in zip(trajectory.steps, data["steps"], strict=True):
        if kind := _classify_private_field(step):
            redactor.add_value(kind, step_data["value"])
            step_data["value"] = redactor.get_placeholder(kind, step_data["value"])
    data = _map_strings(data, redactor.redact_text)
    return Trajectory.model_validate(
        data | {"placeholders": sorted({*trajectory.placeholders, *redactor.placeholder_names.values()})}
    )


def map_trajectory_strings(trajectory: Trajectory, transform: Callable[[str], str]) -> Trajectory:
    """Return `trajectory` with `transform` applied to every string that came from a page or an agent."""
    return Trajectory.model_validate(_map_strings(trajectory.model_dump(), transform))


def _map_strings(data: Any, transform: Callable[[str], str], key: str = "") -> Any:
    if key in _EXEMPT_FIELD_NAMES:
        return data
    if isinstance(data, dict):
        return {name: _map_strings(value, transform, "" if key == "attrs" else name) for name, value in data.items()}
    if isinstance(data, list):
        return transform("\n".join(data)) if key == "text" else [_map_strings(value, transform) for value in data]
    if key == "value" and data:
        return templates.map_literals(data, lambda text: templates.escape(transform(text)))
    return transform(data) if isinstance(data, str) else data


def _classify_private_field(step: Step) -> str | None:
    """Return the kind of private field that `step` typed a number into, such as `phone`, whatever its format."""
    if (
        step.action not in ("fill", "type")
        or not step.target
        or not re.fullmatch(r"[^<{]*\d\d[^<{]*", step.value or "")
    ):
        return None
    match = lexicon.PRIVATE_FIELD_LABEL.search(
        " ".join([step.target.name or step.target.nearby_text, *step.target.attrs.values()])
    )
    return match and match.lastgroup


class _Redactor:
    """Makes two passes, `collect_values` and `redact_text`, since a value can appear before the context that identifies
    it.
    """

    def __init__(self, patterns: list[re.Pattern[str]]) -> None:
        self.placeholder_names: dict[tuple[str, str], str] = {}
        self._patterns = patterns
        self._existing_names: set[str] = set()
        self._counts_by_kind: Counter[str] = Counter()
        self._values_by_spelling: dict[str, tuple[str, str]] = {}
        """The kind and value for each spelling."""
        self._lengths_by_prefix: dict[str, set[int]] = {}
        """The lengths of those spellings by their first three characters, so that one pass finds them all."""
        self._kinds_by_digits: dict[str, str] = {}

    def add_value(self, kind: str, value: str, min_length: int = 4) -> None:
        if len(value) < min_length:
            return
        if kind in ("phone", "card"):
            self._kinds_by_digits[_normalize_value(kind, value)] = kind
        for spelling in (value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]):
            self._values_by_spelling.setdefault(spelling, (kind, value))
            self._lengths_by_prefix.setdefault(spelling[:3], set()).add(len(spelling))

    def collect_values(self, text: str) -> str:
        self._existing_names.update(PLACEHOLDER_PATTERN.findall(text))
        for start, end, kind in self._find_by_pattern(text):
            if not PLACEHOLDER_PATTERN.search(text, start, end):
                self.add_value(kind, text[start:end], _MIN_TOKEN_LENGTH if kind == "token" else 3)
        for part in _URL_COMPONENT.findall(text):
            if (decoded := unquote_plus(part)) != part and "@" not in part:
                self.collect_values(decoded)
        return text

    def redact_text(self, text: str) -> str:
        text = _URL_COMPONENT.sub(self._redact_url_component, text)
        placeholder_offsets = {
            offset for match in PLACEHOLDER_PATTERN.finditer(text) for offset in range(*match.span())
        }
        parts, offset = [], 0
        for start, end, kind in _merge_spans([*self._find_known_values(text), *self._find_by_pattern(text)]):
            if not placeholder_offsets.issuperset(range(start, end)):
                parts += [
                    text[offset:start],
                    self.get_placeholder(*self._values_by_spelling.get(text[start:end], (kind, text[start:end]))),
                ]
                offset = end
        return "".join(parts) + text[offset:]

    def get_placeholder(self, kind: str, value: str) -> str:
        key = (kind, _normalize_value(kind, value))
        while key not in self.placeholder_names:
            self._counts_by_kind[kind] += 1
            if (name := f"{kind}_{self._counts_by_kind[kind]}") not in self._existing_names:
                self.placeholder_names[key] = name
        return f"<{self.placeholder_names[key]}>"

    def _redact_url_component(self, match: re.Match[str]) -> str:
        decoded = unquote_plus(match[0])
        if decoded == match[0] or "@" in match[0] or (replaced := self.redact_text(decoded)) == decoded:
            return match[0]
        return encode(replaced, safe="<>", errors="replace")

    def _find_by_pattern(self, text: str) -> Iterator[Span]:
        for kind, start, value in pii.find_pii(text):
            yield start, start + len(value), kind
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                groups = [name for name, value in match.groupdict().items() if value]
                yield from ((*match.span(name), name) for name in groups)
                if match[0] and not groups:
                    yield *match.span(), "private"
        for match in _QUERY_PAIR.finditer(text):
            if is_session_key(match[1]) and not (match[1] == "state" and match[2].isalpha()):
                yield *match.span(2), "token"
        yield from ((*match.span(match.lastindex or 0), "token") for match in _CREDENTIAL.finditer(text))
        yield from ((*match.span(), "token") for match in _LONG_WORD.finditer(text) if is_random(match[0]))

    def _find_known_values(self, text: str) -> Iterator[Span]:
        for start in range(len(text) if self._lengths_by_prefix else 0):
            for length in self._lengths_by_prefix.get(text[start : start + 3], ()):
                end = start + length
                is_whole_word = not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
                if (
                    end <= len(text)
                    and (known_value := self._values_by_spelling.get(text[start:end]))
                    and (is_whole_word or length >= 8)
                ):
                    yield start, end, known_value[0]
        for match in re.finditer(r"\+?\(?\d(?:[ ().-]{0,2}\d){5,18}", text if self._kinds_by_digits else ""):
            if kind := self._kinds_by_digits.get(_normalize_value("phone", match[0])):
                yield *match.span(), kind


def _merge_spans(spans: list[Span]) -> Iterator[Span]:
    """Merge overlapping `spans`, so that no part of either value remains."""
    merged: Span | None = None
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if merged and span[0] < merged[1]:
            merged = (merged[0], max(merged[1], span[1]), merged[2])
            continue
        if merged:
            yield merged
        merged = span
    if merged:
        yield merged


def _normalize_value(kind: str, value: str) -> str:
    """Return the form of `value` that all of its spellings share."""
    if kind in ("phone", "card", "iban"):
        return re.sub(r"[\W_]", "", value).upper()
    return value.replace("%40", "@").lower() if kind == "email" else value
