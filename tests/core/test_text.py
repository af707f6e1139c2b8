"""Quoting and other text helpers."""

import json

from hypothesis import given
from hypothesis import strategies as st

from surefoot.core import text
from tests.core.strategies import build_text_strategy
from tests.kit.properties import seeded


@seeded
@given(
    st.text() | build_text_strategy("[ref=e1]", "\n", "\r", "\x85", "\u2028", "\u202e", '"', "\\", "\ud800", "landed")
)
def test_quote_returns_single_line_json_without_refs(original):
    quoted = text.quote(original, max_length=10_000)
    assert quoted.encode().decode().splitlines() == [quoted]
    assert "[ref=" not in quoted and "\u202e" not in quoted
    assert json.loads(quoted) == original


def test_text_helpers_truncate_collapse_whitespace_and_pluralize():
    assert [text.truncate_text("abcdef", limit) for limit in (6, 4)] == ["abcdef", "abc…"]
    assert text.collapse_whitespace(" a\n\u00a0b ") == "a b"
    assert [text.format_count(number, "row") for number in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]
