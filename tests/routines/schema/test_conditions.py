"""Conditions, relative dates and list parameters."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.routines.schema import bindings
from surefoot.routines.schema.conditions import (
    UndecidableCondition,
    evaluate_conditions,
    infer_notation,
    parse_condition,
)
from surefoot.routines.schema.relative_dates import expand_dates
from surefoot.routines.schema.routine import Parameter
from tests.kit.properties import seeded
from tests.routines.builders import FORM_PAGE, build_draft, build_fill, build_navigation


def evaluate(text, value, column=(), **values):
    condition = parse_condition(text)
    return evaluate_conditions(
        [condition], {condition.name: value, **values}, {condition.name: infer_notation(column or [value])}
    )


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("Status = Overdue", "overdue", True),
        ("Status = Overdue", "Not overdue", False),
        ("Status != Paid", "Paid ", False),
        ('Due date = ""', "", True),
        ("Note contains a = b", "If A = B", True),
        ("Amount > 900", "$1,250.00", True),
        ("Amount = 1250", "1.250,00 €", True),
        ("Amount = $5", "€5", False),
        ("Amount >= 0", "(12.50)", False),
        ("Amount < 5", "", False),
        ("Amount < 5000", "1,250", True),
        ("Code = 7", "007", False),
        ("Due < 2027-03-01", "Feb 28, 2027", True),
        ("Due <= 2027-03-01", "1 March 2027 14:30", True),
        ("Due < {{today}}", (date.today() - timedelta(1)).isoformat(), True),
        ("Due < {{today-7d}}", (date.today() - timedelta(7)).isoformat(), False),
        ("Amount > {{minimum}}", "12", True),
        ("Note = {{minimum}}", "{{minimum}}", False),
    ],
)
def test_condition_compares_texts_numbers_and_dates(text, value, expected):
    assert evaluate(text, value, minimum="9") is expected


@pytest.mark.parametrize(
    ("text", "value"), [("Amount > 100", "1,250"), ("Due < 2027-04-01", "03/04/2027"), ("Amount > 1", "n/a")]
)
def test_ordering_is_undecidable_if_the_readings_disagree_or_there_is_none(text, value):
    with pytest.raises(UndecidableCondition, match=value):
        evaluate(text, value)


def test_unambiguous_value_in_the_column_decides_the_notation():
    assert evaluate("Amount > 100", "1,250", ["1,250", "9.50"])
    assert not evaluate("Due < 2027-04-01", "03/04/2027", ["03/04/2027", "25/04/2027"])


@pytest.mark.parametrize("text", ["Status == Paid", "Status is Paid", "Status ~ Paid", "Amount => 5", "= Paid", ""])
def test_unknown_operator_is_refused_with_the_known_ones(text):
    with pytest.raises(RuleViolation, match="=, !=, <, <=, >, >=, contains"):
        parse_condition(text)


@seeded
@given(st.integers(-(10**9), 10**9), st.integers(-(10**9), 10**9))
def test_ordering_of_formatted_amounts_agrees_with_their_values(left, right):
    assert evaluate(f"Amount < {right / 100:.2f}", f"{left / 100:,.2f}") is (left < right)


def test_relative_date_in_months_stays_within_the_month():
    text = "{{today}} {{today-7d}} {{today+2w}} {{today-1m}} {{today+1y}}"

    assert expand_dates(text, date(2028, 3, 31)) == "2028-03-31 2028-03-24 2028-04-14 2028-02-29 2029-03-31"


def test_relative_default_is_written_as_the_recording_wrote_the_date():
    def resolve_default(example):
        routine = build_draft(build_navigation(FORM_PAGE), build_fill("Due", example), due=example).routine
        routine.params["due"].default = "{{today+1d}}"
        return bindings.resolve_parameters(routine, {})["due"]

    assert resolve_default("25.03.2027") == f"{date.today() + timedelta(1):%d.%m.%Y}"
    assert resolve_default("03/25/2027") == f"{date.today() + timedelta(1):%m/%d/%Y}"


def test_list_parameter_has_one_value_however_it_is_written():
    routine = build_draft(build_navigation(FORM_PAGE)).routine.copy_with(params={"names": Parameter(is_list=True)})

    values = {bindings.resolve_parameters(routine, {"names": text})["names"] for text in ('["a",1.50]', "a\n1.50\n")}

    assert values == {'["a", "1.50"]'}
    with pytest.raises(SurefootError, match="takes a list"):
        bindings.resolve_parameters(routine, {"names": "[a, b]"})
