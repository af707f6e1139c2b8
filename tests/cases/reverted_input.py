"""The page accepts the input and then reverts or alters it."""

from functools import partial

from tests.cases.actions import NAME_FIELD, Target, act, click, fill, fill_all, textbox
from tests.cases.case import Case

build_case = partial(Case, "reverted input", action=fill(NAME_FIELD, "Ada Lovelace"), verdict="rejected")

AGREE_CHECKBOX = Target("checkbox", "Agree", "input")
PREVENTED_CHECKBOX = """<label><input type="checkbox" onclick="hit(); return false"> Agree</label>"""
EXPECT_ORIGINAL_VALUE = {"expected_texts": ("Grace",), "postcondition": "hits.length && $('input').value === 'Grace'"}


def build_name_field(attributes):
    return f"<label>Name <input {attributes}></label>"


CASES = [
    build_case(
        "reverted at once",
        build_name_field("""value="Grace" oninput="hit(); value = 'Grace'" """),
        **EXPECT_ORIGINAL_VALUE,
    ),
    build_case(
        "reverted a moment later",
        build_name_field("""value="Grace" oninput="hit(); setTimeout(() => value = 'Grace', 400)" """),
        **EXPECT_ORIGINAL_VALUE,
    ),
    build_case(
        "reverted after the server responds",
        build_name_field("""value="Grace" oninput="hit(); fetch('/slow?seconds=0.3').then(() => value = 'Grace')" """),
        **EXPECT_ORIGINAL_VALUE,
    ),
    build_case(
        "reverted on change",
        build_name_field("""value="Grace" onchange="hit(); value = 'Grace'" """),
        **EXPECT_ORIGINAL_VALUE,
    ),
    build_case(
        "field replaced by an empty one",
        """<main oninput="hit(); innerHTML = innerHTML"><label>Name <input></label></main>""",
        postcondition="hits.length && $('input').value === ''",
    ),
    build_case(
        "cut by maxlength",
        build_name_field('maxlength="5"'),
        expected_texts=('"Ada L"',),
        postcondition="$('input').value === 'Ada L'",
    ),
    build_case(
        "typed and cut by maxlength",
        build_name_field('maxlength="5"'),
        action=act("type", NAME_FIELD, value="Ada Lovelace"),
        postcondition="$('input').value === 'Ada L'",
    ),
    build_case(
        "mask drops the letters",
        build_name_field("""oninput="value = value.replace(/[^0-9]/g, '')" """),
        action=fill(NAME_FIELD, "AB12"),
        postcondition="$('input').value === '12'",
    ),
    build_case(
        "number clamped",
        """<label>Seats <input type="number" oninput="value = Math.min(value, 100)"></label>""",
        action=fill(Target("spinbutton", "Seats", "input"), "1000"),
        postcondition="$('input').value === '100'",
    ),
    build_case(
        "decimal point dropped",
        """<label>Amount <input oninput="value = value.replace('.', '')"></label>""",
        action=fill(textbox("Amount"), "12.50"),
        expected_texts=("1250",),
        postcondition="$('input').value === '1250'",
    ),
    build_case(
        "checkbox prevented",
        PREVENTED_CHECKBOX,
        action=fill(AGREE_CHECKBOX, "true"),
        hits=["hit"],
        postcondition="!$('input').checked",
    ),
    build_case(
        "click on a checkbox prevented",
        PREVENTED_CHECKBOX,
        action=click(AGREE_CHECKBOX),
        verdict={"rejected", "no_effect"},
        hits=["hit"],
        postcondition="!$('input').checked",
    ),
    build_case(
        "select reverted",
        """<select aria-label="Plan" onchange="hit(); selectedIndex = 0"><option>Free<option>Team</select>""",
        action=fill(Target("combobox", "Plan", "select"), "Team"),
        expected_texts=("Free",),
        postcondition="hits.length && $('select').value === 'Free'",
    ),
    build_case(
        "later field resets an earlier one",
        """<label>City <input id="city"></label><label>Country <input id="land" oninput="city.value = ''"></label>""",
        action=fill_all({textbox("City", "#city"): "Lyon", textbox("Country", "#land"): "France"}),
        expected_texts=("City",),
        postcondition="city.value === '' && land.value === 'France'",
    ),
]
