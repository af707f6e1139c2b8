"""Piccolo Admin, a single-page app in Vue, with its own example of movies. Ground truth is its SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp

VERSION = "1.14.0"
USERNAME, PASSWORD = "piccolo", "piccolo123"
"""The account that the example creates."""
# The example's own command keeps its database in the package, and has no option for the port.
LAUNCHER = """
import sys, uvicorn
from piccolo.engine.sqlite import SQLiteEngine
from piccolo_admin.example import app, tables
engine = SQLiteEngine(path="movies.db")
for table in tables.TABLE_CLASSES:
    table._meta._db = engine
tables.create_schema()
tables.populate_data()
uvicorn.run(app.APP, host=sys.argv[1], port=int(sys.argv[2]), access_log=False)
"""


def install_app() -> Path:
    return install_python_env("piccolo-admin", VERSION, "piccolo[sqlite]")


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    command = (install_app() / "bin/python", "-c", LAUNCHER, HOST, str(port := find_free_port(port)))
    with create_temp_directory("piccolo") as directory:
        app = SqliteApp(f"http://{HOST}:{port}", directory / "movies.db")
        with run_server(command, cwd=directory, ready_url=app.url):
            yield app
