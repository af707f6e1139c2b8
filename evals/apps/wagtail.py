"""A new Wagtail site with one superuser. Ground truth is its SQLite database."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import get_or_build, install_python_env, run_command
from evals.apps.django import PASSWORD, USERNAME
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp

VERSION = "8.0.1"
EXTRA_SETTINGS = """
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
"""


def install_app() -> tuple[Path, Path]:
    """Return the virtual environment, and a migrated project that each start copies."""
    env = install_python_env("wagtail", VERSION)

    def build(project: Path) -> None:
        manage = (env / "bin/python", "manage.py")
        run_command(env / "bin/wagtail", "start", "demo", ".", cwd=project)
        with (project / "demo/settings/base.py").open("a") as settings:
            settings.write(EXTRA_SETTINGS)
        run_command(*manage, "migrate", cwd=project)
        account = ("--noinput", "--username", USERNAME, "--email", "admin@example.test")
        run_command(*manage, "createsuperuser", *account, cwd=project, env={"DJANGO_SUPERUSER_PASSWORD": PASSWORD})

    return env, get_or_build(f"{env.name}-project", EXTRA_SETTINGS + USERNAME + PASSWORD, build)


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    env, project = install_app()
    address = f"{HOST}:{find_free_port(port)}"
    with create_temp_directory("wagtail") as directory:
        shutil.copytree(project, directory, dirs_exist_ok=True)
        command = (env / "bin/python", "manage.py", "runserver", "--noreload", address)
        with run_server(command, cwd=directory, ready_url=f"http://{address}/admin/login/"):
            yield SqliteApp(f"http://{address}", directory / "db.sqlite3")
