"""The HTML report of a run. `loader` reads the run's data, and `page` renders it without further access to storage."""
