"""The states of a run's commits. No other part of a run writes to the commit log.

    ApprovalGrant --record_intent--> unknown --record_outcome--> done --settle_commits--> settled
                                                            +--> not_done

The intent is on disk before the commit is sent. Until it is settled or `not_done`, other runs with the same
parameters find it in doubt, and cannot record an intent of their own.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from surefoot.actions.model import ActionResult
from surefoot.core.errors import SurefootError
from surefoot.core.records import JournalEntry
from surefoot.core.storage.commit_log import Commit, CommitDetails, CommitLog, CommitState
from surefoot.core.text import truncate_text
from surefoot.routines.events import EarlierCommit, FieldValue
from surefoot.routines.replay.commits.approval import ApprovalGrant
from surefoot.routines.replay.commits.history import CommitHistory
from surefoot.routines.replay.commits.position import CommitPosition
from surefoot.routines.replay.postconditions import Postconditions
from surefoot.routines.replay.step_result import StepResult
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Step

_MAX_VALUE_COUNT = 40
_MAX_LABEL_LENGTH = 80
_MAX_VALUE_LENGTH = 200


@dataclass
class CommitIntent:
    """A row of the commit log that this run owns."""

    id: int
    details: CommitDetails
    state: CommitState = "unknown"

    @property
    def step_id(self) -> str:
        return self.details.step_id


def summarize_commit(commit: Commit) -> EarlierCommit:
    return EarlierCommit(
        run_id=commit.run_id,
        timestamp=commit.timestamp,
        is_certain=commit.state == "done",
        values=commit.details.values,
    )


def classify_commit(step: Step, result: StepResult, postconditions: Postconditions) -> CommitState:
    """Return the state of a commit that has been performed.

    The guard sees every write, so if none was sent, the commit was not made. A commit with no recorded write is judged
    by its verdict alone.
    """
    verdict, sent_writes = result.action.entry.verdict, result.sent_writes
    if verdict == "landed":
        if result.action.evidence.dialog and not sent_writes:
            return "not_done"  # the page asks first, and answering the dialog is a commit of its own
        may_be_queued = any(write.trigger == "queue" for write in step.writes)
        if may_be_queued and not (sent_writes or result.dropped_writes or commit_rules.sends_only_autosaves(step)):
            return "unknown"
        if result.outcome_mismatch and (sent_writes or not step.writes):
            return "unknown"
        if result.missing_effect and result.page.credential_prompt and sent_writes:
            return "unknown"  # the response was a sign-in page
        if not (step.writes and postconditions.find_unsent_write(step, sent_writes, {})):
            return "done"
    if verdict in ("blocked", "rejected") or (step.writes and not sent_writes and verdict != "unconfirmed"):
        return "not_done"
    return "unknown"


def classify_unrecorded_commit(action: ActionResult) -> CommitState:
    """Return the state of an approved action whose expected writes are not known."""
    verdict = action.entry.verdict
    has_sent_write = any(write.state not in ("refused", "dropped") for write in action.evidence.all_writes)
    if verdict == "unconfirmed":
        return "unknown"
    return "done" if has_sent_write and verdict not in ("blocked", "rejected") else "not_done"


@dataclass
class RunCommits:
    """What the protocols of a run's routine and of its callees share."""

    log: CommitLog
    history: CommitHistory = field(default_factory=CommitHistory)
    latest_intent: CommitIntent | None = None
    """The latest commit that is done."""


class CommitProtocol:
    def __init__(
        self,
        run_commits: RunCommits,
        get_outputs: Callable[[], Mapping[str, str]],
        position: CommitPosition | None = None,
        callee_log: CommitLog | None = None,
    ) -> None:
        """Each intent stores the result of `get_outputs`, so that another run can continue after the commit.

        A called routine's commits are also written to `callee_log`, in which a direct run of it looks.
        """
        self.history = run_commits.history
        self._run_commits = run_commits
        self._log = run_commits.log
        self._get_outputs = get_outputs
        self._position = position
        self._callee_log = callee_log
        self._states: dict[str, dict[int, tuple[str, CommitState]]] = defaultdict(dict)
        """By scope and then by intent id, the step id and the state of each commit that this run owns."""

    @property
    def scope(self) -> str:
        return self._position.scope if self._position else ""

    @property
    def committed_step_ids(self) -> set[str]:
        """The steps that have committed for the current record."""
        return {step_id for step_id, state in self._states[self.scope].values() if state == "done"}

    def list_step_ids(self, state: CommitState) -> set[str]:
        """Return the steps that have a commit in `state`, for any record."""
        return {step_id for states in self._states.values() for step_id, other in states.values() if other == state}

    def has_commit_in_scope(self) -> bool:
        """Whether this run or an unfinished one has committed for the current record, at any depth."""
        latest = self._run_commits.latest_intent
        return bool(self.history.list_commits(self.scope) or (latest and latest.details.scope.startswith(self.scope)))

    def list_in_doubt_commits(self) -> list[Commit]:
        """Return the commits that other runs sent, or may have sent, without finishing. Oldest first."""
        commits = self._log.list_in_doubt_commits()
        if commits or not (self._callee_log and self._position):
            return commits
        return [
            replace(commit, details=_move_details(commit.details, "", self._position.base_scope), is_direct=True)
            for commit in self._callee_log.list_in_doubt_commits()
        ]

    def has_own_key(self, commit: Commit) -> bool:
        return bool(commit.details.key) and commit.details.key == self._log.idempotency_key

    def has_unsettled_commit(self) -> bool:
        return self._log.has_unsettled_commit()

    def find_previous_commit(self) -> EarlierCommit | None:
        """Return the latest settled commit with these parameters and this record, by any step in any version."""
        own_scope = self.scope.removeprefix(self._position.base_scope) if self._position else ""
        commit = (self._callee_log or self._log).find_latest_settled_commit(own_scope)
        return summarize_commit(commit) if commit else None

    def record_intent(self, grant: ApprovalGrant, values: Sequence[FieldValue], url: str) -> CommitIntent | None:
        """Log the approved commit durably. Return None, and log nothing, if another run has a commit in doubt."""
        is_adopted = any(
            (commit.details.scope, commit.details.step_id) == (self.scope, grant.step_id)
            for commit in self.history.list_commits(self.scope)
        )
        if is_adopted or {(grant.step_id, "done"), (grant.step_id, "unknown")} & set(self._states[self.scope].values()):
            raise SurefootError(
                f"The commit of step id {grant.step_id} was already sent in this run, so it was not sent again. "
                "Check the site, and finish the task by hand."
            )
        details = self._build_details(grant.step_id, url)
        details.values = [
            (truncate_text(value.label, _MAX_LABEL_LENGTH), truncate_text(value.text, _MAX_VALUE_LENGTH))
            for value in values[:_MAX_VALUE_COUNT]
        ]
        if self._callee_log:
            details.callee_commit_id = self._callee_log.insert_intent(self._build_callee_details(details))
            if not details.callee_commit_id:
                return None
        if (intent_id := self._log.insert_intent(details)) is None:
            self._update_callee_log(details, "not_done")
            return None
        self._track_state(intent := CommitIntent(intent_id, details))
        return intent

    def record_outcome(self, intent: CommitIntent, state: CommitState, url: str = "") -> None:
        """`url` is the page after the commit, if it is known."""
        intent.state, intent.details.url = state, url or intent.details.url
        self._log.update_commit(intent.id, state, intent.details)
        self._update_callee_log(intent.details, state)
        self._track_state(intent)

    def record_manual_commit(self, step_id: str, url: str, state: CommitState) -> CommitIntent:
        """Log a commit that the agent or the user has made, or may have made."""
        details = self._build_details(step_id, url)
        if self._callee_log:
            details.callee_commit_id = self._callee_log.insert_commit(self._build_callee_details(details), state)
        self._track_state(intent := CommitIntent(self._log.insert_commit(details, state), details, state))
        return intent

    def record_manual_ending(self, last_step_id: str, entries: Sequence[JournalEntry]) -> None:
        """Keep a later run from repeating a record or a call that the agent has finished, with whatever writes."""
        if self.scope and any(entry.writes for entry in entries) and not self.has_commit_in_scope():
            self.record_manual_commit(last_step_id, entries[-1].page_after.url, "done")
        if self._position and self._position.cursor.iterations:
            self.finish_record()

    def finish_record(self) -> None:
        """Note in the log that the current record has no commit left, if its latest commit does not say so yet."""
        latest, scope = self._run_commits.latest_intent, self.scope
        if latest and latest.details.scope.startswith(scope) and latest.details.finished_scope != scope:
            latest.details.finished_scope = scope
            self._log.update_commit(latest.id, latest.state, latest.details)

    def adopt_commits(self, commits: Sequence[Commit]) -> None:
        """Take over the in-doubt `commits` of other runs, which are known to have happened."""
        for commit in commits:
            self._resolve_commit(commit, "done")
            self.history.add_commit(commit)
            if not commit.details.records:
                self._states[commit.details.scope][commit.id] = (commit.details.step_id, "done")

    def discard_commit(self, commit: Commit) -> None:
        """Resolve the in-doubt `commit` of another run, which the caller says did not happen."""
        self._resolve_commit(commit, "not_done")

    def settle_commits(self) -> None:
        """Mark this routine's done commits as finished, so that no later run of it asks about them."""
        (self._callee_log or self._log).settle_commits()

    def _resolve_commit(self, commit: Commit, state: CommitState) -> None:
        (self._callee_log if self._callee_log and commit.is_direct else self._log).resolve_commit(commit, state)

    def _update_callee_log(self, details: CommitDetails, state: CommitState) -> None:
        if self._callee_log and details.callee_commit_id:
            self._callee_log.update_commit(details.callee_commit_id, state, self._build_callee_details(details))

    def _track_state(self, intent: CommitIntent) -> None:
        self._states[intent.details.scope][intent.id] = (intent.step_id, intent.state)
        if intent.state == "done":
            self._run_commits.latest_intent = intent
        elif self._run_commits.latest_intent is intent:
            self._run_commits.latest_intent = None

    def _build_details(self, step_id: str, url: str) -> CommitDetails:
        details = CommitDetails(step_id=step_id, outputs=dict(self._get_outputs()), url=url)
        if self._position:
            self._position.describe_commit(details)
        return details

    def _build_callee_details(self, details: CommitDetails) -> CommitDetails:
        assert self._position
        moved = _move_details(details, self._position.base_scope, "")
        records = {block_id: record for block_id, record in details.records.items() if f"{block_id}:" in moved.scope}
        return moved.model_copy(update={"records": records, "callee_commit_id": None})


def _move_details(details: CommitDetails, old_base: str, new_base: str) -> CommitDetails:
    """Return `details` with `new_base` in place of `old_base` at the start of its scopes."""
    is_own_record = details.finished_scope.startswith(old_base) and len(details.finished_scope) > len(old_base)
    finished_scope = new_base + details.finished_scope.removeprefix(old_base) if is_own_record else ""
    return details.model_copy(
        update={"scope": new_base + details.scope.removeprefix(old_base), "finished_scope": finished_scope}
    )
