"""Small spreadsheets that describe huge content are rejected, or read without expanding it."""

import zipfile

import pytest

from surefoot.core.errors import SurefootError
from surefoot.routines.batch.row_reader import read_rows

NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
HEADER_ROW = '<row r="1"><c r="A1" t="s"><v>0</v></c></row>'
NUMBER_ROW = '<row r="2"><c r="A2"><v>5</v></c></row>'


def write_workbook(path, rows=NUMBER_ROW, after_rows="", strings="", styles="", properties=""):
    def build_relationships(**targets):
        items = (f'<Relationship Id="{kind}" Type="x/{kind}" Target="{name}"/>' for kind, name in targets.items())
        return f"<Relationships>{''.join(items)}</Relationships>"

    parts = {
        "_rels/.rels": build_relationships(officeDocument="xl/book.xml"),
        "xl/_rels/book.xml.rels": build_relationships(worksheet="a.xml", sharedStrings="/xl/b.xml", styles="c.xml"),
        "xl/book.xml": f'<workbook {NAMESPACE} xmlns:r="r">{properties}<sheet name="A" r:id="worksheet"/></workbook>',
        "xl/a.xml": f"<worksheet {NAMESPACE}><sheetData>{HEADER_ROW}{rows}</sheetData>{after_rows}</worksheet>",
        "xl/b.xml": f"<sst {NAMESPACE}><si><t>entry</t></si>{strings}</sst>",
        "xl/c.xml": f'<styleSheet {NAMESPACE}><cellXfs><xf numFmtId="0"/>{styles}</cellXfs></styleSheet>',
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return path


def read_entries(path):
    return [(row.number, row.values["entry"]) for row in read_rows(path, {"entry": None}).rows]


def test_sparse_workbook_is_read(tmp_path):
    blank_rows = "".join(f'<row r="{number}"><c r="A{number}" s="0"/></row>' for number in range(2, 120_000))
    last_row = '<row r="1048576"><c r="A1048576"><v>5</v></c><c r="XFD1048576"><v>6</v></c></row>'
    path = write_workbook(tmp_path / "a.xlsx", blank_rows + last_row, '<mergeCell ref="C2:XFD1048576"/>')
    assert read_entries(path) == [(1_048_576, "5")]


def test_cell_without_reference_follows_a_blank_cell(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", '<row r="2"><c r="A2" s="0"/><c><v>5</v></c></row>')
    with pytest.raises(SurefootError, match="Row 2 has nothing in the parameters' columns"):
        read_entries(path)


def test_rich_strings_and_1904_dates_are_read(tmp_path):
    path = write_workbook(
        tmp_path / "a.xlsx",
        rows='<row><c t="s"><v>1</v></c></row><row><c s="1"><v>366</v></c></row>',
        strings="<si><r><t>東</t></r><r><t>京_x000A_A</t></r><rPh><t>トウキョウ</t></rPh></si>",
        styles='<xf numFmtId="14"/>',
        properties='<workbookPr date1904="1"/>',
    )
    assert read_entries(path) == [(2, "東京\nA"), (3, "1905-01-01")]


@pytest.mark.parametrize(
    ("part", "element", "count", "message"),
    [
        ("rows", '<row r="999999999"><c><v>5</v></c></row>', 1, "more than 1,048,576 rows"),
        ("rows", NUMBER_ROW, 2, "damaged"),
        ("rows", "<row/>", 60_000, "blank rows"),
        ("after_rows", '<mergeCell ref="A5:XFD9999"/>', 60_000, "merged ranges"),
        ("strings", "<si><t>a</t></si>", 500_000, "shared strings"),
        ("styles", '<xf numFmtId="0"/>', 400_000, "styles"),
    ],
)
def test_workbook_over_a_limit_is_refused(tmp_path, part, element, count, message):
    with pytest.raises(SurefootError, match=message):
        read_entries(write_workbook(tmp_path / "a.xlsx", **{part: element * count}))


def test_csv_blank_rows_are_limited_except_at_the_end(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("entry,note\n5,\n" + ",\n" * 500_000)
    assert read_entries(path) == [(2, "5")]
    path.write_text("entry\n" + "\n" * 500_000 + "5")
    with pytest.raises(SurefootError, match="more than 100,000 blank rows"):
        read_entries(path)
