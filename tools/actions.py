"""Tools that act on a page and reply with a verdict."""

import re
from typing import Annotated, Literal

from mcp.types import CallToolResult
from pydantic import BaseModel, ConfigDict, Field

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.tools.definition import Tool, stringify_value
from surefoot.tools.session import current_session
lazy from surefoot.actions.form_fill import fill_fields
lazy from surefoot.actions.model import Action
lazy from surefoot.tools import replies

MAX_VALUE_LENGTH = 1_000_000
ActionKind = Literal[
    "press", "type", "hover", "double_click", "right_click", "click_at", "drag", "scroll", "upload", "dialog", "wait"
]


class FieldValue(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ref: str
    value: str | bool | int | float | list[str]


async def click_verified(ref: str, expect: str = "", brief: bool = False) -> CallToolResult:
    """Click. expect: text that must appear, or a URL pattern with *. brief: only summarize the
    next page, at a task's end."""
    executor = current_session.get().executor
    result = await executor.execute_action(Action("click", ref, expect=expect or None))
    return await replies.build_action_reply(executor, [result], is_brief=brief)


async def fill_verified(
    fields: Annotated[list[FieldValue], Field(min_length=1, max_length=500)], click: str = "", brief: bool = False
) -> CallToolResult:
    """Set fields in order and read them back: text, editor, grid cell, any select (label, "A / B" path, or a list),
    checkbox (true/false), date picker (2027-03-14, 13:45, or a list of two), slider, rating.
    {{secret:NAME}} types a stored secret, {{totp:NAME}} its code. click: a ref to click if all land."""
    executor = current_session.get().executor
    if click:
        executor.browser.refs.get_handle(click)
    results = await fill_fields(
        executor, [Action("fill", field.ref, _to_template(stringify_value(field.value))) for field in fields]
    )
    unfilled_refs = [field.ref for field in fields[len(results) :]]
    notes = [f"not filled: {', '.join(unfilled_refs)}"] if unfilled_refs else []
    if click and (unfilled_refs or results[-1].evidence.dialog or not all(result.has_landed for result in results)):
        notes.append(f"not clicked: {click}")
    elif click:
        results.append(await executor.execute_action(Action("click", click)))
    return await replies.build_action_reply(executor, results, *notes, is_brief=brief)


async def act_verified(action: ActionKind, ref: str = "", value: str = "", expect: str = "") -> CallToolResult:
    """value for press: a key (Enter, ControlOrMeta+s). type: text, key by key. click_at: "x,y" in
    the element. drag: a ref or "dx,dy". scroll: down, up, left, right, top, bottom. upload: a path. dialog (native):
    accept, dismiss or accept:TEXT. wait: a text (30 s a call), or none for a pending write's verdict."""
    executor = current_session.get().executor
    text = value or expect if action == "wait" else value
    if action == "wait" and not text and (final_result := await executor.wait_for_writes(30)):
        return await replies.build_action_reply(executor, [final_result])
    drop_ref = text.strip() if action == "drag" and re.fullmatch(r"\s*e\d+\s*", text) else ""
    template = _to_template(text) if text and not drop_ref else None
    requested_action = Action(action, ref, template, drop_ref, expect=None if action == "wait" else expect or None)
    return await replies.build_action_reply(executor, [await executor.execute_action(requested_action)])


def _to_template(value: str) -> str:
    if len(value) > MAX_VALUE_LENGTH:
        raise SurefootError(
            f"value has {len(value):,} characters, and {MAX_VALUE_LENGTH:,} is the most allowed. "
            "Upload it as a file instead."
        )
    return templates.parse_agent_value(value, current_session.get().named_reads)


TOOLS = [Tool(click_verified, "Click"), Tool(fill_verified, "Fill fields"), Tool(act_verified, "Other input")]
