"""Flask-AppBuilder on a small shop. Ground truth is its SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.apps.cache import install_python_env
from evals.apps.django import PASSWORD
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import SqliteApp

VERSION = "5.3.1"
USERNAME = "keeper"
SHOP_SCRIPT = """
import os, sys
from flask import Flask, url_for
from flask_appbuilder import AppBuilder, Model, ModelView
from flask_appbuilder.models.mixins import FileColumn
from flask_appbuilder.models.sqla.base import SQLA
from flask_appbuilder.models.sqla.interface import SQLAInterface
from markupsafe import Markup
from sqlalchemy import Column, Date, ForeignKey, Integer, String
from sqlalchemy.orm import relationship

class Supplier(Model):
    __tablename__ = "supplier"
    id = Column(Integer, primary_key=True)
    name = Column(String(50))
    def __repr__(self): return self.name

class Product(Model):
    __tablename__ = "product"
    id = Column(Integer, primary_key=True)
    item = Column(String(50), nullable=False)
    count = Column(Integer, nullable=False)
    due = Column(Date)
    supplier_id = Column(ForeignKey("supplier.id"))
    supplier = relationship(Supplier)

class Manual(Model):
    __tablename__ = "manual"
    id = Column(Integer, primary_key=True)
    title = Column(String(50), nullable=False)
    file = Column(FileColumn, nullable=False)
    def download(self):
        return Markup('<a href="{}">Download</a>').format(url_for("ManualView.download", filename=str(self.file)))

class ProductView(ModelView):
    datamodel = SQLAInterface(Product)
    list_columns = ["item", "count"]

class ManualView(ModelView):
    datamodel = SQLAInterface(Manual)
    list_columns = ["title", "download"]

app = Flask("shop")
app.config.update(
    SECRET_KEY="evals",
    SQLALCHEMY_DATABASE_URI=f"sqlite:///{os.getcwd()}/shop.db",
    UPLOAD_FOLDER=f"{os.getcwd()}/files/",
    FILE_ALLOWED_EXTENSIONS=("txt",),
)
os.mkdir("files")
with app.app_context():
    database = SQLA(app)
    builder = AppBuilder(app, database.session)
    Model.metadata.create_all(database.engine)
    builder.add_view(ProductView, "Products")
    builder.add_view(ManualView, "Manuals")
    builder.sm.add_user(sys.argv[3], "A", "B", "keeper@example.test", builder.sm.find_role("Admin"), sys.argv[4])
app.run(sys.argv[1], int(sys.argv[2]))
"""


def install_app() -> Path:
    return install_python_env("flask-appbuilder", VERSION)


@contextmanager
def start_app(port: int | None = None) -> Iterator[SqliteApp]:
    port = find_free_port(port)
    with create_temp_directory("appbuilder") as directory:
        app = SqliteApp(f"http://{HOST}:{port}", directory / "shop.db")
        command = (install_app() / "bin/python", "-c", SHOP_SCRIPT, HOST, str(port), USERNAME, PASSWORD)
        with run_server(command, cwd=directory, ready_url=app.url):
            yield app
