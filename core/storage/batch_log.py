"""The journal queries that a batch uses to resume.

A source job is the hash of a row's values as its file has them. A run's `job` is the hash of the converted values.
"""

from collections import defaultdict
from typing import NamedTuple

from surefoot.core.storage.journal import Journal, Stream

_IS_SETTLED_RUN = "kind = 'run' and (state = 'done' or json_extract(details, '$.left_out'))"
_SOURCE_JOB = "coalesce(json_extract(streams.details, '$.source_job'), streams.job)"


class UnsettledCommit(NamedTuple):
    id: int
    job: str
    source_job: str
    """Empty if its run was not part of a batch, and equal to `job` if its run is not in the journal."""


def assign_batch(journal: Journal, start_id: str, batch_id: str, *, is_restarted: bool) -> None:
    """Make the stream `start_id` a start of the batch `batch_id`."""
    sql = "update streams set batch = ?, details = json_set(details, '$.again', ?) where id = ?"
    journal.execute_sql(sql, batch_id, is_restarted, start_id)


def find_previous_start(journal: Journal, start: Stream) -> Stream | None:
    """Return the latest start with the routine and source of `start` whose batch has settled a row.

    A batch that settled no row is ignored, so a restart that is aborted at once changes nothing.
    """
    has_settled_run = f"exists (select 1 from streams runs where runs.batch = streams.batch and {_IS_SETTLED_RUN})"
    where = f"routine = ? and kind = 'batch' and job = ? and {has_settled_run}"
    return next(iter(journal.select_streams(where, start.routine, start.parameter_hash, limit=1)), None)


def group_settled_runs(journal: Journal, start: Stream) -> dict[str, list[Stream]]:
    """Return the runs of the batch of `start` that finished or skipped their row, by source job, newest first."""
    runs = defaultdict(list)
    for run in journal.select_streams(f"batch = ? and {_IS_SETTLED_RUN}", start.batch_id):
        runs[run.details.get("source_job") or run.parameter_hash or ""].append(run)
    return runs


def group_jobs_by_source(journal: Journal, routine: str) -> defaultdict[str, set[str]]:
    """Return, by source job, the jobs that batches have run it as."""
    sql = f"select distinct {_SOURCE_JOB}, job from streams where routine = ? and kind = 'run' and batch is not null"
    jobs = defaultdict(set)
    for source_job, job in journal.execute_sql(sql, routine):
        jobs[source_job].add(job)
    return jobs


def list_unsettled_commits(journal: Journal, routine: str) -> list[UnsettledCommit]:
    source_job = f"select iif(batch is null, '', {_SOURCE_JOB}) from streams where streams.id = commits.stream"
    sql = f"select id, job, coalesce(({source_job}), job) from commits where routine = ? and not settled"
    return [UnsettledCommit(*row) for row in journal.execute_sql(sql, routine)]


def set_commit_job(journal: Journal, commit_id: int, job: str) -> None:
    journal.execute_sql("update commits set job = ? where id = ?", job, commit_id)
