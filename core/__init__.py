"""Settings, records, parsers and storage that every layer uses."""
