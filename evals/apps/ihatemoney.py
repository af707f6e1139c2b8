"""I Hate Money, a shared budget manager, with no project. Ground truth is its SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp

VERSION = "7.2.1"
CONFIG = """
SQLALCHEMY_DATABASE_URI = "sqlite:///{directory}/budget.db"
SECRET_KEY = "local-only-secret-key-for-the-evals"
SESSION_COOKIE_SECURE = False
MAIL_SUPPRESS_SEND = True
"""
# The app fetches exchange rates from a public service, and has no setting for that.
LAUNCHER = """
import sys
from ihatemoney.currency_convertor import CurrencyConverter
CurrencyConverter.get_rates = lambda self: {}
from ihatemoney.run import create_app
create_app().run(sys.argv[1], int(sys.argv[2]))
"""


def install_app() -> Path:
    return install_python_env("ihatemoney", VERSION)


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    command = (install_app() / "bin/python", "-c", LAUNCHER, HOST, str(port := find_free_port(port)))
    with create_temp_directory("ihatemoney") as directory:
        app = SqliteApp(f"http://{HOST}:{port}", directory / "budget.db")
        (config := directory / "settings.cfg").write_text(CONFIG.format(directory=directory))
        env = {"IHATEMONEY_SETTINGS_FILE_PATH": str(config)}
        with run_server(command, cwd=directory, env=env, ready_url=f"{app.url}/healthcheck"):
            yield app
