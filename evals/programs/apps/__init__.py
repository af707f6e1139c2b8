"""The cases of each real app."""
