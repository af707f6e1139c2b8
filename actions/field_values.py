"""Parsing of field values, and comparison of a typed value with the value that the field reformatted."""

import json
import re
import unicodedata

from surefoot.core import lexicon
from surefoot.core.date_parser import parse_dates
from surefoot.core.errors import SurefootError
from surefoot.core.number_parser import extract_unit, normalize_number_text, parse_numbers_by_decimal_mark
from surefoot.core.text import collapse_whitespace, quote

_MIN_IDENTIFIER_DIGITS = 7
_MASK_CHARACTERS = r"[\s_()/.:-]"
_NUMERIC_SEPARATOR = re.compile(r"(?<=\d) ?([-/.,:]) ?(?=\d)|(?<=\d)( )(?=\d+/\d)|(?<![\w)])([-.])(?=\d)")
"""A character that determines the value of adjacent digits, as in 1:30, 1 1/2, -5 and .5."""


def parse_toggle_state(value: str) -> str:
    """Return "true" or "false" for a checkbox value such as "yes" or "0"."""
    if value.strip().lower() not in lexicon.TRUE_WORDS + lexicon.FALSE_WORDS:
        raise SurefootError(
            f'{quote(value, 40)} is not a state for a checkbox, switch or radio. Use "true" or "false".'
        )
    return "true" if value.strip().lower() in lexicon.TRUE_WORDS else "false"


def parse_labels(value: str) -> list[str]:
    """Parse `value` as a JSON list of labels, or else as one label."""
    try:
        labels = json.loads(value)
    except ValueError:
        labels = None
    return [str(label) for label in labels] if isinstance(labels, list) else [value] if value else []


def is_same_value(expected: str, actual: str, field_kind: str = "text") -> bool:
    """Return whether `actual` is `expected`, or a restyling that denotes the same number, date, choice or text."""
    if field_kind == "list":
        return sorted(parse_labels(expected)) == sorted(parse_labels(actual))
    if field_kind == "source":  # an editor wraps long lines anywhere
        return "".join(expected.split()) == "".join(actual.split())
    if field_kind == "password":
        return expected == actual
    expected, actual = (collapse_whitespace(unicodedata.normalize("NFC", text)) for text in (expected, actual))
    if expected.casefold() == actual.casefold():
        return True
    if field_kind == "select":
        return False
    if not _strip_punctuation(expected):
        return not expected and not _strip_punctuation(actual)
    if actual.endswith("_"):  # the unfilled positions of an input mask
        actual = actual.rstrip("_-/.: ")
    if field_kind == "code":
        return _strip_punctuation(expected) == _strip_punctuation(actual)
    if parse_numbers_by_decimal_mark(expected) and parse_numbers_by_decimal_mark(actual):
        return _is_same_number(expected, actual)
    if parse_dates(expected) and parse_dates(actual):
        return _is_same_date(expected, actual)
    return _is_same_text(expected, actual)


def contains_value(actual: str, typed: str) -> bool:
    """Return whether `actual` contains `typed`, with the separators that determine the value of its digits."""
    if collapse_whitespace(typed).casefold() in collapse_whitespace(actual).casefold() or is_same_value(typed, actual):
        return True
    if _is_quantity(typed):
        return False
    reduce_text = _strip_punctuation if _allows_regrouping(typed) else _strip_mask
    return reduce_text(typed) in reduce_text(actual)


def _is_same_number(expected: str, actual: str) -> bool:
    expected_readings, actual_readings = parse_numbers_by_decimal_mark(expected), parse_numbers_by_decimal_mark(actual)
    expected_values, actual_values = set(expected_readings.values()), set(actual_readings.values())
    if re.fullmatch(r"0\d+", expected) and not actual.startswith("0"):
        return False
    symbols = [
        {character for character in extract_unit(text) if not character.isalpha() and character != "."}
        for text in (expected, actual)
    ]
    if all(symbols) and symbols[0] != symbols[1]:
        return False
    if len(expected_values) == 1:
        return bool(expected_values & actual_values)
    # "1.250" has two readings. A field that keeps the separator keeps the meaning; otherwise "." is the decimal mark.
    separator = "." if re.search(r"\d\.\d", normalize_number_text(expected)) else ","
    if separator in normalize_number_text(actual) and any(
        actual_readings.get(decimal_mark) == value for decimal_mark, value in expected_readings.items()
    ):
        return True
    return actual_values == {expected_readings["."]}


def _is_same_date(expected: str, actual: str) -> bool:
    expected_dates, actual_dates = parse_dates(expected), parse_dates(actual)
    if len(expected_dates) > 1 and len(actual_dates) > 1:
        # 1/2/2027 and 2/1/2027 have the same readings, so the order of the fields has to be equal too.
        expected_fields, actual_fields = (list(map(int, re.findall(r"\d\d?", text)[:2])) for text in (expected, actual))
        if expected_fields != actual_fields:
            return False
    return bool(expected_dates & actual_dates)


def _is_same_text(expected: str, actual: str) -> bool:
    """Return whether `actual` differs from `expected` only in the punctuation of an input mask."""
    if "@" in expected or _is_quantity(expected):
        return expected.replace(" ", "").casefold() == actual.replace(" ", "").casefold()
    if _is_quantity(actual) or (parse_dates(expected) and re.fullmatch(r"\d\d([-/.])\d\d\1\d{4}", actual)):
        return False
    if _strip_mask(expected) == _strip_mask(actual):
        return True
    symbols = re.sub(rf"\w|{_MASK_CHARACTERS}", "", expected)
    return (
        _allows_regrouping(expected)
        and _strip_punctuation(expected) == _strip_punctuation(actual)
        and all(symbol in actual for symbol in symbols)
        and re.findall(r"\d[.,]\d+ ?[^\W\d]", actual) == re.findall(r"\d[.,]\d+ ?[^\W\d]", expected)
    )


def _is_quantity(text: str) -> bool:
    """Return whether `text` is a number that has a negative sign, a fraction, an exponent or a unit."""
    text = normalize_number_text(text)
    is_digit_sequence = re.fullmatch(r"\+?[\d ]+|\d{1,3}(\.\d{3}){2,}", text)
    return not is_digit_sequence and bool(parse_numbers_by_decimal_mark(text))


def _allows_regrouping(text: str) -> bool:
    """Return whether the separators in `text` carry no value, as in a phone, card or account number."""
    separators = ["".join(groups) for groups in _NUMERIC_SEPARATOR.findall(text)]
    if not separators:
        return True
    if ":" in separators or "," in separators or separators.count(".") == 1 or text.startswith("-"):
        return False
    if re.fullmatch(r"\d\d(-\d\d){2,}|0\d+-\d+", text):
        return True
    return sum(map(str.isdecimal, text)) >= _MIN_IDENTIFIER_DIGITS and not parse_dates(text)


def _strip_mask(text: str) -> str:
    """Return `text` without mask characters, except for its numeric separators. 9:30 is padded to 09:30."""
    text = re.sub(r"(?<![\d.,])(?=\d[:/]\d)|(?<=\d/)(?=\d(?!\d))", "0", text.casefold().replace("−", "-"))
    parts = _NUMERIC_SEPARATOR.split(text)
    stride = _NUMERIC_SEPARATOR.groups + 1
    return "".join(
        part or "" if index % stride else re.sub(_MASK_CHARACTERS, "", part) for index, part in enumerate(parts)
    )


def _strip_punctuation(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
