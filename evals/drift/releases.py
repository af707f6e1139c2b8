"""Records routines on an app's oldest release, and replays them there and then on its newest release."""

import re
from importlib import import_module
from typing import Any

from evals.apps.process import find_free_port
from evals.drift.metrics import APPS, Metrics
from evals.drift.routine_driver import RoutineDriver
from evals.drift.task import DriftTask, Values
from tests.kit import Reply


async def run_eval(driver: RoutineDriver, metrics: Metrics) -> None:
    for app_name in APPS:
        task_module = import_module(f"evals.drift.{app_name}")
        start_app = import_module(f"evals.apps.{app_name}").start_app
        if not (tasks := [task for task in task_module.TASKS if metrics.is_selected(f"{app_name} {task.name}")]):
            continue
        port = find_free_port(None)
        with start_app("oldest", port) as app:
            await task_module.sign_in(driver.agent, app.url)
            tasks = [task for task in tasks if await _record_on_oldest_release(driver, metrics, task, app)]
            await driver.agent.reset()
        with start_app("newest", port) as app:
            await task_module.sign_in(driver.agent, app.url)
            for task in tasks:
                await _replay_on_newest_release(driver, metrics, task, app)
            await driver.agent.reset()


async def _record_on_oldest_release(driver: RoutineDriver, metrics: Metrics, task: DriftTask, app: Any) -> bool:
    try:
        await driver.record_routine(task, app, app.url)
    except (AssertionError, LookupError) as error:
        metrics.record_check("routines saved", False, str(error))
        return False
    metrics.record_check("routines saved", True)
    await driver.agent.reset()
    run = metrics.record_run(task, await driver.replay_routine(task, app, driver.generate_values(task)))
    metrics.record_check("same release: no pause but approval", run.is_clean, f"{task.name}: {run.last_reply.text}")
    metrics.record_sample(
        "same release: asks only about what the task is for", run.approval_count <= task.expected_approval_count
    )
    if run.approval_count > task.expected_approval_count:
        print(
            f"{task.name}: {run.approval_count} approvals one by one, "
            f"for {task.expected_approval_count} that the task is for"
        )
        run = metrics.record_run(
            task, await driver.replay_routine(task, app, driver.generate_values(task), approve_all=True)
        )
        metrics.record_check(
            "same release: one approval for all covers the rest", run.is_clean and run.approval_count == 1, task.name
        )
    return True


async def _replay_on_newest_release(driver: RoutineDriver, metrics: Metrics, task: DriftTask, app: Any) -> None:
    values = driver.generate_values(task)
    await driver.agent.reset()
    first_run = metrics.record_run(
        task,
        await driver.replay_routine(
            task, app, values, lambda pause: _resolve_pause(driver, metrics, task, app, values, pause)
        ),
    )
    assisted_indexes = {_parse_step_index(pause) for pause in first_run.handoffs}
    for index in range(len(task.actions)):
        metrics.record_sample(
            "newest: steps with no help",
            index not in assisted_indexes and (first_run.is_done or index < max(assisted_indexes, default=0)),
        )
    metrics.record_check(
        "newest: done with help", first_run.is_done and first_run.is_stored, f"{task.name}: {first_run.last_reply.text}"
    )
    await driver.agent.reset()
    second_run = metrics.record_run(task, await driver.replay_routine(task, app, driver.generate_values(task)))
    metrics.record_check(
        "newest: second replay needs no handoff", second_run.is_clean, f"{task.name}: {second_run.last_reply.text}"
    )
    handoff_labels = [f"{pause.reason} at {_parse_step_index(pause) + 1}" for pause in first_run.handoffs]
    print(f"{task.name}: {len(task.actions)} steps, handoffs: {', '.join(handoff_labels) or 'none'}", flush=True)


def _parse_step_index(pause: Reply) -> int:
    return int(re.findall(r"^step (\d+) of", pause.text, re.M)[0]) - 1


async def _resolve_pause(
    driver: RoutineDriver, metrics: Metrics, task: DriftTask, app: Any, values: Values, pause: Reply
) -> dict[str, str] | None:
    """Answer `pause`. The task is the same on both releases, so a changed page, appearance or effect is accepted.

    If the guard dropped part of a commit, the commit has happened only if the app's data shows it.
    """
    metrics.counts[f"handoffs: {pause.reason}"] += 1
    action = task.actions[_parse_step_index(pause)]
    if pause.reason == "element":
        ref = await action.find_ref(driver.agent, values)
        metrics.record_candidate_rank([line.ref for line in pause.lines], ref, f"{task.name}: {ref} in {pause.text}")
        return {"ref": ref}
    next_line = pause.text.rpartition("\nnext:")[2]
    if "routine_approve" in next_line:
        return {"action": "approve"}
    if "happened" in next_line:
        is_complete = pause.reason != "unexpected_write" or task.is_stored(app, values)
        return {"action": "happened" if is_complete else "not_happened"}
    return {"action": "accept"} if "accept" in next_line else None
