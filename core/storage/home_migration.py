"""Merges the homes of version 0.1.0 on Windows into the current one.

That version used %LOCALAPPDATA%, which the Microsoft Store edition of Claude Desktop redirects for its child processes.
So a user may have two homes, each with its own commit log. They are copied, and never changed.
"""

import json
import shutil
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import platformdirs
lazy from filelock import FileLock

from surefoot.core.settings import Settings
from surefoot.core.storage.atomic_write import write_atomically
lazy from surefoot.core.storage.journal import Journal

_MARKER_NAME = "migrated.json"
_SKIPPED_PATTERNS = ("*.lock", "*.part", "journal.sqlite*")


def migrate_default_home(settings: Settings) -> None:
    if sys.platform == "win32" and "home" not in settings.model_fields_set:
        migrate_homes(settings.home, list_former_homes(platformdirs.user_data_path()))


def list_former_homes(local_app_data: Path) -> list[Path]:
    candidates = [local_app_data / "surefoot", *local_app_data.glob("Packages/*/LocalCache/Local/surefoot")]
    return [path for path in candidates if path.is_dir()]


def migrate_homes(home: Path, former_homes: Sequence[Path]) -> None:
    """Merge `former_homes` into `home`, unless that has been done. An interrupted merge is repeated."""
    if not former_homes or (home / _MARKER_NAME).exists():
        return
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(home / "migration.lock"):
        if (home / _MARKER_NAME).exists():
            return
        files = [(path, path.relative_to(former)) for former in former_homes for path in former.rglob("*")]
        for source, relative_path in sorted(files, key=lambda entry: entry[0].stat().st_mtime):
            if source.is_file() and not any(map(source.match, _SKIPPED_PATTERNS)):
                _merge_file(source, home / relative_path, relative_path.parts[0])
        with closing(Journal(home)) as journal:
            for former in former_homes:
                if (path := former / journal.path.name).exists():
                    journal.import_journal(path)
        write_atomically(home / _MARKER_NAME, json.dumps(list(map(str, former_homes))).encode())


def _merge_file(source: Path, destination: Path, top_name: str) -> None:
    """Files arrive oldest first. A later one replaces only state, and never a routine's version or a download."""
    destination.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    content = source.read_bytes()
    if destination.exists() and top_name == "secrets.json":
        content = json.dumps(json.loads(destination.read_bytes()) | json.loads(content)).encode()
    elif top_name == "routines" and destination.match("v*.json"):
        while destination.exists() and destination.read_bytes() != content:
            destination = destination.with_stem(f"v{int(destination.stem[1:]) + 1}")
    elif top_name == "downloads":
        while destination.exists() and destination.read_bytes() != content:
            destination = destination.with_stem(f"{destination.stem} (2)")
    write_atomically(destination, content)
    shutil.copystat(source, destination)
