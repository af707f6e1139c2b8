"""An Otter Wiki in which an anonymous user may do everything. Ground truth is the work tree of its git repository."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evals.apps.cache import install_python_env, run_command
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server

VERSION = "2.26.1"


@dataclass(frozen=True)
class OtterWiki:
    url: str
    repository: Path

    def commit_file(self, name: str, text: str) -> None:
        (path := self.repository / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
        run_command("git", "add", name, cwd=self.repository)
        identity = ("-c", "user.name=keeper", "-c", "user.email=keeper@example.test")
        run_command("git", *identity, "commit", "--message", f"Add {name}", cwd=self.repository)


def install_app() -> Path:
    return install_python_env("otterwiki", VERSION)


@contextmanager
def start_app(port: int | None = None) -> Iterator[OtterWiki]:
    port = find_free_port(port)
    with create_temp_directory("otterwiki") as directory:
        app = OtterWiki(f"http://{HOST}:{port}", directory / "pages")
        run_command("git", "init", app.repository, cwd=directory)
        env = {
            "REPOSITORY": str(app.repository),
            "SECRET_KEY": "only for the evals on loopback",
            "SQLALCHEMY_DATABASE_URI": f"sqlite:///{directory}/wiki.db",
        }
        command = (install_app() / "bin/flask", "--app", "otterwiki.server", "run", f"--host={HOST}", f"--port={port}")
        with run_server(command, cwd=directory, env=env, ready_url=app.url):
            yield app
