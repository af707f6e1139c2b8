"""Stored data that belongs to a routine."""
