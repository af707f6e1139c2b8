"""Possible interpretations of a text as a date, and patterns that reproduce its notation."""

from datetime import date

import babel.dates
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.date_parser import find_date_patterns, format_date, parse_dates
from tests.kit.properties import seeded

DATES = st.dates(date(1970, 1, 1), date(2060, 12, 31))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/2/2027", ["2027-01-02", "2027-02-01"]),
        ("25.03.2027", ["2027-03-25"]),
        ("2027-03-04", ["2027-03-04"]),
        ("2027-03-04T00:00:00.000Z", ["2027-03-04"]),
        ("20270304", ["2027-03-04"]),
        ("2027年3月4日", ["2027-03-04"]),
        ("Thursday, March 4th, 2027", ["2027-03-04"]),
        ("04-MAR-27", ["2027-03-04"]),
        ("4 de marzo de 2027", ["2027-03-04"]),
    ],
)
def test_parse_dates_returns_every_interpretation(text, expected):
    assert parse_dates(text) == set(map(date.fromisoformat, expected))


@pytest.mark.parametrize("text", ["", "31/31/2027", "1/2-2027", "March 2027", "Friday, March 4, 2027", "Page 4 of 27"])
def test_parse_dates_returns_empty_set_for_other_text(text):
    assert parse_dates(text) == set()


@seeded
@given(
    DATES,
    DATES,
    st.sampled_from(["en_US", "en_GB", "de", "fr", "es", "pl", "ru", "ja", "ko", "hu"]),
    st.sampled_from(["short", "medium", "long"]),
)
def test_date_patterns_reproduce_locale_format(example, other_date, locale, length):
    text = babel.dates.format_date(example, length, locale)
    assert example in parse_dates(text)
    patterns = find_date_patterns(text, example)
    assert {format_date(example, pattern) for pattern in patterns} == {text}
    assert any(other_date in parse_dates(format_date(other_date, pattern)) for pattern in patterns)


def test_date_patterns_keep_padding_case_and_ordinal():
    for text, expected in (("04-MAR-27", "01-DEC-28"), ("March 4th, 2027", "December 1st, 2028")):
        patterns = find_date_patterns(text, date(2027, 3, 4))
        assert expected in {format_date(date(2028, 12, 1), pattern) for pattern in patterns}
