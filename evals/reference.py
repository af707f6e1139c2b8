"""Writes docs/tools.md from the server's schemas."""

import asyncio
from pathlib import Path
from typing import Any

from mcp.types import Tool

from surefoot.server.app import Server

REFERENCE_PATH = Path(__file__).parents[1] / "docs/tools.md"
HEADER = """# Tools

Generated from the schemas by `python -m evals.reference`.

Unknown arguments are refused. A reply is text of at most 16,000 characters, and no call takes over 45 s. An action's
reply starts with its [verdict](verdicts.md), and a run's with [its state](routines.md#replay-it). An element is a line
such as `- button "Continue" [ref=e41] [disabled]`, and its ref stays valid while it is the same element.
"""


def format_type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(format_type, schema["anyOf"]))
    if "items" in schema:
        return f"list of {format_type(schema['items'])}"
    if "properties" in schema:
        return "{" + "; ".join(f"`{name}`: {format_type(part)}" for name, part in schema["properties"].items()) + "}"
    return str(schema["type"])


def render_reference(tools: list[Tool]) -> str:
    parts = [HEADER]
    for tool in tools:
        schema = tool.input_schema
        rows = "".join(
            f"| `{name}` | {format_type(part)} | {'yes' if name in schema.get('required', []) else ''} |\n"
            for name, part in schema["properties"].items()
        )
        parts.append(f"## {tool.name}\n\n{tool.description}\n\n| Argument | Type | Required |\n|---|---|---|\n{rows}")
    return "\n".join(parts)


if __name__ == "__main__":
    REFERENCE_PATH.write_text(render_reference(asyncio.run(Server(lambda context: context).list_tools())))
