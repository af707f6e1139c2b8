"""Templates with parameter and secret placeholders."""

import re

from hypothesis import given

from surefoot.core import templates
from tests.core.strategies import build_text_strategy
from tests.kit.properties import seeded

TEMPLATE_TEXTS = build_text_strategy(
    "{", "}", "{{", "}}", "a", "b", "*", "secret:", "{{a}}", "{{*}}", "{{{}}", "\n", "."
)


@seeded
@given(TEMPLATE_TEXTS)
def test_escaped_template_has_no_placeholders(original):
    assert list(templates.split_template(templates.escape(original))) == [(original, None)]


@seeded
@given(TEMPLATE_TEXTS, TEMPLATE_TEXTS, TEMPLATE_TEXTS)
def test_value_bound_to_template_never_becomes_placeholder(prefix, value, suffix):
    template = templates.escape(prefix) + "{{x}}" + templates.escape(suffix) + "{{y}}"
    assert list(templates.split_template(templates.bind_values(template, {"x": value}))) == [
        (prefix + value + suffix, "y"),
        ("", None),
    ]


@seeded
@given(TEMPLATE_TEXTS)
def test_template_is_unchanged_when_rewritten_with_escape(template):
    assert list(templates.split_template(templates.map_literals(template, templates.escape))) == list(
        templates.split_template(template)
    )


@seeded
@given(build_text_strategy("a", "b", "ab", ".", "{{*}}", "{{x}}"), build_text_strategy("a", "b", ".", "\n"))
def test_template_match_agrees_with_regular_expression(template, candidate):
    assert templates.matches_template(template, candidate) == bool(
        re.fullmatch(templates.build_regex(template), candidate)
    )


def test_template_distinguishes_parameters_from_secrets():
    template = "{{user}} {{secret:BANK}} {{*}}"
    assert (templates.list_variable_names(template), templates.list_secret_names(template)) == (["user"], ["BANK"])
    assert templates.render_text(template) == "{{user}} {{secret:BANK}} *"


def test_agent_template_expands_secrets_but_not_inside_read_values():
    template = templates.parse_agent_value("{{secret:A}} {{total}} {{other}}", {"total": "{{secret:B}}"})
    assert list(templates.split_template(template)) == [("", "secret:A"), (" {{secret:B}} {{other}}", None)]
