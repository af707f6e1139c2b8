"""Process kills, a soak test and the MCP conformance suite: `python -m evals.reliability PART`."""
