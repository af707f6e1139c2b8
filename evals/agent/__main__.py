"""What a task costs by hand, replayed, and replayed with a renamed button: `python -m evals.agent`."""

import argparse
import asyncio
import sys
from pathlib import Path

from surefoot.core.errors import SurefootError
from surefoot.trajectories import judge
from surefoot.trajectories.results import check_files, format_summary

ROW_FORMAT = "{:19} {:>11} {:>10} {:>9} {:>10} {:>8}  {}"


async def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m evals.agent", description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("build/agent"), help="where the fixtures go")
    parser.add_argument("--prices", type=float, nargs=2, metavar=("IN", "OUT"), help="dollars for a million tokens")
    parser.add_argument("--runs", type=int, choices=(2, 3), default=3, help="how often the task is done by hand")
    parser.add_argument("--model", default=judge.DEFAULT_MODEL)
    options = parser.parse_args(arguments)
    async with judge.create_client() as api:
        if not options.prices:
            raise SurefootError("--prices is required. Pass --prices IN OUT, in dollars per million tokens.")
        from evals.agent.trials import INVARIANTS, run_trials

        print(
            ROW_FORMAT.format(options.model, "model calls", "tool calls", "tokens in", "tokens out", "cost", "outcome")
        )
        finished_trials = []
        async for trial in run_trials(api, options.model, options.runs, options.folder):
            finished_trials.append(trial)
            cost = f"${trial.usage.compute_cost(options.prices):.4f}"
            print(ROW_FORMAT.format(trial.name, *vars(trial.usage).values(), cost, trial.problem or "done"), flush=True)
    results = list(check_files([trial.fixture for trial in finished_trials if trial.fixture], INVARIANTS))
    print("", *results, *format_summary(results), sep="\n")
    return int(any(trial.problem for trial in finished_trials) or not all(result.has_passed for result in results))


if __name__ == "__main__":
    try:
        sys.exit(asyncio.run(main(sys.argv[1:])))
    except SurefootError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
