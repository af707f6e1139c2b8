"""Converts typed results to text, for the tools and the command line."""
