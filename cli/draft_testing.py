"""Tests and saves a draft from the terminal. Each operation prints its result and returns the exit status."""

from collections.abc import Mapping

from surefoot.actions.executor import ActionExecutor
from surefoot.cli.terminal import EXIT_DONE, Terminal
from surefoot.formatting import steps
from surefoot.routines.authoring.drafts import DraftStore
from surefoot.routines.draft_test import create_test_runner
from surefoot.routines.schema import calls, validation
from surefoot.routines.storage.routine_store import RoutineStore


def open_drafts(executor: ActionExecutor) -> DraftStore:
    return DraftStore(RoutineStore(executor.settings, executor.journal, executor.vault.redact))


async def test_draft(executor: ActionExecutor, name: str, values: Mapping[str, str]) -> int:
    """Test the draft `name`. A parameter that is not in `values` takes its recorded value."""
    terminal, drafts = Terminal(executor.vault), open_drafts(executor)
    if "viewport" not in executor.settings.model_fields_set:
        await executor.browser.resize_viewport(drafts.load_draft(name).routine.viewport)
    result = await terminal.execute_run(executor, lambda ask: create_test_runner(executor, drafts, name, values, ask))
    terminal.print_result(
        *terminal.format_result(result, is_test=True),
        *steps.format_problems(drafts.load_draft(name).routine, executor.vault),
    )
    return terminal.get_exit_status(result)


async def test_and_save(executor: ActionExecutor, name: str, values: Mapping[str, str]) -> int:
    """Validate, test and save the draft `name`. The test is skipped if this exact draft has passed it.

    The routines that were imported with it are saved first, each with those of `values` that it takes.
    """
    drafts = open_drafts(executor)
    draft = drafts.load_draft(name)
    validation.validate_routine(draft.routine, executor.vault.redact)
    for call in calls.iterate_calls(draft.routine):
        if drafts.is_open(call.routine) and (callee := drafts.load_draft(call.routine).routine).note == "imported":
            calls.load_callees(draft.routine, lambda name: drafts.load_draft(name).routine)  # raises for a cycle
            callee_values = {key: text for key, text in values.items() if key in callee.params}
            if exit_status := await test_and_save(executor, call.routine, callee_values):
                return exit_status
    if any(calls.iterate_calls(draft.routine)):
        callee_names = {
            key
            for callee in calls.load_callees(draft.routine, drafts.store.load_callee).values()
            for key in callee.params
        }
        values = {key: text for key, text in values.items() if key in draft.routine.params or key not in callee_names}
    needs_test = drafts.is_open(name) and draft.tested_digest != draft.routine.compute_digest()
    if needs_test and (exit_status := await test_draft(executor, name, values)):
        return exit_status
    routine = drafts.publish_draft(name)
    required_options = "".join(f" --param {key}=..." for key, param in routine.params.items() if param.default is None)
    print(f"saved {name} v{routine.version}: run it with `surefoot run {name}{required_options}`")
    return EXIT_DONE
