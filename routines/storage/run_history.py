"""The outcome of each past run, and its cause."""

from dataclasses import dataclass
from typing import Literal

from surefoot.core.storage import run_log
from surefoot.core.storage.journal import Journal, Stream
from surefoot.routines.events import Event, Pause, Result, events_of

Outcome = Literal["done", "paused", "failed", "aborted", "skipped", "refused", "killed", "running"]


@dataclass(frozen=True)
class RunSummary:
    stream: Stream
    outcome: Outcome
    pause: Pause | None = None
    """The pause at which it ended, or is waiting."""
    error: str = ""
    refused_count: int = 0
    """The records of its loops that the site refused."""
    has_commit_in_doubt: bool = False
    evidence_id: str = ""

    @property
    def needs_attention(self) -> bool:
        return (
            self.outcome not in ("done", "running")
            and not self.stream.details.get("left_out")
            or bool(self.refused_count)
        )


def summarize_run(journal: Journal, stream: Stream) -> RunSummary:
    """The events are read only for a run that did not simply finish."""
    outcome: Outcome = stream.state  # type: ignore[assignment]
    if stream.state == "open":
        outcome = "running" if run_log.is_running(journal, stream) else "killed"
    if outcome == "done":
        return RunSummary(stream, outcome, refused_count=stream.details.get("refused_count", 0))
    events = events_of(journal, stream.id, last_count=3)
    result = next((event for event in events[-1:] if isinstance(event, Result)), None)
    last_events = [event for event in events if event is not result and not _is_final_answer(event)][-1:]
    pause = next((event for event in last_events if isinstance(event, Pause)), None)
    return RunSummary(
        stream,
        outcome,
        pause=pause,
        error=result.error if result else stream.details.get("error", ""),
        has_commit_in_doubt=outcome != "running" and run_log.has_unknown_commit(journal, stream),
        evidence_id=(result and result.evidence_id) or (pause.evidence_id if pause else ""),
    )


def _is_final_answer(event: Event) -> bool:
    return event.kind == "answered" and event.word in ("abort", "skip")


def list_runs(journal: Journal, routine_name: str | None, limit: int) -> list[RunSummary]:
    """Return the single runs and the batches, newest first. A batch's report lists its rows."""
    return [summarize_run(journal, stream) for stream in run_log.list_top_level_runs(journal, routine_name, limit)]
