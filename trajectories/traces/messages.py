"""Extracts tool calls from Anthropic Messages: a message list, a request, a response, or JSON Lines of those."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from surefoot.trajectories.traces.calls import ToolCall, format_error

_TOOL_USE_TYPES = ("tool_use", "mcp_tool_use", "server_tool_use")
_TOOL_RESULT_TYPES = ("tool_result", "mcp_tool_result")


class _ToolUse(BaseModel):
    id: str
    name: str
    input: Any = None


class _ToolResult(BaseModel):
    tool_use_id: str
    content: Any = None
    is_error: bool | None = None
    status: str | None = None


def extract_calls(documents: list[Any]) -> list[ToolCall]:
    """Return the tool calls, deduplicated by id, since each logged request repeats the history."""
    calls_by_id: dict[str, ToolCall] = {}
    for block in _iter_tool_blocks(documents):
        if block.get("type") in _TOOL_USE_TYPES:
            tool_use = _ToolUse.model_validate(block)
            calls_by_id.setdefault(tool_use.id, ToolCall(tool_use.name, tool_use.input))
        elif block.get("type") in _TOOL_RESULT_TYPES:
            result = _ToolResult.model_validate(block)
            if call := calls_by_id.get(result.tool_use_id):
                call.result = result.content
                call.error = format_error(result.content) if result.is_error or result.status == "failed" else ""
    return list(calls_by_id.values())


def _iter_tool_blocks(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, list):
        for child in node:
            yield from _iter_tool_blocks(child)
    elif isinstance(node, dict) and node.get("type") in _TOOL_USE_TYPES + _TOOL_RESULT_TYPES:
        yield node
    elif isinstance(node, dict):
        for key in ("request", "messages", "response", "message", "content"):
            yield from _iter_tool_blocks(node.get(key))
