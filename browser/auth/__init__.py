"""Synchronization of sign-in state between a browser and the stored files."""
