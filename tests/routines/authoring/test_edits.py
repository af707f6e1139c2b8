"""Draft edits, with the validation rules, hints and offline checks that apply to them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import RuleViolation
from surefoot.core.records import Page
from surefoot.core.urls import get_origin
from surefoot.routines.authoring import edits, hints, offline_checks
from surefoot.routines.authoring.edits import Edit
from surefoot.routines.schema import bindings, validation
from tests.kit.properties import seeded
from tests.routines.builders import (
    CONFIRMATION_PAGE,
    FORM_PAGE,
    HOME_PAGE,
    SITE,
    build_click,
    build_draft,
    build_fill,
    build_navigation,
    build_order_draft,
    build_page,
)


def get_refusal_message(draft, *changes):
    with pytest.raises(RuleViolation) as error:
        edits.apply_edits(draft, changes)
    return str(error.value)


@pytest.mark.parametrize(
    ("edit", "rule"),
    [
        *[(Edit(op, [6], "/x"), "commit") for op in ("remove", "navigate", "retarget", "optional", "unpause")],
        (Edit("remove", [7]), "commit"),
        (Edit("param", [6], "label=Absenden"), "commit"),
        (Edit("retarget", [2], 'button "Delete"'), "commit"),
        (Edit("reversible", [6]), "reversible"),
        (Edit("reversible", [8]), "reversible"),
        (Edit("navigate", [2], "https://evil.example/"), "site"),
        (Edit("navigate", [2], "http://shop.example/"), "site"),
        (Edit("navigate", [2], "https://shop.example@evil.example/"), "site"),
        (Edit("navigate", [2], "//evil.example/"), "site"),
        (Edit("navigate", [2], "https://shop.example{{customer}}/"), "address"),
        (Edit("navigate", [2], "/a?sid=4"), "address"),
        (Edit("navigate", [2], "/a/3f2504e0-4f89-11d3-9a0c-0305e82c3301"), "address"),
        (Edit("navigate", [2], "/a?to=ann@example.com"), "fixed value"),
        (Edit("navigate", [1, 3], "/a"), "navigate"),
        (Edit("remove", [1]), "start"),
        (Edit("remove", [4]), "parameters"),
        (Edit("remove", [40]), "steps"),
        (Edit("describe", [], "short"), "description"),
        (Edit("default", [], "customer=ann@example.com"), "fixed value"),
        (Edit("expect", [6], "{{nothing}}"), "parameters"),
        (Edit("pick", [2], "third"), "pick"),
        (Edit("undo"), "undo"),
    ],
)
def test_refused_edit_names_violated_rule(edit, rule):
    assert get_refusal_message(build_order_draft(), edit).startswith(f"{rule}: ")


def test_edit_step_numbers_refer_to_original_draft_and_undo_restores_it():
    original = build_order_draft()
    edited_draft = edits.apply_edits(
        original, [Edit("navigate", [1, 2, 3], "/orders/new"), Edit("expect", [6], "Order")]
    )
    assert [step.expected_text for step in edited_draft.routine.steps[:4]] == [None, None, None, "Order"]
    assert edits.apply_edits(edited_draft, [Edit("undo")]).routine == original.routine


def test_edit_cannot_remove_reversible_step_until_user_confirms():
    marked_draft = edits.apply_edits(build_order_draft(), [Edit("reversible", [5])])
    assert get_refusal_message(marked_draft, Edit("remove", [5])).startswith("commit")
    marked_draft.confirmed_step_ids = [step.id for step in marked_draft.list_unconfirmed_steps()]
    assert len(edits.apply_edits(marked_draft, [Edit("remove", [5])]).routine.steps) == 8


@pytest.mark.parametrize(
    ("entry", "rule", "fixing_edit"),
    [
        (build_fill("Mail", "ann@example.com"), "fixed value", Edit("param", [2], "mail")),
        (build_fill("API key", "sk-" + "a1" * 12), "fixed value", Edit("param", [2], "secret:KEY")),
        (build_click("Get", target={"row": ["March 2026"], "row_key_length": 1}), "row", Edit("pick", [2], "first")),
        (build_click("Get", target={"row": ["INV-2041"], "row_key_length": 1}), "row", Edit("param", [2], "invoice")),
        (build_click("Invoice 2026-03", role="link"), "row", Edit("pick", [2], "fixed")),
        (build_navigation(build_page("/a?token=abc")), "address", Edit("param", [2], "token=abc")),
    ],
)
def test_edit_fixes_each_validation_problem(entry, rule, fixing_edit):
    draft = build_draft(build_navigation(FORM_PAGE), entry)
    assert [problem.rule for problem in validation.find_problems(draft.routine)] == [rule]
    assert validation.find_problems(edits.apply_edits(draft, [fixing_edit]).routine) == []


def test_edit_suggested_by_each_hint_applies():
    external_page = Page(url="https://other.example/")
    draft = build_draft(
        build_navigation(HOME_PAGE),
        build_click("New", HOME_PAGE, FORM_PAGE, role="link"),
        build_fill("Note", "x"),
        build_click("Got it", target={"dialog": "Cookies"}),
        build_click("More"),
        build_click("More"),
        build_click("Prices", write_routes=["POST /prices"]),
        build_click("Like", external_page),
        build_click("Submit"),
    )
    draft_hints = hints.find_hints(draft)
    assert {hint.kind: (hint.edit.op, hint.edit.steps) for hint in draft_hints} == {
        "navigation": ("navigate", [1, 2]),
        "dialog": ("optional", [4]),
        "repeated": ("remove", [6]),
        "only_posts": ("reversible", [7]),
        "other_site": ("remove", [8]),
        "submits": ("expect", [9]),
    }
    assert edits.apply_edits(draft, [hint.edit for hint in draft_hints]).routine.steps[0].value == FORM_PAGE.url


@pytest.mark.parametrize(
    ("edit", "is_valid"),
    [
        (Edit("expect", [3], "Thanks"), False),
        (Edit("expect", [3], "/orders/*"), True),
        (Edit("retarget", [4], "Elsewhere"), False),
        (Edit("remove", [4]), False),
        (Edit("navigate", [4], "/"), True),
        (Edit("navigate", [4], "/help"), False),
    ],
)
def test_edit_after_first_pause_is_checked_against_recorded_pages(edit, is_valid):
    draft = build_draft(
        build_navigation(FORM_PAGE),
        build_click("Save"),
        build_click("Send", after=CONFIRMATION_PAGE),
        build_click("Home", CONFIRMATION_PAGE, HOME_PAGE, role="link"),
        build_click("Next", HOME_PAGE),
    )
    assert (offline_checks.find_offline_problems(edits.apply_edits(draft, [edit]), executed_count=1) == []) is is_valid


EDIT_VALUES = [
    "/x",
    "/{{customer}}",
    "https://evil.example/",
    "{{customer}}",
    "https://{{customer}}/",
    "first",
    "Delete",
]
EDIT_VALUES += [
    "a",
    "a=Absenden",
    "a=shop",
    "a=https",
    "a=shop.example",
    "a=orders",
    "customer",
    "secret:A=shop",
    "false",
]
EDITS = st.builds(
    Edit,
    st.sampled_from(edits.EditOperation.__args__),
    st.lists(st.integers(1, 9), max_size=3),
    st.sampled_from(EDIT_VALUES),
)


@seeded
@given(st.lists(st.lists(EDITS, min_size=1, max_size=2), min_size=10, max_size=25))
def test_edit_sequence_preserves_commits_pauses_and_origin(calls):
    def summarize_commits(draft):
        commit_steps = filter(draft.is_protected_commit, draft.routine.steps)
        return [
            (
                step.id,
                step.action,
                step.target and step.target.name,
                [write.method for write in step.writes],
                step.is_optional,
            )
            for step in commit_steps
        ]

    draft = build_order_draft()
    recorded = summarize_commits(draft)
    for call in calls:
        with suppress(RuleViolation):
            draft = edits.apply_edits(draft, call)
        assert summarize_commits(draft) == recorded
        assert all(
            step.needs_approval or step in draft.list_unconfirmed_steps()
            for step in filter(draft.is_protected_commit, draft.routine.steps)
        )
        hostile_values = dict.fromkeys(draft.routine.params, "@evil.example/")
        urls = [
            bindings.bind_step_value(step, hostile_values) for step in draft.routine.steps if step.action == "navigate"
        ]
        assert draft.routine.steps[0].action == "navigate" and {get_origin(url) for url in urls} == {SITE}
