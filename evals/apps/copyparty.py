"""copyparty, a file server with a single-page file manager. Ground truth is the directory that it shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server

VERSION = "1.20.26"


@dataclass(frozen=True)
class Copyparty:
    url: str
    shared_directory: Path


def install_app() -> Path:
    return install_python_env("copyparty", VERSION)


@contextmanager
def start_app(port: int | None = None) -> Iterator[Copyparty]:
    program, port = install_app() / "bin/copyparty", find_free_port(port)
    with create_temp_directory("copyparty") as directory:
        app = Copyparty(f"http://{HOST}:{port}", directory / "shared")
        app.shared_directory.mkdir()
        options = ("--http-only", "--no-crt", "--no-thumb", "--hist", directory / "state")
        command = (program, "-i", HOST, "-p", str(port), "-v", "shared::rwmd", *options)
        with run_server(command, cwd=directory, ready_url=app.url, env={"XDG_CONFIG_HOME": str(directory)}):
            yield app
