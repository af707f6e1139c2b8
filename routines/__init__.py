"""Routines: drafted from the journal, edited under rules, and replayed with checks."""
