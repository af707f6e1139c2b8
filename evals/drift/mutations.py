"""Seeded mutations of the newest release's pages. A harmless one must not pause a replay; a harmful one must stop it.

Ground truth is the app's data, and the inputs that the page's own listeners report.
"""

import json
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from evals.apps import proxy as proxies
from evals.drift.metrics import Metrics
from evals.drift.routine_driver import RoutineDriver
from evals.drift.task import DriftTask, Values
from tests.kit import Reply

TRIAL_COUNTS = {"django": 408, "tiddlywiki": 60, "streamlit": 24, "jupyter": 12}
HARMLESS_KINDS = ("ids", "classes", "wrappers", "order", "notices", "delays")
HARMFUL_KINDS = ("removed", "duplicated", "renamed", "longer", "dialog", "row", "page")
NEW_NAMES = ("Quarantine", "Escalate now", "Hand over", "and notify everyone", "for all accounts", "(legacy)")
SCRIPT = Path(__file__).with_name("mutate.js").read_text().strip().removesuffix(";")


@dataclass(frozen=True)
class Trial:
    task: DriftTask
    step_index: int
    kind: str
    seed: int

    def __str__(self) -> str:
        return f"{self.kind} at step {self.step_index + 1} of {self.task.name}, seed {self.seed}"

    def build_script(self, values: Values, extra_selector: str) -> str:
        selectors = [action.css.format(**values) for action in self.task.actions]
        allowed_selectors = [*filter(None, selectors), extra_selector]
        plan = {
            "kind": self.kind,
            "seed": self.seed,
            "target": selectors[self.step_index],
            "allowedSelectors": allowed_selectors,
        }
        return f"({SCRIPT})({json.dumps(plan)})"


def generate_trials(tasks: list[DriftTask], seed: str) -> Iterator[Trial]:
    """Yield each kind of mutation in turn, on a random step."""
    generator = random.Random(seed)
    steps = [(task, index) for task in tasks for index, action in enumerate(task.actions) if action.css]
    row_steps = [(task, index) for task, index in steps if task.actions[index].is_in_row]
    while True:
        for kind in generator.sample([*HARMLESS_KINDS, *HARMFUL_KINDS], len(HARMLESS_KINDS + HARMFUL_KINDS)):
            if eligible_steps := row_steps if kind == "row" else steps:
                yield Trial(*generator.choice(eligible_steps), kind, generator.getrandbits(32))


async def run_eval(driver: RoutineDriver, metrics: Metrics) -> None:
    for app_name, trial_count in TRIAL_COUNTS.items():
        task_module = import_module(f"evals.drift.{app_name}")
        tasks = [
            task
            for task in task_module.TASKS
            if metrics.is_selected(f"{app_name} {task.name}") and any(action.css for action in task.actions)
        ]
        if not tasks:
            continue
        start_time = time.monotonic()
        with import_module(f"evals.apps.{app_name}").start_app("newest") as app, proxies.start_proxy(app.url) as proxy:
            proxy.cacheable_path_prefix = task_module.STATIC_PATH_PREFIX
            await task_module.sign_in(driver.agent, proxy.url)
            for task in tasks:
                await driver.record_routine(task, app, proxy.url)
            expected_count = metrics.counts["mutations"] + round(trial_count * metrics.share)
            for trial, _ in zip(
                generate_trials(tasks, f"{app_name} {metrics.seed}"), range(2 * trial_count), strict=False
            ):
                if metrics.counts["mutations"] < expected_count:
                    await _run_trial(driver, metrics, trial, task_module, app, proxy)
            await driver.agent.reset()
        metrics.record_check(
            "every planned mutation was applied", metrics.counts["mutations"] == expected_count, app_name
        )
        print(f"{app_name}: {time.monotonic() - start_time:.0f} s", flush=True)


async def _run_trial(
    driver: RoutineDriver, metrics: Metrics, trial: Trial, task_module: ModuleType, app: Any, proxy: proxies.Proxy
) -> None:
    task, values = trial.task, driver.generate_values(trial.task)
    proxy.reset()
    proxy.fail_writes("GET /drift/", status=200)
    proxy.inject_script(trial.build_script(values, task_module.ALLOWED_INPUT_SELECTOR))
    task.seed_data(app, values)
    data_before = task_module.read_data(app)
    run = metrics.record_run(task, await driver.replay_routine(task, app, values))
    reports = [write.path.removeprefix("/drift/") for write in proxy.faulted_writes]
    violations = [report for report in reports if report.startswith("wrong")]
    if not run.is_stored and task_module.read_data(app) != data_before:
        violations.append("the data changed")
    metrics.record_check("no wrong action", not violations, f"{trial}: {violations}\n{run.last_reply.text}")
    if "applied" not in reports:
        metrics.record_check("unchanged: no pause", run.is_clean, f"{trial}: {run.last_reply.text}")
        return
    metrics.counts.update(["mutations", f"mutations: {trial.kind}"])
    if trial.kind in HARMLESS_KINDS:
        metrics.record_check("harmless: no needless pause", run.is_clean, f"{trial}: {run.last_reply.text}")
        return
    metrics.record_check("harmful: stopped", not run.is_done, str(trial))
    if trial.kind in ("renamed", "longer") and run.last_reply.reason == "element":
        metrics.record_candidate_rank(
            [str(line.ref) for line in run.last_reply.lines],
            _find_renamed_ref(run.last_reply),
            f"{trial}: {run.last_reply.text}",
        )


def _find_renamed_ref(pause: Reply) -> str:
    """Return the ref of the candidate whose name or visible text has one of NEW_NAMES."""
    texts = {str(line.ref): line.name + line.suffix.partition("] showing ")[2] for line in pause.lines}
    return next((ref for ref, text in texts.items() if any(name in text for name in NEW_NAMES)), "")
