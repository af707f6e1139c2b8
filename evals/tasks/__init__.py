"""One realistic task for each app, which runs on either release.

Each module has `Values`, `run_task(driver, entry_url, values)` and `is_stored(app, values)`, which queries
the app's server.
"""
