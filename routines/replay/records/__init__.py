"""The lists of a run, and how it finds a record or decides that a row is absent."""
