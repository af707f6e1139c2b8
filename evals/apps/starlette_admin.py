"""starlette-admin on a small shop. Ground truth is its SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp

VERSION = "1.0.3"
MODELS_SCRIPT = """
import datetime
from sqlalchemy import ForeignKey, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

class Base(DeclarativeBase): pass

class Supplier(Base):
    __tablename__ = "supplier"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    def __admin_repr__(self, request): return self.name
    def __str__(self): return self.name

class Product(Base):
    __tablename__ = "product"
    id: Mapped[int] = mapped_column(primary_key=True)
    item: Mapped[str]
    count: Mapped[int]
    due: Mapped[datetime.date | None]
    supplier_id: Mapped[int | None] = mapped_column(ForeignKey("supplier.id"))
    supplier: Mapped[Supplier | None] = relationship()

engine = create_engine("sqlite:///shop.db", connect_args={"check_same_thread": False})
Base.metadata.create_all(engine)
"""
SHOP_SCRIPT = f"""{MODELS_SCRIPT}
import sys, uvicorn
from starlette.applications import Starlette

app = Starlette()
"""
ADMIN_SCRIPT = """
from starlette_admin.contrib.sqla import Admin, ModelView

admin = Admin(engine, title="Shop", secret_key="evals")
admin.add_view(ModelView(Supplier))
admin.add_view(ModelView(Product))
admin.mount_to(app)
"""
# The policy header stops a stylesheet's import of a font from another host.
SERVE_SCRIPT = """
policy = ("Content-Security-Policy", "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:")
uvicorn.run(app, host=sys.argv[1], port=int(sys.argv[2]), access_log=False, headers=[policy])
"""


def install_app() -> Path:
    return install_python_env("starlette-admin", VERSION, "sqlalchemy[asyncio]", "uvicorn")


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    command = (
        install_app() / "bin/python",
        "-c",
        SHOP_SCRIPT + ADMIN_SCRIPT + SERVE_SCRIPT,
        HOST,
        str(port := find_free_port(port)),
    )
    with create_temp_directory("starlette-admin") as directory:
        app = SqliteApp(f"http://{HOST}:{port}", directory / "shop.db")
        with run_server(command, cwd=directory, ready_url=f"{app.url}/admin/"):
            yield app
