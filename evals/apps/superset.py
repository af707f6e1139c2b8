"""Apache Superset with one administrator and one SQLite data source. Ground truth is the two databases."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evals.apps.cache import get_or_build, install_python_env, run_command
from evals.apps.django import PASSWORD, USERNAME
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import execute_sql

VERSION = "6.1.0"
DATABASE_NAME = "Warehouse"
CONFIG = """
from pathlib import Path

SECRET_KEY = "local-only-secret-key-for-the-evals"
SQLALCHEMY_DATABASE_URI = f"sqlite:///{Path(__file__).with_name('superset.db')}?check_same_thread=false"
PREVENT_UNSAFE_DB_CONNECTIONS = TALISMAN_ENABLED = SCARF_ANALYTICS = RATELIMIT_ENABLED = False
"""
INSERT_DATABASE = """insert into dbs
    (database_name, sqlalchemy_uri, expose_in_sqllab, allow_file_upload, extra, uuid, created_on, changed_on)
    values (?, ?, 1, 1, '{}', randomblob(16), datetime(), datetime())"""


@dataclass(frozen=True)
class Superset:
    url: str
    directory: Path
    username: str = USERNAME
    password: str = PASSWORD

    @property
    def entry_url(self) -> str:
        return f"{self.url}/login/"

    def execute_sql(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        """Run `sql` on Superset's own database."""
        return execute_sql(self.directory / "superset.db", sql, *values)

    def execute_warehouse_sql(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        """Run `sql` on the data source."""
        return execute_sql(self.directory / "warehouse.db", sql, *values)


def _build_environment(directory: Path) -> dict[str, str]:
    return {"SUPERSET_HOME": str(directory), "SUPERSET_CONFIG_PATH": str(directory / "config.py")}


def install_app() -> tuple[Path, Path]:
    """Return the virtual environment, and an initialized home directory that each start copies."""
    env = install_python_env("apache-superset", VERSION, "rich", "cachetools", "flask-caching==2.3.1")

    def build(home: Path) -> None:
        (home / "config.py").write_text(CONFIG)
        account = ("--username", USERNAME, "--password", PASSWORD, "--email", "admin@example.test")
        create_admin = ("fab", "create-admin", *account, "--firstname", "Local", "--lastname", "Admin")
        for arguments in (("db", "upgrade"), ("init",), create_admin):
            run_command(env / "bin/superset", *arguments, cwd=home, env=_build_environment(home))

    return env, get_or_build(f"{env.name}-home", CONFIG + USERNAME + PASSWORD, build)


@contextmanager
def start_app(port: int | None = None) -> Iterator[Superset]:
    env, home = install_app()
    address = f"{HOST}:{find_free_port(port)}"
    with create_temp_directory("superset") as directory:
        shutil.copytree(home, directory, dirs_exist_ok=True)
        app = Superset(f"http://{address}", directory)
        app.execute_sql(INSERT_DATABASE, DATABASE_NAME, f"sqlite:///{directory / 'warehouse.db'}")
        options = ("--bind", address, "--workers", "1", "--threads", "8", "--timeout", "300")
        command = (env / "bin/gunicorn", *options, "superset.app:create_app()")
        with run_server(command, cwd=directory, env=_build_environment(directory), ready_url=f"{app.url}/health"):
            yield app
