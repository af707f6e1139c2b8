"""Reads everything that a run's report shows from the journal and the routine store."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from surefoot.core.records import JournalEntry
from surefoot.core.storage import evidence_log
from surefoot.core.storage.evidence_log import PageEvidence
from surefoot.core.storage.journal import Journal, Stream
from surefoot.routines.authoring.drafts import DraftStore
from surefoot.routines.events import Checked, Event, Pause, RecordEnded, Result, StepEvent, events_of
from surefoot.routines.schema.routine import Routine
from surefoot.routines.storage.routine_store import RoutineStore
from surefoot.routines.storage.run_history import RunSummary, summarize_run

_MAX_EVIDENCE_COUNT = 100
_MAX_ILLUSTRATED_CHECK_COUNT = 300
"""In a long loop, later checks show their screenshots only if they paused."""


@dataclass(frozen=True)
class RunRecord:
    stream: Stream
    summary: RunSummary
    routine: Routine | None
    events: list[Event] = field(default_factory=list)
    """The events of a run of `routine`."""
    screenshots: dict[int, dict[str, bytes]] = field(default_factory=dict)
    """PNG images by caption, for the index of each `Checked` event in `events`."""
    entries: list[JournalEntry] = field(default_factory=list)
    """The actions of a stream that is not a run of `routine`."""
    batch_runs: list[RunSummary] = field(default_factory=list)
    """The latest run of each row of a batch, oldest first."""
    evidence: dict[str, tuple[PageEvidence, bytes | None]] = field(default_factory=dict)
    """By id, with its screenshot."""
    callees: dict[str, Routine] = field(default_factory=dict)
    """The versions that the run called."""


def load_run_record(store: RoutineStore, stream: Stream) -> RunRecord:
    journal, routine = store.journal, _load_routine(store, stream)
    summary = summarize_run(journal, stream)
    if stream.kind == "batch":
        batch_runs = _list_row_runs(journal, stream)
        evidence = _load_evidence(journal, [run.evidence_id for run in reversed(batch_runs)])
        return RunRecord(stream, summary, routine, batch_runs=batch_runs, evidence=evidence)
    if not routine:
        return RunRecord(stream, summary, None, entries=journal.list_entries(stream.id))
    events = list(events_of(journal, stream.id))
    versions = stream.details.get("callees", {})
    called_names = {event.callee for event in events if isinstance(event, StepEvent)}
    callees = {
        name: store.load(name, versions.get(name)) for name in called_names if name and store.list_versions(name)
    }
    routines = {"": routine, **callees}
    checks = [
        (index, event)
        for index, event in enumerate(events)
        if isinstance(event, Checked) and event.callee in routines and event.number <= len(routines[event.callee].steps)
    ]
    paused_indexes = {index - 1 for index, event in enumerate(events) if isinstance(event, Pause)}
    screenshots = {
        index: _load_screenshots(store, routines[event.callee], event)
        for position, (index, event) in enumerate(checks)
        if position < _MAX_ILLUSTRATED_CHECK_COUNT or index in paused_indexes
    }
    stops = [event for event in events if isinstance(event, Pause | RecordEnded | Result)]
    stops.sort(key=lambda stop: not (isinstance(stop, Pause) and stop.reason == "approval"))
    evidence = _load_evidence(journal, [stop.evidence_id for stop in stops])
    return RunRecord(stream, summary, routine, events, screenshots, callees=callees, evidence=evidence)


def _list_row_runs(journal: Journal, start: Stream) -> list[RunSummary]:
    """A row's run is left out if it did not finish, and a later one of that row has taken over."""
    summaries, later_jobs = [], set()
    for run in journal.list_streams("run", batch=start.batch_id or start.id):
        job = run.details.get("source_job", run.parameter_hash), run.details.get("row")
        if run.state == "done" or job not in later_jobs:
            summaries.append(summarize_run(journal, run))
        later_jobs.add(job)
    return summaries[::-1]


def _load_evidence(journal: Journal, evidence_ids: Sequence[str]) -> dict[str, tuple[PageEvidence, bytes | None]]:
    """If there are too many, the first are left out."""
    kept_ids = list(filter(None, evidence_ids))[-_MAX_EVIDENCE_COUNT:]
    return {key: found for key in kept_ids if (found := evidence_log.find_evidence(journal, key))}


def _load_routine(store: RoutineStore, stream: Stream) -> Routine | None:
    """Return None for live actions, and for a test whose draft is no longer open, since its steps are then unknown."""
    if stream.details.get("is_deleted"):
        return None
    if stream.routine and stream.kind in ("run", "batch"):
        return store.load(stream.routine, stream.version)
    if stream.routine and (drafts := DraftStore(store)).is_open(stream.routine):
        return drafts.load_draft(stream.routine).routine
    return None


def _load_screenshots(store: RoutineStore, routine: Routine, checked: Checked) -> dict[str, bytes]:
    step = routine.steps[checked.number - 1]
    actual = store.journal.get_screenshot(checked.screenshot_id) if checked.screenshot_id else None
    is_first = any(check.result == "new" for check in checked.checks)
    recorded = next(iter(store.load_screenshots(routine.name, step)), None) if actual and not is_first else None
    return {caption: png for caption, png in (("Recorded", recorded), ("Found", actual)) if png}
