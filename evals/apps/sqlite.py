"""Reads and seeds an app's SQLite database."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any


def execute_sql(path: Path, sql: str, *values: object) -> list[tuple[Any, ...]]:
    """Run one statement and commit it, so that it can seed rows as well as read them."""
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        return database.execute(sql, values).fetchall()


@dataclass(frozen=True)
class SqliteApp:
    """A running app that needs no other access to its data."""

    url: str
    database_path: Path

    def execute_sql(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return execute_sql(self.database_path, sql, *values)
