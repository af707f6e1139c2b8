"""Observations that an action collects beside its verdict."""
