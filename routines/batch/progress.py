"""Derives a batch's progress from the journal. Rows are identified by their values, so they may be moved or added.

Each start of a batch is a stream of the kind `batch`. Its `batch_id`, like that of its rows' runs, is the id of the
first start.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from surefoot.core.storage import batch_log, run_log
from surefoot.core.storage.commit_log import Commit, CommitLog
from surefoot.core.storage.journal import Journal, Stream
from surefoot.routines.batch.row_reader import Row
from surefoot.routines.schema import bindings


@dataclass
class Progress:
    batch_id: str
    is_restarted: bool = False
    """Whether the batch was restarted, so that rows which earlier batches sent are sent again."""
    settled_runs: dict[int, Stream] = field(default_factory=dict)
    """By row number, the run that completed the row or skipped it as a repeat."""
    repeated_commits: dict[int, Commit] = field(default_factory=dict)
    """By row number, the commit that sent the same values outside this batch."""
    in_doubt_row_numbers: set[int] = field(default_factory=set)
    """The numbers of the rows that an earlier run may have sent."""


def compute_source_job(row: Row) -> str:
    """Return the hash of the row's values as the file has them, which does not depend on the recorded notation."""
    return bindings.compute_parameter_hash(row.values | row.source_values)


def compute_row_keys(key: str, rows: Sequence[Row]) -> dict[int, str]:
    """Return the idempotency key of each row, by its number. Rows with equal values are counted, so each is sent."""
    counts, keys = Counter[str](), {}
    for row in rows:
        counts[job := compute_source_job(row)] += 1
        keys[row.number] = bindings.compute_parameter_hash({"key": key, "job": job, "count": str(counts[job])})
    return keys


def record_source_job(journal: Journal, run_id: str, row: Row) -> None:
    """Store the identity of `row` in its run, whose `job` is the hash of the converted values."""
    run_log.set_details(journal, run_id, source_job=compute_source_job(row), row=row.number)


def load_progress(journal: Journal, start: Stream, rows: Sequence[Row], *, again: bool) -> Progress:
    """Continue the latest batch from the same source if `rows` are a later state of its file, or start a new one."""
    jobs = [compute_source_job(row) for row in rows]
    progress, runs = Progress(start.id, again), dict[str, list[Stream]]()
    if not again and (previous_start := batch_log.find_previous_start(journal, start)):
        settled_runs = batch_log.group_settled_runs(journal, previous_start)
        is_finished = previous_start.state == "done"
        if _is_continuation(Counter(jobs), settled_runs, is_finished=is_finished):
            progress = Progress(
                previous_start.batch_id or previous_start.id,
                bool(previous_start.details.get("again")) and not is_finished,
            )
            runs = settled_runs
    routine = start.routine or ""
    jobs_in_doubt = _transfer_commits_in_doubt(journal, routine, dict(zip(jobs, rows, strict=True)))
    progress.in_doubt_row_numbers = {row.number for row, job in zip(rows, jobs, strict=True) if job in jobs_in_doubt}
    earlier_jobs = batch_log.group_jobs_by_source(journal, routine)
    external_commits: dict[str, list[Commit]] = {}
    for row, job in zip(rows, jobs, strict=True):
        if job not in external_commits:
            commit_logs = (
                CommitLog(journal, routine, parameter_hash)
                for parameter_hash in {bindings.compute_parameter_hash(row.values), job, *earlier_jobs[job]}
            )
            commits = sorted(
                chain.from_iterable(map(_list_completed_commits, commit_logs)), key=lambda commit: commit.id
            )
            external_commits[job] = commits[len(runs.get(job, [])) :]
        if runs.get(job):
            progress.settled_runs[row.number] = runs[job].pop()
        elif external_commits[job]:
            progress.repeated_commits[row.number] = external_commits[job].pop()
    batch_log.assign_batch(journal, start.id, progress.batch_id, is_restarted=progress.is_restarted)
    return progress


def _transfer_commits_in_doubt(journal: Journal, routine: str, rows: dict[str, Row]) -> set[str]:
    """Move each unsettled commit of a row to the job that the row now runs as, and return the source jobs in doubt.

    `rows` is keyed by source job.
    """
    commits = batch_log.list_unsettled_commits(journal, routine)
    for commit in commits:
        if (
            (row := rows.get(commit.source_job))
            and not row.error
            and commit.job != bindings.compute_parameter_hash(row.values)
        ):
            batch_log.set_commit_job(journal, commit.id, bindings.compute_parameter_hash(row.values))
    return {commit.source_job for commit in commits}


def _is_continuation(jobs: Counter[str], runs: dict[str, list[Stream]], *, is_finished: bool) -> bool:
    """Return whether `jobs` are a later state of the file that `runs` came from.

    Next month's file may have the same name. It lacks rows that were completed, which a corrected file does not. For an
    unfinished batch, more than half of the completed rows must remain.
    """
    settled_counts = Counter({job: len(job_runs) for job, job_runs in runs.items()})
    missing_count = (settled_counts - jobs).total()
    return not missing_count or (not is_finished and 2 * missing_count < settled_counts.total())


def _list_completed_commits(commit_log: CommitLog) -> list[Commit]:
    """Return one commit for each completed run of the job, oldest first."""
    by_step = defaultdict(list)
    for commit in commit_log.list_settled_commits():
        by_step[commit.details.scope, commit.details.step_id].append(commit)
    return max(by_step.values(), key=len, default=[])
