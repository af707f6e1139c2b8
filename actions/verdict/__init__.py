"""Computes an action's verdict from its evidence, without I/O."""
