"""Spreadsheet dates and numbers are converted to the recorded notation, or their row fails."""

import io
import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.core.number_parser import parse_numbers_by_decimal_mark
from surefoot.core.records import Target
from surefoot.routines.batch.column_conversion import convert_column
from surefoot.routines.batch.row_reader import build_rows, read_rows
from surefoot.routines.schema.routine import Parameter, Routine, Step
from surefoot.routines.schema.value_formats import annotate_parameters, load_value_formats
from tests.kit.properties import seeded

ROW_ERROR = None
MAY_6 = date(2028, 5, 6)


def build_routine(example=None, **attributes):
    """Return a routine whose parameter `entry` was recorded as `example`. None stands for format 1."""
    target = Target(role="textbox", name="Entry", field_kind="text", attrs=attributes)
    routine = Routine(
        name="add-entry",
        description="",
        site="https://shop.example",
        viewport=(800, 600),
        params={"entry": Parameter()},
        steps=[Step(id="a", action="fill", targets=[target], value="{{entry}}")],
    )
    return annotate_parameters(routine, {} if example is None else {"entry": example})


def build_workbook(value, format_code):
    workbook = openpyxl.Workbook()
    workbook.active.append(["entry"])
    workbook.active.append([value])
    workbook.active["A2"].number_format = format_code
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def read_entries(tmp_path, content, routine):
    (tmp_path / "rows").write_bytes(content)
    rows = read_rows(tmp_path / "rows", {"entry": None}, load_value_formats(routine)).rows
    return [ROW_ERROR if row.error else row.values["entry"] for row in rows]


@pytest.mark.parametrize(
    ("example", "attributes", "value", "format_code", "expected"),
    [
        ("11/23/2027", {}, MAY_6, "dd/mm/yyyy", "05/06/2028"),
        ("1/23/27", {}, MAY_6, "mm-dd-yy", "5/6/28"),
        ("03.04.2027", {}, MAY_6, "mm/dd/yyyy", "06.05.2028"),
        ("3. April 2027", {}, MAY_6, "mm-dd-yy", "6. Mai 2028"),
        ("May 3, 2027", {}, date(2028, 10, 6), "mm-dd-yy", "October 6, 2028"),
        ("20270123", {}, MAY_6, "dd/mm/yyyy", "20280506"),
        ("03/04/2027", {}, MAY_6, "dd/mm/yyyy", ROW_ERROR),
        ("03/04/2027", {"placeholder": "jj/mm/aaaa"}, MAY_6, "mm/dd/yyyy", "06/05/2028"),
        ("01/23/2027 2:05 PM", {}, datetime(2028, 5, 6, 9, 30), "dd/mm/yyyy hh:mm", "05/06/2028 9:30 AM"),
        (None, {"type": "date"}, MAY_6, "dd/mm/yyyy", "2028-05-06"),
        (None, {"type": "time"}, time(14, 5), "h:mm AM/PM", "14:05"),
        (None, {"placeholder": "TT.MM.JJJJ"}, MAY_6, "mm/dd/yyyy", "06.05.2028"),
        (None, {}, MAY_6, "dd/mm/yyyy", "06/05/2028"),
        (None, {}, MAY_6, "d/m/yyy", "2028-05-06"),
        (None, {}, MAY_6, "TT.MM.JJJJ", "2028-05-06"),
        (None, {}, 46879, '[$-411]ggge"年"', "2028-05-06"),
        ("2027-01-23", {}, 46879, "General", ROW_ERROR),
        ("2.500,00", {}, 1234.5, "General", "1.234,50"),
        ("7,5", {}, -0.125, "General", "-0,125"),
        ("$2,500.00", {}, 1234.5, '"$"#,##0.00', "$1,234.50"),
        ("$2,500.00", {}, 1234.5, "#,##0.00\\ [$€-407]", ROW_ERROR),
        ("7,5 %", {}, 0.19, "0%", "19,0 %"),
        ("0.05", {}, 0.19, "0%", ROW_ERROR),
        ("12", {}, 1.25, "0.000", "1.25"),
        ("12", {}, 1.125, "General", ROW_ERROR),
        ("1,500", {}, 2.5, "General", ROW_ERROR),
        ("10115", {}, 1067, "00000", "01067"),
        ("7.5", {}, MAY_6, "d-mmm", ROW_ERROR),
    ],
)
def test_typed_cell_takes_recorded_notation(tmp_path, example, attributes, value, format_code, expected):
    assert read_entries(tmp_path, build_workbook(value, format_code), build_routine(example, **attributes)) == [
        expected
    ]


@pytest.mark.parametrize(
    ("example", "delimiter", "texts", "expected"),
    [
        ("7.5", ";", ["2,375", "(40)"], ["2.375", "-40.0"]),
        ("7.5", ";", ["1.250"], [ROW_ERROR]),
        ("7.5", "\t", ["1.250", "3,5"], ["1250.0", "3.5"]),
        ("7.5", "\t", ["1,250", "8"], [ROW_ERROR, "8"]),
        ("7.5", "\t", ["1,250", "3,5", "4.5"], [ROW_ERROR, "3.5", "4.5"]),
        ("7.5", ",", ["1,250", "1.250", "3.10", "007"], ["1250.0", "1.250", "3.10", "007"]),
        ("7,50", ",", ["$1,234.5"], ["1234,50"]),
        ("7,50", ",", ["$5", "€5"], [ROW_ERROR, ROW_ERROR]),
        ("2027-01-23", ",", ["05/06/2028", "25/06/2028"], ["2028-06-05", "2028-06-25"]),
        ("2027-01-23", ",", ["05/06/2028", "06/06/2028", "6 May 2028"], [ROW_ERROR, "2028-06-06", "2028-05-06"]),
        ("2027-01-23", ",", ["05/06/2028", "25/06/2028", "06/25/2028"], [ROW_ERROR, "2028-06-25", "2028-06-25"]),
        ("2027-01-23", ";", ["05.06.2028", "46879"], ["2028-06-05", ROW_ERROR]),
        ("01/23/2027", ",", ["05/06/2028", "2028-05-07"], ["05/06/2028", "05/07/2028"]),
        ("01/23/2027", ",", ["05/06/2028", "25/06/2028"], ["06/05/2028", "06/25/2028"]),
        ("01/23/2027", ";", ["05/06/2028"], [ROW_ERROR]),
        ("03/04/2027", ",", ["05/06/2028", "2028-05-06"], ["05/06/2028", ROW_ERROR]),
        ("20-10-45", ",", ["10-20-45"], ["10-20-45"]),
        ("20270123", ",", ["12102027"], ["12102027"]),
        ("+49 30 1234", ";", ["+1 202 555", "1,250"], ["+1 202 555", "1,250"]),
        ("Ada", ";", ["#NV", "#¡REF!", "#Н/Д", "#DIV/0!", "Err:502"], [ROW_ERROR] * 5),
        ("Ada", ";", ["#1", "#FFF", "#wow!", "N/A"], ["#1", "#FFF", "#wow!", "N/A"]),
    ],
)
def test_csv_text_is_converted_only_when_unambiguous(tmp_path, example, delimiter, texts, expected):
    content = "\n".join(f'"{text}"{delimiter}note' for text in ["entry", *texts])
    assert read_entries(tmp_path, content.encode(), build_routine(example)) == expected


@pytest.mark.parametrize("format_id", [27, 31, 58])
def test_builtin_locale_date_is_a_date_and_keeps_its_identity(tmp_path, format_id):
    with (
        zipfile.ZipFile(io.BytesIO(build_workbook(46879, "0.00"))) as source,
        zipfile.ZipFile(tmp_path / "rows.xlsx", "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'numFmtId="2"', b'numFmtId="%d"' % format_id))
    [row] = read_rows(tmp_path / "rows.xlsx", {"entry": None}).rows
    assert (row.values, row.source_values) == ({"entry": "2028-05-06"}, {"entry": "46879"})


def test_given_rows_are_converted_and_errors_name_the_value():
    value_formats = load_value_formats(build_routine("2027-01-23"))
    rows = build_rows([{"entry": "6.5.2028"}, {"entry": "#REF!"}, {}], {"entry": "today"}, value_formats)
    assert [row.values["entry"] for row in rows] == ["2028-05-06", "#REF!", "today"]
    assert rows[1].error == 'entry is "#REF!", a spreadsheet error. Correct the cell.'


@pytest.mark.parametrize("example", ["23.11.2027", "4.821,75 €", "Ada"])
def test_annotation_is_idempotent_and_omits_the_example(example):
    routine = build_routine(example)
    assert annotate_parameters(routine, {"entry": example}) == annotate_parameters(routine, {}) == routine
    assert not any(part in (routine.params["entry"].value_format or "") for part in ("23", "2027", "821", "Ada"))


@pytest.mark.parametrize("value_format", ["text", '{"patterns":["xx|{MMM}"]}', '{"fraction_digits":999999999}'])
def test_invalid_value_format_is_reported(value_format):
    with pytest.raises(SurefootError, match="value_format of parameter entry"):
        load_value_formats(build_routine().copy_with(params={"entry": Parameter(value_format=value_format)}))


@seeded
@given(
    st.lists(st.decimals(-(10**7), 10**7, places=3), min_size=1, max_size=4),
    st.sampled_from([("7.5", "."), ("1.234,50", ","), ("1 234,5 €", ","), ("1,234.50", ".")]),
)
def test_conversion_preserves_numbers(numbers, recording):
    example, decimal_mark = recording
    texts = [f"{number:_}".replace(".", ",").replace("_", ".") for number in numbers]
    converted = convert_column(texts, load_value_formats(build_routine(example))["entry"], ";")
    assert [parse_numbers_by_decimal_mark(text)[decimal_mark] for text in converted] == list(map(Decimal, numbers))
