"""SQLAdmin on a small shop. Ground truth is its SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp
from evals.apps.starlette_admin import SERVE_SCRIPT, SHOP_SCRIPT

VERSION = "0.32.0"
ADMIN_SCRIPT = """
from sqladmin import Admin, ModelView

class SupplierView(ModelView, model=Supplier): pass

class ProductView(ModelView, model=Product):
    column_list = [Product.id, Product.item, Product.count]
    column_searchable_list = [Product.item]

admin = Admin(app, engine, title="Shop")
admin.add_view(SupplierView)
admin.add_view(ProductView)
"""


def install_app() -> Path:
    return install_python_env("sqladmin", VERSION, "sqlalchemy[asyncio]", "uvicorn")


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    script, port = SHOP_SCRIPT + ADMIN_SCRIPT + SERVE_SCRIPT, find_free_port(port)
    with create_temp_directory("sqladmin") as directory:
        app = SqliteApp(f"http://{HOST}:{port}", directory / "shop.db")
        command = (install_app() / "bin/python", "-c", script, HOST, str(port))
        with run_server(command, cwd=directory, ready_url=f"{app.url}/admin/"):
            yield app
