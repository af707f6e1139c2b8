"""Reads the records of a list across its pages, and decides whether it has read all of them."""
