"""Dates relative to the day of a run, such as `{{today}}`, `{{today-7d}}`, `{{today+2w}}` and `{{today-1m}}`."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta

RELATIVE_DATE = re.compile(r"\{\{ ?today(?: ?([+-]) ?(\d{1,4})([dwmy]))? ?\}\}")
_MALFORMED = re.compile(r"\{\{ ?today\b[^{}]*\}\}")
USAGE = "Write {{today}}, or an offset in d, w, m or y such as {{today-7d}}."


def expand_dates(text: str, today: date, format_day: Callable[[date], str] = date.isoformat) -> str:
    return RELATIVE_DATE.sub(lambda match: format_day(_add_offset(today, *match.groups(""))), text)


def remove_dates(text: str) -> str:
    return RELATIVE_DATE.sub("", text)


def find_malformed_date(text: str) -> str | None:
    match = _MALFORMED.search(remove_dates(text))
    return match[0] if match else None


def _add_offset(today: date, sign: str, digits: str, unit: str) -> date:
    """An offset in months or years ends on the last day of a month that is too short."""
    count = int(sign + digits or 0)
    if unit not in ("m", "y"):
        return today + timedelta(days=count * (7 if unit == "w" else 1))
    year, month_index = divmod(today.year * 12 + today.month - 1 + count * (12 if unit == "y" else 1), 12)
    year = min(max(year, 1000), 9999)
    return date(year, month_index + 1, min(today.day, calendar.monthrange(year, month_index + 1)[1]))
