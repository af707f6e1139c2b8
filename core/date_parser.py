"""Parse a whole text as a calendar date, and format other dates in the same notation.

A pattern is `LOCALE|TEMPLATE`, such as `de|{d}. {MMMM} {yyyy}`. The locale is empty for a numeric template.
Field names follow Unicode LDML. A pattern holds no part of the date that it was inferred from.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, time
from functools import cache, lru_cache
from itertools import product

lazy from babel.dates import get_day_names, get_month_names

lazy from surefoot.core import lexicon

MAX_TEXT_LENGTH = 64
LOCALES = (
    *("en", "en_GB", "de", "de_AT", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "fi", "pl", "cs"),
    *("sk", "hu", "ro", "hr", "bg", "el", "ru", "uk", "tr", "id", "ca", "he", "ar", "hi"),
)
"""The locales whose month and weekday names are recognized, in order of preference."""

_CENTURY_PIVOT = 69
"""As in POSIX strptime, a two-digit year below this value is in the 21st century."""
_MIDNIGHT = re.compile(r"[T ]00:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?$")
_TIME_SUFFIX = re.compile(r"(^|T|,? )(\d\d?):([0-5]\d)(:[0-5]\d)?(?:( ?)([AP]M))?$", re.I)
_MAX_DATETIME_LENGTH = 80
_PLACEHOLDER_DATE = date(2033, 11, 22)
_NUMERIC = re.compile(r"(\d{1,4})(\s?[-/.]\s?|\s)(\d{1,2})(\2)(\d{1,4})(\.?)")
_EAST_ASIAN = re.compile(r"(\d{4}|\d\d)(\s?[年년]\s?)(\d\d?)(\s?[月월]\s?)(\d\d?)(\s?[日일])")
_TOKEN = re.compile(r"\d+|[^\d\s,./-]+|[\s,./-]+")
_CASE_CONVERSIONS: dict[str, Callable[[str], str]] = {
    "": str,
    "upper": str.upper,
    "lower": str.lower,
    "title": str.capitalize,
}


@dataclass(frozen=True)
class _Reading:
    value: date
    locale: str
    segments: tuple[tuple[str, ...], ...]
    """The candidate template fragments for each consecutive part of the text."""


def parse_dates(text: str) -> frozenset[date]:
    """Return every date that the whole of `text` can denote, or an empty set if it is not a date."""
    readings = _find_readings(text, LOCALES[:1]) or _find_readings(text, LOCALES)
    return frozenset(reading.value for reading in readings)


def find_date_patterns(text: str, value: date) -> frozenset[str]:
    """Return every pattern for which `format_date(value, pattern)` equals `text`, ignoring surrounding whitespace."""
    patterns = (
        f"{reading.locale}|{''.join(fragments)}"
        for reading in _find_readings(text, LOCALES)
        for fragments in product(*reading.segments)
    )
    return frozenset(pattern for pattern in patterns if format_date(value, pattern) == text.strip())


def format_date(value: date, pattern: str) -> str:
    """Return `value` in the notation of `pattern`, which comes from `find_date_patterns`."""
    locale, _, template = pattern.partition("|")
    return re.sub(
        r"\{(\w+)(\.?):?(upper|lower|title|)\}",
        lambda field: _CASE_CONVERSIONS[field[3]](_format_field(value, field[1], locale, keep_period=bool(field[2]))),
        template,
    )


def is_date_pattern(pattern: str) -> bool:
    """Return whether `format_date` accepts `pattern`, which may come from a file."""
    locale, _, template = pattern.partition("|")
    fields = "dd?|MM?|yy|yyyy|ordinal" + ("|MMMM?|LLLL?|EEEE?" if locale else "")
    is_template = re.fullmatch(
        rf"(\{{({fields})\.?(:(upper|lower|title))?\}}|[^{{}}]){{1,{MAX_TEXT_LENGTH}}}", template
    )
    return locale in ("", *LOCALES) and bool(is_template)


def parse_date_hint(hint: str) -> set[str]:
    """Return the date patterns that a placeholder or label shows, as in "Due (DD/MM/YYYY)" or "e.g. 31/12/2027"."""
    match = re.search(r"\b\w{1,4}([-/.])\w{1,3}\1\w{1,4}\b", hint)
    if match is None:
        return set()
    text = match[0]
    for symbols, digits in lexicon.DATE_PLACEHOLDER_FIELDS:
        text = re.sub(rf"\b({symbols})\b", digits, text, flags=re.I)
    dates = parse_dates(text) & {_PLACEHOLDER_DATE} if text != match[0] else parse_dates(text)
    is_complete = text != match[0] or re.search(r"\d{4}", text)
    return {pattern for value in dates if is_complete for pattern in find_date_patterns(text, value)}


def find_month_names(text: str, language: str = "") -> list[tuple[int, int]]:
    """Return the position and number of each month that `text` names, in the first locale that has any.

    The locale of the BCP 47 tag `language` is tried first.
    """
    words = [(match.start(), match[0].casefold()) for match in re.finditer(r"[^\W\d]+", text)]
    for locale in sorted(LOCALES if words else (), key=lambda locale: locale != language.partition("-")[0]):
        months = {
            position: number
            for position, word in words
            for field, number in _index_names(locale).get(word, [])
            if not field.startswith("E")
        }
        if months:
            return list(months.items())
    return []


def split_time(text: str) -> tuple[str, time | None, str]:
    """Return the part of `text` before a trailing time of day, that time, and its LDML pattern."""
    match = _TIME_SUFFIX.search(text) if len(text) <= _MAX_DATETIME_LENGTH else None
    if match is None or int(match[2]) > (12 if match[6] else 23):
        return text, None, ""
    separator, hour_digits, minute, second, space, period = match.groups("")
    hour = int(hour_digits) % 12 + 12 * (period.upper() == "PM") if period else int(hour_digits)
    hour_field = "h" * (1 + hour_digits.startswith("0")) if period else "H" * len(hour_digits)
    separator = "'T'" if separator.upper() == "T" else separator
    pattern = f"{separator}{hour_field}:mm{':ss' if second else ''}{space}{'a' if period else ''}"
    return text[: match.start()], time(hour, int(minute), int(second[1:] or 0)), pattern


def get_field_order(pattern: str) -> str:
    """Return the order of the numeric fields of a date pattern, such as "dMy", or "named" if it has a month name."""
    fields = re.findall(r"\{(dd?|MM?|yy|yyyy)\}", pattern)
    return "".join(field[0] for field in fields) if len(fields) == 3 else "named"


def read_numeric_date(text: str) -> dict[str, date]:
    """Return the value of `text` for each conventional field order. Empty unless it is a date of three numbers."""
    dates = parse_dates(text)
    fields = [int(digits) for digits in re.findall(r"\d+", text)]
    if len(fields) != 3 or re.search(r"[^\d\s/.-]", text):
        return {}
    readings = {
        field_order: value
        for value in dates
        for field_order, expected_fields in (
            ("dMy", [value.day, value.month, value.year % 100]),
            ("Mdy", [value.month, value.day, value.year % 100]),
            ("yMd", [value.year % 100, value.month, value.day]),
        )
        if [field % 100 for field in fields] == expected_fields
    }
    if re.match(r"\d{3}", text):
        return {"yMd": readings["yMd"]}
    if fields[2] > 99:
        readings.pop("yMd", None)
    if "." in text and "dMy" in readings:
        return {"dMy": readings["dMy"]}  # no locale writes the month first with periods
    return readings


def find_field_orders(readings: Iterable[Mapping[str, date]]) -> set[str]:
    """Return the field orders under which every one of `readings` is a date.

    25/12/27 is read year first only if that puts the years at least as close to the present.
    """
    readings = list(readings)
    field_orders = {"dMy", "Mdy", "yMd"}.intersection(*readings)
    current_year = date.today().year
    distances = {order: sum(abs(reading[order].year - current_year) for reading in readings) for order in field_orders}
    if distances.get("yMd", 0) > min(distances.values(), default=0):
        field_orders.remove("yMd")
    return field_orders


def _format_field(value: date, field: str, locale: str, *, keep_period: bool) -> str:
    match field:
        case "d" | "dd":
            return f"{value.day:0{len(field)}}"
        case "M" | "MM":
            return f"{value.month:0{len(field)}}"
        case "yy" | "yyyy":
            return f"{value.year:04}"[-len(field) :]
        case "ordinal":
            return "th" if value.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(value.day % 10, "th")
    name = _load_names(locale)[field][value.weekday() if field.startswith("E") else value.month]
    return name if keep_period else name.removesuffix(".")


@cache
def _load_names(locale: str) -> dict[str, dict[int, str]]:
    """Return the names of `locale` by LDML field, then by month or weekday number."""
    return {
        "MMMM": dict(get_month_names("wide", "format", locale)),
        "MMM": dict(get_month_names("abbreviated", "format", locale)),
        "LLLL": dict(get_month_names("wide", "stand-alone", locale)),
        "LLL": dict(get_month_names("abbreviated", "stand-alone", locale)),
        "EEEE": dict(get_day_names("wide", "format", locale)),
        "EEE": dict(get_day_names("abbreviated", "format", locale)),
    }


@cache
def _index_names(locale: str) -> dict[str, list[tuple[str, int]]]:
    """Return the (field, number) pairs of `locale` by case-folded name."""
    index: dict[str, list[tuple[str, int]]] = {}
    for field, names in _load_names(locale).items():
        for number, name in names.items():
            index.setdefault(name.casefold().removesuffix("."), []).append((field, number))
    return index


def _find_readings(text: str, locales: tuple[str, ...]) -> tuple[_Reading, ...]:
    return _find_cached_readings(text.strip(), locales) if 6 <= len(text) <= MAX_TEXT_LENGTH else ()


@lru_cache(maxsize=1024)
def _find_cached_readings(text: str, locales: tuple[str, ...]) -> tuple[_Reading, ...]:
    midnight = _MIDNIGHT.search(text)
    time_suffix = midnight[0] if midnight else ""
    text = text.removesuffix(time_suffix)
    if re.fullmatch(r"\d{8}", text):
        year_last = [text[:2], "", text[2:4], "", text[4:], time_suffix]
        year_first = [text[:4], "", text[4:6], "", text[6:], time_suffix]
        readings = (*_read_numeric(year_first, ("yMd",)), *_read_numeric(year_last, ("dMy", "Mdy")))
        return tuple(reading for reading in readings if 1900 <= reading.value.year < 2100)
    if match := _NUMERIC.fullmatch(text):
        return tuple(_read_numeric([*match.groups()[:5], match[6] + time_suffix], ("dMy", "Mdy", "yMd")))
    if match := _EAST_ASIAN.fullmatch(text):
        return tuple(_read_numeric([*match.groups()[:5], match[6] + time_suffix], ("yMd",)))
    return () if time_suffix else tuple(_read_named(text, locales))


def _read_numeric(tokens: list[str], field_orders: tuple[str, ...]) -> Iterator[_Reading]:
    """`tokens` alternates between digits and literal text."""
    for field_order in field_orders:
        digits = dict(zip(field_order, tokens[::2], strict=True))
        if len(digits["M"]) <= 2 and (value := _build_date(digits["y"], int(digits["M"]), digits["d"])):
            segments = [
                segment
                for field, literal in zip(field_order, tokens[1::2], strict=True)
                for segment in (_list_numeric_fields(field, digits[field]), (literal,))
            ]
            yield _Reading(value, "", tuple(segments))


def _read_named(text: str, locales: tuple[str, ...]) -> Iterator[_Reading]:
    """Read a date that has a month name, and optionally a weekday name."""
    tokens = _TOKEN.findall(text)
    number_indexes = [index for index, token in enumerate(tokens) if token.isdecimal()]
    if len(number_indexes) != 2:
        return
    segments: list[tuple[str, ...]] = [(token,) for token in tokens]
    name_indexes = []
    for index, token in enumerate(tokens):
        if index - 1 in number_indexes and token.lower() in lexicon.ORDINAL_SUFFIXES:
            segments[index] = ("{ordinal}", "{ordinal:upper}")
        elif token[0].isalpha() and token.lower() not in lexicon.DATE_FILLER_WORDS:
            name_indexes.append(index)
        elif not re.fullmatch(r"\w+|[\s,./-]+", token):
            return
    day_index, year_index = number_indexes[::-1] if len(tokens[number_indexes[0]]) == 4 else number_indexes
    if not 1 <= len(name_indexes) <= 2 or not _build_date(tokens[year_index], 1, tokens[day_index]):
        return
    segments[day_index] = _list_numeric_fields("d", tokens[day_index])
    segments[year_index] = _list_numeric_fields("y", tokens[year_index])
    for locale in locales:
        for names in product(*(_index_names(locale).get(tokens[index].casefold(), []) for index in name_indexes)):
            months = [number for field, number in names if not field.startswith("E")]
            weekdays = [number for field, number in names if field.startswith("E")]
            value = _build_date(tokens[year_index], months[0], tokens[day_index]) if len(months) == 1 else None
            if value and weekdays in ([], [value.weekday()]):
                yield _Reading(value, locale, _insert_name_fields(segments, name_indexes, names, locale))


def _insert_name_fields(
    segments: list[tuple[str, ...]], name_indexes: list[int], names: tuple[tuple[str, int], ...], locale: str
) -> tuple[tuple[str, ...], ...]:
    """Return `segments` with a field in place of each name. The period of an abbreviation belongs to its field."""
    segments = [*segments, ("",)]
    for index, (field, number) in zip(name_indexes, names, strict=True):
        name, token, following = _load_names(locale)[field][number], segments[index][0], segments[index + 1][0]
        period = "." if name.endswith(".") and following.startswith(".") else ""
        conversions = (key for key, convert in _CASE_CONVERSIONS.items() if convert(name.removesuffix(".")) == token)
        conversion = next(conversions, "")
        segments[index] = (f"{{{field}{period}{':' if conversion else ''}{conversion}}}",)
        if period:
            segments[index + 1] = (following[1:],)
    return tuple(segments)


def _list_numeric_fields(field: str, digits: str) -> tuple[str, ...]:
    if field == "y" or len(digits) == 1 or int(digits) < 10:
        return (f"{{{field * len(digits)}}}",)
    return (f"{{{field}}}", f"{{{field * 2}}}")


def _build_date(year_digits: str, month: int, day_digits: str) -> date | None:
    if len(year_digits) not in (2, 4) or len(day_digits) > 2:
        return None
    year = int(year_digits)
    if len(year_digits) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    try:
        return date(year, month, int(day_digits)) if year >= 1000 else None
    except ValueError:
        return None
