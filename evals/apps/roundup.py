"""A new Roundup tracker with the classic template. Ground truth is its SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evals.apps.cache import install_python_env, run_command
from evals.apps.django import PASSWORD
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp

VERSION = "2.6.0"
# roundup-server refuses to run as root, which CI is.
SERVE_SCRIPT = """
import sys
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server
from roundup.cgi.wsgi_handler import RequestDispatcher

class Server(ThreadingMixIn, WSGIServer): pass

make_server(sys.argv[1], int(sys.argv[2]), RequestDispatcher("tracker"), Server).serve_forever()
"""


@dataclass(frozen=True)
class Roundup(SqliteApp):
    def run_admin(self, *arguments: str) -> None:
        directory = self.database_path.parents[2]
        run_command(install_app() / "bin/roundup-admin", "-i", "tracker", *arguments, cwd=directory)


def install_app() -> Path:
    return install_python_env("roundup", VERSION)


@contextmanager
def start_app(port: int | None = None) -> Iterator[Roundup]:
    port = find_free_port(port)
    with create_temp_directory("roundup") as directory:
        app = Roundup(f"http://{HOST}:{port}", directory / "tracker/db/db")
        options = f"tracker_web={app.url}/,mail_domain=example.test,mail_host={HOST},mail_debug=mail.log"
        app.run_admin("install", "classic", "sqlite", options)
        app.run_admin("initialise", PASSWORD)
        command = (install_app() / "bin/python", "-c", SERVE_SCRIPT, HOST, str(port))
        with run_server(command, cwd=directory, ready_url=app.url):
            yield app
