"""The routine format, its migrations, patterns, typed values and validation. No I/O."""
