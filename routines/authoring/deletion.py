"""Deletes a routine, unless something still depends on it."""

import shutil
from contextlib import suppress

from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.core.storage import commit_log, run_log
from surefoot.routines.authoring.drafts import DraftStore
from surefoot.routines.schema import calls, validation


def delete_routine(drafts: DraftStore, name: str) -> None:
    """Delete every version of the routine `name`, its baseline and its draft. Its runs stay in the journal."""
    store = drafts.store
    if not (store.list_versions(validation.validate_name(name)) or drafts.is_open(name)):
        raise SurefootError(f"There is no routine or draft {name}. routine_list (`surefoot list`) shows them all.")
    if caller_names := _list_callers(drafts, name):
        raise RuleViolation(f"{name} is called by {', '.join(caller_names)}. Remove that call, or delete the caller.")
    with store.journal.transaction():
        open_runs = store.journal.list_streams("run", "batch", routine=name, state="open")
        if running := next((run for run in open_runs if run_log.is_running(store.journal, run)), None):
            raise RuleViolation(f"Run {running.id} of {name} is in progress. Wait for it, or stop it.")
        if run_ids := commit_log.list_unfinished_run_ids(store.journal, name):
            raise RuleViolation(
                f"A commit of {name} is in doubt, from run {', '.join(run_ids[:5])}. Check the site, then run it again "
                "with that run's values, and say whether the commit happened."
            )
        run_log.dismiss_routine_runs(store.journal, name)
    drafts.delete_draft(name)
    if (directory := store.directory / name).exists():
        # A rename is atomic, so an interruption leaves no older version as the latest.
        shutil.rmtree(trash := directory.with_name(f".{name}.deleted"), ignore_errors=True)
        shutil.rmtree(directory.rename(trash))


def _list_callers(drafts: DraftStore, name: str) -> list[str]:
    caller_names = []
    for other_name in sorted({*drafts.store.list_names(), *drafts.list_names()} - {name}):
        with suppress(SurefootError):  # a damaged routine calls nothing
            routines = [drafts.store.load(other_name)] if drafts.store.list_versions(other_name) else []
            routines += [drafts.load_draft(other_name).routine] if drafts.is_open(other_name) else []
            if any(call.routine == name for routine in routines for call in calls.iterate_calls(routine)):
                caller_names.append(other_name)
    return caller_names
