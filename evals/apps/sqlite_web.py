"""sqlite-web on a database with one table. Ground truth is that database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp

VERSION = "0.8.2"


def install_app() -> Path:
    return install_python_env("sqlite-web", VERSION)


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    program = install_app() / "bin/sqlite_web"
    port = find_free_port(port)
    with create_temp_directory("sqlite-web") as directory:
        app = SqliteApp(f"http://{HOST}:{port}", directory / "stock.db")
        app.execute_sql("create table stock (id integer primary key, item text, count integer)")
        command = (program, "--no-browser", "--host", HOST, "--port", str(port), app.database_path)
        with run_server(command, cwd=directory, ready_url=app.url):
            yield app
