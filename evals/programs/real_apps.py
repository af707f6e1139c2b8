"""Runs the cases of the real apps."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module

from evals.apps.process import create_temp_directory
from evals.programs.cases import Case, LoopCase
from evals.programs.trial import Trial
from tests.kit import start_agent

APPS = ("django", "gitea", "trac", "sqlite_web", "mlflow", "piccolo")


async def run_app_cases(app_name: str, cases: Sequence[Case], counts: Counter[str]) -> None:
    target_names = [case.target_app for case in cases if isinstance(case, LoopCase) and case.target_app]
    with ExitStack() as stack, create_temp_directory("home") as home:
        apps = {
            name: stack.enter_context(import_module(f"evals.apps.{name}").start_app())
            for name in {app_name, *target_names}
        }
        async with start_agent(home) as agent:
            for name, app in apps.items():
                await import_module(f"evals.jobs.{name}").prepare_app(agent, app)
            for case in cases:
                try:
                    outcome = f"right: {await Trial(agent, apps, app_name).run_case(case)}"
                except (AssertionError, LookupError) as failure:
                    outcome = f"MISS: {str(failure)[:2000]}"
                print(f"{app_name} {case.name}: {outcome}")
                counts[f"{type(case).__name__} {outcome.partition(':')[0]}"] += 1


async def run_real_apps(names: Sequence[str]) -> bool:
    """Run the cases whose app or name contains one of `names`, or all of them if it is empty."""
    counts = Counter[str]()
    for app_name in APPS:
        cases = import_module(f"evals.programs.apps.{app_name}").CASES
        if cases := [case for case in cases if any(name in f"{app_name} {case.name}" for name in names or [""])]:
            await run_app_cases(app_name, cases, counts)
    print(", ".join(f"{count} {label}" for label, count in sorted(counts.items())))
    return bool(counts) and not any("MISS" in label for label in counts)
