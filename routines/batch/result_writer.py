"""Writes a batch's results file. Outputs come from pages, so no cell may be interpreted as a formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

lazy from openpyxl import Workbook
lazy from openpyxl.cell import Cell, WriteOnlyCell

from surefoot.core.errors import SurefootError
from surefoot.core.storage.atomic_write import write_atomically
from surefoot.core.text import truncate_text
from surefoot.routines.batch.row_reader import Row

_RESULT_COLUMNS = ["row", "outcome", "detail", "run"]
_MAX_CELL_LENGTH = 32_767
_ILLEGAL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A program that expects another separator starts a new cell at a semicolon, tab or line break, even within quotes.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|\")*+[=+\-@＝＋－＠])")
_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)*")


@dataclass(frozen=True)
class ResultRow:
    row: Row
    outcome: str
    detail: str = ""
    run_id: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)


def get_results_path(source: Path) -> Path:
    """Return the results path beside `source`: xlsx for an xlsx source, and otherwise CSV."""
    return source.with_name(f"{source.stem}.results{'.xlsx' if source.suffix.lower() == '.xlsx' else '.csv'}")


def write_results(path: Path, results: Sequence[ResultRow]) -> None:
    """Replace `path` atomically, as xlsx if it has that extension and otherwise as CSV.

    The caller must redact secrets first.
    """
    values = [{**result.row.values, **result.outputs} for result in results]
    names = list(dict.fromkeys(name for row in values for name in row))
    table = [_RESULT_COLUMNS + [f"{name} (value)" if name.lower() in _RESULT_COLUMNS else name for name in names]]
    for result, row in zip(results, values, strict=True):
        table.append([str(result.row.number), result.outcome, result.detail, result.run_id])
        table[-1] += [row.get(name, "") for name in names]
    write_table(path, table)


def write_table(path: Path, table: list[list[str]]) -> None:
    """Replace `path` with `table`, whose first line has the headings."""
    table = [[_ILLEGAL_CHARACTER.sub("\ufffd", cell) for cell in line] for line in table]
    try:
        write_atomically(path, _serialize_xlsx(table) if path.suffix.lower() == ".xlsx" else _serialize_csv(table))
    except OSError as error:
        raise SurefootError(
            f"The results cannot be written to {path} ({error.strerror}). "
            "Close it if it is open, or check its directory."
        ) from None


def _serialize_csv(table: list[list[str]]) -> bytes:
    text = io.StringIO()
    escaped_rows = (
        [cell if _NEGATIVE_NUMBER.fullmatch(cell) else _FORMULA_START.sub("'", cell) for cell in line] for line in table
    )
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(escaped_rows)
    return text.getvalue().encode("utf-8-sig")


def _serialize_xlsx(table: list[list[str]]) -> bytes:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def create_text_cell(text: str) -> Cell:
        cell = WriteOnlyCell(sheet, truncate_text(text, _MAX_CELL_LENGTH))
        cell.data_type = "s"
        cell.number_format = "@"  # so that it stays text when it is edited
        return cell

    for line in table:
        sheet.append([create_text_cell(text) for text in line])
    data = io.BytesIO()
    workbook.save(data)
    return data.getvalue()
