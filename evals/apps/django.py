"""The Django admin with one superuser. Ground truth is its SQLite database."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from evals.apps import Release
from evals.apps.cache import get_or_build, install_python_env, run_command
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import execute_sql

RELEASES = {"oldest": "3.2.25", "middle": "4.2.20", "newest": "5.2.7"}
USERNAME = "admin"
PASSWORD = "local-only"

# Loaders without a cache, so that an override shows on the next request.
EXTRA_SETTINGS = """
TEMPLATES[0].update(DIRS=[BASE_DIR / "templates"], APP_DIRS=False)
TEMPLATES[0]["OPTIONS"]["loaders"] = [
    "django.template.loaders.filesystem.Loader",
    "django.template.loaders.app_directories.Loader",
]
"""


@dataclass(frozen=True)
class Django:
    url: str
    directory: Path
    stock_templates: Path
    username: str = USERNAME
    password: str = PASSWORD

    @property
    def entry_url(self) -> str:
        return f"{self.url}/admin/"

    def execute_sql(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return execute_sql(self.directory / "db.sqlite3", sql, *values)

    def read_groups(self) -> dict[str, set[str]]:
        """Return each group's permissions, by code name (`add_user`)."""
        sql = (
            "select codename from auth_permission p join auth_group_permissions g on g.permission_id = p.id"
            " where g.group_id = ?"
        )
        return {
            name: {codename for (codename,) in self.execute_sql(sql, group_id)}
            for group_id, name in self.execute_sql("select id, name from auth_group")
        }

    def read_usernames(self) -> list[str]:
        return [name for (name,) in self.execute_sql("select username from auth_user order by id")]

    def read_admin_log(self) -> list[tuple[str, str]]:
        """Return the admin's actions, oldest first, as (`add`, `change` or `delete`, the object's name)."""
        actions = {1: "add", 2: "change", 3: "delete"}
        rows = self.execute_sql("select action_flag, object_repr from django_admin_log order by id")
        return [(actions[flag], name) for flag, name in rows]

    def read_template(self, name: str) -> str:
        """Return the source that the server currently uses for a template such as `admin/submit_line.html`."""
        override = self.directory / "templates" / name
        return (override if override.exists() else self.stock_templates / name).read_text()

    def override_template(self, name: str, source: str) -> None:
        """Replace the template `name`, starting with the next request."""
        target = self.directory / "templates" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(source)

    def restore_templates(self) -> None:
        shutil.rmtree(self.directory / "templates", ignore_errors=True)


def install_app(release: Release | Literal["middle"]) -> tuple[Path, Path]:
    """Return the virtual environment, and a migrated project that each start copies."""
    env = install_python_env("django", RELEASES[release])

    def build(project: Path) -> None:
        manage = (env / "bin/python", "manage.py")
        run_command(env / "bin/django-admin", "startproject", "demo", ".", cwd=project)
        with (project / "demo/settings.py").open("a") as settings:
            settings.write(EXTRA_SETTINGS)
        run_command(*manage, "migrate", cwd=project)
        account = ("--noinput", "--username", USERNAME, "--email", "admin@example.com")
        run_command(*manage, "createsuperuser", *account, cwd=project, env={"DJANGO_SUPERUSER_PASSWORD": PASSWORD})

    return env, get_or_build(f"{env.name}-project", EXTRA_SETTINGS + USERNAME + PASSWORD, build)


@contextmanager
def start_app(release: Release | Literal["middle"] = "newest", port: int | None = None) -> Iterator[Django]:
    env, project = install_app(release)
    host_and_port = f"{HOST}:{find_free_port(port)}"
    with create_temp_directory("django") as directory:
        shutil.copytree(project, directory, dirs_exist_ok=True)
        templates = next(env.glob("lib/*/site-packages/django/contrib/admin/templates"))
        app = Django(f"http://{host_and_port}", directory, templates)
        command = (env / "bin/python", "manage.py", "runserver", "--noreload", host_and_port)
        with run_server(command, cwd=directory, ready_url=f"{app.entry_url}login/"):
            yield app
