"""Read the cells of an xlsx workbook, in time and memory that are bounded by its content and not by its indexes."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

lazy from openpyxl.styles.numbers import BUILTIN_FORMATS
lazy from openpyxl.utils.cell import column_index_from_string, range_boundaries
lazy from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601
lazy from openpyxl.utils.escape import unescape

from surefoot.core.errors import SurefootError
from surefoot.routines.batch.cell_format import Cell, InvalidCell, NumberFormatCode, read_typed_cell

MAX_UNPACKED_BYTES = 50_000_000
MAX_COLUMNS = 256
MAX_SHEETS = 1_000
MAX_ROW_INDEX = 1_048_576
MAX_SHEET_ELEMENTS = 1_600_000
MAX_STRING_NODES = 800_000
MAX_METADATA_NODES = 1_000_000
MAX_UNUSED_ELEMENTS = 50_000
MAX_PENDING_NODES = 400_000
MAX_MERGED_RANGES = 50_000
MAX_TEXT_LENGTH = 20_000_000
MAX_FORMAT_CODE_LENGTH = 255

_CHUNK_SIZE = 65_536
_MERGED = InvalidCell("is merged with another cell. Unmerge it and give it a value of its own")
_UNCOMPUTED = InvalidCell("is a formula with no stored result. Open the file in a spreadsheet program and save it")
_EMPTY_CELL = re.compile(rb'<c r="[^<>]*/>')
_EMPTY_ROW = re.compile(rb'<row r="[^<>]*(?:/>|></row>)')
_MERGED_RANGE = re.compile(rb"""mergeCell\s+ref\s*=\s*["']([\w:$]{2,40})["'][^<>]{0,100}>""")


@dataclass(frozen=True)
class SheetRow:
    number: int
    cells: list[Cell]
    is_hidden: bool


class Workbook:
    """Raises SurefootError for a file over a limit, and whatever its parsers raise for a damaged one."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._remaining_bytes, self._remaining_text_length = MAX_UNPACKED_BYTES, MAX_TEXT_LENGTH
        self._remaining_unused_elements = MAX_UNUSED_ELEMENTS
        if sum(part.file_size for part in self._archive.infolist()) > MAX_UNPACKED_BYTES:
            raise _build_size_error()
        [workbook_path, *_] = (path for kind, path in self._read_relationships("").values() if kind == "officeDocument")
        relationships = self._read_relationships(workbook_path)
        self._part_paths = dict(relationships.values())
        self._epoch: datetime = WINDOWS_EPOCH
        self.sheet_paths: dict[str, str] = {}
        """The visible worksheets by name."""
        for element in self._read_metadata(workbook_path).iter():
            if element.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH
            elif element.tag.endswith("}sheet") and element.get("state", "visible") == "visible":
                [relationship_id] = (value for name, value in element.items() if name.endswith("}id"))
                if relationships[relationship_id][0] == "worksheet":
                    self.sheet_paths[element.attrib["name"]] = relationships[relationship_id][1]
        _check_limit(len(self.sheet_paths), MAX_SHEETS, "sheets")

    def read_rows(self, sheet_path: str) -> Iterator[SheetRow]:
        """Yield the rows that have a value, in order."""
        xml = _remove_empty_elements(self._read_part(sheet_path))
        _check_limit(xml.count(b"<") - xml.count(b"</"), MAX_SHEET_ELEMENTS, "XML elements in one sheet")
        merged_ranges = _MergedRanges(xml)
        row_number = 0
        for row in self._iterate_elements(xml, "row"):
            previous_number, row_number = row_number, int(float(row.get("r", row_number + 1)))
            if row_number <= previous_number:
                raise ValueError(f"row {row_number} follows row {previous_number}")
            _check_limit(row_number, MAX_ROW_INDEX, "rows")
            cells = self._read_cells(row)
            if any(cells):
                merged_ranges.mark_cells(row_number, cells)
                yield SheetRow(row_number, cells, row.get("hidden") in ("1", "true"))
            else:
                self._count_unused(1)

    def _read_cells(self, row: Element) -> list[Cell]:
        cells: list[Cell] = []
        column = 0
        for element in row:
            coordinate = element.get("r")
            column = column_index_from_string(coordinate.rstrip("0123456789")) if coordinate else column + 1
            if column <= MAX_COLUMNS and (cell := self._read_cell(element)):
                cells += [""] * (column - len(cells))
                cells[column - 1] = cell
            elif column > MAX_COLUMNS or not len(element):
                self._count_unused(1)
        return cells

    def _read_cell(self, element: Element) -> Cell:
        namespace, data_type = element.tag[:-1], element.get("t", "n")
        value = element.findtext(f"{namespace}v")
        if data_type == "inlineStr":
            inline_string = element.find(f"{namespace}is")
            text = "" if inline_string is None else _read_string(inline_string, namespace)
        elif not value:
            return _UNCOMPUTED if data_type != "str" and element.find(f"{namespace}f") is not None else ""
        elif data_type in ("n", "d"):
            style_index = int(element.get("s") or 0)
            format_code = self._format_codes[style_index] if style_index else self._default_format_code
            stored_value = float(value) if data_type == "n" else from_ISO8601(value)
            return "" if stored_value is None else read_typed_cell(stored_value, format_code, self._epoch)
        elif data_type == "b":
            return "TRUE" if int(value) else "FALSE"
        elif data_type == "e":
            return value if re.fullmatch(r"#[A-Z/0_]{3,15}[!?]|#N/A", value) else "#VALUE!"
        else:
            text = self._shared_strings[int(value)] if data_type == "s" else value
        self._remaining_text_length -= len(text)
        _check_limit(MAX_TEXT_LENGTH - self._remaining_text_length, MAX_TEXT_LENGTH, "characters")
        return (unescape(text) if "_x" in text else text).replace("\r\n", "\n").strip()

    @cached_property
    def _shared_strings(self) -> list[str]:
        xml = self._read_part(self._part_paths["sharedStrings"])
        _check_limit(_count_nodes(xml) + xml.count(b"/>"), MAX_STRING_NODES, "XML nodes of shared strings")
        strings = self._iterate_elements(xml, "si")
        return [_read_string(element, element.tag[:-2]).replace("x005F_", "") for element in strings]

    @cached_property
    def _format_codes(self) -> list[NumberFormatCode]:
        """By style index."""
        if "styles" not in self._part_paths:
            return []
        styles = self._read_metadata(self._part_paths["styles"])
        custom_codes = {
            int(element.attrib["numFmtId"]): element.attrib["formatCode"]
            for element in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        longest_code = max(map(len, custom_codes.values()), default=0)
        _check_limit(longest_code, MAX_FORMAT_CODE_LENGTH, "characters in a number format")
        format_ids = [int(element.get("numFmtId", 0)) for element in styles.iterfind("{*}cellXfs/{*}xf")]
        format_codes = {
            format_id: NumberFormatCode(custom_codes.get(format_id, BUILTIN_FORMATS.get(format_id)), format_id)
            for format_id in set(format_ids)
        }
        return [format_codes[format_id] for format_id in format_ids]

    @property
    def _default_format_code(self) -> NumberFormatCode:
        return self._format_codes[0] if self._format_codes else NumberFormatCode(None, 0)

    def _iterate_elements(self, xml: bytes, local_name: str) -> Iterator[Element]:
        """Yield each element named `local_name`, and then free its content."""
        parser: ElementTree.XMLPullParser[Element] = ElementTree.XMLPullParser()
        pending_count, suffix = 0, f"}}{local_name}"
        for offset in range(0, len(xml), _CHUNK_SIZE):
            chunk = xml[offset : offset + _CHUNK_SIZE]
            parser.feed(chunk)
            pending_count += _count_nodes(chunk)
            for *_, element in parser.read_events():
                if isinstance(element, Element) and element.tag.endswith(suffix):
                    pending_count = 0
                    yield element
                    element.clear()
            _check_limit(pending_count, MAX_PENDING_NODES, "XML nodes in or between rows")
        parser.close()

    def _count_unused(self, element_count: int) -> None:
        self._remaining_unused_elements -= element_count
        unused_count = MAX_UNUSED_ELEMENTS - self._remaining_unused_elements
        _check_limit(
            unused_count, MAX_UNUSED_ELEMENTS, f"blank rows, or cells that are blank or past column {MAX_COLUMNS}"
        )

    def _read_relationships(self, part_path: str) -> dict[str, tuple[str, str]]:
        """Return the type and the path of each part that `part_path` refers to, by relationship id."""
        directory, name = posixpath.split(part_path)
        return {
            element.attrib["Id"]: (
                posixpath.basename(element.attrib["Type"]),
                posixpath.normpath(posixpath.join("/", directory, element.attrib["Target"])).lstrip("/"),
            )
            for element in self._read_metadata(posixpath.join(directory, "_rels", f"{name}.rels"))
        }

    def _read_metadata(self, part_path: str) -> Element:
        xml = self._read_part(part_path)
        _check_limit(_count_nodes(xml) + xml.count(b"/>"), MAX_METADATA_NODES, "XML nodes of styles or sheet names")
        return ElementTree.fromstring(xml)

    def _read_part(self, part_path: str) -> bytes:
        """Several sheets can refer to one part, so each read counts towards MAX_UNPACKED_BYTES."""
        self._remaining_bytes -= self._archive.getinfo(part_path).file_size
        if self._remaining_bytes < 0:
            raise _build_size_error()
        xml = self._archive.read(part_path)
        if b"<!DOCTYPE" in xml:
            raise ValueError(f"{part_path} has a document type declaration")
        return xml


class _MergedRanges:
    def __init__(self, xml: bytes) -> None:
        _check_limit(xml.count(b"mergeCell "), MAX_MERGED_RANGES, "merged ranges")
        self._pending: list[tuple[int, int, int, int]] = []
        """(first row, last row, first column, last column), with the first range at the end."""
        for match in _MERGED_RANGE.finditer(xml):
            first_column, first_row, last_column, last_row = range_boundaries(match[1].decode())
            self._pending.append(
                (first_row or 1, last_row or MAX_ROW_INDEX, first_column or 1, last_column or MAX_COLUMNS)
            )
            _check_limit(len(self._pending), MAX_MERGED_RANGES, "merged ranges")
        self._pending.sort(reverse=True)
        self._active: list[tuple[int, int, int, int]] = []

    def mark_cells(self, row_number: int, cells: list[Cell]) -> None:
        """Replace each of `cells` that is covered by another. `row_number` must increase between calls."""
        while self._pending and self._pending[-1][0] <= row_number:
            self._active.append(self._pending.pop())
        self._active = [
            merged_range
            for merged_range in self._active
            if merged_range[1] >= row_number and merged_range[2] <= MAX_COLUMNS
        ]
        _check_limit(len(self._active), MAX_COLUMNS, "merged ranges in one row")
        for first_row, _, first_column, last_column in self._active:
            start, end = first_column - (row_number != first_row), min(last_column, MAX_COLUMNS)
            cells += [""] * (end - len(cells))
            cells[start:end] = [_MERGED] * (end - start)


def _remove_empty_elements(xml: bytes) -> bytes:
    """Drop the cells and rows that only have a style. A formatted column can have a million of them."""
    if any(xml.count(tag + b" ") != xml.count(tag + b' r="') or tag + b">" in xml for tag in (b"<c", b"<row")):
        return xml  # an element with no reference takes its position from the preceding one
    chunks, start = [], 0
    while start < len(xml):
        end = next_row if (next_row := xml.find(b"<row ", start + _CHUNK_SIZE)) >= 0 else len(xml)
        if end - start > 64 * _CHUNK_SIZE:
            return xml
        chunks.append(_EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", xml[start:end])))
        start = end
    return b"".join(chunks)


def _read_string(element: Element, namespace: str) -> str:
    """Return the text of a plain or rich string, without its phonetic guide."""
    runs = (run.findtext(f"{namespace}t", "") for run in element.findall(f"{namespace}r"))
    return element.findtext(f"{namespace}t", "") + "".join(runs)


def _count_nodes(xml: bytes) -> int:
    """Return the number of elements and attributes, or slightly more."""
    return xml.count(b"<") - xml.count(b"</") + xml.count(b"=")


def _check_limit(count: int, limit: int, subject: str) -> None:
    if count > limit:
        raise SurefootError(f"It has more than {limit:,} {subject}. Copy the rows into a new file, or save it as CSV.")


def _build_size_error() -> SurefootError:
    return SurefootError(f"It unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. Split it into smaller files.")
