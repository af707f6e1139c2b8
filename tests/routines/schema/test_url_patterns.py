"""URL patterns."""

from hypothesis import given
from hypothesis import strategies as st

from surefoot.routines.schema import url_patterns
from tests.kit.properties import seeded
from tests.routines.builders import SITE


@seeded
@given(st.lists(st.text(min_size=1), max_size=3), st.text())
def test_url_matches_its_own_pattern(segments, query):
    encoded_values = url_patterns.encode_values(dict(enumerate([query, *segments])))
    url = f"{SITE}/{'/'.join(list(encoded_values.values())[1:])}?q={encoded_values[0]}"
    assert url_patterns.matches_url(url_patterns.build_url_pattern(url), url, {}, exact=True)
