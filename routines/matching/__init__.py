"""Compares a page, an element, a screenshot or a request with the recording."""
