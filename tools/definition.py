"""The definition of a tool, and helpers that build its reply."""

import base64
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from mcp.types import CallToolResult, ImageContent, ResourceLink, TextContent, ToolAnnotations

from surefoot.core import images

MAX_RESULT_BYTES = 1_000_000
"""Claude Desktop refuses a larger result."""
MAX_BINARY_BYTES = 650_000
"""In Base64, this leaves room for a reply's text."""

# A hint that is left out means that the tool may be destructive, and that it reaches the open web.
READS_PAGE = ToolAnnotations(read_only_hint=True)
READS_HOME = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS_TO_HOME = ToolAnnotations(destructive_hint=False, open_world_hint=False)
CHANGES_HOME = ToolAnnotations(open_world_hint=False)
NON_DESTRUCTIVE = ToolAnnotations(destructive_hint=False)
DESTRUCTIVE = ToolAnnotations(destructive_hint=True)


@dataclass(frozen=True)
class Tool:
    """An MCP tool. Its name, parameters and description are the name, parameters and docstring of `handler`."""

    handler: Callable[..., Awaitable[CallToolResult]]
    title: str
    annotations: ToolAnnotations = field(default_factory=lambda: DESTRUCTIVE)
    meta: dict[str, Any] | None = None
    shows_card: bool = False


def build_reply(
    *lines: str, is_error: bool = False, screenshot: bytes | None = None, links: Sequence[ResourceLink] = ()
) -> CallToolResult:
    """Join the non-empty `lines` into a tool result. The middleware redacts secrets and limits the length."""
    text = TextContent(text="\n".join(filter(None, lines)))
    return CallToolResult(content=[text, *map(_build_image, filter(None, [screenshot])), *links], is_error=is_error)


def _build_image(screenshot: bytes) -> ImageContent:
    data = images.fit_image(screenshot, MAX_BINARY_BYTES)
    return ImageContent(data=base64.b64encode(data).decode(), mime_type=images.get_mime_type(data))


def stringify_value(value: object) -> str:
    """Return a field or parameter `value` as a string. A number, boolean or list is encoded as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
