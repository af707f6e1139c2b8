"""Evals of routines that extract, loop, branch and call."""
