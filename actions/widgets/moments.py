"""Parses the dates, times and ranges that a fill requests, and recognizes them in the text that a widget shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time

from surefoot.actions.field_values import parse_labels
from surefoot.core.date_parser import (
    find_date_patterns,
    find_month_names,
    format_date,
    parse_date_hint,
    parse_dates,
    read_numeric_date,
    split_time,
)

_MAX_TEXT_LENGTH = 200
_RANGE_SEPARATOR = re.compile(r"\s+(?:to|until|bis|au|-|–|—|~|→)\s+|(?<=\d)\s*[–—~→]\s*(?=\d)", re.I)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = re.compile(r"(?<![\d:])\d\d?:[0-5]\d(?::[0-5]\d)?(?: ?[AP]M)?", re.I)


@dataclass(frozen=True)
class Moment:
    """A date, a time of day, or both."""

    text: str
    dates: frozenset[date]
    """Several if `text` does not show which number is the month."""
    time_of_day: time | None

    @property
    def day(self) -> date | None:
        return min(self.dates) if len(self.dates) == 1 else None

    def add_seconds(self) -> Moment:
        """Return the moment with `:00` after a time that ends in its minutes."""
        return Moment(re.sub(r"(?<![\d:])\d\d?:\d\d(?![\d:])", r"\g<0>:00", self.text), self.dates, self.time_of_day)

    def apply_field_order(self, field_order: str) -> Moment:
        """Return the moment as a widget reads it that has its fields in `field_order`, such as "dMy"."""
        day = read_numeric_date(split_time(self.text)[0]).get(field_order) if len(self.dates) > 1 else None
        return Moment(self.text, frozenset([day]), self.time_of_day) if day else self


def parse_moments(text: str) -> list[Moment]:
    """Return the moment that `text` is, or the two of a range, or an empty list if it is anything else."""
    if len(text) > _MAX_TEXT_LENGTH or not any(map(str.isdigit, text)):
        return []
    parts = parse_labels(text) if text.startswith("[") else _RANGE_SEPARATOR.split(text)
    parsed = [moment for part in parts if (moment := _parse_moment(part))]
    return parsed if len(parsed) == len(parts) <= 2 else []


def _parse_moment(text: str) -> Moment | None:
    text = " ".join(text.split())
    date_text, time_of_day, _ = split_time(text)
    dates = frozenset[date]() if date_text.isdigit() else parse_dates(date_text)
    return Moment(text, dates, time_of_day) if dates or (time_of_day and not date_text) else None


def format_moment(moment: Moment, hint: str, current_text: str) -> str:
    """Return the text to type. An ISO date takes the notation of the placeholder `hint` or of the field's own text."""
    if not (moment.day and (match := _ISO_DATE.match(moment.text))):
        return moment.text
    current_date_text, _, _ = split_time(current_text)
    current_dates = parse_dates(current_date_text)
    patterns = parse_date_hint(hint) or (
        find_date_patterns(current_date_text, min(current_dates)) if len(current_dates) == 1 else set()
    )
    if not patterns:
        return moment.text
    return format_date(moment.day, max(sorted(patterns), key=len)) + moment.text[match.end() :].replace("T", " ")


def shows_moments(values: Sequence[str], expected: Sequence[Moment], *, exact: bool = False) -> bool:
    """Return whether the displayed `values` are `expected`. Unless `exact`, they may be abbreviated."""
    shown = [moment for value in values for moment in parse_moments(value)]
    if len(shown) == len(expected):
        return all(map(_is_same_moment, expected, shown, strict=True))
    return (
        not exact and len(shown) < len(expected) and all(_is_mentioned(moment, " ".join(values)) for moment in expected)
    )


def _is_same_moment(expected: Moment, shown: Moment) -> bool:
    if len(expected.dates) > 1 and len(shown.dates) > 1:  # 1/2/2027 and 2/1/2027 have the same readings
        numbers, shown_numbers = (re.findall(r"[1-9]\d*", moment.text)[:2] for moment in (expected, shown))
        if numbers != shown_numbers:
            return False
    has_date = not expected.dates or bool(expected.dates & shown.dates)
    return has_date and expected.time_of_day in (None, shown.time_of_day)


def _is_mentioned(moment: Moment, text: str) -> bool:
    if moment.time_of_day and moment.time_of_day not in (split_time(match)[1] for match in _TIME.findall(text)):
        return False
    if not (day := moment.day):
        return not moment.dates
    text = _TIME.sub(" ", text)
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    years = [number for number in numbers if number > 999]
    if day.day not in numbers or (years and day.year not in years):
        return False
    numbers.remove(day.day)
    month_names = find_month_names(text)
    return day.month in ([month for _, month in month_names] if month_names else numbers)


def parse_month(day_labels: Sequence[str], header: str, language: str) -> list[date]:
    """Return the first day of the month that a calendar shows, or of each month if its `header` names several."""
    for label in day_labels:
        if dates := [value for value in parse_dates(label) if value.day == 15]:
            return [dates[0].replace(day=1)]
    if months := _find_months(header, language):
        return months
    return next(filter(None, (_find_months(label, language) for label in day_labels)), [])


def _find_months(text: str, language: str) -> list[date]:
    years = [(match.start(), int(match[0])) for match in re.finditer(r"(?<!\d)[12]\d{3}(?!\d)", text)]
    pairs = [(year, month) for year, month in re.findall(r"([12]\d{3})\s*[-/.年년]\s*(\d\d?)(?!\d)", text)]
    pairs += [(year, month) for month, year in re.findall(r"(?<![\d/.])(\d\d?)\s*[/.月]\s*([12]\d{3})", text)]
    if names := years and find_month_names(text, language):
        is_year_first = years[0][0] < names[0][0] and len(years) == len(names)
        pairs = [
            (
                years[index][1] if is_year_first else next((year for end, year in years if end > start), years[-1][1]),
                month,
            )
            for index, (start, month) in enumerate(names)
        ]
    return list(dict.fromkeys(date(int(year), int(month), 1) for year, month in pairs if 1 <= int(month) <= 12))
