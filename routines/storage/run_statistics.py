"""Statistics of a routine's latest runs."""

from dataclasses import dataclass

from surefoot.core.storage.journal import Journal

RECENT_RUN_COUNT = 10


@dataclass(frozen=True)
class RunStatistics:
    run_count: int
    done_count: int
    assisted_count: int
    """The number of runs that paused for a reason other than approval."""
    latest_state: str | None
    """The final state of the latest run, or `open`."""


def compute_run_statistics(journal: Journal, name: str) -> RunStatistics:
    runs = journal.list_streams("run", routine=name, limit=RECENT_RUN_COUNT)
    return RunStatistics(
        run_count=len(runs),
        done_count=sum(run.state == "done" for run in runs),
        assisted_count=sum(bool(run.details.get("helped")) for run in runs),
        latest_state=runs[0].state if runs else None,
    )
