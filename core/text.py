"""Formatting of untrusted text, from pages and users, for replies."""

import json
import re

# Line separators, direction overrides, control codes, lone surrogates, and the bracket that would begin a ref.
_UNSAFE_CHARACTER = re.compile(r"[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\[(?=ref=)")
_WHITESPACE = re.compile(r"[\s\u200b\ufeff\ue000-\uf8ff]+")


def quote(text: str, max_length: int = 300) -> str:
    """Return `text` as a one-line JSON string, which cannot be mistaken for a verdict, a ref or an instruction."""
    quoted = json.dumps(truncate_text(text, max_length), ensure_ascii=False)
    return _UNSAFE_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def collapse_whitespace(text: str) -> str:
    """Also removes zero-width spaces and the private-use characters of icon fonts, as the page scripts do."""
    return _WHITESPACE.sub(" ", text).strip(" ")


def format_count(number: int, noun: str) -> str:
    """Return `number` and `noun`, in the plural unless `number` is 1."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
