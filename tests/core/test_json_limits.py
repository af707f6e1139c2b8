"""Counting JSON tokens without parsing."""

import json

from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.json_limits import exceeds_token_limit
from tests.kit.properties import seeded


@seeded
@given(st.lists(st.text('a,[{"\\') | st.integers() | st.none(), min_size=1))
def test_token_count_ignores_the_content_of_strings(items):
    text, token_count = json.dumps(items), 2 * len(items)
    assert exceeds_token_limit(text, token_count - 1)
    assert not exceeds_token_limit(text, token_count)
