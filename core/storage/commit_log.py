"""The commit log. A commit's intent is on disk before it is sent, and its outcome is stored afterwards.

A commit stays unsettled until its run finishes, or until the caller says that it did not happen.
"""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from surefoot.core import settings
from surefoot.core.errors import SurefootError
from surefoot.core.masking import mask_data, note_masked_value, unmask_text
from surefoot.core.records import Record
from surefoot.core.storage.encryption import decrypt_bytes, encrypt_bytes
from surefoot.core.storage.format1 import migrate_keys
from surefoot.core.storage.journal import Journal

CommitState = Literal["unknown", "done", "not_done"]
RECORDING_RUN_ID = "recording"
"""The run id of a commit that was made while the routine was recorded."""
_IS_OWNED = "(stream = ? or id in (select value from json_each(?)))"


class CommitRecord(Record):
    """The record of a loop for which a commit was made."""

    key: str
    label: str
    fields: dict[str, str]
    links: list[str]
    identity_names: list[str]


class CommitDetails(Record):
    """What a commit sent, and what another run needs to continue after it."""

    step_id: str
    """The step's id."""
    values: list[tuple[str, str]] = []
    outputs: dict[str, str] = {}
    url: str = ""
    """The URL of the page after the commit."""
    scope: str = ""
    """The records and calls within which the step ran. With `step_id`, it identifies the commit."""
    records: dict[str, CommitRecord] = {}
    """By the id of each enclosing loop."""
    finished_scope: str = ""
    """The scope of the outermost record that has no commit left after this one."""
    list_file: str = ""
    """The file with the lists that were extracted before the commit, in its scope."""
    callee_commit_id: int | None = None
    """The id of the same commit in the log of the called routine that made it."""
    key: str = ""
    """The idempotency key of its run."""


@dataclass(frozen=True)
class Commit:
    id: int
    run_id: str
    timestamp: float
    state: CommitState
    details: CommitDetails
    is_direct: bool = False
    """Whether a caller found it in the log of its callee, and not in its own."""


class CommitLog:
    """The commits of one routine with one parameter hash, as the run `run_id` sees them."""

    def __init__(
        self, journal: Journal, routine_name: str, parameter_hash: str, run_id: str = "", key: str = ""
    ) -> None:
        """With an idempotency `key`, the unfinished commits of other keys belong to other jobs."""
        self.idempotency_key = key
        self._journal = journal
        self._key = (routine_name, parameter_hash)
        self._run_id = run_id
        self._adopted_ids: list[int] = []

    def list_in_doubt_commits(self) -> list[Commit]:
        """Return the commits that other runs sent, or may have sent, without finishing. Oldest first."""
        commits = self._select_commits(f"not settled and not {_IS_OWNED} order by id", *self._describe_owner())
        return list(filter(self._is_same_job, commits))

    def has_unsettled_commit(self) -> bool:
        """Return whether the next run would find a commit in doubt."""
        return any(map(self._is_same_job, self._select_commits("not settled")))

    def list_settled_commits(self) -> list[Commit]:
        """Return the commits of the recording and of finished runs. Oldest first."""
        return self._select_commits("settled and state = 'done' order by id")

    def find_latest_settled_commit(self, scope: str = "") -> Commit | None:
        """Return the latest commit of the recording or of a finished run, in `scope` if that is not ""."""
        clause = "settled and state = 'done' order by id desc limit 1"
        if scope:
            return next(iter(self._select_commits(f"json_extract(details, '$.scope') = ? and {clause}", scope)), None)
        return next(iter(self._select_commits(clause)), None)

    def insert_intent(self, details: CommitDetails) -> int | None:
        """Insert an intent durably and return its id, or None if another run has a commit in doubt."""
        with self._journal.transaction(durable=True):
            return None if self.list_in_doubt_commits() else self._insert_commit("unknown", details)

    def insert_commit(self, details: CommitDetails, state: CommitState) -> int:
        """Insert a commit that no run sent, and return its id."""
        with self._journal.transaction(durable=True):
            return self._insert_commit(state, details)

    def update_commit(self, commit_id: int, state: CommitState, details: CommitDetails) -> None:
        """Update one of this run's commits."""
        sql = "update commits set state = ?, settled = ?, details = ? where id = ?"
        self._journal.execute_sql(sql, state, state == "not_done", _serialize_details(details), commit_id)

    def resolve_commit(self, commit: Commit, state: CommitState) -> None:
        """Take over another run's `commit`, whose outcome is now known. Its copy in a callee's log is settled."""
        self._adopted_ids.append(commit.id)
        sql = "update commits set state = ?, settled = ? where id = ?"
        self._journal.execute_sql(sql, state, state == "not_done", commit.id)
        if commit.details.callee_commit_id:
            self._journal.execute_sql(sql, state, True, commit.details.callee_commit_id)

    def settle_commits(self) -> None:
        """Settle the done commits that this run owns. That completes its idempotency key, and theirs."""
        owned = f"routine = ? and job = ? and not settled and state = 'done' and {_IS_OWNED}"
        values = (*self._key, *self._describe_owner())
        keys = f"select json_extract(details, '$.key') from commits where {owned} union select ?"
        # The keys come first: after a crash in between, a retry then sends nothing.
        self._journal.execute_sql(
            f"update run_keys set done = 1 where routine = ? and key in ({keys})",
            *(self._key[0], *values, self.idempotency_key),
        )
        self._journal.execute_sql(
            "update commits set settled = 1, details = json_remove(details, '$.ciphertext', '$.records') "
            f"where {owned}",
            *values,
        )

    def _is_same_job(self, commit: Commit) -> bool:
        return not self.idempotency_key or commit.details.key in ("", self.idempotency_key)

    def _describe_owner(self) -> tuple[str, str]:
        return self._run_id, json.dumps(self._adopted_ids)

    def _insert_commit(self, state: CommitState, details: CommitDetails) -> int:
        details.key = self.idempotency_key
        sql = "insert into commits (stream, routine, job, at, state, details) values (?,?,?,?,?,?) returning id"
        rows = self._journal.execute_sql(sql, self._run_id, *self._key, time.time(), state, _serialize_details(details))
        return int(rows[0][0])

    def _select_commits(self, clause: str, *values: object) -> list[Commit]:
        """A `clause` that has `not settled` uses a partial index, so its cost does not grow with finished runs."""
        sql = f"select id, stream, at, state, details from commits where routine = ? and job = ? and {clause}"
        rows = self._journal.execute_sql(sql, *self._key, *values)
        return [Commit(row[0], row[1], row[2], row[3], _parse_details(row[4])) for row in rows]


def _serialize_details(sent: CommitDetails) -> str:
    """Mask `sent`. If that hides something that a resumed run needs, add it in encrypted form."""
    details = mask_data(sent.model_dump()) | sent.model_dump(include={"scope", "finished_scope", "key"})
    with suppress(SurefootError):  # with no key, a resumed run fails at the step that needs a masked value
        outputs = {name: unmask_text(value) for name, value in sent.outputs.items()}
        resume_state = {"outputs": outputs, "url": unmask_text(sent.url), **sent.model_dump(include={"records"})}
        if any(details[name] != value for name, value in resume_state.items()):
            details["ciphertext"] = encrypt_bytes(settings.load_settings(), json.dumps(resume_state).encode()).decode()
    return json.dumps(details)


def _parse_details(text: str) -> CommitDetails:
    details = migrate_keys(json.loads(text), CommitDetails)
    if ciphertext := details.pop("ciphertext", None):
        with suppress(SurefootError):
            resume_state = json.loads(decrypt_bytes(settings.load_settings(), ciphertext.encode()))
            for name, value in resume_state["outputs"].items():
                note_masked_value(details["outputs"][name], value)
            details |= resume_state
    return CommitDetails(**details)


def list_unfinished_run_ids(journal: Journal, routine_name: str) -> list[str]:
    """Return the runs that have left a commit of the routine in doubt."""
    rows = journal.execute_sql("select distinct stream from commits where routine = ? and not settled", routine_name)
    return [run_id for (run_id,) in rows]
