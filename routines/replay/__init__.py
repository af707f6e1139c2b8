"""The replay engine: the interpreter, its state, and the collaborators that execute one step."""
