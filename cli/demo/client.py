"""A scripted agent: a real MCP client that prints its calls and the server's replies."""

import json
import os
import re
import secrets
import sys
import textwrap
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

_STATE_KEY = secrets.token_urlsafe()
"""For all of the demo's servers, so that it creates no key file."""
_INHERITED_SETTINGS = ("SUREFOOT_BROWSER_PATH",)


class DemoError(Exception):
    """The server or the site did not behave as the scenario expects."""


class ScriptedAgent:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._last_reply = ""

    async def call_tool(self, tool: str, expected_start: str, line_count: int = 1, /, **arguments: object) -> None:
        """Call `tool`, and print the first `line_count` lines of its reply, which must match `expected_start`."""
        result = await self._client.call_tool(tool, arguments)
        self._last_reply = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
        if not re.match(expected_start, self._last_reply):
            raise DemoError(f"unexpected reply from {tool}:\n{self._last_reply}")
        if line_count:
            argument_text = " ".join(json.dumps(value) for value in arguments.values())
            print(f"> {tool} {textwrap.shorten(argument_text, 90, placeholder=' …')}")
            print(textwrap.indent("\n".join(self._last_reply.split("\n")[:line_count]), "  "), flush=True)

    def find_ref(self, name: str) -> str:
        """Return the ref of the element called `name` in the last reply."""
        return self._search_reply(rf'"{name}" \[ref=(\w+)')

    @property
    def run_id(self) -> str:
        return self._search_reply(r"run=(\w+)")

    def _search_reply(self, pattern: str) -> str:
        if not (match := re.search(pattern, self._last_reply)):
            raise DemoError(f"pattern {pattern} does not match the reply:\n{self._last_reply}")
        return match[1]


@asynccontextmanager
async def connect_agent(home: str, *, show_window: bool) -> AsyncIterator[ScriptedAgent]:
    """Start a server process with `home` as its home directory, and yield an agent that is connected to it."""
    env = {
        key: value for key, value in os.environ.items() if not key.startswith("SUREFOOT_") or key in _INHERITED_SETTINGS
    }
    command = ["-m", "surefoot.cli", "serve", *([] if show_window else ["--headless"])]
    env |= {"SUREFOOT_HOME": home, "SUREFOOT_STATE_KEY": _STATE_KEY}
    server = StdioServerParameters(command=sys.executable, args=command, env=env)
    async with Client(server) as client:
        yield ScriptedAgent(client)
