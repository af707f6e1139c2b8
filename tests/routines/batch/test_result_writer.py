"""A batch's results file."""

import csv
import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.routines.batch.result_writer import ResultRow, get_results_path, write_results
from surefoot.routines.batch.row_reader import Row
from tests.kit.properties import seeded

TEXTS = st.text("=+-@＝ \u00a0\t\r\n;,\"'a1(\x00\ud800", max_size=8)


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


def read_cells(path, separator=","):
    if path.suffix == ".xlsx":
        return [[cell.value or "" for cell in row] for row in openpyxl.load_workbook(path).active]
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), delimiter=separator))


@pytest.mark.parametrize("name", ["r.csv", "r.xlsx"])
def test_results_file_has_outcome_values_and_outputs_per_row(tmp_path, name):
    results = [
        ResultRow(Row(2, {"zip": "00123", "row": "Zoë"}), "failed", 'Said "no", twice', "r1"),
        ResultRow(Row(4, {"zip": "-1.50", "row": "b"}), "done", run_id="r2", outputs={"receipt": "a\nb"}),
    ]
    write_results(tmp_path / name, results[:1])
    write_results(tmp_path / name, results)
    assert read_cells(tmp_path / name) == [
        ["row", "outcome", "detail", "run", "zip", "row (value)", "receipt"],
        ["2", "failed", 'Said "no", twice', "r1", "00123", "Zoë", ""],
        ["4", "done", "", "r2", "-1.50", "b", "a\nb"],
    ]
    assert [path.name for path in tmp_path.iterdir()] == [name]


@seeded
@given(TEXTS, TEXTS)
def test_csv_cell_never_starts_formula_with_any_separator(output_directory, name, text):
    write_results(output_directory / "r.csv", [ResultRow(Row(2, {name: text}), "done", text, outputs={"out": text})])
    for separator in ",;\t":
        for cell in (cell for row in read_cells(output_directory / "r.csv", separator) for cell in row):
            assert not cell.lstrip().startswith(tuple("=+-@＝")) or re.fullmatch(r"-[\d,]+", cell)


def test_xlsx_cells_are_text_and_unchanged(tmp_path):
    texts = ["=1+1", "+1", "@SUM(A1)", "#N/A", "007"]
    write_results(tmp_path / "r.xlsx", [ResultRow(Row(2, {"=a": text}), "done", "\x00\ud800") for text in texts])
    assert [row[4] for row in read_cells(tmp_path / "r.xlsx")] == ["=a", *texts]
    assert not re.search(rb'<f\b|t="e"', zipfile.ZipFile(tmp_path / "r.xlsx").read("xl/worksheets/sheet1.xml"))


def test_results_path_is_derived_from_rows_path():
    assert [get_results_path(Path(name)).name for name in ("a.tsv", "a.XLSX")] == ["a.results.csv", "a.results.xlsx"]


def test_write_error_names_unwritable_path(tmp_path):
    with pytest.raises(SurefootError, match="cannot be written to .*absent"):
        write_results(tmp_path / "absent" / "r.csv", [])
