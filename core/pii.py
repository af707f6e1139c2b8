"""Detection of personal data in text: e-mail addresses, IBANs, card numbers, phone numbers and credentials."""

import re
from collections.abc import Callable, Iterator

from surefoot.core.credentials import PLACEHOLDER, has_luhn_checksum
from surefoot.core.masking import find_sensitive


def _has_iban_checksum(iban: str) -> bool:
    code = iban.replace(" ", "")
    return int("".join(str(int(char, 36)) for char in code[4:] + code[:4])) % 97 == 1


def _has_phone_digit_count(text: str) -> bool:
    return 9 <= len(re.findall(r"\d", text)) <= 15


_DETECTORS: list[tuple[str, re.Pattern[str], Callable[[str], bool]]] = [
    ("email", re.compile(r"(?<![\w.+-])[\w.+-]{1,64}(?:@|%40)[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}"), bool),
    (
        "iban",
        re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?\d{1,3}|[A-Z0-9]{1,3})?\b", re.I | re.A),
        _has_iban_checksum,
    ),
    ("card", re.compile(r"(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){9,15}(?![\w-])"), has_luhn_checksum),
    (
        "phone",
        re.compile(
            r"(?<![\w./-])(?:\+\d[\d ().-]{6,18}\d|\(\d{2,5}\) ?\d{3,4}[ .-]?\d{3,4}|\d{3}([.-])\d{3}\1\d{4}"
            r"|(?<!\d{4} )0\d{2,4}[ /]\d{3,4} ?\d{3,5})(?![\w-])"
        ),
        _has_phone_digit_count,
    ),
]


def replace_pii(text: str, get_replacement: Callable[[str, str], str]) -> str:
    """Replace each match in `text` with `get_replacement(kind, matched_text)`."""
    parts, end = [], 0
    for kind, start, matched_text in sorted(find_pii(text), key=lambda match: (match[1], -len(match[2]))):
        if start + len(matched_text) > end:
            parts += [text[end:start], get_replacement(kind, matched_text[max(end - start, 0) :])]
            end = start + len(matched_text)
    return "".join(parts) + text[end:]


def find_pii(text: str) -> Iterator[tuple[str, int, str]]:
    """Yield the kind, start offset and text of each match. Matches of different kinds can overlap."""
    yield from (
        (kind, *span) for kind, pattern, is_valid in _DETECTORS for span in _find_valid_matches(text, pattern, is_valid)
    )
    for start, end, credential_kind in find_sensitive(text):
        yield "card" if credential_kind == "card" else "token", start, text[start:end]
    for match in PLACEHOLDER.finditer(text):
        yield "card" if match["card"] else "token", match.start(), match[0]


def find_pii_kind(text: str) -> str | None:
    """Return the kind of the first personal data in `text`, or None."""
    return next((kind for kind, _, _ in find_pii(text)), None)


def _find_valid_matches(
    text: str, pattern: re.Pattern[str], is_valid: Callable[[str], bool]
) -> Iterator[tuple[int, str]]:
    """Yield the valid matches of `pattern`.

    A match can include following words, such as a card's expiry date, so it is also tried without them.
    """
    offset = 0
    while match := pattern.search(text, offset):
        matched_text = match[0]
        while matched_text and not (pattern.fullmatch(matched_text) and is_valid(matched_text)):
            matched_text = matched_text.rpartition(" ")[0]
        if matched_text:
            yield match.start(), matched_text
        offset = match.start() + len(matched_text or match[0])
