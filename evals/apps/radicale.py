"""Radicale, a calendar server whose web interface speaks WebDAV. Ground truth is its collection directory."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.django import PASSWORD
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server

VERSION = "3.9.5"
USERNAME = "keeper"


@dataclass(frozen=True)
class Radicale:
    url: str
    user_directory: Path

    def add_calendar(self, name: str, description: str) -> Path:
        (directory := self.user_directory / name.lower().replace(" ", "-")).mkdir(parents=True)
        properties = {"tag": "VCALENDAR", "D:displayname": name, "C:calendar-description": description}
        (directory / ".Radicale.props").write_text(json.dumps(properties))
        return directory

    def list_collections(self) -> list[tuple[str, str]]:
        """Return the name and the description of each collection."""
        documents = (json.loads(path.read_text()) for path in self.user_directory.glob("[!.]*/.Radicale.props"))
        return [(props.get("D:displayname", ""), props.get("C:calendar-description", "")) for props in documents]


def install_app() -> Path:
    return install_python_env("radicale", VERSION)


@contextmanager
def start_app(port: int | None = None) -> Iterator[Radicale]:
    program, port = install_app() / "bin/radicale", find_free_port(port)
    with create_temp_directory("radicale") as directory:
        app = Radicale(f"http://{HOST}:{port}", directory / "collection-root" / USERNAME)
        (users := directory / "users").write_text(f"{USERNAME}:{PASSWORD}\n")
        options = {
            "config": "",
            "server-hosts": f"{HOST}:{port}",
            "storage-filesystem-folder": directory,
            "auth-type": "htpasswd",
            "auth-htpasswd-filename": users,
            "auth-htpasswd-encryption": "plain",
        }
        command = (program, *(f"--{name}={value}" for name, value in options.items()))
        with run_server(command, cwd=directory, ready_url=f"{app.url}/.web/"):
            yield app
