"""The control is disabled or read-only, and the page must receive no input event."""

from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, Target, act, click, fill
from tests.cases.case import Case

INPUT_LISTENER_SCRIPT = (
    "<script>for (const type of ['input', 'change']) addEventListener(type, () => hit(type), true)</script>"
)
PLAN_SELECT = Target("combobox", "Plan", "select")


def build_case_with_listener(name, page, **case_fields):
    return Case("not editable", name, page + INPUT_LISTENER_SCRIPT, **case_fields)


build_case = partial(
    build_case_with_listener, action=fill(NAME_FIELD, "Ada"), verdict="blocked", expected_texts=("disabled",), hits=[]
)

CASES = [
    build_case("disabled button", """<button disabled onclick="hit()">Save</button>""", action=click(SAVE_BUTTON)),
    build_case(
        "aria-disabled button",
        """<button aria-disabled="true" onclick="hit()">Save</button>""",
        action=click(SAVE_BUTTON),
    ),
    build_case(
        "button disabled after the snapshot",
        """<button onclick="hit()">Save</button>""",
        after_lookup="$('button').disabled = true",
        action=click(SAVE_BUTTON),
    ),
    build_case("disabled field", "<label>Name <input disabled></label>"),
    build_case("aria-disabled field", """<label>Name <input aria-disabled="true"></label>"""),
    build_case("disabled fieldset", "<fieldset disabled><label>Name <input></label></fieldset>"),
    build_case("read-only field", """<label>Name <input readonly value="Grace"></label>""", expected_texts=("only",)),
    build_case(
        "typing into a read-only field",
        "<label>Name <input readonly></label>",
        action=act("type", NAME_FIELD, value="Ada"),
        expected_texts=("only",),
    ),
    build_case(
        "disabled checkbox",
        """<label><input type="checkbox" disabled> Agree</label>""",
        action=fill(Target("checkbox", "Agree", "input"), "true"),
    ),
    build_case(
        "disabled select",
        """<select aria-label="Plan" disabled><option>Free<option>Team</select>""",
        action=fill(PLAN_SELECT, "Team"),
    ),
    build_case(
        "disabled option",
        """<select aria-label="Plan"><option>Free<option disabled>Team</select>""",
        action=fill(PLAN_SELECT, "Team"),
    ),
    build_case(
        "option that does not exist",
        """<select aria-label="Plan"><option>Free<option>Team</select>""",
        action=fill(PLAN_SELECT, "Gold"),
        verdict={"blocked", "rejected"},
        expected_texts=("Team",),
    ),
]
