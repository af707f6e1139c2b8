"""Drafts, edits, hints, export and import."""
