"""Conversion of hand-written journal entries to a draft: commit detection and parameterization."""

import pytest

from surefoot.core import templates
from surefoot.core.records import Effect, Target
from surefoot.routines.matching import page_match
from surefoot.routines.schema import bindings, commit_rules
from tests.routines.builders import (
    FORM_PAGE,
    HOME_PAGE,
    SITE,
    build_click,
    build_draft,
    build_entry,
    build_fill,
    build_navigation,
    build_page,
    build_steps,
)


def test_draft_omits_failed_actions_and_starts_with_navigation():
    steps = build_steps(
        build_click("Dead", verdict="no_effect"),
        build_click("Covered", verdict="blocked"),
        build_entry("read", value="text"),
        build_fill("Customer", "Acme"),
        build_click("Go", verdict="unconfirmed", write_routes=["POST /orders"]),
    )
    assert [(step.action, step.needs_approval) for step in steps] == [
        ("navigate", False),
        ("fill", False),
        ("click", True),
    ]
    assert steps[0].value == FORM_PAGE.url


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (build_click("Weiter", write_routes=["POST /x"]), True),
        (build_click("", write_routes=["PUT /x"]), True),
        (build_click("Publish"), True),
        (build_click("Run", write_routes=["WS /ws"]), True),
        (build_click("High", role="option", write_routes=["WS /ws"]), True),
        (build_click("Payments", role="link"), False),
        (build_click("Next"), False),
        (build_fill("Delete after", "3"), False),
    ],
)
def test_step_is_commit_when_it_writes_or_has_commit_label(entry, expected):
    assert commit_rules.is_commit(build_steps(entry)[1]) is expected


@pytest.mark.parametrize(("kind", "expected"), [("confirm", True), ("alert", False)])
def test_dialog_step_is_commit_only_for_confirm(kind, expected):
    steps = build_steps(
        build_click("Go", effect=Effect(dialog_message="Sure?", dialog_kind=kind)),
        build_entry("dialog", value="accept"),
    )
    assert steps[2].needs_approval is expected


@pytest.mark.parametrize(("label", "is_sign_in"), [("Submit", True), ("Anmelden", True), ("Delete account", False)])
def test_password_form_is_sign_in_unless_button_has_commit_label(label, is_sign_in):
    login_page = build_page("/login", credential_prompt="password")
    steps = build_steps(
        build_fill("Password", "{{secret:P}}", login_page, "password"),
        build_click(label, login_page, HOME_PAGE, write_routes=["POST /login"]),
    )
    assert (steps[2].is_sign_in, steps[2].needs_approval) == (is_sign_in, not is_sign_in)


def test_parameter_is_substituted_in_urls_names_headings_and_rows():
    results_page = build_page("/search?q=M%C3%BCller+%26+Co", "Results for Müller & Co")
    detail_page = build_page("/customers/muller-co", "Müller & Co")
    steps = build_steps(
        build_navigation(results_page),
        build_click(
            "Open", results_page, detail_page, target={"row": ["1041", "Müller & Co", "Berlin"], "row_key_length": 1}
        ),
        build_click("Mail Müller & Co", detail_page),
        who="Müller & Co",
    )
    values = {"who": "A/B #1?"}
    assert bindings.bind_step_value(steps[0], values) == SITE + "/search?q=A%2FB%20%231%3F"
    assert steps[1].target.row == ["{{who}}"]
    assert steps[2].target.name == "Mail {{who}}"
    assert page_match.find_page_difference(steps[2].pages[0], build_page("/customers/a-b-1", "A/B #1?"), values) is None
    assert page_match.find_page_difference(steps[2].pages[0], detail_page, values) == "address"


def test_coincidental_occurrence_of_value_is_not_parameterized():
    steps = build_steps(
        build_navigation(build_page("/shop/1/orders")),
        build_fill("Floor", "1"),
        build_fill("Quantity", "1"),
        build_fill("Title", "Save"),
        build_fill("Note", "Acme"),
        build_click("Acme"),
        build_click("Save"),
        quantity="1",
        title="Save",
        note="Acme",
    )
    assert [step.list_variable_names() for step in steps] == [[], [], ["quantity"], ["title"], ["note"], [], []]


def test_parameters_with_equal_values_are_bound_by_field_name():
    steps = build_steps(
        build_fill("Billing city", "Leeds"), build_fill("Shipping city", "Leeds"), shipping="Leeds", billing="Leeds"
    )
    assert [step.value for step in steps[1:]] == ["{{billing}}", "{{shipping}}"]


def test_short_value_is_parameterized_only_in_choice_control():
    steps = build_steps(build_click("M", role="radio"), build_click("M", role="link"), size="M")
    assert [step.target.name for step in steps[1:]] == ["{{size}}", "M"]


def test_read_output_is_substituted_in_later_steps():
    read_entry = build_entry(
        "read", target=Target(role="text", name="Ticket AB-2291"), output_name="ticket", value="AB-2291"
    )
    steps = build_steps(read_entry, build_fill("Reference", "see AB-2291"))
    assert (steps[1].target.name, steps[1].value, steps[2].value) == ("Ticket AB-{{*}}", None, "see {{ticket}}")


def test_parameter_in_list_value_is_json_escaped():
    step = build_steps(build_fill("Tags", '["red wine", "dry"]', field="list"), tag="red wine")[1]
    assert templates.render_text(bindings.bind_step_value(step, {"tag": 'say "hi"'})) == '["say \\"hi\\"", "dry"]'


def test_page_pii_is_not_stored_in_routine():
    profile_page = build_page("/u/ann@example.com", "Hello ann@example.com", labels=["Call +44 20 7946 0958"])
    draft = build_draft(
        build_navigation(HOME_PAGE), build_click("Next", profile_page, target={"nearby_text": "ann@example.com"})
    )
    assert b"example.com" not in draft.routine.serialize_json() and b"7946" not in draft.routine.serialize_json()
