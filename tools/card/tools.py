"""The card's document, and the tools that only it may call.

The client keeps those tools from the model. They also require a key that only the card's document holds.
"""

import asyncio
import json
import secrets
import time
from importlib.resources import files
from typing import Literal

from mcp.types import CallToolResult, TextContent

from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.encryption import compute_fingerprint
from surefoot.tools.definition import READS_HOME, Tool
from surefoot.tools.session import current_session
lazy from surefoot.routines.events import Answer
lazy from surefoot.tools.card import state

CARD_URI = "ui://surefoot/run-card.html"
POLL_TIMEOUT = 20
_POLL_INTERVAL = 0.2
_META = {"ui": {"visibility": ["app"]}}


def build_document(settings: Settings) -> str:
    """The key is the same after a restart, since a client may cache the document."""
    parts = {name: (files(__package__) / f"card.{name}").read_text() for name in ("html", "css", "js")}
    bridge = (files(__package__) / "host.js").read_text()
    script = f"const CARD_KEY = {json.dumps(_compute_key(settings))};\n{bridge}\n{parts['js']}"
    return parts["html"].replace("/* style */", parts["css"]).replace("/* script */", script)


async def card_state(key: str, run: str = "", revision: str = "") -> CallToolResult:
    """For the run card only. Waits until the run differs from `revision`. With no run: the one in progress."""
    session, deadline = current_session.get(), time.monotonic() + POLL_TIMEOUT
    _verify_key(key)
    background_run = session.routine_manager.get_run(run) if run else session.routine_manager.find_active_run()
    if not background_run:
        return _build_result({"status": "none"})
    while state.compute_revision(session, background_run) == revision and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_INTERVAL)
    return _build_result(state.build_state(session, background_run))


async def card_answer(
    key: str, run: str, question: int, answer: Literal["approve", "approve_all", "decline"], varies: bool = False
) -> CallToolResult:
    """For the run card only. The user's answer to the approval that is the run's pause number `question`."""
    _verify_key(key)
    background_run = current_session.get().routine_manager.get_run(run)
    if not (pause := background_run.pause) or background_run.pause_count != question or "approve" not in pause.answers:
        raise SurefootError("That question is no longer open, so this answer sent nothing.")
    is_awaited = background_run.is_awaited
    decline = Answer("skip" if pause.row and pause.row.is_repeat else "abort")
    approval = Answer("approve", all=answer == "approve_all", varies=varies)
    background_run.answer_as_user(pause, decline if answer == "decline" else approval)
    return _build_result({"isAwaited": is_awaited})


def _compute_key(settings: Settings) -> str:
    return compute_fingerprint(settings, CARD_URI)


def _verify_key(key: str) -> None:
    if not secrets.compare_digest(key.encode(errors="replace"), _compute_key(current_session.get().settings).encode()):
        raise SurefootError("Only the card can call this tool, when the person uses it.")


def _build_result(data: object) -> CallToolResult:
    """It is text, because some clients do not pass structured content on to a card."""
    return CallToolResult(content=[TextContent(text=json.dumps(data))])


TOOLS = [Tool(card_state, "Show a run", READS_HOME, _META), Tool(card_answer, "Answer on the card", meta=_META)]
