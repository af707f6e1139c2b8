"""Simulated days of scheduled runs on real apps, with injected faults."""
