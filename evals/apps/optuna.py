"""Optuna Dashboard, a single-page app in React and MUI. Ground truth is its SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp

VERSION = "0.21.0"
STORAGE_URL = "sqlite:///studies.db"
# The policy header stops the page's request for a font from another host.
LAUNCHER = """
import sys, optuna, optuna_dashboard
from bottle import response, run
app = optuna_dashboard.wsgi(optuna.storages.RDBStorage(sys.argv[3]))
policy = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
app.add_hook("after_request", lambda: response.set_header("Content-Security-Policy", policy))
run(app, host=sys.argv[1], port=int(sys.argv[2]), quiet=True)
"""


def install_app() -> Path:
    return install_python_env("optuna-dashboard", VERSION)


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    command = (install_app() / "bin/python", "-c", LAUNCHER, HOST, str(port := find_free_port(port)), STORAGE_URL)
    with create_temp_directory("optuna") as directory:
        app = SqliteApp(f"http://{HOST}:{port}", directory / "studies.db")
        with run_server(command, cwd=directory, ready_url=f"{app.url}/dashboard"):
            yield app
