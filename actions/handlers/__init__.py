"""Dispatches the input of each kind of action."""
