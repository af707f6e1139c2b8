"""Trajectory tests: check an agent's actions against invariants, independently of the route that it took.

Every pytest run imports this package for its plugin, so this file imports nothing.
"""
