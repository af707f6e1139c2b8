"""The two homes that version 0.1.0 can leave on Windows are merged into one."""

import json
import sqlite3
from contextlib import closing

from surefoot.core.settings import Settings
from surefoot.core.storage.home_migration import list_former_homes, migrate_homes
from surefoot.core.storage.journal import Journal
from surefoot.routines import events
from surefoot.routines.storage.routine_store import RoutineStore
from tests.test_format1 import FINISHED_RUN_ID, install_golden_home


def count_rows(home):
    with closing(sqlite3.connect(home / "journal.sqlite")) as journal:
        tables = ("streams", "actions", "events", "commits", "pictures")
        return [journal.execute(f"select count(*) from {table}").fetchone()[0] for table in tables]


def test_homes_are_merged_once_and_lose_nothing(tmp_path):
    terminal_home, desktop_home = tmp_path / "surefoot", tmp_path / "Packages/Claude_1/LocalCache/Local/surefoot"
    for former_home, name in ((terminal_home, "FIRST"), (desktop_home, "SECOND")):
        install_golden_home(former_home)
        (former_home / "secrets.json").write_text(json.dumps({name: "https://shop.example"}))
        (former_home / "downloads").mkdir()
        (former_home / "downloads/a.csv").write_text(name)
    changed_path = desktop_home / "routines/rename-shelf/v2.json"
    changed_path.write_text(json.dumps(json.loads(changed_path.read_text()) | {"description": "Changed in the client"}))
    home, expected_counts = tmp_path / "home", count_rows(terminal_home)

    for _ in range(2):
        migrate_homes(home, list_former_homes(tmp_path))
        (home / "migrated.json").unlink()  # as after an interruption

    assert count_rows(home) == expected_counts and expected_counts[3] > 0
    assert json.loads((home / "secrets.json").read_text()).keys() == {"FIRST", "SECOND"}
    assert sorted(path.read_text() for path in home.glob("downloads/*")) == ["FIRST", "SECOND"]
    with closing(Journal(home)) as journal:
        routine = RoutineStore(Settings(home=home), journal).load("rename-shelf")
        assert (routine.version, routine.description) == (3, "Changed in the client")
        assert events.events_of(journal, FINISHED_RUN_ID)[-1].kind == "result"
