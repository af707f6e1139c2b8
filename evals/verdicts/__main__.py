"""`python -m evals.verdicts miniwob|apps|faults|limits [NAME...]` exits 1 when a target is missed.

A NAME keeps only the tasks or apps that contain it. `--show` prints every reply.
"""

import argparse
import asyncio
import sys

from evals.apps.process import create_temp_directory
from evals.verdicts import apps, faults, limits, miniwob
from evals.verdicts.verdict_statistics import VerdictStatistics
from tests.kit import start_agent

EVALS = {"miniwob": miniwob.run_eval, "apps": apps.run_eval, "faults": faults.run_eval, "limits": limits.run_eval}


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eval", choices=EVALS)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    statistics = VerdictStatistics(options.names, options.show)
    with create_temp_directory("verdicts") as home:
        async with start_agent(home) as agent:
            await EVALS[options.eval](agent, statistics)
    return statistics.print_report()


sys.exit(0 if asyncio.run(main()) else 1)
