"""Measurements on real apps and beside other browser tools. Run from the repository root; not installed."""
