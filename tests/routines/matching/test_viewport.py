"""Comparison of viewport sizes."""

import pytest

from surefoot.routines.matching import viewport


@pytest.mark.parametrize(("width", "expected"), [(1920, True), (1150, True), (1000, False), (390, False)])
def test_viewport_matches_only_in_same_width_range(width, expected):
    assert viewport.is_similar_viewport((1280, 720), (width, 800)) is expected
