"""Widgets of real component libraries: each is set by hand, and then replayed with two other values."""
