"""Sets widgets that take several gestures, by what each does: selects, pickers, ratings and grid cells."""
