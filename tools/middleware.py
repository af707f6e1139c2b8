"""Wraps every tool call: timeout, error replies, pending notifications, redaction and the reply length limit."""

import asyncio
import json
import traceback
from collections.abc import Awaitable, Callable
from functools import wraps

from mcp.types import CallToolResult, TextContent

from surefoot.core import log
from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.core.masking import mask_data
from surefoot.tools import actions, lists, pages, routines, runs, user
from surefoot.tools.definition import build_reply
from surefoot.tools.session import current_session
lazy from surefoot.browser.errors import DialogOpen
lazy from surefoot.formatting.actions import DIALOG_ADVICE, format_dialog
lazy from surefoot.tools import replies

TOOLS = [*pages.TOOLS, *lists.TOOLS, *actions.TOOLS, *user.TOOLS, *routines.TOOLS, *runs.TOOLS]
MAX_REPLY_LENGTH = 16_000
CALL_TIMEOUT = 44
Handler = Callable[..., Awaitable[CallToolResult]]


def wrap_handler(handler: Handler, *, is_for_model: bool = True) -> Handler:
    """A reply to the card is passed on as it is, since the card's tools limit and redact their own."""

    @wraps(handler)
    async def call_handler(**arguments: object) -> CallToolResult:
        try:
            async with asyncio.timeout(CALL_TIMEOUT):
                result = await handler(**arguments)
        except Exception as error:
            result = build_reply(*_format_error(error, handler.__name__), is_error=True)
        log.log_event("info", "call", tool=handler.__name__, failed=result.is_error)
        return _finalize_reply(result) if is_for_model else result

    return call_handler


def _format_error(error: Exception, tool_name: str) -> list[str]:
    match error:
        case DialogOpen():
            return [f"blocked: {format_dialog(error.kind, error.message)}", f"next: {DIALOG_ADVICE}"]
        case RuleViolation():
            return [f"refused: {error}"]
        case SurefootError():
            return [f"error: {error}"]
        case TimeoutError():
            return [
                f"unconfirmed: {tool_name} is taking over {CALL_TIMEOUT} s and may still finish",
                "next: take a snapshot",
            ]
        case OSError():
            return [f"error: {error.strerror} ({error.filename}). Check the disk and its permissions, then try again."]
    # The message of an unexpected exception may contain typed values, so only its type and stack are logged.
    stack = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log.log_event("error", "tool failed", tool=tool_name, error=type(error).__name__, at=stack)
    return [f"unconfirmed: Surefoot failed ({type(error).__name__}) and has logged where", "next: take a snapshot"]


def _finalize_reply(result: CallToolResult) -> CallToolResult:
    session, (text_content, *attachments) = current_session.get(), result.content
    assert isinstance(text_content, TextContent)
    notifications = ""
    if session.has_executor:
        notifications = session.vault.redact(
            "".join(f"\n{line}" for line in replies.drain_notifications(session.executor))
        )
    notifications = _truncate_reply(notifications, 2000)
    text = (
        _truncate_reply(session.vault.redact(text_content.text), MAX_REPLY_LENGTH - len(notifications)) + notifications
    )
    reply = CallToolResult(content=[TextContent(text=text), *attachments], is_error=result.is_error)
    if result.structured_content:
        redacted = json.loads(session.vault.redact_secrets(json.dumps(result.structured_content)))
        reply.structured_content = mask_data(redacted) | {"text": text}
    return reply


def _truncate_reply(text: str, max_characters: int) -> str:
    """Truncate `text` at a line break, so that no quote stays open. The last line, which has the next step, is kept."""
    if len(text) <= max_characters:
        return text
    suffix = "\n(cut short)\n" + (last_line if len(last_line := text.rpartition("\n")[2]) < 500 else "")
    prefix = text[: max_characters - len(suffix)]
    return (prefix.rpartition("\n")[0] or prefix) + suffix
