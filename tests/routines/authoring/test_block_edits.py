"""The edits that add blocks and calls."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import RuleViolation
from surefoot.core.list_locators import Extraction, FieldLocator, ListLocator, NextControl
from surefoot.formatting.steps import format_numbered_steps
from surefoot.routines.authoring import hints
from surefoot.routines.authoring.edits import Edit, apply_edits
from surefoot.routines.schema import commit_rules, validation
from surefoot.routines.schema.nodes import build_program
from tests.kit.properties import seeded
from tests.routines.builders import (
    build_click,
    build_draft,
    build_entry,
    build_fill,
    build_navigation,
    build_order_draft,
    build_page,
)

RECORDS = [
    {"Number": f"INV-10{index}", "Due date": f"2027-03-1{index}", "Customer": name, "Action": "Open"}
    for index, name in enumerate(["Alder", "Birch Ltd", "Cedar"])
]
LIST_PAGE, INVOICE_PAGE = build_page("/invoices", "Invoices"), build_page("/invoices/INV-101", "Invoice for Birch Ltd")
ORDER_ROUTINE = build_order_draft().routine
LOOP = Edit("for_each", [3, 4, 5, 6], "invoices")


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    (path := tmp_path_factory.mktemp("lists") / "invoices.json").write_text(json.dumps(RECORDS))
    locator = ListLocator(
        is_table=True,
        root_selector="",
        record_selector="",
        headings=[],
        title="",
        similar_count=1,
        similar_index=0,
        requires_title=False,
    )
    fields = [
        FieldLocator(name=name, column=name, path=[], source="text", prefixes=[], suffix="", is_required=False)
        for name in RECORDS[0]
    ]
    extraction = Extraction(
        locator=locator,
        fields=fields,
        next_control=NextControl(label="next", icon="", distance=1, is_page_number=False),
    )
    row = {"row": ["INV-101", "2027-03-11", "Birch Ltd"], "row_key_length": 1}
    return build_draft(
        build_navigation(LIST_PAGE),
        build_entry("extract", LIST_PAGE, output_name="invoices", extraction=extraction, list_path=str(path)),
        build_click("Next", LIST_PAGE, role="link"),
        build_click("Open", LIST_PAGE, INVOICE_PAGE, role="link", target=row),
        build_fill("Note", "Dear Birch Ltd, due 2027-03-11", INVOICE_PAGE),
        build_click("Send", INVOICE_PAGE, write_routes=["POST /invoices/INV-101/remind"]),
    )


def edit_routine(draft, *edits, **saved_routines):
    routines = {"order": ORDER_ROUTINE, "place-order": ORDER_ROUTINE.copy_with(name="place-order"), **saved_routines}
    return apply_edits(draft, edits, str, routines.__getitem__).routine


def test_hinted_loop_turns_the_demonstrated_values_into_fields_and_unwrap_brings_them_back(draft):
    assert hints.find_hints(draft)[-1].edit == LOOP

    routine = edit_routine(
        draft,
        Edit("for_each", LOOP.steps, "invoices", where=["due date < {{limit}}"]),
        Edit("default", [], "limit={{today}}"),
    )

    assert format_numbered_steps(routine)[2:] == [
        'for_each invoices where "Due date < {{limit}}":',
        '  3. click link "Next" [skipped: the loop pages by itself]',
        '  4. click link "Open" in row "{{invoices.Number}}"',
        '  5. fill textbox "Note" = "Dear {{invoices.Customer}}, due {{invoices.Due date}}"',
        '  6. click button "Send" [commit: POST /invoices/{{invoices.Number}}/remind]',
    ]
    assert routine.params["limit"].default == "{{today}}" and not validation.find_problems(routine)
    assert edit_routine(draft, LOOP, Edit("unwrap", [5])) == draft.routine
    reopened_draft = draft.model_copy(update=dict.fromkeys(("routine", "original"), edit_routine(draft, LOOP)))
    assert edit_routine(reopened_draft, Edit("unwrap", [5])) == draft.routine


def test_later_edits_see_the_numbering_after_a_call(draft):
    routine = edit_routine(
        draft,
        Edit("call", [6], "place-order", params={"customer": "{{invoices.Customer}}"}),
        Edit("call", [0], "place-order", params={"customer": "{{buyer}}"}),
        Edit("if", [8], where=["Customer != Alder"]),
        Edit("else", [8], "place-order", params={"customer": "Walk-in"}),
        Edit("for_each", [4, 5, 6, 7, 8], "invoices"),
    )

    lines = format_numbered_steps(routine)
    assert lines[0] == '1. call place-order(customer="{{buyer}}")' and list(routine.params) == ["buyer"]
    assert lines[-3:] == [
        '  if where "invoices.Customer != Alder":',
        '    8. call place-order(customer="{{invoices.Customer}}")',
        '  else: call place-order(customer="Walk-in")',
    ]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([Edit("for_each", [3, 4], "bills")], "The lists before it are: invoices"),
        ([Edit("for_each", [2, 3, 4], "invoices")], "The lists before it are: none"),
        ([Edit("for_each", [3], "invoices")], "uses no value of invoices"),
        ([Edit("for_each", [3, 5], "invoices")], "step 4 is missing"),
        ([Edit("for_each", [4], "invoices", where=["State = Open"])], "The names are: Number, Due date, Customer"),
        ([Edit("for_each", [4], "invoices", where=["Number > soon"])], "compares numbers or dates"),
        ([Edit("for_each", [4], "invoices", where=["Due date > {{today-7}}"])], "not a relative date"),
        ([Edit("for_each", [4, 5], "invoices"), Edit("if", [5, 6])], "cut across the for_each around steps 4-5"),
        ([Edit("if", [5], where=["Customer = Alder"])], "unknown"),
        ([Edit("if", [1])], "no element"),
        (6 * [Edit("if", [5])], "more than 5 nested"),
        ([LOOP, Edit("else", [4], "place-order")], "in no if. The blocks are: for_each around steps 3-6"),
        ([Edit("unwrap", [4])], "The blocks are: none"),
        ([LOOP, Edit("remove", [6])], "is a commit"),
        ([LOOP, Edit("unpause", [6])], "is a commit"),
        ([LOOP, Edit("remove", [2])], "The lists before it are: none"),
        ([Edit("call", [0], "order")], "cycle"),
        ([Edit("call", [0], "place-order")], "needs customer"),
        ([Edit("call", [0], "place-order", params={"client": "A"})], "It takes customer"),
        ([LOOP, Edit("call", [4], "place-order", params={"customer": "{{invoices.Name}}"})], "invoices.Customer"),
        ([Edit("remove", [3], where=["a = b"])], "only for_each and if"),
    ],
)
def test_invalid_edit_is_refused_with_the_existing_choices(draft, edits, message):
    with pytest.raises(RuleViolation, match=message):
        edit_routine(draft, *edits)


def test_cycle_through_another_routine_is_refused(draft):
    outer = draft.model_copy(update={"routine": draft.routine.copy_with(name="outer")})
    caller = edit_routine(outer, Edit("call", [0], "order", params={"customer": "Acme"}))

    with pytest.raises(RuleViolation, match="order -> outer -> order is a cycle"):
        edit_routine(draft, Edit("call", [0], "outer"), outer=caller)


step_ranges = st.builds(
    lambda start, length: list(range(start, min(start + length, 7))), st.integers(1, 6), st.integers(1, 4)
)
block_edits = st.one_of(
    st.builds(Edit, st.just("for_each"), step_ranges, st.just("invoices")),
    st.builds(Edit, st.sampled_from(["if", "unwrap", "remove"]), step_ranges),
)


@seeded
@given(st.lists(block_edits, max_size=6))
def test_accepted_edits_keep_a_valid_tree_and_every_commit(draft, edits):
    for edit in edits:
        try:
            draft = apply_edits(draft, [edit])
        except RuleViolation:
            continue
        steps = draft.routine.steps
        program = build_program(steps, draft.routine.blocks)

        assert [program.get_step_path(index).node_id for index in range(len(steps))] == [step.id for step in steps]
        assert commit_rules.is_commit(steps[-1]) and steps[-1].needs_approval
        assert {problem.rule for problem in validation.find_problems(draft.routine)} <= {"row"}
