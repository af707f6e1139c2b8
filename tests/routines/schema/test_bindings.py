"""Binding of parameter values to a routine."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.urls import get_origin
from surefoot.routines.authoring import edits
from surefoot.routines.authoring.edits import Edit
from surefoot.routines.schema import bindings, url_patterns
from tests.kit.properties import seeded
from tests.routines.builders import SITE, build_order_draft


@seeded
@given(st.text(min_size=1).filter(lambda text: text.strip(".")))
def test_parameter_value_cannot_change_host_or_expand_secret(value):
    step = edits.apply_edits(
        build_order_draft(), [Edit("navigate", [1], "/{{customer}}?q={{customer}}")]
    ).routine.steps[0]
    url = bindings.bind_step_value(step, {"customer": value + "{{secret:X}}"})
    assert get_origin(url) == SITE and not templates.list_secret_names(url)
    assert [len(part) for part in url_patterns.split_url(url)[1:]] == [1, 1]


@pytest.mark.parametrize(
    ("values", "expected_error"), [({}, "Missing parameter customer"), ({"x": "1"}, "Unknown parameter")]
)
def test_missing_or_unknown_parameter_is_rejected(values, expected_error):
    with pytest.raises(SurefootError, match=expected_error):
        bindings.resolve_parameters(build_order_draft().routine, values)


def test_missing_parameter_takes_default():
    routine = edits.apply_edits(build_order_draft(), [Edit("default", [], "customer=Walk-in")]).routine
    assert bindings.resolve_parameters(routine, {}) == {"customer": "Walk-in"}
