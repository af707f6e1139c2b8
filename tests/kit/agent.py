"""An MCP client that starts its own server process and connects over stdio."""

import base64
import os
import re
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.client.extension import advertise
from mcp.client.stdio import stdio_client
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

from tests.kit.reply import Reply, strip_quoted_text

LEGACY_PROTOCOL = "legacy"
MODERN_PROTOCOL = "2026-07-28"
CALL_TIMEOUT_SECONDS = 45
APPS_EXTENSION = advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})
STATE_KEY = "key-for-tests-and-evals"


class Agent:
    def __init__(self, client, home, log_file):
        self.client = client
        self.home = home
        self.transcript = []  # (tool, arguments, reply)
        self._log_file = log_file

    @property
    def log(self):
        """The server's standard error output so far."""
        return self._log_file.read_text(errors="replace")

    async def call_tool(self, tool, /, **arguments):
        """Call `tool`, omitting arguments that are None. Raise if the call exceeds CALL_TIMEOUT_SECONDS."""
        arguments = {name: value for name, value in arguments.items() if value is not None}
        start_time = time.monotonic()
        result = await self.client.call_tool(tool, arguments, read_timeout_seconds=CALL_TIMEOUT_SECONDS + 2)
        reply = Reply(
            text="\n".join(part.text for part in result.content if part.type == "text"),
            is_error=bool(result.is_error),
            images=tuple(base64.b64decode(part.data) for part in result.content if part.type == "image"),
            links=tuple(part for part in result.content if part.type == "resource_link"),
            structured=result.structured_content,
            seconds=time.monotonic() - start_time,
        )
        self.transcript.append((tool, arguments, reply))
        return reply

    async def call_tool_or_fail(self, tool, /, **arguments):
        reply = await self.call_tool(tool, **arguments)
        assert not reply.is_error, reply
        return reply

    async def open_url(self, url):
        return await self.call_tool_or_fail("navigate", url=url)

    async def take_snapshot(self, **arguments):
        return await self.call_tool_or_fail("snapshot", **arguments)

    async def find_ref(self, role, name, row=None):
        return (await self.take_snapshot(find=name)).find_ref(role, name, row)

    async def click(self, ref, expect=None):
        return await self.call_tool("click_verified", ref=ref, expect=expect)

    async def fill(self, values):
        """Fill fields from `values`, which maps each ref to its value."""
        return await self.call_tool(
            "fill_verified", fields=[{"ref": ref, "value": value} for ref, value in values.items()]
        )

    async def act(self, action, ref=None, value=None, expect=None):
        return await self.call_tool("act_verified", action=action, ref=ref, value=value, expect=expect)

    async def list_tab_ids(self):
        """Return the ids of the open tabs, oldest first."""
        listing = strip_quoted_text((await self.call_tool_or_fail("tabs", action="list")).text)
        return sorted(set(re.findall(r"\bt\d+\b", listing)), key=lambda tab: int(tab[1:]))

    async def leave_page(self, blank_url):
        """Open `blank_url` in the only tab, which is much cheaper than `reset`. Return False if that is not enough."""
        if len(await self.list_tab_ids()) > 1:
            return False
        reply = await self.call_tool("navigate", url=blank_url)
        self.transcript.clear()
        return not reply.is_error and "dialog" not in reply

    async def reset(self):
        """Dismiss any dialog, replace all tabs with one blank tab, and clear the transcript."""
        await self.act("dialog", value="dismiss")
        old_tab_ids = await self.list_tab_ids()
        await self.call_tool_or_fail("tabs", action="open")
        for tab in old_tab_ids:
            await self.call_tool_or_fail("tabs", action="close", tab=tab)
        self.transcript.clear()


def build_server_environment(home, extra=None):
    """Return this process's environment plus `extra`, isolated from the user's home, secrets and keyring."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SUREFOOT_SECRET_")}
    overrides = {
        "SUREFOOT_HOME": str(home),
        "SUREFOOT_STATE_KEY": STATE_KEY,
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }
    return inherited | overrides | (extra or {})


@asynccontextmanager
async def start_agent(
    home,
    *,
    args=(),
    env=None,
    protocol_version=LEGACY_PROTOCOL,
    elicitation_callback=None,
    headless=True,
    **client_options,
):
    """Run `surefoot serve` with `args` for the duration of the block. Enter and exit the block in the same task."""
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "surefoot.cli", "serve", *(["--headless"] if headless else []), *map(str, args)],
        env=build_server_environment(home, env),
    )
    with tempfile.TemporaryDirectory() as log_directory:
        log_file = Path(log_directory, "server.log")
        with log_file.open("w") as log:
            try:
                async with Client(
                    stdio_client(server, errlog=log),
                    mode=protocol_version,
                    elicitation_callback=elicitation_callback,
                    **client_options,
                ) as client:
                    yield Agent(client, Path(home), log_file)
            except Exception as error:
                failure = _unwrap_exception_group(error)
                failure.add_note(f"End of the server log:\n{log_file.read_text(errors='replace')[-3000:]}")
                raise failure from failure.__cause__


def _unwrap_exception_group(error):
    """Return the exception inside single-member groups, in which the client's task groups wrap a failed assertion."""
    while isinstance(error, ExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    return error
