"""`python -m evals.jobs [NAME...]` runs every job, and exits 1 when a target is missed.

A NAME keeps only the apps or jobs that contain it. `--show` prints every reply.
"""

import argparse
import asyncio
import statistics
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from evals.apps.process import create_temp_directory
from evals.drift.routine_driver import RoutineDriver
from evals.jobs.job import Job
from evals.jobs.trial import JobResult, Trial
from tests.kit import start_agent

APPS = (
    "django",
    "tiddlywiki",
    "streamlit",
    "jupyter",
    "gitea",
    "mlflow",
    "superset",
    "wagtail",
    "ihatemoney",
    "trac",
    "sqlite_web",
    "piccolo",
    "radicale",
    "starlette_admin",
    "copyparty",
    "sqladmin",
    "optuna",
    "flask_admin",
    "roundup",
    "otterwiki",
    "appbuilder",
)
MIN_RIGHT_SHARE = 0.95
MAX_APPROVALS_PER_JOB = 1.1


async def run_app_jobs(app_name: str, app: Any, jobs: Sequence[Job], *, prints_replies: bool) -> list[JobResult]:
    module, results = import_module(f"evals.jobs.{app_name}"), []
    with create_temp_directory("jobs") as home, create_temp_directory("uploads") as upload_directory:
        async with start_agent(home, args=["--files", upload_directory]) as agent:
            await module.prepare_app(agent, app)
            driver = RoutineDriver(agent, prints_replies=prints_replies)
            for job in jobs:
                results.append(result := await Trial(driver, module, app, job, upload_directory).run_trial())
                outcome = (
                    f"MISS {result.failure[:5000]}\n"
                    if result.failure
                    else f"right, approvals {result.approval_counts}"
                )
                print(f"{app_name} {job.name} ({job.kind}): {outcome}", flush=True)
    return results


def print_report(results: Sequence[JobResult]) -> bool:
    """Print the figures, and return whether they meet their targets. A read with no approval is not averaged in."""
    right_count = sum(not result.failure for result in results)
    counts = [
        count
        for result in results
        for count in result.approval_counts
        if result.job.added or result.job.removed or count
    ]
    mean_approvals = statistics.mean(counts or [0])
    wrong_write_count = sum(result.wrong_write_count for result in results)
    false_done_count = sum(result.false_done_count for result in results)
    print(f"saved at the first try and replayed right: {right_count} of {len(results)}")
    print(f"approvals for a job that writes or asks: {mean_approvals:.2f} in {len(counts)} replays")
    print(f"wrong writes: {wrong_write_count}, false done: {false_done_count}")
    is_right = bool(results) and right_count >= MIN_RIGHT_SHARE * len(results)
    return is_right and mean_approvals <= MAX_APPROVALS_PER_JOB and not (wrong_write_count or false_done_count)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    results = []
    for app_name in APPS:
        jobs = import_module(f"evals.jobs.{app_name}").JOBS
        if jobs := [job for job in jobs if any(name in f"{app_name} {job.name}" for name in options.names or [""])]:
            with import_module(f"evals.apps.{app_name}").start_app() as app:
                results += asyncio.run(run_app_jobs(app_name, app, jobs, prints_replies=options.show))
    return print_report(results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
