"""The fault of each day, and the passing of a day in a home."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal

Fault = Literal["none", "expired", "maintenance", "notice", "slow", "killed_early", "killed_in_commit", "upgrade"]
"""`maintenance` answers 503, and `notice` the same page with 200."""

EXPECTED_CAUSES: dict[Fault, str] = {
    "maintenance": "the site answered 503",
    "notice": "the page is not the recorded one",
    "killed_in_commit": "a commit may have been sent",
    "upgrade": "not exactly one element matches|the element looks different|the page is not the recorded one",
}
"""For the faults that need a notification, a pattern that it must match."""
_FAULTS_BY_PERCENT: dict[int, Fault] = {
    10: "maintenance", 20: "slow", 30: "killed_early", 40: "notice", 50: "upgrade", 60: "killed_in_commit",
    70: "maintenance", 80: "killed_early", 90: "slow",
}  # fmt: skip
_SESSION_DAYS = 7
_TIME_COLUMNS = {
    "streams": ("started", "ended"), "commits": ("at",), "pictures": ("used",), "run_keys": ("at",),
    "sign_in_failures": ("at",),
}  # fmt: skip


def get_fault(day: int, day_count: int) -> Fault:
    faults = {round(percent * day_count / 100): fault for percent, fault in _FAULTS_BY_PERCENT.items()}
    return faults.get(day, "none" if day % _SESSION_DAYS else "expired")


def advance_day(home: Path) -> None:
    """Move the journal's times one day into the past. The apps and one-time codes keep the real clock."""
    with closing(sqlite3.connect(home / "journal.sqlite", timeout=30)) as journal, journal:
        for table, columns in _TIME_COLUMNS.items():
            journal.execute(f"update {table} set {', '.join(f'{name} = {name} - 86400' for name in columns)}")


def measure_home_bytes(home: Path) -> int:
    return sum(path.stat().st_size for path in home.rglob("*") if path.is_file())
