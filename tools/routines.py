"""Tools that list, draft, edit, test and save routines."""

import re
from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import BaseModel, ConfigDict, Field

from surefoot.core.errors import SurefootError
from surefoot.core.masking import mask_data
from surefoot.core.storage import run_log
from surefoot.core.text import format_count, quote
from surefoot.core.urls import get_origin
from surefoot.tools.definition import ADDS_TO_HOME, CHANGES_HOME, NON_DESTRUCTIVE, READS_HOME, Tool, build_reply
from surefoot.tools.runs import Params, stringify_params, wait_and_reply
from surefoot.tools.session import Session, current_session
lazy from surefoot.formatting import history, steps
lazy from surefoot.routines.authoring import edits as draft_edits
lazy from surefoot.routines.authoring.drafts import create_draft
lazy from surefoot.routines.draft_test import create_test_runner
lazy from surefoot.routines.storage.run_history import summarize_run
lazy from surefoot.routines.storage.run_statistics import compute_run_statistics

MAX_LISTED_ROUTINE_COUNT = 30
MAX_SITE_ROUTINE_COUNT = 8
MAX_WAITING_RUN_COUNT = 10
EditOperation = Literal[
    "remove", "navigate", "param", "retarget", "expect", "optional", "pick", "default", "pause", "unpause",
    "reversible", "describe", "undo", "for_each", "if", "else", "call", "unwrap",
]  # fmt: skip


class EditRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    op: EditOperation
    steps: list[int] = []
    value: str | None = None
    where: list[str] = []
    params: Params = None


def format_site_routines(session: Session, url: str) -> str:
    """Return a line that names the routines saved for the origin of `url`, or "" if there are none."""
    site = get_origin(url)
    names = [
        listing.name
        for listing in session.routine_manager.catalog.list_routines()
        if site in (listing.site, *listing.other_sites)
    ]
    overflow = f" and {len(names) - MAX_SITE_ROUTINE_COUNT:,} more" if len(names) > MAX_SITE_ROUTINE_COUNT else ""
    return (
        f"routines for this site (see routine_list): {', '.join(names[:MAX_SITE_ROUTINE_COUNT])}{overflow}"
        if names
        else ""
    )


async def routine_list(find: str = "") -> CallToolResult:
    """Saved routines, with parameters and recent health. find: words in the name, description or site."""
    session = current_session.get()
    listings = session.routine_manager.catalog.list_routines()
    matches = [listing for listing in listings if listing.matches_query(find)]
    lines = [
        steps.format_listing(listing, compute_run_statistics(session.journal, listing.name))
        for listing in matches[:MAX_LISTED_ROUTINE_COUNT]
    ]
    if len(matches) > MAX_LISTED_ROUTINE_COUNT:
        lines.append(f"and {len(matches) - MAX_LISTED_ROUTINE_COUNT:,} more: narrow it with find")
    elif listings and not matches:
        lines.append(f"none of the {format_count(len(listings), 'routine')} matches: try fewer words")
    elif not matches:
        lines.append("no routines yet: do the task, then call routine_draft")
    draft_names = session.routine_manager.drafts.list_names()[:MAX_LISTED_ROUTINE_COUNT]
    waiting_lines = _format_waiting_runs(session, {listing.name for listing in matches})
    session.warm_up()
    return build_reply(*lines, *waiting_lines, f"unsaved drafts: {', '.join(draft_names)}" if draft_names else "")


def _format_waiting_runs(session: Session, routine_names: set[str]) -> list[str]:
    waiting_runs = [run for run in run_log.list_waiting_runs(session.journal) if run.routine in routine_names]
    if not waiting_runs:
        return []
    lines = [
        history.format_waiting_run(summarize_run(session.journal, run)) for run in waiting_runs[:MAX_WAITING_RUN_COUNT]
    ]
    lines += [f"and {count:,} earlier waiting runs"] if (count := len(waiting_runs) - len(lines)) else []
    return [*lines, "routine_resume continues a waiting run, and repeats no commit; action=abort dismisses it"]


async def routine_draft(
    name: str, description: str, params: Params = None, last: Annotated[int, Field(ge=1)] | None = None
) -> CallToolResult:
    """Draft a routine from your actions since the last draft or run, or from the last `last`. name: like add-group.
    description: when to use it. params: each parameter's name, and the value that you used for it."""
    session = current_session.get()
    manager, values = session.routine_manager, stringify_params(params)
    if secret_name := next((key for key, text in values.items() if session.vault.redact_secrets(text) != text), None):
        raise SurefootError(
            f"Parameter {quote(secret_name, 40)} is a secret, which the draft names automatically. "
            "Remove it from params."
        )
    await manager.recorder.wait_for_last_action()
    draft = create_draft(
        name,
        session.vault.redact(description),
        manager.recorder.list_entries(last),
        mask_data(values),
        manager.list_recent_list_paths(),
    )
    manager.drafts.write_draft(draft)
    manager.recorder.begin_task()
    last_entry = session.executor.last_result and session.executor.last_result.entry
    has_failed = last_entry and last_entry.verdict in ("blocked", "no_effect", "rejected")
    omission_note = (
        f"note: the last action is no step, since it was {last_entry.verdict}" if last_entry and has_failed else ""
    )
    replacement_note = f"note: saving it replaces the routine {name}" if manager.store.list_versions(name) else ""
    return build_reply(
        *steps.format_draft(draft, session.vault),
        omission_note,
        replacement_note,
        steps.format_next_step(draft.routine, session.vault),
    )


async def routine_edit(name: str, edits: list[EditRequest]) -> CallToolResult:
    """Edit a draft, or open one from the saved routine; no edits shows it. value for navigate (replaces the steps):
    an address. param: NAME or NAME=TEXT. retarget: a ref or a name. expect: text. pick: first, last or fixed row.
    default: NAME=TEXT. describe: text. optional: skip when absent. reversible: its request only reads.
    for_each: repeats the steps for each record of value, an extracted list, or a parameter that then takes a list.
    if: runs them if where holds, or else if the first one's element exists. where: ["Status = Open", "Due <
    {{today-7d}}"], also != <= > >= contains. else (any step of an if), call (after that step, or 0): value is a saved
    routine, which gets same-named parameters and params such as {"name": "{{LIST.FIELD}}"}. unwrap: drops a block."""
    session = current_session.get()
    drafts = session.routine_manager.drafts
    draft, resolved_edits = drafts.load_draft(name), []
    for edit in edits:
        is_ref = edit.op == "retarget" and re.fullmatch(r"e\d+", edit.value or "")
        target = (
            await session.routine_manager.recorder.build_target(edit.value or "", drafts.get_example_values(draft))
            if is_ref
            else None
        )
        resolved_edits.append(
            draft_edits.Edit(edit.op, edit.steps, edit.value, target, edit.where, stringify_params(edit.params))
        )
    if (
        edited_draft := draft_edits.apply_edits(draft, resolved_edits, session.vault.redact, drafts.store.load_callee)
    ) is not draft:
        drafts.write_draft(edited_draft)
    return build_reply(
        *steps.format_draft(edited_draft, session.vault), steps.format_next_step(edited_draft.routine, session.vault)
    )


async def routine_test(name: str, ctx: Context, params: Params = None) -> CallToolResult:
    """Replay the draft up to its first commit, which is checked and not performed. params default to the recorded."""
    session = current_session.get()
    manager = session.routine_manager
    run = manager.start_run(
        lambda ask: create_test_runner(session.executor, manager.drafts, name, stringify_params(params), ask)
    )
    return await wait_and_reply(run, ctx)


async def routine_save(name: str) -> CallToolResult:
    """Save the draft as the next version, once this exact draft has passed routine_test."""
    routine = current_session.get().routine_manager.drafts.publish_draft(name)
    return build_reply(
        f"saved {name} v{routine.version}: run it with routine_replay({steps.format_parameters(routine.params)})"
    )


TOOLS = [
    Tool(routine_list, "List routines", READS_HOME),
    Tool(routine_draft, "Draft a routine", CHANGES_HOME),
    Tool(routine_edit, "Edit a draft", CHANGES_HOME),
    Tool(routine_test, "Test a draft", NON_DESTRUCTIVE, shows_card=True),
    Tool(routine_save, "Save a draft", ADDS_TO_HOME),
]
