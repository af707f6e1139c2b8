"""Flask-Admin on a small shop, with a file manager. Ground truth is its SQLite database and its file directory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp
from evals.apps.starlette_admin import MODELS_SCRIPT

VERSION = "2.2.2"
ADMIN_SCRIPT = """
import os, sys
from flask import Flask
from flask_admin import Admin
from flask_admin.contrib.fileadmin import FileAdmin
from flask_admin.contrib.sqla import ModelView
from sqlalchemy.orm import scoped_session, sessionmaker

class ProductView(ModelView):
    column_list = ["item", "count", "due", "supplier"]
    column_searchable_list = ["item"]
    can_export = can_view_details = True

app, session = Flask("shop"), scoped_session(sessionmaker(engine))
app.secret_key = "evals"
app.teardown_appcontext(lambda error: session.remove())
os.mkdir("files")
admin = Admin(app, name="Shop")
admin.add_view(ProductView(Product, session))
admin.add_view(FileAdmin(os.path.abspath("files"), name="Files"))
app.run(sys.argv[1], int(sys.argv[2]))
"""


def install_app() -> Path:
    return install_python_env("flask-admin", VERSION, "flask-sqlalchemy", "tablib")


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    port = find_free_port(port)
    with create_temp_directory("flask-admin") as directory:
        app = SqliteApp(f"http://{HOST}:{port}", directory / "shop.db")
        command = (install_app() / "bin/python", "-c", MODELS_SCRIPT + ADMIN_SCRIPT, HOST, str(port))
        with run_server(command, cwd=directory, ready_url=f"{app.url}/admin/"):
            yield app
