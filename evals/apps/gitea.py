"""Gitea with one administrator. Ground truth is its SQLite database and its HTTP API."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

from evals.apps.cache import get_or_build, run_command
from evals.apps.django import PASSWORD
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import execute_sql

VERSION = "1.25.5"
USERNAME = "keeper"
CONFIG = """
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = {host}
HTTP_PORT = {port}
ROOT_URL = http://{host}:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {directory}/gitea.db
[indexer]
ISSUE_INDEXER_TYPE = db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


@dataclass(frozen=True)
class Gitea:
    url: str
    directory: Path
    username: str = USERNAME
    password: str = PASSWORD

    @property
    def entry_url(self) -> str:
        return f"{self.url}/user/login"

    def execute_sql(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return execute_sql(self.directory / "gitea.db", sql, *values)

    def call_api(self, method: str, path: str, **body: object) -> Any:
        account = (self.username, self.password)
        response = httpx2.request(
            method, f"{self.url}/api/v1/{path}", json=body or None, auth=account, trust_env=False, timeout=30
        )
        return response.raise_for_status().json()


def install_app() -> Path:
    """Return a conda-forge prefix with Gitea and git. It needs `micromamba`."""

    def build(directory: Path) -> None:
        options = ("--yes", "--prefix", directory / "env", "--override-channels", "--channel", "conda-forge")
        run_command("micromamba", "create", *options, f"gitea={VERSION}", cwd=directory)

    return get_or_build(f"gitea-{VERSION}", VERSION, build) / "env"


@contextmanager
def start_app(port: int | None = None, extra_config: str = "") -> Iterator[Gitea]:
    bin_directory = install_app() / "bin"
    port = find_free_port(port)
    with create_temp_directory("gitea") as directory:
        app = Gitea(f"http://{HOST}:{port}", directory)
        config = directory / "app.ini"
        config.write_text(
            CONFIG.format(user=getpass.getuser(), host=HOST, port=port, directory=directory) + extra_config
        )
        program = (bin_directory / "gitea", "--work-path", directory, "--config", config)
        env = {"HOME": str(directory), "PATH": f"{bin_directory}{os.pathsep}{os.environ['PATH']}"}
        account = ("--username", USERNAME, "--password", PASSWORD, "--email", "keeper@example.test")
        run_command(*program, "migrate", cwd=directory, env=env)
        run_command(*program, "admin", "user", "create", "--admin", *account, cwd=directory, env=env)
        with run_server((*program, "web"), cwd=directory, env=env, ready_url=f"{app.url}/api/healthz"):
            yield app
