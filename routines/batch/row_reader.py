"""Reads a batch's rows: matches a file's columns to a routine's parameters, and validates all rows before any runs."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path

from surefoot.core import lexicon
from surefoot.core.errors import SurefootError
from surefoot.core.number_parser import parse_numbers
from surefoot.core.text import format_count, quote
from surefoot.routines.batch.cell_format import Cell, InvalidCell, TypedCell
from surefoot.routines.batch.column_conversion import ConversionError, convert_column
from surefoot.routines.batch.sheet_reader import Grid, Line, read_grids
from surefoot.routines.schema.value_formats import ValueFormat

MAX_ROW_COUNT = 10_000
_HEADER_SEARCH_ROW_COUNT = 30
_MAX_REPORTED_PROBLEM_COUNT = 20
_MAX_HEADER_LENGTH = 500
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")

ParameterDefaults = Mapping[str, str | None]
"""Each parameter's default, or None if it has none."""
ValueFormats = Mapping[str, ValueFormat]
_CheckedRow = tuple[int, dict[str, str | TypedCell]]
"""A row's number, and its cells that are not blank, by parameter name."""


@dataclass(frozen=True)
class Row:
    number: int
    """The row number that a spreadsheet displays."""
    values: dict[str, str]
    """A value for every parameter."""
    source_values: dict[str, str] = field(default_factory=dict, compare=False)
    """The values before conversion to the recorded notation, where they differ. They identify the row."""
    error: str = ""
    """Why the row must not run: it has an ambiguous value or an error cell."""


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    unused_columns: list[str]
    """The columns that match no parameter."""
    defaulted_parameters: list[str]
    """The parameters that have no column, and so take their default in every row."""


@dataclass(frozen=True)
class _Reading:
    """One interpretation of the file: a sheet or a delimiter, and a header row."""

    sheet: str | None
    header: Line
    body: Iterable[Line]
    match_count: int
    delimiter: str


def read_rows(
    path: Path,
    params: ParameterDefaults,
    value_formats: ValueFormats | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Return the rows of a CSV, TSV or xlsx file. Raise SurefootError with a list of its problems."""
    try:
        if not params:
            raise SurefootError("The routine has no parameters for its columns to fill. Run it without rows.")
        return _build_table(_select_reading(read_grids(path, encoding), params, sheet), params, value_formats or {})
    except SurefootError as error:
        raise SurefootError(f"{quote(path.name)} was not run. {error}") from None


def build_rows(rows: Sequence[Mapping[str, str]], params: ParameterDefaults, value_formats: ValueFormats) -> list[Row]:
    """Validate and convert `rows` that were passed as values, by the rules for a file. They are numbered from 1."""
    problems = [] if 0 < len(rows) <= MAX_ROW_COUNT else [f"A batch has 1 to {MAX_ROW_COUNT:,} rows."]
    for number, row in enumerate(rows, 1):
        if unknown := [name for name in row if name not in params]:
            problems.append(
                f"Row {number}: {_format_names(unknown)} is not a parameter. Use one of {_format_names(params)}."
            )
    checked = [_check_row(number, row, params, problems) for number, row in enumerate(rows, 1)]
    try:
        _raise_for_problems(problems)
    except SurefootError as error:
        raise SurefootError(f"The batch was not run. {error}") from None
    return _convert_rows(checked, params, value_formats)


def _normalize_header(name: Cell) -> str:
    """Return the same key for "First name *", "FIRST-NAME" and "first_name"."""
    if not name or not isinstance(name, str) or len(name) > _MAX_HEADER_LENGTH:
        return ""
    return re.sub(r"[\s_-]+|[*:]\s*$", "", unicodedata.normalize("NFKC", name).casefold())


def _select_reading(grids: list[Grid], params: ParameterDefaults, sheet: str | None) -> _Reading:
    """Select the header that names the most parameters, which also determines the delimiter or the sheet."""
    sheets = [grid.sheet for grid in grids if grid.sheet]
    if sheet is not None and sheet not in sheets:
        raise SurefootError(f"It has no sheet {quote(sheet)}. Its sheets: {_format_names(sheets) or 'none'}.")
    keys = set(map(_normalize_header, params))
    readings = []
    for grid in (grid for grid in grids if sheet in (None, grid.sheet)):
        first_lines = list(islice(grid.lines, _HEADER_SEARCH_ROW_COUNT))
        if match_counts := [len(keys.intersection(map(_normalize_header, line.cells))) for line in first_lines]:
            header_index = match_counts.index(max(match_counts))
            body = chain(first_lines[header_index + 1 :], grid.lines)
            readings.append(
                _Reading(grid.sheet, first_lines[header_index], body, match_counts[header_index], grid.delimiter)
            )
    best = max(
        readings,
        key=lambda reading: (reading.match_count, not reading.match_count and len(reading.header.cells)),
        default=None,
    )
    if best is None or not best.match_count:
        summary = (
            f"Its first row has {_format_names(best.header.cells) or 'a stray quotation mark'}"
            if best
            else "It is empty"
        )
        raise SurefootError(f"{summary}. It needs a header row that names the parameters: {_format_names(params)}.")
    required_keys = {_normalize_header(name) for name, default in params.items() if default is None}
    matching_sheets = [
        reading.sheet
        for reading in readings
        if reading.sheet and reading.match_count and required_keys <= set(map(_normalize_header, reading.header.cells))
    ]
    if len(matching_sheets) > 1:
        raise SurefootError(
            f"The sheets {_format_names(matching_sheets)} all have the columns. Choose one with --sheet."
        )
    return best


def _build_table(reading: _Reading, params: ParameterDefaults, value_formats: ValueFormats) -> Table:
    header = reading.header
    columns = _match_columns(header, params)
    unused = [
        str(cell)
        for index, cell in enumerate(header.cells)
        if cell and not isinstance(cell, InvalidCell) and index not in columns.values()
    ]
    defaulted = [name for name in params if name not in columns]
    _raise_for_problems(
        [problem for name in defaulted if (problem := _describe_missing_column(name, params[name], unused, header))]
    )
    lines = list(islice(reading.body, MAX_ROW_COUNT + 1))
    if not lines:
        raise SurefootError(f"It has no rows under the header in row {header.number}. Add some.")
    if len(lines) > MAX_ROW_COUNT:
        raise SurefootError(f"It has more than {MAX_ROW_COUNT:,} rows. Split it into smaller files.")
    rows, problems = [], []
    for line in lines:
        cells = {name: line.cells[index] if index < len(line.cells) else "" for name, index in columns.items()}
        if error := _describe_row_error(line, cells, reading, is_last=line is lines[-1]):
            problems.append(f"Row {line.number} {error}.")
            continue
        rows.append(_check_row(line.number, cells, params, problems))
    if not problems and (total_text := _find_total_cell(lines)) is not None:
        problems.append(
            f"Row {lines[-1].number} looks like a total: its {quote(total_text, 40)} is the sum of the rows above. "
            "Delete it, or move it up if it is a row to run."
        )
    _raise_for_problems(problems)
    return Table(_convert_rows(rows, params, value_formats, reading.delimiter), unused, defaulted)


def _check_row(number: int, cells: Mapping[str, Cell], params: ParameterDefaults, problems: list[str]) -> _CheckedRow:
    checked_cells = {}
    for name, default in params.items():
        value = cells.get(name) or default
        if isinstance(value, str) and _CONTROL_CHARACTER.search(value):
            value = InvalidCell(f"is {quote(value, 60)}, with a control character that cannot be typed. Remove it")
        if value is None or isinstance(value, InvalidCell):
            problems.append(
                f"Row {number}: {name} {value.cause if value else 'is blank and has no default. Fill it in'}."
            )
        elif cells.get(name):
            checked_cells[name] = value
    return number, checked_cells


def _convert_rows(
    rows: list[_CheckedRow], params: ParameterDefaults, value_formats: ValueFormats, delimiter: str = ""
) -> list[Row]:
    """Return `rows` with each cell in its parameter's notation. A default is not converted."""
    columns = {
        name: iter(
            convert_column([cells[name] for _, cells in rows if name in cells], value_formats.get(name), delimiter)
        )
        for name in params
    }
    converted_rows = []
    for number, cells in rows:
        values, source_values, errors = {name: default or "" for name, default in params.items()}, {}, []
        for name, cell in cells.items():
            converted = next(columns[name])
            if isinstance(converted, ConversionError):
                errors.append(f"{name} is {quote(str(cell), 60)}, {converted.cause}.")
            values[name] = converted if isinstance(converted, str) else str(cell)
            if values[name] != (source_text := cell.source_text if isinstance(cell, TypedCell) else cell):
                source_values[name] = source_text
        converted_rows.append(Row(number, values, source_values, " ".join(errors)))
    return converted_rows


def _find_total_cell(lines: list[Line]) -> str | None:
    """Return the last row's cell that is the sum of its column, which indicates a total in any language.

    Small integers, and fewer than three values, can add up by coincidence, so the row must then also have a "Total"
    label.
    """
    *data_lines, last = lines
    has_total_label = any(
        lexicon.TOTAL_ROW_LABEL.fullmatch(word) for word in str(next(filter(None, last.cells))).split()
    )
    for index, cell in enumerate(last.cells):
        if total := _parse_amount(cell):
            amounts = [
                amount
                for line in data_lines
                if index < len(line.cells) and (amount := _parse_amount(line.cells[index]))
            ]
            if sum(amounts) == total and (has_total_label or (len(amounts) > 2 and (abs(total) > 100 or total % 1))):
                return str(cell)
    return None


def _parse_amount(cell: Cell) -> Decimal | None:
    """Amounts rarely have three decimals, so 1,250 is read as 1250."""
    if isinstance(cell, TypedCell):
        amount = cell.value if isinstance(cell.value, Decimal) else None
    else:
        amount = max(parse_numbers(cell), key=abs, default=None) if isinstance(cell, str) else None
    return amount if amount and abs(amount) < 10**15 else None


def _match_columns(header: Line, params: ParameterDefaults) -> dict[str, int]:
    columns: dict[str, int] = {}
    keys = [_normalize_header(cell) for cell in header.cells]
    for name in params:
        has_similar_name = sum(_normalize_header(other) == _normalize_header(name) for other in params) > 1
        indexes = [
            index
            for index, key in enumerate(keys)
            if (header.cells[index] == name if has_similar_name else key == _normalize_header(name))
        ]
        if len(indexes) > 1:
            raise SurefootError(f"Row {header.number} has {len(indexes)} columns for {name}. Rename all but one.")
        if indexes:
            columns[name] = indexes[0]
    return columns


def _describe_missing_column(name: str, default: str | None, unused: list[str], header: Line) -> str:
    """Return the problem of a parameter without a column, or "".

    A misspelled column must not fall back to the default.
    """
    columns_by_key = {_normalize_header(column): column for column in unused}
    if similar_keys := difflib.get_close_matches(_normalize_header(name), columns_by_key, n=1, cutoff=0.8):
        similar_column = quote(columns_by_key[similar_keys[0]])
        return f"Row {header.number} has no column {name}. Rename {similar_column} if it is that, or add one."
    if default is None:
        return f"Row {header.number} has no column {name}, only {_format_names(header.cells)}. Add or rename one."
    return ""


def _describe_row_error(line: Line, cells: dict[str, Cell], reading: _Reading, *, is_last: bool) -> str:
    """Return why `line` is not a data row, or ""."""
    width = len(reading.header.cells)
    if line.error:
        return line.error
    if reading.sheet is None and len(line.cells) > width:
        return f"has {len(line.cells)} cells and the header has {width}. Put a value that holds the separator in quotes"
    if not any(cells.values()):
        return "has nothing in the parameters' columns. Fill it in or delete it"
    if all(_normalize_header(cell) == _normalize_header(name) for name, cell in cells.items()):
        return "repeats the header. Delete it"
    if is_last and lexicon.TOTAL_ROW_LABEL.fullmatch(str(next(filter(None, line.cells)))):
        return "looks like a total. Delete it, or move it up if it is a row to run"
    return ""


def _raise_for_problems(problems: list[str]) -> None:
    if problems:
        overflow = (
            [f"And {len(problems) - _MAX_REPORTED_PROBLEM_COUNT:,} more."]
            if len(problems) > _MAX_REPORTED_PROBLEM_COUNT
            else []
        )
        raise SurefootError(
            "\n".join(
                [
                    f"It has {format_count(len(problems), 'problem')}:",
                    *problems[:_MAX_REPORTED_PROBLEM_COUNT],
                    *overflow,
                ]
            )
        )


def _format_names(names: Iterable[Cell]) -> str:
    return ", ".join(islice((quote(str(name), 60) for name in names if name and not isinstance(name, InvalidCell)), 30))
