"""Converts journal entries to the steps of a routine."""
