"""Settings for property tests."""

from hypothesis import settings

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
"""A decorator that makes every run try the same examples."""
