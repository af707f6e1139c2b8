"""Convert the cells of one column to the notation that the recording typed. The whole column is the evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal

from surefoot.core.date_parser import find_date_patterns, find_field_orders, parse_dates, read_numeric_date, split_time
from surefoot.core.number_parser import extract_unit, normalize_number_text, parse_numbers_by_decimal_mark
from surefoot.routines.batch.cell_format import TypedCell
from surefoot.routines.schema.value_formats import DateFormat, NumberFormat, ValueFormat

_ERROR_VALUE = re.compile(
    r"#[¡¿]?[^\W\d][\w/. ]{1,24}[!?]|#[^\W\d]/[^\W\d]{1,2}|#{4,}|Err:\d{3}"
    r"|#(NV|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI|NEDOSTUPNÝ|GETTING_DATA)"
)
"""Spreadsheet error values in any language, such as #REF!, #¿NOMBRE? and #Н/Д. Their letters are upper case."""
_DECIMAL_MARK_BY_DELIMITER = {";": ",", ",": "."}


@dataclass(frozen=True)
class ConversionError:
    """A cell that must not be sent. `cause` completes the sentence "NAME is VALUE, ..."."""

    cause: str


def convert_column(
    cells: Sequence[str | TypedCell], value_format: ValueFormat | None, delimiter: str = ""
) -> list[str | ConversionError]:
    """Return the text to type for each of `cells`. `delimiter` is that of a CSV file with several columns."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    column: _DateColumn | _NumberColumn | None = None
    if isinstance(value_format, DateFormat):
        column = _DateColumn(texts, value_format, delimiter)
    elif value_format:
        column = _NumberColumn(texts, value_format, delimiter)

    def convert_cell(cell: str | TypedCell) -> str | ConversionError:
        if isinstance(cell, TypedCell):
            return column.convert_typed(cell) if column else cell.display_text
        if _ERROR_VALUE.fullmatch(cell) and (cell == cell.upper() or cell.startswith("Err:")):
            return ConversionError("a spreadsheet error. Correct the cell")
        return column.convert_text(cell) if column else cell

    converted = {cell: convert_cell(cell) for cell in set(cells)}
    return [converted[cell] for cell in cells]


class _DateColumn:
    def __init__(self, texts: set[str], date_format: DateFormat, delimiter: str) -> None:
        self._format = date_format
        date_texts = {split_time(text)[0] for text in texts}
        self._readings = {text: read_numeric_date(text) for text in date_texts if not re.match(r"\d{3}", text)}
        self._field_orders = find_field_orders(filter(None, self._readings.values()))
        # Locales that delimit with semicolons write the day first, which contradicts a month-first field.
        self._is_contradicted = not self._field_orders & date_format.field_orders or (
            delimiter == ";" and date_format.field_orders == {"Mdy"} and len(self._field_orders) > 1
        )

    def convert_typed(self, cell: TypedCell) -> str | ConversionError:
        match cell.value:
            case datetime():
                return self._format_date(cell.value.date(), cell.value.time())
            case date() if self._format.patterns:
                return self._format_date(cell.value, None)
            case time() if not self._format.patterns:
                return self._format_date(date.min, cell.value)
            case Decimal() if not self._is_compact():
                return ConversionError("a number, but the field takes a date. Format the cell as a date")
        return cell.display_text

    def convert_text(self, text: str) -> str | ConversionError:
        date_text, time_of_day, _ = split_time(text)
        if not self._format.patterns:
            return self._format_date(date.min, time_of_day) if time_of_day and not date_text else text
        if text.isdecimal() and self._is_compact():
            return text  # it may be an identifier
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            return ConversionError("a number, but the field takes a date. Format the cell as a date")
        dates = set(parse_dates(date_text))
        readings = self._readings.get(date_text, {})
        if not dates or self._is_in_field_notation(date_text, dates, readings):
            return self._replace_time(date_text, time_of_day) if dates else text
        dates = {readings[order] for order in readings.keys() & self._field_orders or readings} or dates
        if len(dates) > 1:
            alternatives = " or ".join(map(str, sorted(dates)))
            return ConversionError(f"which can mean {alternatives}. Write it as YYYY-MM-DD")
        return self._format_date(dates.pop(), time_of_day)

    def _is_in_field_notation(self, text: str, dates: set[date], readings: dict[str, date]) -> bool:
        """Return whether `text` has the recorded notation, and nothing in the file suggests another field order."""
        if not readings:
            return False
        if re.fullmatch(r"\d\d?([-. ])\d\d?\1\d\d", text) and any(
            re.fullmatch(r"\|\{\w\w?\}([-. ])\{\w\w?\}\1\{\w\w?\}", pattern) and pattern.split("}")[1][0] in text
            for pattern in self._format.patterns
        ):
            return True  # a version or a bank sort code has this form too
        if self._is_contradicted:
            return False
        patterns = {pattern for value in dates for pattern in find_date_patterns(text, value)}
        return bool(set(map(_remove_padding, patterns)) & set(map(_remove_padding, self._format.patterns))) and (
            len(self._field_orders) > 1 or len(self._format.field_orders) > 1
        )

    def _replace_time(self, date_text: str, time_of_day: time | None) -> str:
        time_format = DateFormat(patterns=[], time_pattern=self._format.time_pattern)
        return date_text + time_format.format_value(date.min, time_of_day).pop()

    def _is_compact(self) -> bool:
        return any(re.fullmatch(r"\|(\{\w+\}){3}", pattern) for pattern in self._format.patterns)

    def _format_date(self, day: date, time_of_day: time | None) -> str | ConversionError:
        texts = self._format.format_value(day, time_of_day)
        if len(texts) > 1:
            return ConversionError(
                f"which the field may take as {' or '.join(sorted(texts))}: the recorded date fits both. "
                "Write it as text in the site's form, or record the routine with a day above 12"
            )
        return texts.pop()


class _NumberColumn:
    def __init__(self, texts: set[str], number_format: NumberFormat, delimiter: str) -> None:
        self._format = number_format
        self._delimiter = delimiter
        self._readings = {text: readings for text in texts if (readings := parse_numbers_by_decimal_mark(text))}
        self._decimal_marks = {".", ","}.intersection(*self._readings.values())
        self._units = set(map(extract_unit, self._readings)) - {""}

    def convert_typed(self, cell: TypedCell) -> str | ConversionError:
        if not isinstance(cell.value, Decimal):
            return ConversionError("a date or time, but the field takes a number. Format the cell as a number or text")
        readings = parse_numbers_by_decimal_mark(cell.display_text)
        if "." not in readings or re.match(r"0\d", cell.display_text) or cell.display_text.startswith("("):
            return cell.display_text  # an identifier, such as 00123 or INV-0042
        return self._format_number(readings["."], cell.unit)

    def convert_text(self, text: str) -> str | ConversionError:
        readings = self._readings.get(text)
        if (
            not readings
            or self._format.decimal_mark not in (".", ",")
            or re.fullmatch(r"[-+]?\d+|0\d.*|\+[\d ]+", text)
        ):
            return text
        number = self._select_reading(text, readings)
        if number is None:
            alternatives = " or ".join(f"{value.normalize():f}" for value in sorted(readings.values()))
            return ConversionError(f"which can mean {alternatives}. Remove the group separator, or add a decimal digit")
        if readings.get(self._format.decimal_mark) == number and re.fullmatch(
            rf"-?[\d{self._format.decimal_mark}{self._format.group_mark}]+", text
        ):
            return text
        if len(self._units) > 1 and not self._format.unit and extract_unit(text):
            return ConversionError("but the column has several units and the field takes none. Remove the units")
        return self._format_number(number, extract_unit(text))

    def _select_reading(self, text: str, readings: dict[str, Decimal]) -> Decimal | None:
        """Return the value of `text`, or None if the column, the delimiter and the field leave it ambiguous."""
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if len(self._decimal_marks) != 2:
            return readings[min(self._decimal_marks)] if self._decimal_marks else None
        separator = "," if "," in normalize_number_text(text) else "."
        field_mark, delimiter_mark = self._format.decimal_mark, _DECIMAL_MARK_BY_DELIMITER.get(self._delimiter)
        if delimiter_mark == field_mark or delimiter_mark == separator == ",":
            return readings[delimiter_mark]
        if delimiter_mark is None and separator in (field_mark, self._format.group_mark):
            return readings[field_mark]
        return None

    def _format_number(self, number: Decimal, unit: str) -> str | ConversionError:
        field_unit, decimal_mark = self._format.unit, self._format.decimal_mark
        if unit == "%" and not field_unit and decimal_mark not in (".", ","):
            return f"{self._format.format_value(number)}%"
        if (unit == "%") != (field_unit == "%") or (unit and field_unit and unit != field_unit):
            recorded = f"in {field_unit}" if field_unit else "with no unit"
            return ConversionError(f"but the recording typed a number {recorded}. Write it as the field takes it")
        if decimal_mark == "ambiguous" and number % 1 or not decimal_mark and _has_two_readings(number):
            return ConversionError(
                "but the recording does not show the field's decimal mark. Write it as text in the site's form"
            )
        if decimal_mark == "ambiguous" or not decimal_mark and number.as_tuple().exponent == -3:
            number = number.normalize()
        return self._format.format_value(number)


def _has_two_readings(number: Decimal) -> bool:
    return len(set(parse_numbers_by_decimal_mark(f"{number.normalize():f}").values())) > 1


def _remove_padding(pattern: str) -> str:
    return pattern.replace("{dd}", "{d}").replace("{MM}", "{M}")
