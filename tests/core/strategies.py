"""Hypothesis strategies for the text tests."""

from hypothesis import strategies as st


def build_text_strategy(*fragments):
    return st.lists(st.sampled_from(fragments), max_size=12).map("".join)
