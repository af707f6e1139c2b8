"""The records of a loop that is running, and its progress through them."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from surefoot.core.storage.commit_log import CommitRecord
from surefoot.routines.events import LoopSummary, RecordOutcome
from surefoot.routines.schema.conditions import Notation
from surefoot.routines.schema.routine import Condition
from surefoot.routines.schema.variables import build_record_variables
from surefoot.routines.storage.list_files import ListRecord

MAX_CONSECUTIVE_REFUSAL_COUNT = 5
"""After this many refused records in sequence the cause is unlikely to be their data, so the next refusal pauses."""


@dataclass(frozen=True, slots=True)
class LoopItem:
    key: str
    """Identifies the record in the commit log."""
    label: str
    record: ListRecord
    """For a parameter's value, a record whose only field has the parameter's name."""
    later_duplicate_count: int = 0
    has_duplicates: bool = False


@dataclass(kw_only=True)
class ActiveLoop:
    block_id: str
    source: str
    where: list[Condition]
    is_over_list: bool
    identity_names: list[str]
    pending: deque[LoopItem]
    summary: LoopSummary
    notations: Mapping[str, Notation] = frozendict()
    is_approved: bool = False
    """Whether an approval for all has been given with this loop's records shown."""
    records_path: str = ""
    """A file that lists the records for an approval, if they are too many to show."""
    current: LoopItem | None = field(default=None, init=False)
    started_count: int = field(default=0, init=False)
    outcome: RecordOutcome = field(default="done", init=False)
    """How the current iteration ends, unless something changes it."""
    outcome_detail: str = field(default="", init=False)
    evidence_id: str = field(default="", init=False)
    """Of the page at which the current record was refused."""
    consecutive_refusal_count: int = field(default=0, init=False)

    @property
    def record_count(self) -> int:
        return self.started_count + len(self.pending)

    def start_next_item(self) -> LoopItem:
        self.current, self.outcome, self.outcome_detail = self.pending.popleft(), "done", ""
        self.started_count, self.evidence_id = self.started_count + 1, ""
        return self.current

    def set_outcome(self, outcome: RecordOutcome, detail: str) -> None:
        self.outcome, self.outcome_detail = outcome, detail

    def build_variables(self, record: ListRecord) -> dict[str, str]:
        return build_record_variables(self.source, record.fields) if self.is_over_list else record.fields

    def build_commit_record(self) -> CommitRecord:
        assert self.current
        item = self.current
        return CommitRecord(
            key=item.key,
            label=item.label,
            fields=item.record.fields,
            links=item.record.links,
            identity_names=self.identity_names,
        )
