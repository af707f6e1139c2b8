"""Trajectory tests on a real app, and the speed of `trajectory check`."""
