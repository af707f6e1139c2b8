"""`python -m evals.widgets [NAME...]` exits 1 when a target is missed.

A NAME keeps the tasks whose `library/task` matches it as a regular expression. `--show` prints every reply of a task
that is not right, and `--hand` leaves out the replays.
"""

import argparse
import asyncio
import re
import sys
import time
from collections import Counter

from evals.apps.process import create_temp_directory
from evals.widgets.libraries import PACKAGES_BY_LIBRARY, LibraryApp, start_library
from evals.widgets.tasks import Task, list_tasks
from evals.widgets.trials import Outcome, Trial, TrialEnded
from tests.kit import Agent, start_agent

MIN_RIGHT_SHARE = 0.97


async def run_task(agent: Agent, app: LibraryApp, library: str, task: Task, options: argparse.Namespace) -> Outcome:
    trial, start_time = Trial(agent, app, task), time.monotonic()
    outcome: Outcome = "right"
    detail = ""
    agent.transcript.clear()
    try:
        await trial.run_trial(replays=not options.hand)
    except (TrialEnded, AssertionError) as error:
        outcome = error.outcome if isinstance(error, TrialEnded) else "failed"
        detail = f" ({trial.stage}): {str(error)[:700]}"
    print(f"{library}/{task.name}: {outcome}, {time.monotonic() - start_time:.1f} s{detail}")
    for tool, arguments, reply in agent.transcript[2:] if options.show and detail else []:
        print(f"  > {tool} {arguments} ({reply.seconds:.1f} s)\n{reply.text[:1200]}")
    return outcome


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--hand", action="store_true")
    options = parser.parse_args()
    counts: dict[str, Counter[Outcome]] = {}
    with create_temp_directory("widgets") as home:
        async with start_agent(home) as agent:
            for library in PACKAGES_BY_LIBRARY:
                pattern = re.compile("|".join(options.names))
                if tasks := [task for task in list_tasks(library) if pattern.search(f"{library}/{task.name}")]:
                    with start_library(library) as app:
                        counts[library] = Counter(
                            [await run_task(agent, app, library, task, options) for task in tasks]
                        )
    counts["all"] = total = sum(counts.values(), Counter[Outcome]())
    for library, count in counts.items():
        print(
            f"{library}: {count['right']}/{count.total()} right with no help, "
            f"{count['false success']} false successes, {count['wrong']} wrong"
        )
    return total["right"] >= MIN_RIGHT_SHARE * total.total() and not (total["false success"] or total["wrong"])


sys.exit(0 if asyncio.run(main()) else 1)
