"""`python -m evals.drift releases|mutations|writes|records|steady [NAME...]` exits 1 when a target is missed.

A NAME keeps only the apps or routines that contain it. `--show` prints every reply.
"""

import argparse
import asyncio
import sys
from importlib import import_module

from evals.apps.process import create_temp_directory
from evals.drift.metrics import Metrics
from evals.drift.routine_driver import RoutineDriver
from evals.drift.streamlit import RECEIPTS_DIRECTORY
from tests.kit import start_agent


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eval", choices=["releases", "mutations", "writes", "records", "steady"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--share", type=float, default=1, help="run this part of the mutations or replays")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    metrics = Metrics(options.names, options.share, options.seed)
    try:
        with create_temp_directory("drift") as home:
            async with start_agent(home, args=["--files", RECEIPTS_DIRECTORY]) as agent:
                await import_module(f"evals.drift.{options.eval}").run_eval(
                    RoutineDriver(agent, prints_replies=options.show), metrics
                )
    finally:
        is_met = metrics.print_report()  # also reports an interrupted eval
    return is_met


sys.exit(0 if asyncio.run(main()) else 1)
