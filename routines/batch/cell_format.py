"""Renders an xlsx cell, which stores a number and a format code, as the text that the user entered."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache

lazy from openpyxl.styles.numbers import is_date_format, is_timedelta_format
lazy from openpyxl.utils.datetime import from_excel

_FORMAT_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|am/pm|y+|m+|d+|h+|s+|.', re.I | re.S)
_LOCALE_DATE_FORMAT = re.compile(r"^mm-dd-yy$|^m/d/yy h:mm$|\[\$-(F[48]00|x-sys)|\[\$-(?!en|\w*09\]).*(mmm|ddd)", re.I)
"""Formats that depend on the system locale, and month names in a language other than English."""
_LOCALE_DATE_FORMAT_IDS = frozenset((*range(27, 37), *range(50, 59), *range(71, 82)))
"""The East Asian and Thai dates and times of ECMA-376, 18.8.30."""
_DATE_SYMBOLS = frozenset(("d", "dd", "ddd", "dddd", "m", "mm", "mmm", "mmmm", "yy", "yyyy", "h", "hh", "s", "ss"))


@dataclass(frozen=True)
class InvalidCell:
    """A cell whose text cannot be determined reliably."""

    cause: str


@dataclass(frozen=True, slots=True)
class TypedCell:
    """An xlsx number, date or time."""

    source_text: str
    """The result of `format_cell`. It identifies the row in the journal, so it must never change for a given cell."""
    display_text: str
    """`source_text`, or ISO 8601 for a date whose format code `format_cell` cannot render."""
    value: Decimal | date | time | timedelta
    unit: str = ""

    def __str__(self) -> str:
        return self.display_text


Cell = str | TypedCell | InvalidCell


class NumberFormatCode:
    def __init__(self, code: str | None, format_id: int) -> None:
        """`code` is None for a built-in format that depends on the locale."""
        self.code = code or "General"
        self._is_locale_date = code is None and format_id in _LOCALE_DATE_FORMAT_IDS

    @cached_property
    def is_date(self) -> bool:
        return bool(is_date_format(self.code))

    @cached_property
    def is_duration(self) -> bool:
        return bool(is_timedelta_format(self.code))

    @cached_property
    def is_unsupported_date(self) -> bool:
        """True for eras, other calendars and localized field symbols, as in ggge, bbbb and TT.MM.JJJJ."""
        tokens = [token.lower() for token in _FORMAT_TOKEN.findall(self.code.split(";")[0])]
        symbols = {token for token in tokens if re.fullmatch(r"[a-zа-я]+", token)}
        if self.is_date:
            has_calendar = any(re.fullmatch(r"\[\$-\w{5,}\]|\[\$-.*,.*\]|\[~.*\]", token) for token in tokens)
            return has_calendar or not symbols <= _DATE_SYMBOLS
        has_digits = any(token in "0#?@" for token in tokens) or "general" in self.code.lower()
        return self._is_locale_date or (bool(symbols) and not has_digits and not self.code.startswith("G/"))

    @cached_property
    def unit(self) -> str:
        """The currency symbol or code that the format shows."""
        match = re.search(r"\[\$([^-\]]+)|(?<!\[)([$£¥\u20a0-\u20c0])", self.code)
        return (match[1] or match[2]).strip() if match else ""


def read_typed_cell(value: float | date | time | timedelta, format_code: NumberFormatCode, epoch: datetime) -> Cell:
    """Return the cell for a stored number or ISO 8601 date. `epoch` is the date of the workbook's serial number 0."""
    typed_value = value
    if isinstance(value, float) and (format_code.is_date or format_code.is_unsupported_date):
        try:
            typed_value = from_excel(value, epoch, timedelta=format_code.is_duration)
        except OverflowError, ValueError:
            return "#VALUE!"
    text = format_cell(typed_value if format_code.is_date else value, format_code.code)
    if isinstance(typed_value, int | float):
        if isinstance(text, InvalidCell):
            return text
        return TypedCell(
            text.strip(), text.strip(), Decimal(f"{typed_value:.15g}"), "%" if text.endswith("%") else format_code.unit
        )
    iso_text = str(typed_value).removesuffix(" 00:00:00")
    text = text if isinstance(text, str) else iso_text
    is_renderable = isinstance(typed_value, timedelta) or not format_code.is_unsupported_date
    return TypedCell(text.strip(), text.strip() if is_renderable else iso_text, typed_value)


def format_cell(value: object, code: str) -> str | InvalidCell:
    """Return the text of `value` in the number format `code`."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _format_number(Decimal(f"{value:.15g}"), code)
    if isinstance(value, date | time | timedelta):
        return _format_datetime(value, code)
    return "" if value is None else str(value)


def _format_number(number: Decimal, code: str) -> str | InvalidCell:
    """Keep the zeros and separators that `code` adds, and drop currency signs and thousands separators."""
    if not abs(number) < 10**15:
        return InvalidCell("has more than the 15 digits that a spreadsheet keeps. Format it as text and type it again")
    if code == "General":
        return f"{number:f}"
    sections = code.split(";")
    condition = re.match(r"\[<=(\d+)\]", code)
    tokens, symbols = _tokenize_section(sections[-1] if condition and number > int(condition[1]) else sections[0])
    if not re.search("[0#]", symbols) or re.search(r"[Ee][+-]|\?/", symbols):
        return f"{number:f}"
    unit = "%" if "%" in symbols else ""
    number = number.scaleb(2 if unit else 0)
    integer_part, _, fraction = symbols.partition(".")
    decimal_places = len(re.findall("[0#?]", fraction))
    if -int(number.normalize().as_tuple().exponent) > decimal_places:
        return InvalidCell(f"holds {number:f}{unit} but shows it rounded. Round it, or show all of its digits")
    if number >= 0 and not re.search("[.,%]", symbols) and len(re.findall("[0#]", symbols)) > 1:
        return _apply_digit_mask(f"{number:.0f}", tokens)
    digits, _, decimals = f"{abs(number):.{decimal_places}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    sign, decimal_mark = "-" if number < 0 else "", "." if decimals else ""
    return f"{sign}{digits.zfill(integer_part.count('0'))}{decimal_mark}{decimals}{unit}"


@lru_cache(maxsize=256)
def _tokenize_section(section: str) -> tuple[list[str], str]:
    """Return the tokens of one section of a format code, and its unquoted characters."""
    tokens = _FORMAT_TOKEN.findall(section)
    return tokens, "".join(token for token in tokens if len(token) == 1)


def _apply_digit_mask(digits: str, tokens: list[str]) -> str:
    """Insert `digits` into a format such as 00000, 000-00-0000 or "INV-"0000."""
    digit_indexes = [index for index, token in enumerate(tokens) if token in ("0", "#")]
    rendered = [_render_literal(token) for token in tokens]
    for index in reversed(digit_indexes):
        digit_count = len(digits) if index == digit_indexes[0] else 1
        rendered[index], digits = digits[-digit_count:] or tokens[index].strip("#"), digits[:-digit_count]
    return "".join(rendered)


def _format_datetime(value: date | time | timedelta, code: str) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        seconds_text = f":{seconds:02}" if seconds or "s" in code else ""
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}{seconds_text}"
    if _LOCALE_DATE_FORMAT.search(code) or code == "General":
        return str(value).removesuffix(" 00:00:00")
    if not isinstance(value, datetime):
        value = (
            datetime.combine(date(1900, 1, 1), value) if isinstance(value, time) else datetime.combine(value, time())
        )
    tokens = _FORMAT_TOKEN.findall(code.split(";")[0])
    keys = [token.lower() for token in tokens]
    hour = (value.hour % 12 or 12) if "am/pm" in keys else value.hour
    named_fields = {"yy": f"{value:%y}", "yyyy": f"{value:%Y}", "am/pm": f"{value:%p}"}
    named_fields |= {"mmm": f"{value:%b}", "mmmm": f"{value:%B}", "ddd": f"{value:%a}", "dddd": f"{value:%A}"}
    numeric_fields = {"d": value.day, "m": value.month, "h": hour, "s": value.second}
    rendered = []
    for index, key in enumerate(keys):
        if key in named_fields:
            rendered.append(named_fields[key])
        elif key[0] in numeric_fields:
            number = value.minute if key[0] == "m" and _is_minute(keys, index) else numeric_fields[key[0]]
            rendered.append(f"{number:0{len(key)}}")
        else:
            rendered.append(_render_literal(tokens[index]))
    return "".join(rendered)


def _is_minute(keys: list[str], index: int) -> bool:
    """Return whether the m at `index` follows the hour or precedes the second. Otherwise it is the month."""
    before, after = ([key[0] for key in side if key[0] in "ymdhs"] for side in (keys[:index], keys[index + 1 :]))
    return before[-1:] == ["h"] or after[:1] == ["s"]


def _render_literal(token: str) -> str:
    """Return the text that `token` displays. Colours, locales and padding display none."""
    return "" if token[0] in "[_*" else token.removeprefix("\\").strip('"')
