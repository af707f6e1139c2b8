"""The events of a run, and the answers to its pauses. The journal stores each event under the run's id."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, get_args

from surefoot.browser.probe_types import Line
from surefoot.core.records import Record, Target, Verdict, Write
from surefoot.core.storage.format1 import migrate_keys
from surefoot.core.storage.journal import Journal
from surefoot.routines.schema.routine import Step, WritePattern

PauseReason = Literal[
    "page", "element", "picture", "signed_out", "blocked", "effect", "rejected", "unconfirmed", "approval",
    "unexpected_write", "user", "by_hand", "cancelled", "incomplete", "condition", "account",
]  # fmt: skip
NO_RESPONSE = -1
RunEnding = Literal["done", "failed", "aborted", "skipped"]
AnswerKind = Literal[
    "ref", "approve", "retry", "accept", "by_hand", "finish", "happened", "not_happened", "skip", "abort"
]
RecordOutcome = Literal["done", "refused", "skipped"]
Branch = Literal["if", "else", "none"]
"""`none` is an `if` that did not run and has no `else`."""


class StepEvent(Record):
    """An event at step `number`."""

    number: int
    callee: str = ""
    """The called routine that the step belongs to, or "" for the routine that was started."""


class Check(Record):
    name: Literal["page", "element", "picture"]
    result: Literal["ok", "differs", "none", "several", "chosen", "accepted", "renewed", "new", "off"]
    """`none` and `several` count matches. `new` is a step's first screenshot."""
    differing_part: str = ""
    """What differs about a page: `address`, `heading` or `features`."""


class Checked(StepEvent):
    """The result of the checks before step `number`."""

    kind: Literal["checked"] = "checked"
    checks: list[Check] = []
    url: str = ""
    heading: str = ""
    screenshot_id: str | None = None
    """The journal's name for the actual screenshot. The routine store has the recorded one."""
    duration_seconds: float = 0


class Acted(StepEvent):
    """The verdict of the action of step `number`."""

    kind: Literal["acted"] = "acted"
    verdict: Verdict
    reason: str = ""
    writes: list[Write] = []
    duration_seconds: float = 0


class Skipped(StepEvent):
    kind: Literal["skipped"] = "skipped"
    reason: Literal["absent", "signed_in", "by_hand"]


class Branched(StepEvent):
    """The `if` that starts at step `number` has been decided."""

    kind: Literal["branched"] = "branched"
    branch: Branch
    routine: str = ""
    """The routine that its `else` calls."""


class RecordStarted(Record):
    kind: Literal["record_started"] = "record_started"
    source: str
    number: int
    """Counts the loop's records from 1."""
    label: str


class RecordEnded(Record):
    kind: Literal["record_ended"] = "record_ended"
    source: str
    label: str
    outcome: RecordOutcome
    detail: str = ""
    evidence_id: str = ""


class Candidate(Record):
    ref: str
    target: Target
    options: list[str] = []

    @classmethod
    def from_line(cls, line: Line) -> Candidate:
        return cls(ref=line.ref, target=Target(role=line.role, name=line.name), options=line.options)


class FieldValue(Record):
    label: str
    text: str
    typed_text: str | None = None
    """What the run had filled in, if the field no longer holds it."""


class Difference(Record):
    """A part of a commit that differs from the baseline."""

    key: str
    """Identifies the part across runs."""
    label: str
    old: str | None = None
    new: str | None = None
    """None, like `old`, where the part is absent."""
    can_vary: bool = True
    """False for a part that has to hold a parameter's value."""
    is_amount: bool = False


class Preset(Record):
    """Only in format 1 of the journal. A choice that no step made, and that is not as it was recorded."""

    label: str
    text: str
    recorded: str | None = None
    """None for a new field."""


class EarlierCommit(Record):
    """A commit with the same values, from another run or from the recording."""

    run_id: str
    timestamp: float
    is_certain: bool
    values: list[tuple[str, str]] = []


class Approval(Record):
    """What the user is asked to approve. If any of it changes before the commit, the user is asked again."""

    site: str
    target: Target | None = None
    dialog_message: str | None = None
    """The message of the dialog that would be accepted."""
    values: list[FieldValue] = []
    presets: list[Preset] = []
    differences: list[Difference] = []
    """What the baseline does not explain."""
    record_values: list[Difference] = []
    """What differs from the baseline because it follows the record."""
    other_record_fields: list[str] = []
    """The labels of further fields that the answer `varies` would cover."""
    lacks_baseline: bool = False
    other_selected_rows: list[str] = []
    """Rows that are selected beside those that the run selected."""
    dropped_writes: list[Write] = []
    """Writes that were never recorded, and were dropped."""
    proposed_writes: list[WritePattern] = []
    """Writes that an earlier run dropped, and that this one would send."""
    earlier_commit: EarlierCommit | None = None
    is_element_chosen: bool = False
    contradicted_parameters: list[str] = []
    """Parameters that an element chosen earlier contradicts, such as a choice of another row."""
    is_restyled: bool = False
    is_unrecorded: bool = False
    """The step is from a flow in its first run, so what it sends is not known."""
    confirmation_step: Step | None = None
    """The commit that this step only prepares, and that is approved with it."""
    intermediate_steps: list[Step] = []
    """The inputs and commits between this step and `confirmation_step`, which are approved too."""
    autosaves: list[WritePattern] = []
    """The autosaves that the page may send from now on."""
    later_step_numbers: list[int] = []
    """The numbers of the other steps that will ask, unless this approval is for all."""
    reversible_steps: dict[int, Step] = {}
    """By number, the steps that the user is asked to confirm as reversible, at the start of a test."""

    @property
    def covered_steps(self) -> list[Step]:
        return [*self.intermediate_steps, self.confirmation_step] if self.confirmation_step else []

    @property
    def is_as_recorded(self) -> bool:
        """Only such an approval is covered by `all` or `--yes`."""
        changed = any(value.typed_text is not None for value in self.values)
        new = self.dropped_writes or self.proposed_writes or self.differences or self.other_selected_rows
        return not (
            changed
            or new
            or self.is_element_chosen
            or self.contradicted_parameters
            or self.is_restyled
            or self.reversible_steps
        )


class BatchPosition(Record):
    """The row that a pause is about."""

    number: int
    remaining_count: int
    """The number of other rows that have not started."""
    next_rows: list[dict[str, str]] = []
    """The first of those, where an approval could cover them."""
    is_repeat: bool = False
    """The question is whether to send the row again."""


class LoopPosition(Record):
    """The record of a loop that a pause is about."""

    source: str
    number: int
    record_count: int
    label: str
    next_labels: list[str] = []
    """The first of the remaining records, where an approval for all would cover them."""
    path: str = ""
    """A file with all of those records, if `next_labels` leaves some out."""
    exceeded_limit: int | None = None
    """The number of records that `--yes` covers, if the loop has more."""


class Pause(StepEvent):
    """The run is waiting at step `number` for one of `answers`."""

    kind: Literal["pause"] = "pause"
    reason: PauseReason
    step_count: int
    step: Step
    values: dict[str, str] = {}
    """The values of the step's placeholders."""
    answers: list[AnswerKind]
    checked: Checked | None = None
    detail: str = ""
    """A verdict's reason, the effect that did not recur, or an error. Page text in it is quoted."""
    covering_elements: list[Candidate] = []
    candidates: list[Candidate] = []
    dropped_writes: list[Write] = []
    """Unexpected writes that cannot be approved here."""
    approval: Approval | None = None
    row: BatchPosition | None = None
    loops: list[LoopPosition] = []
    """Outermost first."""
    earlier_commit: EarlierCommit | None = None
    element_ref: str = ""
    """The element whose use is to be approved."""
    secret_problem: Literal["", "missing", "refused"] = ""
    failure_status: int = 0
    """The error status of the page or of the last write, or NO_RESPONSE."""
    evidence_id: str = ""


class Answered(StepEvent):
    kind: Literal["answered"] = "answered"
    word: AnswerKind


class Granted(Record):
    """The user has approved the preceding pause in a terminal."""

    kind: Literal["granted"] = "granted"
    varies: bool = False


class ListSummary(Record):
    path: str
    record_count: int
    problem: str = ""
    """Why the list may be incomplete, or ""."""


class LoopSummary(Record):
    block_id: str
    source: str
    record_count: int = 0
    """The number of records that passed `where`, without those of `earlier_count`."""
    earlier_count: int = 0
    """The number of records that an unfinished earlier run had done."""
    counts: dict[RecordOutcome, int] = {}
    exceptions: list[RecordEnded] = []
    """The first records that were not done."""


class BranchSummary(Record):
    block_id: str
    callee: str = ""
    step_numbers: list[int]
    else_routine: str = ""
    counts: dict[Branch, int] = {}


class CallSummary(Record):
    routine: str
    version: int
    call_count: int = 0
    commit_count: int = 0
    """The number of calls that committed."""
    is_in_doubt: bool = False
    saved_version: int | None = None


@dataclass(frozen=True)
class Progress:
    completed_count: int
    total_count: int | None
    description: str = ""
    """Empty unless the counts are those of records."""

    def format_counts(self) -> str:
        total = "" if self.total_count is None else f" of {self.total_count:,}"
        return self.description and f"{self.completed_count:,}{total} {self.description}"


class Result(Record):
    kind: Literal["result"] = "result"
    run: str
    routine: str
    state: RunEnding = "done"
    error: str = ""
    total_count: int
    completed_count: int = 0
    """The number of steps before the one at which the run ended. A test also checks that one."""
    has_stopped_at_commit: bool = False
    """A test stopped before a pausing step."""
    is_finished_by_hand: bool = False
    """The agent performed the steps after `reached`."""
    outputs: dict[str, str | list[dict[str, str]]] = {}
    """The journal's copy leaves out the lists, which the files of `lists` hold."""
    lists: dict[str, ListSummary] = {}
    loops: list[LoopSummary] = []
    branches: list[BranchSummary] = []
    calls: list[CallSummary] = []
    unreached_branches: list[str] = []
    """For a test: a description of each loop and branch that it did not enter."""
    saved_else: str = ""
    """The routine that this run saved from the agent's actions, as the `else` of a new `if`."""
    downloads: list[str] = []
    committed: list[int] = []
    in_doubt: list[int] = []
    """The commits that may have been made."""
    skipped: list[int] = []
    renewed: list[int] = []
    created_baseline: bool = False
    """A commit had no baseline, so this run became it."""
    differences: list[Difference] = []
    """For a test: what its commit's approval would show."""
    dropped_writes: list[Write] = []
    """The unrecorded writes that pages attempted by themselves."""
    saved_version: int | None = None
    """The version that this run saved."""
    save_error: str = ""
    """Why the run's repairs were not saved."""
    viewport_mismatch: tuple[tuple[int, int], tuple[int, int]] | None = None
    """The recorded and the actual size, if they differ too much to compare screenshots."""
    url: str = ""
    seconds: float = 0
    evidence_id: str = ""
    """For a failure: the id of what the page showed."""
    sign_in_routine: str = ""
    """The routine whose steps it signed in with, where its own did not apply."""
    earlier_run: str = ""
    """The run that had completed this one's idempotency key, so that this one did nothing."""

    @property
    def text_outputs(self) -> dict[str, str]:
        return {name: value for name, value in self.outputs.items() if isinstance(value, str)}

    @property
    def refused_count(self) -> int:
        return sum(loop.counts.get("refused", 0) for loop in self.loops)


@dataclass(frozen=True)
class Answer:
    word: AnswerKind
    ref: str = ""
    all: bool = False
    """With `approve`: also every later commit of this run that is as recorded."""
    varies: bool = False
    """With `approve`: the listed differences follow the record, and are not asked about again."""
    is_unattended: bool = False
    """With `abort`: nobody was there to answer."""


Event = Checked | Acted | Skipped | Branched | RecordStarted | RecordEnded | Pause | Granted | Answered | Result
Ask = Callable[[Pause], Awaitable[Answer]]
"""Receives each pause of a run, and returns one of the answers that it lists."""


def events_of(journal: Journal, run: str, *, last_count: int = -1) -> list[Event]:
    """Return the events of the run with the id `run`, or its last `last_count`, oldest first."""
    models = {model.model_fields["kind"].default: model for model in get_args(Event)}
    stored_events = map(json.loads, journal.list_events(run, last_count))
    return [models[data["kind"]].model_validate(migrate_keys(data, models[data["kind"]])) for data in stored_events]
