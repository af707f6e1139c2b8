"""Request interception, connection control and downloads."""
