"""Removal of secret values, in any encoding, from text and records before they are shown or stored."""

import base64
import html
import json
import re
from typing import Any

from pydantic import BaseModel

from surefoot.core import masking, templates
from surefoot.core.urls import remove_userinfo

REDACTION_MARK = "[secret]"
_MIN_SECRET_LENGTH = 4
"""A shorter value cannot be distinguished from ordinary text, so it is concealed only in its field."""
EXEMPT_FIELDS = {
    "action",
    "verdict",
    "role",
    "field_kind",
    "kind",
    "picker_kind",
    "credential_prompt",
    "state",
    "toggle_state",
    "method",
    "tab_change",
    "screenshot_id",
}
"""The record fields that never contain text from a page."""


class Redactor:
    """Replaces every known encoding of the registered secret values with `REDACTION_MARK`."""

    def __init__(self) -> None:
        self._encodings: set[str] = set()
        self._secret_pattern: re.Pattern[str] | None = None

    def register_secret(self, value: str) -> None:
        """Register `value`, in each encoding that a page or a request may give it."""
        if len(value) < _MIN_SECRET_LENGTH or value in self._encodings:
            return
        base64_value = base64.b64encode(value.encode(errors="replace")).decode().rstrip("=")
        self._encodings |= {value, " ".join(value.split()), html.escape(value), html.escape(value, False), base64_value}
        self._encodings |= {json.dumps(value, ensure_ascii=ensure_ascii)[1:-1] for ensure_ascii in (True, False)}
        if len(value) >= 8 and not value.isalpha():
            self._encodings.add(value.upper())  # for CSS text-transform
        patterns = map(_build_value_pattern, sorted(self._encodings - {""}, key=len, reverse=True))
        self._secret_pattern = re.compile(
            "|".join([*patterns, re.escape(REDACTION_MARK)])
        )  # an existing mark is not redacted again

    def list_secret_encodings(self) -> list[str]:
        """Return every encoding that a screenshot must mask."""
        return sorted(self._encodings)

    def redact(self, text: str) -> str:
        """Return `text` as it may be shown or stored: without secrets, card numbers, keys and URL passwords."""
        return masking.mask_text(self.redact_secrets(text))

    def redact_secrets(self, text: str) -> str:
        """Replace only the secrets that were stored, or typed into a password or code field."""
        return self._secret_pattern.sub(REDACTION_MARK, text) if self._secret_pattern else text

    def find_redacted_values(self, text: str) -> list[str]:
        """Return the substrings of `text` that `redact` would replace."""
        values = {text[start:end] for start, end, _ in masking.find_sensitive(text)}
        return list(values.union(self._secret_pattern.findall(text) if self._secret_pattern else ()) - {REDACTION_MARK})

    def redact_record[Model: BaseModel](self, record: Model) -> Model:
        """Return `record` without secrets, for use in memory.

        Card numbers and keys stay, so that a replay can compare them with its values. The journal masks them, and
        any other code that stores the record must pass it through `masking.mask_data` or `redact`.
        """
        return record.model_validate(self._redact_data(record.model_dump())) if self._secret_pattern else record

    def _redact_data(self, data: Any, key: str = "") -> Any:
        if key in EXEMPT_FIELDS:
            return data
        if key == "value" and isinstance(data, str) and templates.list_secret_names(data):
            return templates.map_literals(data, lambda text: templates.escape(self.redact_secrets(text)))
        if isinstance(data, dict):
            return {name: self._redact_data(value, "" if key == "attrs" else name) for name, value in data.items()}
        if isinstance(data, list):
            return [self._redact_data(value) for value in data]
        if isinstance(data, str):
            return self.redact_secrets(remove_userinfo(data) if key in masking.URL_FIELDS else data)
        return data


def _build_value_pattern(encoding: str) -> str:
    """Return a regular expression for `encoding` in which any symbol may be percent-encoded, since encoders differ.

    A short value matches only as a whole word.
    """
    pattern = "".join(map(_build_character_pattern, encoding))
    word_start = r"(?:(?<![^\W_])|(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt]))"
    return pattern if len(encoding) >= 8 else rf"{word_start}{pattern}(?![^\W_])"


def _build_character_pattern(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    encoded = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    return f"(?:{re.escape(character)}|(?i:{encoded}){'|[+]' if character == ' ' else ''})"
