"""Executes one action, attributes and guards its writes, and computes its verdict."""
