"""Measures the accuracy of verdicts on third-party pages."""
