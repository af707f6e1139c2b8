"""Executes what is not a single action: extractions, loops, branches and calls."""
