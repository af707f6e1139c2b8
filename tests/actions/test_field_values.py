"""A field value matches the typed text only if both denote the same number, date or identifier."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.actions.field_values import contains_value, is_same_value
from tests.kit.notes_app import NotesApp
from tests.kit.properties import seeded

ALTERED_VALUES = [
    ("2:45", "245"),
    ("2:45", "2.45"),
    ("2:45", "24:5"),
    ("0,375", "0375"),
    ("0,375", "375"),
    ("(80)", "80"),
    ("−80", "80"),
    ("80-", "80"),
    ("2e3", "23"),
    ("3/4", "34"),
    ("1 1/2", "11/2"),
    ("10-12", "1012"),
    ("12.5", "1.25"),
    ("12.5", "12:5"),
    ("1.250", "1250"),
    ("1.250", "1,250"),
    ("1,250", "1.250"),
    ("1.234,50", "1.23450"),
    ("1.5 kg", "15 kg"),
    ("-5 °C", "5 °C"),
    ("$5", "€5"),
    ("1/2/2027", "12/20/27"),
    ("1/2/2027", "2/1/2027"),
    ("1/2/2027", "122027"),
    ("1/12/2027", "11/22/027"),
    ("2027-03-04", "20/27/0304"),
    ("1/2/2027 9:30", "12/20/2793 0"),
]
REFORMATTED_VALUES = [
    ("2025550143", "(202) 555-0143"),
    ("202.555.0143", "(202) 555-0143"),
    ("(202) 555-0143", "2025550143"),
    ("+12025550143", "+1 (202) 555-0143"),
    ("030/1234567", "030 1234567"),
    ("12345678901", "123.456.789-01"),
    ("de89370400440532013000", "DE89 3704 0044 0532 0130 00"),
    ("20-10-12", "201012"),
    ("12345", "12345-____"),
    ("1227", "12 / 27"),
    ("1234.5", "1,234.50"),
    ("1234,5", "1.234,50 €"),
    ("1234567", "12,34,567"),
    ("1,250", "1250"),
    ("1.250", "1.250,00"),
    ("(80)", "-80.00"),
    ("9:30", "09:30"),
    ("0930", "09:30"),
    ("1/2/2027", "01/02/2027"),
    ("01022027", "01/02/2027"),
    ("2027-03-04", "Mar 4, 2027"),
    ("1/2/2027 9:30", "01/02/2027 09:30"),
]


@pytest.mark.parametrize(("typed", "actual"), ALTERED_VALUES)
def test_altered_value_does_not_match(typed, actual):
    assert not is_same_value(typed, actual)
    assert not contains_value(actual, typed)


@pytest.mark.parametrize(("typed", "actual"), [("1250", "12.50"), ("80", "-80"), ("007", "7"), ("15 kg", "1.5 kg")])
def test_filled_digits_do_not_match_another_value(typed, actual):
    assert not is_same_value(typed, actual)


@pytest.mark.parametrize(("typed", "actual"), REFORMATTED_VALUES)
def test_reformatted_value_matches(typed, actual):
    assert is_same_value(typed, actual)
    assert contains_value(actual, typed)


@seeded
@given(st.decimals(-(10**7), 10**7, places=2), st.decimals(-(10**7), 10**7, places=2))
def test_formatted_amounts_match_only_when_equal(amount, other_amount):
    assert is_same_value(str(amount), f"{amount:,.2f}")
    assert is_same_value(str(amount), f"{other_amount:,.2f}") == (amount == other_amount)


@pytest.mark.parametrize(
    ("attributes", "value", "verdict"),
    [
        ("type=number step=any", "2:45", "rejected"),
        ("type=number step=any", "(80)", "rejected"),
        (r"""oninput="value = value.replace(/\D/g, '').replace(/(..)(..)/, '$1/$2/')" """, "3/4/2028", "rejected"),
        (r"""onblur="value = (value.replace(/\D/g, '') / 100).toFixed(2)" """, "47.5", "rejected"),
        (r"""onblur="value = value.replace(/\b(\d)\b/g, '0$1')" """, "3/4/2028", "landed"),
    ],
)
async def test_fill_is_rejected_only_when_field_changes_meaning(agent, site, attributes, value, verdict):
    await agent.open_url(site.serve_page(f"<label>Entry <input {attributes}></label>"))
    ref = await agent.find_ref("spinbutton" if "number" in attributes else "textbox", "Entry")
    assert (await agent.fill({ref: value})).status == verdict


async def test_replay_pauses_before_commit_when_field_alters_value(agent, site):
    notes_app = NotesApp(site)
    notes_app.extra = (
        "<script>document.forms[0].title.oninput = ({target}) => target.value = target.value.replace(':', '')</script>"
    )
    routine = await notes_app.record_routine(agent)
    assert (await routine.replay(title="2:45")).reason == "rejected"
    assert notes_app.saved == []
