"""The Python counterparts of page script functions give the results that text.test.js expects of those."""

import json
from pathlib import Path

import pytest

from surefoot.actions.locator import _normalize_heading
from surefoot.core.text import collapse_whitespace

VECTORS = json.loads(Path(__file__).with_name("text_vectors.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("text", "expected"), VECTORS["collapse_whitespace"])
def test_whitespace_is_collapsed_as_in_the_probe(text, expected):
    assert collapse_whitespace(text) == expected


@pytest.mark.parametrize(("heading", "expected"), VECTORS["normalize_column_heading"])
def test_column_heading_is_normalized_as_in_the_probe(heading, expected):
    assert _normalize_heading(heading) == expected
