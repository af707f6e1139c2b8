"""Continues an unattended run that paused or was killed, as a new run with its values."""

from surefoot.actions.executor import ActionExecutor
from surefoot.core.storage import run_log
from surefoot.core.storage.journal import Stream
from surefoot.routines.events import Ask
from surefoot.routines.replay.run_policy import ReplayPolicy
from surefoot.routines.runner import Runner
from surefoot.routines.storage.routine_store import RoutineStore


def create_resuming_runner(
    executor: ActionExecutor, store: RoutineStore, waiting_run: Stream, ask: Ask, *, allows_by_hand: bool = True
) -> Runner:
    """Return a runner of the routine's latest version, which continues after the commits that were made."""
    details, routine = waiting_run.details, store.load(waiting_run.routine or "")
    values = run_log.decrypt_parameters(store.settings, details["ciphertext"])
    runner = Runner(
        executor,
        store,
        routine,
        {name: value for name, value in values.items() if name in routine.params},
        ask,
        match_viewport=True,
        batch=waiting_run.batch_id,
        key=details.get("key") or None,
        policy=ReplayPolicy(continues_earlier_runs=True, allows_by_hand=allows_by_hand),
    )
    if source_job := details.get("source_job"):
        run_log.set_details(store.journal, runner.id, source_job=source_job, row=details.get("row"))
    return runner
