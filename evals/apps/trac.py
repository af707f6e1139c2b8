"""A new Trac project in which an anonymous user may do everything. Ground truth is its SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import install_python_env, run_command
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp

VERSION = "1.6"


def install_app() -> Path:
    """Trac imports `pkg_resources`, which later releases of setuptools lack."""
    return install_python_env("trac", VERSION, "setuptools<80")


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    bin_directory = install_app() / "bin"
    port = find_free_port(port)
    with create_temp_directory("trac") as directory:
        app = SqliteApp(f"http://{HOST}:{port}", directory / "project/db/trac.db")
        for arguments in (("initenv", "Office", "sqlite:db/trac.db"), ("permission", "add", "anonymous", "TRAC_ADMIN")):
            run_command(bin_directory / "trac-admin", "project", *arguments, cwd=directory)
        command = (bin_directory / "tracd", "--single-env", "--hostname", HOST, "--port", str(port), "project")
        with run_server(command, cwd=directory, ready_url=app.url):
            yield app
