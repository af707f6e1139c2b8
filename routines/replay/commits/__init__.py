"""A commit's approval grant, its states, and the checks on what it sends."""
