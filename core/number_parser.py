"""Parse a whole text as a number or an amount of money, in any locale's notation."""

import re
import unicodedata
from decimal import Decimal

lazy from babel.numbers import is_currency

lazy from surefoot.core import lexicon

MAX_TEXT_LENGTH = 64

_NORMALIZATION = (
    dict.fromkeys(map(ord, "\u200e\u200f\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069"), "")
    | dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000\u066c"), " ")
    | dict.fromkeys(map(ord, "\u2212\u2012\u2013\uff0d"), "-")
    | str.maketrans("’ʼ．，\u066b％\u066a＋（）", "''.,.%%+()")
)
_STRUCTURE = re.compile(
    r"(?P<prefix>\D*?)(?P<digits>(?:(?<![^\W\d])[.,])?\d(?:[\d.,' ]*\d)?)"
    r"(?:[.,]--?|[.,]|(?P<exponent>[eE][+-]?\d{1,3}))?(?P<suffix>\D*)"
)
_NOTATIONS = {
    decimal_mark: re.compile(
        rf"(?P<integer>\d*|(?!0)\d{{1,3}}(?P<group>[{group_marks}])(?:\d{{3}}(?P=group))*\d{{3}}"
        rf"|(?!0)\d{{1,2}}(?:[{indian_group_marks}]\d\d)+[{indian_group_marks}]\d{{3}})"
        rf"(?:[{decimal_mark}](?P<fraction>\d+))?"
    )
    for decimal_mark, group_marks, indian_group_marks in ((".", ",' ", ", "), (",", ".' ", " "))
}


def parse_numbers(text: str) -> frozenset[Decimal]:
    """Return every value that the whole of `text` can denote, or an empty set if it is not a number.

    "1,250" has two readings and "0,125" has one. A unit does not scale the value: "12%" is 12.
    """
    return frozenset(parse_numbers_by_decimal_mark(text).values())


def parse_numbers_by_decimal_mark(text: str) -> dict[str, Decimal]:
    """Return the value of `text` for each decimal mark, "." or ",", under which it is a number."""
    if len(text) > MAX_TEXT_LENGTH or not (match := _STRUCTURE.fullmatch(normalize_number_text(text))):
        return {}
    literals = {
        decimal_mark: f"{re.sub(r'\D', '', parts['integer']) or 0}.{parts['fraction'] or ''}{match['exponent'] or ''}"
        for decimal_mark, notation in _NOTATIONS.items()
        if (parts := notation.fullmatch(match["digits"]))
    }
    if not literals or (sign := _parse_sign(match["prefix"], match["suffix"])) is None:
        return {}
    return {decimal_mark: Decimal(sign + literal) for decimal_mark, literal in literals.items()}


def extract_unit(text: str) -> str:
    """Return the currency or percent sign of `text`, which is a number, or "" if it has none."""
    match = _STRUCTURE.fullmatch(normalize_number_text(text))
    return re.sub(r"[-+()\s]", "", match["prefix"] + match["suffix"]) if match else ""


def normalize_number_text(text: str) -> str:
    """Return `text` with ASCII signs and separators, and without bidirectional control characters."""
    return text.translate(_NORMALIZATION).strip()


def _parse_sign(prefix: str, suffix: str) -> str | None:
    """Return "-" or "", or None unless the affixes hold at most one sign and one unit."""
    signs = re.sub(r"[^-+()]", "", f"{prefix}{suffix}")
    if signs not in ("", "+", "-", "()") or "(" in suffix or ")" in prefix or "+" in suffix:
        return None
    units = re.sub(r"[-+()]", " ", f"{prefix} {suffix}").split()
    if len(units) > 2 or not all(map(_is_unit, units)):
        return None
    if re.search(r"[^\W\d]-$", prefix):
        return None  # "CAD-12" is an identifier
    return "-" if signs in ("-", "()") else ""


def _is_unit(text: str) -> bool:
    """Return whether `text` is a percent sign, a currency symbol such as "US$", or an ISO 4217 code."""
    if text.casefold().removesuffix(".") in lexicon.UNIT_NAMES:
        return True
    if re.fullmatch(r"[A-Z]{3}", text):
        return is_currency(text)
    symbol = re.sub(r"^[A-Z]{1,3}|[A-Z]{1,2}$", "", text)
    return len(symbol) == 1 and unicodedata.category(symbol) == "Sc"
