"""Surefoot beside its peers, on the same pages and browser: `python -m evals.bench [PART...]`."""
