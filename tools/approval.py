"""Obtains the user's approval: on the card, in an elicitation form, in a window or in a terminal.

If the client has neither cards nor forms, its own tool permission prompt serves as the approval.
"""

import asyncio
import time
from typing import Literal

from mcp.server.apps import client_supports_apps
from mcp.server.mcpserver import Context, Elicit
from mcp.shared.exceptions import MCPError
from pydantic import BaseModel, Field

from surefoot.core.errors import SurefootError
from surefoot.tools.session import current_session
lazy from surefoot.browser.prompt.window import Prompt, show_prompt
lazy from surefoot.formatting import runs
lazy from surefoot.routines.background_run import BackgroundRun
lazy from surefoot.routines.events import Answer, Pause
lazy from surefoot.routines.storage import terminal_approvals

META: dict[str, bool] = {"anthropic/requiresUserInteraction": True}
_FIRST_STATELESS_PROTOCOL_VERSION = "2026-07-28"


class Form(BaseModel):
    approve: bool = Field(title="Approve")


class Decision(BaseModel):
    choice: Literal["yes", "no", "no_response", "on_card", "in_window"]
    call_start_time: float | None = None
    """The monotonic time at which the tool call began, if it spent part of its time waiting for the user."""


def get_run_awaiting_approval(run_id: str) -> BackgroundRun:
    run = current_session.get().routine_manager.get_run(run_id)
    if "approve" not in (pause := run.require_pause()).answers:
        raise SurefootError(f"Run {run.id} is paused for reason={pause.reason}, not for approval. Call routine_resume.")
    return run


async def request_approval(run: str, all: bool, varies: bool, window: bool, ctx: Context) -> Decision | Elicit[Form]:
    """Resolve the `answer` argument of routine_approve. The parameters have the names of that tool's parameters.

    A stateless client repeats the call with its answer, which the SDK accepts only if the question is unchanged.
    """
    session = current_session.get()
    try:
        paused_run = get_run_awaiting_approval(run)
    except SurefootError:  # routine_approve reports that, unless the user may have answered already
        return Decision(choice="on_card" if window or client_supports_apps(ctx) else "no")
    if terminal_approvals.is_granted(session.journal, paused_run.id):
        return Decision(choice="yes")
    if window or client_supports_apps(ctx):
        return Decision(choice="in_window" if window else "on_card")
    capability = ctx.client_capabilities and ctx.client_capabilities.elicitation
    if not capability or (capability.url and not capability.form):
        return Decision(choice="yes")
    pause = paused_run.require_pause()
    question = _format_question(paused_run, pause, Answer("approve", all=all, varies=varies))
    message = f"{question}\n(run {paused_run.id}, question {paused_run.pause_count})"
    if (ctx.protocol_version or "") >= _FIRST_STATELESS_PROTOCOL_VERSION:
        return Elicit(message, Form)
    start_time = time.monotonic()
    try:
        async with asyncio.timeout(session.settings.call_timeout):
            response = await ctx.elicit(message, Form)
    except TimeoutError, MCPError, ValueError:
        return Decision(choice="no_response")
    is_approved = response.action == "accept" and response.data.approve and paused_run.pause is pause
    return Decision(choice="yes" if is_approved else "no", call_start_time=start_time)


def get_choice(answer: object) -> str:
    data = getattr(answer, "data", None)
    if isinstance(data, Decision):
        return data.choice
    return "yes" if isinstance(data, Form) and data.approve else "no"


def get_call_start_time(answer: object) -> float | None:
    return data.call_start_time if isinstance(data := getattr(answer, "data", None), Decision) else None


async def ask_in_window(run: BackgroundRun, answer: Answer, timeout: float) -> None:
    """Show the run's approval in a window, which gives `answer` if the user approves, also after `timeout` seconds."""
    session, pause = current_session.get(), run.require_pause()
    question = _format_question(run, pause, answer)
    prompt = Prompt(title="Approve this?", text=question, confirm_label="Approve", cancel_label="Decline")

    async def relay_answer() -> None:
        prompt_task = asyncio.create_task(show_prompt(session.settings, prompt))
        answer_task = asyncio.create_task(run.wait_for_answer())
        try:
            await asyncio.wait([prompt_task, answer_task], return_when=asyncio.FIRST_COMPLETED)
            if prompt_task.done() and prompt_task.result() is not None:
                run.answer_as_user(pause, answer)
        finally:
            prompt_task.cancel()
            answer_task.cancel()

    await session.windows.wait_for_window(f"approval {run.id} {run.pause_count}", relay_answer, timeout)


def _format_question(run: BackgroundRun, pause: Pause, answer: Answer) -> str:
    lines = [runs.format_approval_question(run.runner.result.routine, pause)]
    lines += ["This also approves every later recorded commit of this run."] * answer.all
    lines += ["The listed differences will follow the record, and will not be asked about again."] * answer.varies
    return current_session.get().vault.redact("\n".join(lines))


def format_fallback(run_id: str, ctx: Context) -> str:
    """Return what to do if a client does not show the card or the form that it has declared."""
    if client_supports_apps(ctx):
        return "the person approves on the card, and routine_approve waits for that; if none shows, add window=true"
    if ctx.client_capabilities and ctx.client_capabilities.elicitation:
        return f"if no form shows, call routine_approve with window=true, or after `surefoot approve {run_id}`"
    return ""
