"""Possible interpretations of a text as a number."""

from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.number_parser import parse_numbers
from tests.kit.properties import seeded


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,125", ["0.125"]),
        ("1,250", ["1.25", "1250"]),
        ("1234,567", ["1234.567"]),
        ("1.234.567", ["1234567"]),
        ("12,34,567.80", ["1234567.8"]),
        ("CHF 1’234.50", ["1234.5"]),
        ("1\u202f234,5 zł", ["1234.5"]),
        ("Rs.40", ["40"]),
        ("$.50", ["0.5"]),
        ("($50.00)", ["-50"]),
        ("−7 %", ["-7"]),
        ("50-", ["-50"]),
        ("12,- €", ["12"]),
        ("1.5e3", ["1500"]),
        ("١٢٫٥", ["12.5"]),
    ],
)
def test_parse_numbers_returns_every_interpretation(text, expected):
    assert parse_numbers(text) == set(map(Decimal, expected))


@pytest.mark.parametrize(
    "text", ["", "-", "1:30", "1/2", "1.2.2027", "1,2,3", "INV 12", "CAD-12", "12 kg", "(5", "--5", "555-0100", "1 2"]
)
def test_parse_numbers_returns_empty_set_for_other_text(text):
    assert parse_numbers(text) == set()


@seeded
@given(
    st.decimals(-(10**9), 10**9, places=2),
    st.sampled_from(["en_US", "de_DE", "de_CH", "fr_FR", "en_IN", "sv_SE", "pt_BR", "nl_NL"]),
    st.sampled_from(["USD", "EUR", "BRL"]),
    st.sampled_from(["standard", "accounting"]),
)
def test_parse_numbers_inverts_locale_currency_format(amount, locale, currency, format_type):
    assert parse_numbers(format_currency(amount, currency, locale=locale, format_type=format_type)) == {amount}


@seeded
@given(st.text("0123456789.,' -+()e$%²٣"))
def test_parse_numbers_returns_at_most_two_values_for_any_text(text):
    assert len(parse_numbers(text)) <= 2
