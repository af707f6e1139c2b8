"""Deletes the history that is older than the `retention_days` setting. Routines and downloads are never deleted."""

import time
from contextlib import closing, suppress

from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal

_EXPIRING_FILES = ("lists/*.json", "running/*.lock", "paused.png")


def prune_home(settings: Settings) -> None:
    """Errors are ignored: the next action or run reports a journal that cannot be written."""
    with suppress(SurefootError, OSError), closing(Journal(home := settings.ensure_directory())) as journal:
        if not journal.path.exists():
            return
        journal.prune_history(settings.retention_days)
        cutoff = time.time() - settings.retention_days * 86_400
        expired_paths = [path for pattern in _EXPIRING_FILES for path in home.glob(pattern)]
        needed_names = journal.list_unfinished_list_files()
        expired_paths += [path for path in home.glob("lists/unfinished/*") if path.name not in needed_names]
        for path in expired_paths:
            if path.stat().st_mtime < cutoff:
                path.unlink()
