"""A window of its own in which the user answers a question. No tool can see or operate it."""
