"""In-place edits of JSON with comments."""

import json

from hypothesis import given
from hypothesis import strategies as st

from surefoot.cli import jsonc
from tests.kit.properties import seeded

JSON_STRINGS = st.sampled_from(["a", "b", "//", "/*", "*/", '"', "\\", ",}", "ü"])
JSON_OBJECTS = st.dictionaries(
    JSON_STRINGS, st.recursive(JSON_STRINGS | st.none(), lambda inner: st.lists(inner, max_size=2)), max_size=3
)


@seeded
@given(
    JSON_OBJECTS,
    JSON_OBJECTS,
    JSON_STRINGS,
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from(["\n", ' // "}\n', " /* ,{ */\n"]),
)
def test_setting_jsonc_value_changes_only_that_value(document, servers, key, indent, line_end):
    text = json.dumps(document | {"servers": servers}, indent=indent).replace("\n", line_end)
    updated_text = jsonc.set_value(text, ["servers", key], 7)
    assert jsonc.loads(updated_text) == document | {"servers": servers | {key: 7}}
    assert key in servers or updated_text.count(line_end) >= text.count(line_end)
