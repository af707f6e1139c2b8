"""Errors whose messages are shown to the agent or the user."""


class SurefootError(Exception):
    """An error that the caller can correct. The message names the cause and the next step."""


class RuleViolation(SurefootError):
    """A routine or an edit violates a validation rule. The message starts with the rule's name."""
