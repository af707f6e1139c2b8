"""Files that Surefoot keeps between processes."""
