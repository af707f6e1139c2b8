"""Reads a CSV or xlsx file as grids of cells: one for each sheet, or one for each candidate delimiter."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from surefoot.core.errors import SurefootError
from surefoot.core.text import quote
from surefoot.routines.batch.cell_format import Cell, InvalidCell
from surefoot.routines.batch.xlsx_reader import Workbook

MAX_FILE_BYTES = 10_000_000
MAX_CSV_COLUMNS = 16_384
MAX_BLANK_CSV_ROWS = 100_000
_DELIMITERS = "\x1f,;\t|"
"""The first does not occur in real files, so that a single-column file keeps its commas."""
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)")
_DAMAGED_MESSAGE = "It is damaged, or is not an xlsx file. Save it again as xlsx or CSV."


@dataclass(frozen=True)
class Line:
    number: int
    """The row number that a spreadsheet displays."""
    cells: list[Cell]
    error: str = ""
    """Why the whole row is invalid."""


@dataclass(frozen=True)
class Grid:
    sheet: str | None
    """None for a CSV file."""
    lines: Iterator[Line]
    """The rows that are not empty, read on demand."""
    delimiter: str = ""


def read_grids(path: Path, encoding: str | None) -> list[Grid]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SurefootError(f"It cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise SurefootError(f"It is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into smaller files.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SurefootError("It is an old xls file, or has a password. Save it as xlsx without one, or as CSV.")
    if data.startswith(b"PK\x03\x04"):
        return _read_sheets(data)
    text = _decode_text(data, encoding)
    last_value_end = len(text.rstrip(",;|\t\r\n "))
    text = text[:last_value_end] + re.split(r"[\r\n]", text[last_value_end:], maxsplit=1)[0]  # no trailing blank rows
    return [Grid(None, _read_csv_lines(text, delimiter), delimiter) for delimiter in _DELIMITERS]


def _decode_text(data: bytes, encoding: str | None) -> str:
    try:
        return data.decode(encoding or json.detect_encoding(data)).lstrip("\ufeff")
    except LookupError:
        raise SurefootError(f"{quote(encoding or '')} is not an encoding. Give one such as cp1252.") from None
    except UnicodeDecodeError as error:
        line_number = data.count(b"\n", 0, error.start) + 1
        raise SurefootError(
            f'Line {line_number} is not {error.encoding} text. Save the file as "CSV UTF-8" or xlsx, '
            "or name its encoding, such as --encoding cp1252."
        ) from None


def _read_csv_lines(text: str, delimiter: str) -> Iterator[Line]:
    """Yield the rows that are not blank. A row that cannot be parsed ends the iteration."""
    lines = (match[1] + "\n" for match in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = blank_row_count = 0
    try:
        for number, cells in enumerate(reader, 1):
            if len(cells) > MAX_CSV_COLUMNS:
                yield Line(number, [], f"has more than {MAX_CSV_COLUMNS:,} cells. Correct it")
                return
            if "".join(cells).strip():
                yield Line(
                    number, [_parse_csv_cell(cell) if "=" in cell or "+" in cell else cell.strip() for cell in cells]
                )
            elif (blank_row_count := blank_row_count + 1) > MAX_BLANK_CSV_ROWS:
                raise SurefootError(f"It has more than {MAX_BLANK_CSV_ROWS:,} blank rows. Delete them.")
    except csv.Error as error:
        yield Line(number + 1, [], f"has a stray or unclosed quotation mark, or a huge cell ({error}). Correct it")


def _parse_csv_cell(text: str) -> Cell:
    text = text.strip()
    if re.fullmatch(r"\d[.,]\d+E\+[1-9]\d", text):
        return InvalidCell(f"is {text}, a number that a spreadsheet has shortened. Format it as text and type it again")
    text_formula = re.fullmatch(r'="([^"]*)"', text)
    return text_formula[1] if text_formula else text


def _read_sheets(data: bytes) -> list[Grid]:
    with _report_damage():
        workbook = Workbook(data)
    return [Grid(name, _read_sheet_lines(workbook, path)) for name, path in workbook.sheet_paths.items()]


def _read_sheet_lines(workbook: Workbook, sheet_path: str) -> Iterator[Line]:
    with _report_damage():
        for row in workbook.read_rows(sheet_path):
            error = "is hidden or filtered out. Show it to run it, or delete it" if row.is_hidden else ""
            yield Line(row.number, row.cells, error)


@contextmanager
def _report_damage() -> Iterator[None]:
    try:
        yield
    except SurefootError:
        raise
    except Exception as error:  # the zip, XML and number parsers have no common exception type
        raise SurefootError(_DAMAGED_MESSAGE) from error
