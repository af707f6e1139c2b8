"""Reading a batch's rows from CSV and xlsx."""

import csv
import io
import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.routines.batch import sheet_reader
from surefoot.routines.batch.row_reader import MAX_ROW_COUNT, Row, Table, read_rows
from surefoot.routines.batch.xlsx_reader import MAX_UNPACKED_BYTES
from tests.kit.properties import seeded

PARAMS = {"first_name": None, "zip": None, "currency": "EUR"}
HEADER = ["First name", "ZIP", "Currency"]
ZOE_VALUES = {"first_name": "Zoë", "zip": "00123", "currency": "EUR"}


@pytest.fixture(scope="module")
def read_table(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "rows"

    def read_table(content, params=PARAMS, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rows(path, params, **options)

    return read_table


def build_xlsx(*rows, modify_sheet=lambda sheet: None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    modify_sheet(workbook.active)
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def get_error_message(read_table, content, *params, **options):
    with pytest.raises(SurefootError) as error:
        read_table(content, *params, **options)
    return str(error.value)


@pytest.mark.parametrize(
    ("content", "row_number"),
    [
        ("first_name,zip\nZoë,00123", 2),
        ('\ufeffsep=;\r\n"Report, May";;\r\n;;\r\nZIP;First Name *;Currency\r\n\r\n00123;Zoë;\r\n;;\r\n', 6),
        ("zip\tFIRST-NAME\r00123\tZoë\r".encode("utf-16"), 2),
        ('first name, zip, currency\n Zoë , "00123"\n', 2),
        (',first_name,zip,\n0,Zoë,="00123",see note\n', 2),
        (build_xlsx(["Report"], [], [None, *HEADER], [None, "Zoë", "00123", None, "a note"], []), 4),
    ],
    ids=["plain", "european", "unicode text", "spaces", "index and note", "xlsx"],
)
def test_common_file_layouts_are_parsed(read_table, content, row_number):
    assert read_table(content).rows == [Row(row_number, ZOE_VALUES)]


def test_duplicate_rows_are_kept_and_unused_columns_are_reported(read_table):
    table = read_table("first_name,zip,Notes\nZoë,00123,a\nZoë,00123,a\n")
    assert table == Table(
        [Row(2, ZOE_VALUES), Row(3, ZOE_VALUES)], unused_columns=["Notes"], defaulted_parameters=["currency"]
    )


def test_single_column_is_not_split_at_commas(read_table):
    rows = read_table('Amount\n1,50\n"2,50"\n', {"amount": None}).rows
    assert [row.values["amount"] for row in rows] == ["1,50", "2,50"]


def test_parameters_differing_only_in_case_match_exact_headers(read_table):
    assert read_table("ID,id\n1,2\n", {"id": None, "ID": None}).rows[0].values == {"id": "2", "ID": "1"}


CELL_TEXTS = st.text("ab01 ,;|\t\"\n'=ü😀", min_size=1, max_size=6).map(lambda text: f"0{text}0")


@seeded
@given(
    st.lists(st.fixed_dictionaries(dict.fromkeys(PARAMS, CELL_TEXTS)), min_size=1, max_size=4),
    st.permutations(list(PARAMS)),
    st.sampled_from([",", ";", "\t", "|", "xlsx"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([[], [["A title; with, signs"], []]]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_values_round_trip_in_any_file_format(read_table, rows, column_order, delimiter, encoding, title_rows, quoting):
    table = [
        *title_rows,
        [name.upper() for name in column_order],
        *([row[name] for name in column_order] for row in rows),
    ]
    text = io.StringIO()
    if delimiter != "xlsx":
        csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(table)
    actual_rows = read_table(build_xlsx(*table) if delimiter == "xlsx" else text.getvalue().encode(encoding)).rows
    assert actual_rows == [Row(number, row) for number, row in enumerate(rows, len(title_rows) + 2)]


@seeded
@given(
    st.sampled_from([b"first_name,zip\na,1\n", build_xlsx(HEADER, ["a", 1])]), st.floats(0, 1), st.binary(max_size=8)
)
def test_corrupt_file_is_rejected_or_yields_complete_rows(read_table, valid_content, relative_offset, random_bytes):
    offset = int(relative_offset * len(valid_content))
    try:
        rows = read_table(valid_content[:offset] + random_bytes + valid_content[offset + len(random_bytes) :]).rows
    except SurefootError as error:
        assert str(error).startswith('"rows" was not run.')
    else:
        assert rows and all(row.values.keys() == PARAMS.keys() and all(row.values.values()) for row in rows)


def test_error_lists_all_invalid_rows(read_table):
    lines = ["first_name,zip,note", "ok,1,", ",1,", "a,1,50,", "a,1.23457E+11,", ",,x", "First Name,Zip,", "Total,9,"]
    assert [line.split(". ")[0] for line in get_error_message(read_table, "\n".join(lines)).splitlines()[1:]] == [
        "Row 3: first_name is blank and has no default",
        "Row 4 has 4 cells and the header has 3",
        "Row 5: zip is 1.23457E+11, a number that a spreadsheet has shortened",
        "Row 6 has nothing in the parameters' columns",
        "Row 7 repeats the header",
        "Row 8 looks like a total",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "It is empty"),
        ("Zoë;00123", 'Its first row has "Zoë", "00123". It needs a header row'),
        ("first_name,zip\n", "no rows under the header"),
        ("first_name,plz\na,1", 'no column zip, only "first_name", "plz"'),
        ("first_name,zip,curency\na,1,USD", 'no column currency. Rename "curency"'),
        ("first_name,zip,ZIP\na,1,2", "2 columns for zip"),
        ('first_name,zip\na,1\nb,"2\nc,3\n', "Row 3 has a stray or unclosed quotation mark"),
        ("first_name,zip\nZoë,1".encode("cp1252"), "Line 2 is not utf-8 text"),
        ("first_name,zip\n" + "a,\n" * 25, "And 5 more."),
        ("first_name,zip\n" + "a,1\n" * (MAX_ROW_COUNT + 1), "more than 10,000 rows"),
        ("first_name,zip\nAnn\x00,1", "with a control character"),
        (b"\xd0\xcf\x11\xe0", "old xls file"),
        (build_xlsx(HEADER)[:200], "damaged"),
        (build_xlsx(HEADER, ["a", "=1+1"]), "Row 2: zip is a formula with no stored result"),
        (
            build_xlsx(HEADER, ["a", 1, "USD"], ["b", 2], modify_sheet=lambda sheet: sheet.merge_cells("C2:C3")),
            "Row 3: currency is merged",
        ),
        (
            build_xlsx(HEADER, ["a", 1], modify_sheet=lambda sheet: sheet.row_dimensions.group(2, hidden=True)),
            "Row 2 is hidden",
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_invalid_file_error_states_cause(read_table, content, message):
    assert message in get_error_message(read_table, content)


def test_encoding_option_is_applied_and_validated(read_table):
    content = "first_name,zip\nZoë,00123".encode("cp1252")
    assert read_table(content, encoding="cp1252").rows == [Row(2, ZOE_VALUES)]
    assert "is not an encoding" in get_error_message(read_table, content, encoding="western")


def test_sheet_option_is_required_when_two_sheets_match(read_table):
    def add_sheets(sheet):
        sheet.parent.create_sheet("Notes", 0).append(["Read me"])
        sheet.parent.copy_worksheet(sheet).title = "June"
        sheet["A2"] = "May"

    content = build_xlsx(HEADER, ["Zoë", "00123"], modify_sheet=add_sheets)
    assert 'The sheets "Sheet", "June" all have' in get_error_message(read_table, content)
    assert read_table(content, sheet="June").rows == [Row(2, ZOE_VALUES)]
    assert 'no sheet "July"' in get_error_message(read_table, content, sheet="July")


def test_oversized_or_missing_file_is_rejected(read_table, tmp_path):
    assert "larger than 10 MB" in get_error_message(read_table, bytes(sheet_reader.MAX_FILE_BYTES + 1))
    buffer = io.BytesIO(build_xlsx(HEADER))
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("large", bytes(MAX_UNPACKED_BYTES))
    assert "unpacks to more than 50 MB" in get_error_message(read_table, buffer.getvalue())
    with pytest.raises(SurefootError, match="cannot be read"):
        read_rows(tmp_path / "absent.csv", PARAMS)


TIMESTAMP = datetime(2025, 3, 4, 15, 6, 7)


@pytest.mark.parametrize(
    ("value", "format_code", "text"),
    [
        (12.0, "General", "12"),
        (0, "General", "0"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00000012, "General", "0.00000012"),
        (123456789012345, "General", "123456789012345"),
        (123, "00000", "00123"),
        (1234567, "00000", "1234567"),
        (12345678, "000\\-00\\-0000", "012-34-5678"),
        (42, '"INV-"0000', "INV-0042"),
        (2025550143, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(202) 555-0143"),
        (1234.5, "#,##0.00\\ [$€-407]", "1234.50"),
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_(@_)', "-1234.50"),
        (1200, '"$"#,##0', "1200"),
        (1.5, "0.0##", "1.5"),
        (0.075, "0.0%", "7.5%"),
        (1200, "0.00E+00", "1200"),
        (True, "General", "TRUE"),
        (TIMESTAMP.date(), "dd\\.mm\\.yyyy", "04.03.2025"),
        (TIMESTAMP.date(), "[$-409]mmmm\\ d\\,\\ yyyy;@", "March 4, 2025"),
        (TIMESTAMP.date(), "[$-407]d\\.\\ mmmm\\ yyyy", "2025-03-04"),
        (TIMESTAMP.date(), "mm-dd-yy", "2025-03-04"),
        (TIMESTAMP, "YYYY-MM-DD HH:MM:SS", "2025-03-04 15:06:07"),
        (TIMESTAMP, "m/d/yy h:mm AM/PM", "3/4/25 3:06 PM"),
        (time(9, 5), "hh:mm", "09:05"),
        (timedelta(hours=26, minutes=30), "[h]:mm", "26:30"),
    ],
)
def test_xlsx_cell_text_follows_number_format(read_table, value, format_code, text):
    content = build_xlsx(["x"], [value], modify_sheet=lambda sheet: setattr(sheet["A2"], "number_format", format_code))
    assert read_table(content, {"x": None}).rows[0].values == {"x": text}


@pytest.mark.parametrize(
    ("amounts", "label", "is_total"),
    [
        (["12.50", "7", "1,200.25", "1,219.75"], "Yhteensä", True),
        (["€ 12,50", "€ 7,00", "€ 19,50"], "Total expenses", True),
        (["12.50", "7", "54.20"], "Total Energies", False),
        (["1", "1", "1", "3"], "Ada", False),
        (["250", "250", "500"], "Ada", False),
    ],
)
def test_last_row_is_rejected_when_it_is_column_total(read_table, amounts, label, is_total):
    names = [*["Bo"] * (len(amounts) - 1), label]
    text = "\n".join(["first_name;zip", *map(";".join, zip(names, amounts, strict=True))])
    if is_total:
        with pytest.raises(SurefootError, match=f"Row {len(amounts) + 1} looks like a total: .* sum of the rows above"):
            read_table(text)
    else:
        assert [row.values["zip"] for row in read_table(text).rows] == amounts
