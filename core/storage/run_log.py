"""Which runs are in progress, which wait for an answer, and what each idempotency key has done."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

lazy from filelock import FileLock, Timeout

from surefoot.core.settings import Settings
from surefoot.core.storage.encryption import decrypt_bytes, encrypt_bytes
from surefoot.core.storage.journal import Journal, Stream

_KEY = "coalesce(json_extract({0}.details, '$.key'), '')"
_IS_STOPPED = "({0}.state in ('paused', 'open') and json_extract({0}.details, '$.is_unattended'))"


class RunLock:
    """Held while a run or a batch is in progress. The operating system releases it if the process is killed."""

    def __init__(self, journal: Journal, run_id: str) -> None:
        self._path = _get_lock_path(journal, run_id)
        self._lock = FileLock(self._path)
        self._lock.acquire()

    def release(self) -> None:
        self._lock.release()
        with suppress(OSError):  # on Windows, another process may be testing it
            self._path.unlink()


def is_running(journal: Journal, run: Stream) -> bool:
    if run.state != "open" or not (path := _get_lock_path(journal, run.id)).exists():
        return False
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


def _get_lock_path(journal: Journal, run_id: str) -> Path:
    return journal.path.parent / "running" / f"{run_id}.lock"


def activate_run(journal: Journal, run_id: str) -> str | None:
    """Mark the run as active, or return the id of an active one with its routine and its values or key."""
    with journal.transaction():
        run = journal.get_stream(run_id)
        where = "state = 'open' and kind = 'run' and routine = ? and json_extract(details, '$.is_active')"
        for other in journal.select_streams(where, run.routine):
            is_same_key = run.details.get("key") and run.details["key"] == other.details.get("key")
            if (is_same_key or run.parameter_hash == other.parameter_hash) and is_running(journal, other):
                return other.id
        set_details(journal, run_id, is_active=True)
    return None


def set_details(journal: Journal, run_id: str, **details: object) -> None:
    """Store `details` as they are, without masking."""
    journal.execute_sql("update streams set details = json_patch(details, ?) where id = ?", json.dumps(details), run_id)


def encrypt_parameters(settings: Settings, parameters: Mapping[str, str]) -> str:
    return encrypt_bytes(settings, json.dumps(parameters).encode()).decode()


def decrypt_parameters(settings: Settings, ciphertext: str) -> dict[str, str]:
    return dict(json.loads(decrypt_bytes(settings, ciphertext.encode())))


def list_waiting_runs(journal: Journal, run_id: str | None = None) -> list[Stream]:
    """Return the unattended runs that paused or were killed, and that no later run has taken over. Newest first."""
    is_superseded = (
        "exists (select 1 from streams later where later.routine = streams.routine and later.job = streams.job "
        f"and later.kind = 'run' and later.started > streams.started and {_KEY.format('later')} = "
        f"{_KEY.format('streams')} and (later.state = 'done' or {_IS_STOPPED.format('later')}))"
    )
    where = (
        f"kind = 'run' and {_IS_STOPPED.format('streams')} and id = coalesce(?, id) "
        f"and json_extract(details, '$.is_dismissed') is null and not {is_superseded}"
    )
    return [run for run in journal.select_streams(where, run_id) if not is_running(journal, run)]


def list_top_level_runs(journal: Journal, routine_name: str | None, limit: int) -> list[Stream]:
    where = "(kind = 'batch' or kind = 'run' and batch is null) and routine = coalesce(?, routine)"
    return journal.select_streams(where, routine_name, limit=limit)


def has_unknown_commit(journal: Journal, run: Stream) -> bool:
    sql = "select 1 from commits where routine = ? and job = ? and not settled and state = 'unknown' and stream = ?"
    return bool(journal.execute_sql(sql, run.routine, run.parameter_hash, run.id))


def dismiss_routine_runs(journal: Journal, routine_name: str) -> None:
    """Detach the runs of a deleted routine from its name, which a new routine may take."""
    sql = "update streams set details = json_set(details, '$.is_dismissed', 1, '$.is_deleted', 1) where routine = ?"
    journal.execute_sql(sql, routine_name)


@dataclass(frozen=True)
class KeyUse:
    """The latest run with an idempotency key."""

    run_id: str
    ciphertext: str
    """Its parameters."""
    is_done: bool
    has_commit: bool
    """Whether a run with the key has sent a commit, or may have, without finishing."""


def find_key_use(journal: Journal, routine_name: str, key: str) -> KeyUse | None:
    has_commit = (
        "exists (select 1 from commits where commits.routine = run_keys.routine and not settled "
        "and json_extract(details, '$.key') = key)"
    )
    sql = f"select stream, parameters, done, {has_commit} from run_keys where routine = ? and key = ?"
    return next((KeyUse(*row) for row in journal.execute_sql(sql, routine_name, key)), None)


def record_key_use(journal: Journal, routine_name: str, key: str, run_id: str, ciphertext: str) -> None:
    sql = "insert or replace into run_keys values (?, ?, ?, ?, ?, 0)"
    journal.execute_sql(sql, routine_name, key, run_id, time.time(), ciphertext)
