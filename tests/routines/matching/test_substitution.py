"""A text is explained only if it equals the recorded text with this run's values substituted."""

import json
from datetime import date
from urllib.parse import urlencode

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from surefoot.actions.writes.request_fields import parse_request
from surefoot.browser.network.interceptor import Request
from surefoot.routines.matching.request_diff import compare_requests
from surefoot.routines.matching.substitution import Substitution, ValueMatcher
from tests.kit.properties import seeded

WORDS = st.text("bcdfghjklm", min_size=5, max_size=12)
DATES = st.dates(date(1990, 1, 1), date(2060, 12, 31))


@pytest.mark.parametrize(
    ("value_pair", "old", "new", "expected"),
    [
        (("Ida Moss", "Zoë Ek"), "/people/ida-moss", "/people/zoe-ek", True),
        (("Ida Moss", "Zoë Ek"), "For Ida Moss", "For Zoë Ekberg", False),
        (("Ida Moss", "A & B"), "<p>Ida Moss</p>", "<p>A &amp; B</p>", True),
        (("12.5", "3"), "1250", "300", True),
        (("12.5", "3"), "1250", "3", False),
        (("12.5", "3"), "$12.50", "€3.00", False),
        (("12.5", "3"), "$12.50", "$-3.00", False),
        (("10115", "01067"), "10115", "1067", False),
        (("15", "4"), "2030-03-15", "2030-03-04", True),
        (("15", "4"), "2030-03-15", "2030-04-04", False),
        (("2030-01-25", "2030-03-04"), "25 Jan 2030", "4 Mar 2030", True),
        (("2030-01-25", "2030-03-04"), "01/25/2030", "04/03/2030", False),
    ],
)
def test_matcher_explains_only_the_same_form_of_the_new_value(value_pair, old, new, expected):
    assert ValueMatcher([Substitution(*value_pair)]).matches(old, new) is expected


@seeded
@given(st.text(max_size=60), st.text(max_size=60), st.text(max_size=30), st.text(max_size=30))
def test_matcher_accepts_any_substituted_whole_value_and_never_raises(old, new, recorded_text, text):
    matcher = ValueMatcher([Substitution(old, new)])
    assert matcher.matches(old, new)
    assert matcher.matches(recorded_text + old, text + new) in (True, False)


@seeded
@given(WORDS, WORDS, st.integers(1, 10**6), st.integers(1, 10**6))
def test_changed_amount_beside_substituted_text_is_unexplained(old, new, old_amount, new_amount):
    matcher = ValueMatcher([Substitution(old, new)])
    assert matcher.matches(f"Pay {old} ${old_amount}", f"Pay {new} ${new_amount}") is (old_amount == new_amount)


@seeded
@given(DATES, DATES, st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %B %Y"]))
def test_date_parameter_is_explained_in_the_recorded_format(old, new, date_format):
    matcher = ValueMatcher([Substitution(old.isoformat(), new.isoformat())])
    assert matcher.matches(f"due {old:{date_format}}", f"due {new:{date_format}}")


@seeded
@given(st.dictionaries(WORDS, WORDS, min_size=1, max_size=8), WORDS, st.booleans(), st.data())
def test_request_comparison_names_exactly_the_changed_field(fields, new_value, is_json, data):
    def parse_fields(values):
        body = json.dumps(values) if is_json else urlencode(values)
        content_type = "application/json" if is_json else "application/x-www-form-urlencoded"
        return parse_request(
            Request("POST", "http://shop.test/save", "", False, False, content_type, body.encode()), ""
        )

    name = data.draw(st.sampled_from(sorted(fields)))
    assume(fields[name] != new_value)
    differences = compare_requests(parse_fields(fields), parse_fields(fields | {name: new_value}), ValueMatcher([]), [])
    assert [(difference.key, difference.new) for difference in differences] == [(f"request:body:{name}", new_value)]
