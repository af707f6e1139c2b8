"""Tools that replay routines and answer their pauses."""

import asyncio
import time
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context, ElicitationResult, Resolve
from mcp.types import CallToolResult

from surefoot.core.errors import SurefootError
from surefoot.core.storage import run_log
from surefoot.core.text import quote
from surefoot.tools import approval, resources
from surefoot.tools.definition import Tool, build_reply, stringify_value
from surefoot.tools.session import current_session
lazy from surefoot.browser import queries
lazy from surefoot.formatting import batches, programs, runs, steps
lazy from surefoot.routines.background_run import BackgroundRun
lazy from surefoot.routines.batch.row_reader import build_rows
lazy from surefoot.routines.batch.runner import BatchRunner
lazy from surefoot.routines.events import Answer, Pause, Result
lazy from surefoot.routines.live_extraction import LiveExtraction
lazy from surefoot.routines.runner import Runner
lazy from surefoot.routines.schema.bindings import resolve_defaults
lazy from surefoot.routines.schema.value_formats import load_value_formats
lazy from surefoot.routines.storage import terminal_approvals
lazy from surefoot.routines.waiting_runs import create_resuming_runner
lazy from surefoot.tools import run_output

ResumeAction = Literal["retry", "accept", "by_hand", "finish", "happened", "not_happened", "skip", "abort"]
Params = dict[str, Any] | None


async def routine_replay(
    name: str,
    ctx: Context,
    params: Params = None,
    rows: list[dict[str, Any]] | None = None,
    again: bool = False,
    match_viewport: bool = False,
    key: str | None = None,
) -> CallToolResult:
    """Run a saved routine. It checks every step, and pauses rather than guess and before each commit.
    rows: params for each of many runs; done rows are skipped unless again. match_viewport: resize as recorded.
    key: a job sent once per key."""
    session = current_session.get()
    store = session.routine_manager.store
    routine, values = store.load(name), stringify_params(params)
    executor, start_run = session.executor, session.routine_manager.start_run
    if rows is None:
        run = start_run(
            lambda ask: Runner(executor, store, routine, values, ask, match_viewport=match_viewport, key=key)
        )
        return await wait_and_reply(run, ctx)
    row_values = [stringify_params({key: value for key, value in row.items() if value is not None}) for row in rows]
    batch_rows = build_rows(row_values, resolve_defaults(routine, values) | values, load_value_formats(routine))
    run = start_run(
        lambda ask: BatchRunner(
            [executor], store, routine, batch_rows, ask, again=again, match_viewport=match_viewport, key=key
        )
    )
    return await wait_and_reply(run, ctx)


async def routine_resume(run: str, ctx: Context, ref: str = "", action: ResumeAction | None = None) -> CallToolResult:
    """Answer a pause with the ref of the right element, or with an action that it lists. accept: still right.
    by_hand: you do the rest, then finish. happened, not_happened: after checking the site. Neither: keep waiting."""
    session, start_time = current_session.get(), time.monotonic()
    if not session.routine_manager.has_run(run := run.strip().removeprefix("run=")) and (
        reply := await _resume_waiting_run(run, ctx, is_dismissed=action == "abort")
    ):
        return reply
    background_run, browser = session.routine_manager.get_run(run), session.executor.browser
    if ref and action:
        raise SurefootError(f"Pass ref={quote(ref, 40)} or action={action}, not both.")
    if action == "abort" and not (background_run.pause or background_run.has_ended):
        await background_run.cancel_run()
    elif ref:
        await _validate_ref(background_run.require_pause(), ref := ref.strip().removeprefix("ref="))
        background_run.answer_pause(Answer("ref", ref))
    elif action:
        background_run.answer_pause(Answer(action))
    elif (pause := background_run.shown_pause) and pause.reason == "user":
        await browser.user_control.wait_for_hand_back(session.settings.call_timeout)
        if background_run.pause is pause and not browser.user_control.has_control:
            background_run.answer_pause(Answer("retry"))
    return await wait_and_reply(background_run, ctx, start_time)


async def _resume_waiting_run(run_id: str, ctx: Context, *, is_dismissed: bool) -> CallToolResult | None:
    """Return None unless `run_id` is an unattended run that is waiting. Its refs are gone, so it takes no answer."""
    session = current_session.get()
    waiting_run = next(iter(run_log.list_waiting_runs(session.journal, run_id)), None)
    if not waiting_run or (session.offered_routines and waiting_run.routine not in session.offered_routines):
        return None
    if is_dismissed:
        run_log.set_details(session.journal, run_id, is_dismissed=True)
        return build_reply(f"failed run={run_id}: aborted, and no longer waiting", is_error=True)
    executor, store, allows_by_hand = session.executor, session.routine_manager.store, not session.offered_routines
    run = session.routine_manager.start_run(
        lambda ask: create_resuming_runner(executor, store, waiting_run, ask, allows_by_hand=allows_by_hand)
    )
    return await wait_and_reply(run, ctx, note=f"this run continues {run_id}")


async def _validate_ref(pause: Pause, ref: str) -> None:
    """A client without the browser can choose only among the candidates."""
    session, listed_refs = current_session.get(), [candidate.ref for candidate in pause.candidates]
    if (pause.reason == "account" or session.offered_routines) and ref not in listed_refs:
        raise SurefootError(f"ref={quote(ref, 70)} is not among those listed: {', '.join(listed_refs) or 'none'}.")
    if pause.reason != "account" and not (await queries.describe_elements(session.executor.browser, [ref]))[0]:
        raise queries.build_stale_ref_error(ref)


async def routine_approve(
    run: str,
    ctx: Context,
    answer: Annotated[ElicitationResult[approval.Form], Resolve(approval.request_approval)],
    all: bool = False,
    varies: bool = False,
    window: bool = False,
) -> CallToolResult:
    """Send the commit that a run is paused at. Only with the person's consent: it cannot be undone.
    all: also a loop's listed records and later recorded commits.
    varies: the listed differences follow the record."""
    session, start_time, choice = current_session.get(), time.monotonic(), approval.get_choice(answer)
    if choice in ("on_card", "in_window"):
        background_run = session.routine_manager.get_run(run)
        pause, timeout = background_run.pause, session.settings.call_timeout
        if choice == "in_window":
            await approval.ask_in_window(background_run, Answer("approve", all=all, varies=varies), timeout)
        elif pause and "approve" in pause.answers and pause is background_run.shown_pause:
            await background_run.wait_for_answer(timeout)
        note = "nothing was sent: the person has not approved" if pause and background_run.pause is pause else ""
        return await wait_and_reply(background_run, ctx, start_time, note)
    paused_run = approval.get_run_awaiting_approval(run)
    if choice != "yes":
        reason = "the person did not answer in time" if choice == "no_response" else "the person did not approve"
        return await wait_and_reply(paused_run, ctx, note=f"nothing was sent: {reason}")
    is_terminal_approval = terminal_approvals.is_granted(session.journal, paused_run.id)
    if is_terminal_approval:
        varies = terminal_approvals.is_granted_as_varying(session.journal, paused_run.id)
    paused_run.answer_pause(Answer("approve", all=all and not is_terminal_approval, varies=varies))
    return await wait_and_reply(paused_run, ctx, approval.get_call_start_time(answer))


async def wait_and_reply(
    run: BackgroundRun, ctx: Context, start_time: float | None = None, note: str = ""
) -> CallToolResult:
    """Wait for `run` until it pauses, finishes or the call's time is used up, and reply with its state.

    `start_time` is the monotonic time at which the call began, if it has already spent time waiting.
    """
    session, runner = current_session.get(), run.runner
    elapsed = time.monotonic() - start_time if start_time else 0
    try:
        state = await run.wait_for_pause_or_result(max(session.settings.call_timeout - elapsed, 2), ctx.report_progress)
    except asyncio.CancelledError:
        if isinstance(runner, BatchRunner):
            runner.pause_after_current_row()
        raise
    if isinstance(runner, LiveExtraction):
        return _build_extraction_reply(runner, is_finished=bool(state))
    assert isinstance(runner, Runner | BatchRunner)
    if isinstance(state, Pause):
        fallback_note = approval.format_fallback(run.id, ctx) if "approve" in state.answers else ""
        lines = [
            *runs.format_pause(run.id, state),
            runs.format_viewport_mismatch(runner.result),
            note,
            fallback_note,
            runs.explain_varies(state),
        ]
        if runner.is_test and state.reason == "element" and state.step.list_variable_names():
            lines.append("if the recording used these values up, call routine_test with other params")
        if isinstance(runner, BatchRunner):
            lines += batches.format_progress_at_pause(runner, state)
        lines.append(runs.format_answer_options(state.answers))
        return _build_run_reply(run.id, state, *lines, screenshot=runner.build_screenshot_comparison(state))
    if isinstance(runner, BatchRunner):
        paths = [path for part in runner.row_results for path in (*part.downloads, *part.list_paths.values())]
        links = [*resources.link_files(session, paths), resources.link_report(run.id)] if state else []
        lines = batches.format_reply(runner, is_finished=bool(state))
        return build_reply(*lines, is_error=bool(state and state.state != "done"), links=links)
    if state is None:
        step_index = min(runner.completed_count, runner.result.total_count - 1)
        step_text = steps.format_step(runner.routine.steps[step_index], runner.routine.site, runner.variables)
        progress = f"step {step_index + 1} of {runner.result.total_count}: {step_text}"
        return _build_running_reply(run.id, runner.progress.format_counts() or progress)
    lines = runs.format_result(state, is_test=runner.is_test)
    if runner.is_test and state.state == "done" and session.routine_manager.drafts.is_open(state.routine):
        problems = steps.format_problems(runner.repaired_routine, session.vault)
        lines += [*problems, "next: routine_edit" if problems else "next: routine_save"]
    links = resources.link_files(session, [*state.downloads, *(summary.path for summary in state.lists.values())])
    links += [] if runner.is_test or session.offered_routines else [resources.link_report(run.id)]
    return _build_run_reply(run.id, state, *lines, is_error=state.state != "done", links=links)


def _build_run_reply(run_id: str, state: Pause | Result | None, *lines: str, **options: Any) -> CallToolResult:
    reply = build_reply(*lines, **options)
    if current_session.get().offered_routines:
        reply.structured_content = run_output.build_output(run_id, state)
    return reply


def _build_running_reply(run_id: str, progress: str) -> CallToolResult:
    return _build_run_reply(
        run_id, None, f"running run={run_id}", progress, "next: routine_resume with no action keeps waiting"
    )


def _build_extraction_reply(extraction: LiveExtraction, *, is_finished: bool) -> CallToolResult:
    if not is_finished:
        return _build_running_reply(extraction.id, extraction.progress.format_counts())
    if not extraction.extraction_result:
        return build_reply(f"error: {extraction.result.error or 'The extraction was aborted.'}", is_error=True)
    links = resources.link_files(current_session.get(), [extraction.extraction_result.entry.list_path])
    return build_reply(*programs.format_extraction(extraction.extraction_result), links=links)


def stringify_params(params: Params) -> dict[str, str]:
    """Return `params` with string values. Numbers, booleans and lists are encoded as for fill_verified."""
    if invalid_names := [name for name, value in (params or {}).items() if value is None or isinstance(value, dict)]:
        raise SurefootError(f"Parameter {quote(invalid_names[0], 40)} must be a string, a number or a list of labels.")
    return {name: stringify_value(value) for name, value in (params or {}).items()}


PAUSE_TOOLS = [
    Tool(routine_resume, "Answer a pause", shows_card=True),
    Tool(routine_approve, "Approve a commit", meta=approval.META),
]
TOOLS = [Tool(routine_replay, "Run a routine", shows_card=True), *PAUSE_TOOLS]
