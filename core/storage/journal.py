"""The journal: every connection and run as a stream of actions, in SQLite, shared by all processes on one home."""

import hashlib
import json
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

lazy from filelock import FileLock

from surefoot.core.errors import SurefootError
from surefoot.core.masking import mask_data, note_labelled_value
from surefoot.core.records import JournalEntry
from surefoot.core.storage.format1 import migrate_keys

FORMAT = 2
MAX_ACTION_COUNT = 200_000
MIN_KEY_RETENTION_DAYS = 400
"""An idempotency key outlasts the history, so that it also protects a yearly job."""

_SCHEMA = f"""
create table if not exists streams (
    id text primary key, kind text not null, started real not null, ended real,
    routine text, version integer, job text, batch text, state text not null default 'open', details text not null
);
create index if not exists streams_by_routine on streams (routine, kind, started);
create index if not exists streams_by_batch on streams (batch) where batch is not null;
create table if not exists actions (id integer primary key autoincrement, stream text not null, entry text not null);
create index if not exists actions_by_stream on actions (stream);
create table if not exists events (id integer primary key, stream text not null, event text not null);
create index if not exists events_by_stream on events (stream);
create table if not exists pictures (id text primary key, used real not null, png blob not null);
create table if not exists commits (
    id integer primary key, stream text not null, routine text not null, job text not null, at real not null,
    state text not null, settled integer not null default 0, details text not null
);
create index if not exists commits_by_job on commits (routine, job);
create index if not exists unsettled_commits_by_job on commits (routine, job) where not settled;
create index if not exists commits_by_scope on commits (routine, job, json_extract(details, '$.scope'))
    where settled and state = 'done';
create index if not exists streams_by_job on streams (routine, job, started);
create index if not exists stopped_streams on streams (state, routine) where state in ('paused', 'open');
create index if not exists open_streams on streams (routine, kind, started) where state = 'open';
create table if not exists evidence (id text primary key, stream text not null, details text not null, jpeg blob);
create index if not exists evidence_by_stream on evidence (stream);
create table if not exists run_keys (
    routine text not null, key text not null, stream text not null, at real not null, parameters text not null,
    done integer not null, primary key (routine, key)
);
create table if not exists sign_in_failures (
    fingerprint text primary key, secret text not null, at real not null, penalty integer not null
);
pragma user_version = {FORMAT};
"""

StreamKind = Literal["connection", "run", "test", "batch"]


@dataclass(frozen=True)
class Stream:
    """The actions and events of one connection, run, test or batch start."""

    id: str
    kind: StreamKind
    start_time: float
    end_time: float | None
    routine: str | None
    version: int | None
    parameter_hash: str | None
    """The hash of the run's parameter values."""
    batch_id: str | None
    state: str
    """`open`, or the run's final state: `done`, `failed`, `aborted`, `skipped`, `paused` or `refused`."""
    details: dict[str, Any]


class Journal:
    """Callers pass records whose secrets are already redacted. Card numbers and keys are masked here."""

    def __init__(self, home: Path) -> None:
        self.path = home / "journal.sqlite"
        self._connection: sqlite3.Connection | None = None

    def open_stream(
        self,
        kind: StreamKind,
        *,
        routine: str | None = None,
        version: int | None = None,
        parameter_hash: str | None = None,
        batch: str | None = None,
        details: dict[str, Any] | None = None,
    ) -> str:
        stream_id = ("c" if kind == "connection" else "r") + secrets.token_hex(5)
        self.execute_sql(
            "insert into streams (id, kind, started, routine, version, job, batch, details) values (?,?,?,?,?,?,?,?)",
            *(
                stream_id,
                kind,
                time.time(),
                routine,
                version,
                parameter_hash,
                batch,
                json.dumps(mask_data(details or {})),
            ),
        )
        return stream_id

    def close_stream(self, stream_id: str, state: str, details: dict[str, Any]) -> None:
        self.execute_sql(
            "update streams set ended = ?, state = ?, details = json_patch(details, ?) where id = ?",
            *(time.time(), state, json.dumps(mask_data(details)), stream_id),
        )

    def get_stream(self, stream_id: str) -> Stream:
        """Return the stream `stream_id`. The id `last` selects the stream of the latest action."""
        if stream_id == "last":
            streams = self.select_streams("id = (select stream from actions order by id desc limit 1)")
        else:
            streams = self.select_streams("id = ?", stream_id)
        if not streams:
            missing_item = "no actions yet" if stream_id == "last" else f"no run {json.dumps(stream_id)}"
            raise SurefootError(f"The journal has {missing_item}. A run's reply gives its id; `last` is the latest.")
        return streams[0]

    def list_streams(
        self,
        *kinds: StreamKind,
        routine: str | None = None,
        batch: str | None = None,
        state: str | None = None,
        limit: int = -1,
    ) -> list[Stream]:
        """Return the streams that match every given filter, newest first. Without `kinds`, any kind matches."""
        filters = {"routine": routine, "batch": batch, "state": state}
        values = {column: value for column, value in filters.items() if value is not None}
        conditions = [f"{column} = ?" for column in values]
        if kinds:
            conditions.append(f"kind in ({','.join('?' for _ in kinds)})")
        return self.select_streams(" and ".join(conditions) or "true", *values.values(), *kinds, limit=limit)

    def select_streams(self, where: str, *values: object, limit: int = -1) -> list[Stream]:
        """Return the streams that match the SQL condition `where`, newest first. Only for this package."""
        rows = self.execute_sql(f"select * from streams where {where} order by started desc limit ?", *values, limit)
        return [Stream(*row[:-1], details=json.loads(row[-1])) for row in rows]  # type: ignore[misc]

    def append_entry(self, stream_id: str, entry: JournalEntry) -> int:
        """Add `entry` to the stream, and return its id."""
        sql = "insert into actions (stream, entry) values (?, ?) returning id"
        return int(self.execute_sql(sql, stream_id, _serialize_entry(entry))[0][0])

    def update_entry(self, entry_id: int, entry: JournalEntry) -> None:
        """Replace an entry, for effects that were observed after the action's reply."""
        self.execute_sql("update actions set entry = ? where id = ?", _serialize_entry(entry), entry_id)

    def list_entries(self, stream_id: str, after: int = 0, last_count: int = -1) -> list[JournalEntry]:
        """Return the stream's entries whose id is greater than `after`, or their last `last_count`, oldest first."""
        query = "select entry from actions where stream = ? and id > ? order by id desc limit ?"
        rows = reversed(self.execute_sql(query, stream_id, after, last_count))
        return [JournalEntry.model_validate(migrate_keys(json.loads(entry), JournalEntry)) for (entry,) in rows]

    def get_latest_entry_id(self) -> int:
        """Return the latest entry's id, which is the `after` that selects only future entries."""
        return int(self.execute_sql("select coalesce(max(id), 0) from actions")[0][0])

    def add_event(self, stream_id: str, event: str) -> None:
        """Append a run event, which is serialized as JSON."""
        masked_event = json.dumps(mask_data(json.loads(event)))
        self.execute_sql("insert into events (stream, event) values (?, ?)", stream_id, masked_event)

    def list_events(self, stream_id: str, last_count: int = -1) -> list[str]:
        """Return the stream's events, or its last `last_count`, oldest first."""
        rows = self.execute_sql(
            "select event from events where stream = ? order by id desc limit ?", stream_id, last_count
        )
        return [event for (event,) in reversed(rows)]

    def list_unfinished_list_files(self) -> set[str]:
        """Return the names of the list files with which an unfinished run would be continued."""
        return {
            name
            for (name,) in self.execute_sql(
                "select json_extract(details, '$.list_file') from commits where not settled"
            )
        }

    def add_screenshot(self, png: bytes) -> str:
        screenshot_id = compute_screenshot_id(png)
        sql = "insert into pictures values (?, ?, ?) on conflict (id) do update set used = excluded.used"
        self.execute_sql(sql, screenshot_id, time.time(), png)
        return screenshot_id

    def get_screenshot(self, screenshot_id: str) -> bytes | None:
        rows = self.execute_sql("select png from pictures where id = ?", screenshot_id)
        return rows[0][0] if rows else None

    def prune_history(self, retention_days: int) -> None:
        """Delete data older than `retention_days` or beyond `MAX_ACTION_COUNT`.

        Unsettled commits and their runs are kept.
        """
        cutoff = time.time() - retention_days * 86_400
        expired_streams = (
            "select id from streams where started < ? and id not in (select stream from commits where not settled)"
        )
        with self.transaction():
            for table in ("actions", "events", "evidence"):
                self.execute_sql(f"delete from {table} where stream in ({expired_streams})", cutoff)
            self.execute_sql(f"delete from streams where id in ({expired_streams})", cutoff)
            self.execute_sql("delete from actions where id <= (select max(id) from actions) - ?", MAX_ACTION_COUNT)
            self.execute_sql("delete from events where id <= (select max(id) from events) - ?", MAX_ACTION_COUNT)
            self.execute_sql("delete from commits where settled and at < ?", cutoff)
            self.execute_sql("delete from pictures where used < ?", cutoff)
            key_cutoff = min(cutoff, time.time() - MIN_KEY_RETENTION_DAYS * 86_400)
            self.execute_sql("delete from run_keys where at < ?", key_cutoff)

    def import_journal(self, path: Path) -> None:
        """Add the streams and commits of the journal at `path` that this one lacks."""
        self.execute_sql("attach database ? as other", str(path))
        is_new = "stream not in (select id from main.streams) order by id"
        commit_columns = "stream, routine, job, at, state, settled, details"
        with self.transaction():
            for table, column in (("actions", "entry"), ("events", "event")):
                source = f"select stream, {column} from other.{table} where {is_new}"
                self.execute_sql(f"insert into main.{table} (stream, {column}) {source}")
            self.execute_sql(
                f"insert into main.commits ({commit_columns}) select {commit_columns} from other.commits "
                "where (stream, at) not in (select stream, at from main.commits) order by id"
            )
            for table in ("streams", "pictures"):
                self.execute_sql(f"insert or ignore into main.{table} select * from other.{table}")
        self.execute_sql("detach database other")

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """Hold the write lock, across processes. If `durable`, the changes are on disk when the block exits."""
        self.execute_sql(f"pragma synchronous = {'full' if durable else 'normal'}")
        self.execute_sql("begin immediate")
        try:
            yield
            self.execute_sql("commit")
        finally:
            if self._connection and self._connection.in_transaction:
                self._connection.rollback()
            self.execute_sql("pragma synchronous = normal")

    def execute_sql(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connect().execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            raise SurefootError(
                f"The journal {self.path} cannot be written ({error}). Free some disk space, then try again."
            ) from None
        except sqlite3.DatabaseError as error:
            raise SurefootError(
                f"The journal {self.path} is damaged ({error}). Move it aside; routines are not affected."
            ) from None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            with FileLock(self.path.with_suffix(".lock")):
                self.path.touch(mode=0o600)
                connection = sqlite3.connect(self.path, timeout=20, isolation_level=None)
                (file_format,) = connection.execute("pragma user_version").fetchone()
                if file_format > FORMAT:
                    raise SurefootError(f"The journal {self.path} is from a newer Surefoot. Upgrade to use it.")
                if file_format < FORMAT:
                    connection.executescript(f"pragma journal_mode = wal; begin; {_SCHEMA} commit;")
                connection.execute("pragma synchronous = normal")
                connection.execute("pragma fullfsync = on")  # on macOS, a plain fsync stops at the drive's cache
            self._connection = connection
        return self._connection


def _serialize_entry(entry: JournalEntry) -> str:
    """Return `entry` as masked JSON. Page text can contain a lone surrogate, which pydantic's serializer rejects."""
    if entry.target and entry.value:
        note_labelled_value(
            entry.target.nearby_text if entry.target.name in entry.value else entry.target.name, entry.value
        )
    return json.dumps(mask_data(entry.model_dump(exclude_defaults=True)), separators=(",", ":"))


def compute_screenshot_id(png: bytes) -> str:
    return hashlib.sha256(png).hexdigest()[:16]
