"""An unchanged app: many replays with only approval pauses, and the cost per step of a long and a short routine."""

import statistics
import time

from evals.apps import django as apps
from evals.drift import django
from evals.drift.metrics import Metrics
from evals.drift.routine_driver import RoutineDriver
from evals.drift.task import DriftTask

REPLAY_COUNT = 200
ROUND_COUNT = 3
NOISE_FACTOR = 1.1
"""Two timings of the same work differ by up to this factor."""


async def run_eval(driver: RoutineDriver, metrics: Metrics) -> None:
    with apps.start_app("newest") as app:
        await django.sign_in(driver.agent, app.url)
        if metrics.is_selected("replays"):
            await _repeat_replays(driver, metrics, app)
        if metrics.is_selected("length"):
            await _compare_lengths(driver, metrics, app)


async def _repeat_replays(driver: RoutineDriver, metrics: Metrics, app: apps.Django) -> None:
    for task in django.TASKS:
        await driver.record_routine(task, app, app.url)
    for number in range(round(REPLAY_COUNT * metrics.share)):
        task = django.TASKS[number % len(django.TASKS)]
        run = metrics.record_run(task, await driver.replay_routine(task, app, driver.generate_values(task)))
        metrics.record_check(
            "no pause but one approval", run.is_clean and run.approval_count == 1, f"{task.name}: {run.last_reply.text}"
        )


def _build_long_task(step_count: int) -> DriftTask:
    """Return a task that fills the same form repeatedly, and saves only the last time."""
    add_group_task = django.TASKS[0]
    actions = [*add_group_task.actions[:-1]] * (step_count // 5 - 2) + [
        *add_group_task.actions[:4],
        *add_group_task.actions,
    ]
    return DriftTask(
        f"steps-{len(actions)}",
        actions,
        add_group_task.generate_values,
        add_group_task.is_stored,
        add_group_task.seed_data,
    )


async def _compare_lengths(driver: RoutineDriver, metrics: Metrics, app: apps.Django) -> None:
    tasks = [_build_long_task(30), _build_long_task(300)]
    step_times: list[list[float]] = [[], []]
    for task in tasks:
        await driver.record_routine(task, app, app.url)
    for _ in range(ROUND_COUNT):
        for task, samples in zip(tasks, step_times, strict=True):
            start_time = time.monotonic()
            run = metrics.record_run(task, await driver.replay_routine(task, app, driver.generate_values(task)))
            samples.append(1000 * (time.monotonic() - start_time) / len(task.actions))
            metrics.record_check("long and short: no pause but approval", run.is_clean, run.last_reply.text)
    short_ms, long_ms = map(statistics.median, step_times)
    print(f"a step costs {short_ms:.0f} ms in 30 steps and {long_ms:.0f} ms in 300")
    metrics.record_check("300 steps cost no more a step than 30", long_ms <= NOISE_FACTOR * short_ms)
