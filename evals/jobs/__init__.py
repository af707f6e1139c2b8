"""Everyday jobs on real apps, each recorded once and replayed with other values."""
