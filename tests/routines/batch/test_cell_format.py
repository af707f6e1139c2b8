"""Conversion of a typed cell and its number format to text."""

from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from surefoot.routines.batch.cell_format import InvalidCell, format_cell
from tests.kit.properties import seeded


def test_cell_text_is_ambiguous_when_digits_are_lost_or_hidden():
    assert "15 digits" in format_cell(4111111111111110, "General").cause
    assert "holds 33.333 but shows it rounded" in format_cell(33.333, "0.00").cause


@seeded
@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from(["General", "0", "0.00", "#,##0.000", "00000", "#.##"]))
def test_cell_text_preserves_numeric_value_in_any_format(number, format_code):
    text = format_cell(float(number), format_code)
    assert (number % 1 and isinstance(text, InvalidCell)) or float(text) == float(number)


@seeded
@given(st.dates(date(1950, 1, 1), date(2100, 1, 1)))
def test_cell_text_preserves_day_and_month_order(day):
    assert [format_cell(day, format_code) for format_code in ("dd/mm/yyyy", "mm/dd/yyyy")] == [
        f"{day:%d/%m/%Y}",
        f"{day:%m/%d/%Y}",
    ]
