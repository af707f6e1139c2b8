"""Surefoot and its peers behind one interface, each through MCP, in its fastest documented configuration."""

import os
import re
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from evals.apps import peers
from evals.apps.process import create_temp_directory
from evals.bench.timing import BASELINE_LABEL
from tests.kit.agent import build_server_environment

Field = tuple[str, str, str]
"""A role, a name and a value."""


class Contender:
    name = ""
    ref_pattern = r'{role} "{name}".*?ref=(\w+)'

    def __init__(self, client: Client) -> None:
        self.client = client
        self.reply_character_count = self.call_count = 0
        self.last_reply = self.last_snapshot = ""
        self.has_failed = False

    @classmethod
    def build_server_parameters(cls, stack: ExitStack, *, fastest: bool) -> StdioServerParameters:
        raise NotImplementedError

    async def call_tool(self, tool: str, /, **arguments: Any) -> str:
        result = await self.client.call_tool(tool, arguments, read_timeout_seconds=120)
        self.last_reply = "\n".join(part.text for part in result.content if part.type == "text")
        self.has_failed = bool(result.is_error)
        self.reply_character_count += len(self.last_reply)
        self.call_count += 1
        return self.last_reply

    def find_ref(self, role: str, name: str) -> str:
        if not (
            match := re.search(self.ref_pattern.format(role=role, name=re.escape(name) + r"[ *]*"), self.last_snapshot)
        ):
            raise LookupError(f"{self.name} shows no {role} {name!r} in:\n{self.last_snapshot[:2000]}")
        return match[1]

    async def load_refs(self) -> None:
        """Obtain the refs of a page that has just loaded."""
        await self.take_snapshot()

    async def find_text(self, text: str) -> None:
        await self.take_snapshot()

    async def reveal_element(self, role: str, name: str) -> None:
        """Look again if the latest snapshot lacks the element, as one that is shortened or early does."""
        try:
            self.find_ref(role, name)
        except LookupError:
            snapshot = self.last_snapshot
            await self.find_text(name)
            self.last_snapshot = f"{self.last_reply}\n{snapshot}"

    async def submit_form(self, fields: Sequence[Field], ref: str, *, is_last: bool = False) -> None:
        """Fill `fields` and click `ref`, in as few calls as possible. With `is_last`, only the result is needed."""
        if fields:
            await self.fill(*fields)
        await self.click(ref)

    async def open_url(self, url: str) -> None:
        raise NotImplementedError

    async def take_snapshot(self) -> None:
        raise NotImplementedError

    async def click(self, ref: str) -> None:
        raise NotImplementedError

    async def fill(self, *fields: Field) -> None:
        raise NotImplementedError


class Surefoot(Contender):
    name = "surefoot"

    @classmethod
    def build_server_parameters(cls, stack: ExitStack, *, fastest: bool) -> StdioServerParameters:
        env = build_server_environment(
            stack.enter_context(create_temp_directory("home")), {"SUREFOOT_BROWSER_PATH": peers.find_chromium()}
        )
        return StdioServerParameters(
            command=sys.executable, args=["-m", "surefoot.cli", "serve", "--headless"], env=env
        )

    async def load_refs(self) -> None:
        self.last_snapshot = self.last_reply

    async def find_text(self, text: str) -> None:
        await self.call_tool("snapshot", find=text)

    async def open_url(self, url: str) -> None:
        await self.call_tool("navigate", url=url)

    async def take_snapshot(self) -> None:
        self.last_snapshot = await self.call_tool("snapshot")

    async def click(self, ref: str, **options: object) -> None:
        await self.call_tool("click_verified", ref=ref, **options)

    async def fill(self, *fields: Field, **options: object) -> None:
        field_values = [{"ref": self.find_ref(role, name), "value": value} for role, name, value in fields]
        await self.call_tool("fill_verified", fields=field_values, **options)

    async def submit_form(self, fields: Sequence[Field], ref: str, *, is_last: bool = False) -> None:
        await (self.fill(*fields, click=ref, brief=is_last) if fields else self.click(ref, brief=is_last))


class PlaywrightMcp(Contender):
    name = "playwright-mcp"

    @classmethod
    def build_server_parameters(cls, stack: ExitStack, *, fastest: bool) -> StdioServerParameters:
        options = ["--snapshot-mode=none", "--codegen=none", "--timeout-settle=0"]
        return stack.enter_context(peers.prepare_peer("playwright-mcp")).build_server_parameters(
            *options if fastest else []
        )

    async def open_url(self, url: str) -> None:
        await self.call_tool("browser_navigate", url=url)

    async def take_snapshot(self) -> None:
        self.last_snapshot = await self.call_tool("browser_snapshot")

    async def find_text(self, text: str) -> None:
        await self.call_tool("browser_find", text=text)

    async def click(self, ref: str) -> None:
        await self.call_tool("browser_click", target=ref)

    async def fill(self, *fields: Field) -> None:
        field_values = [
            {"name": name, "type": role, "target": self.find_ref(role, name), "value": value}
            for role, name, value in fields
        ]
        await self.call_tool("browser_fill_form", fields=field_values)


class DevtoolsMcp(Contender):
    name = "chrome-devtools-mcp"
    ref_pattern = r'uid=(\w+) {role} "{name}"'

    @classmethod
    def build_server_parameters(cls, stack: ExitStack, *, fastest: bool) -> StdioServerParameters:
        return stack.enter_context(peers.prepare_peer("chrome-devtools-mcp")).build_server_parameters()

    async def open_url(self, url: str) -> None:
        await self.call_tool("navigate_page", pageId=1, url=url)

    async def take_snapshot(self) -> None:
        self.last_snapshot = await self.call_tool("take_snapshot", pageId=1)

    async def click(self, ref: str) -> None:
        await self.call_tool("click", pageId=1, uid=ref)

    async def submit_form(self, fields: Sequence[Field], ref: str, *, is_last: bool = False) -> None:
        if fields:
            await self.fill(*fields)
        await self.call_tool("click", pageId=1, uid=ref, includeSnapshot=True)

    async def load_refs(self) -> None:
        if "RootWebArea" in self.last_reply:
            self.last_snapshot = self.last_reply
        else:
            await self.take_snapshot()

    async def fill(self, *fields: Field) -> None:
        field_values = [{"uid": self.find_ref(role, name), "value": value} for role, name, value in fields]
        await self.call_tool("fill_form", pageId=1, elements=field_values)


class AgentBrowser(Contender):
    name = "agent-browser"

    @classmethod
    def build_server_parameters(cls, stack: ExitStack, *, fastest: bool) -> StdioServerParameters:
        return stack.enter_context(peers.prepare_peer("agent-browser")).build_server_parameters("mcp")

    async def open_url(self, url: str) -> None:
        await self.call_tool("agent_browser_open", url=url)

    async def load_refs(self) -> None:
        await self.call_tool("agent_browser_wait_for_load", state="load")  # its click does not wait for the next page
        await self.take_snapshot()

    async def take_snapshot(self) -> None:
        self.last_snapshot = await self.call_tool("agent_browser_snapshot")

    async def click(self, ref: str) -> None:
        await self.call_tool("agent_browser_click", selector=f"@{ref}")

    async def fill(self, *fields: Field) -> None:
        for role, name, value in fields:
            selector = f"@{self.find_ref(role, name)}"
            if role == "checkbox":
                await self.call_tool(
                    "agent_browser_check" if value == "true" else "agent_browser_uncheck", selector=selector
                )
            elif role == "combobox":
                await self.call_tool("agent_browser_select", selector=selector, values=[value])
            else:
                await self.call_tool("agent_browser_fill", selector=selector, text=value)


class Baseline(Contender):
    """A lower bound, not a peer. It works only on the counter page; see `floor.py`."""

    name = BASELINE_LABEL

    @classmethod
    def build_server_parameters(cls, stack: ExitStack, *, fastest: bool) -> StdioServerParameters:
        parameters = Surefoot.build_server_parameters(stack, fastest=fastest)
        return parameters.model_copy(
            update={"args": [str(Path(__file__).with_name("floor.py")), peers.find_chromium()]}
        )

    def find_ref(self, role: str, name: str) -> str:
        return "button" if role == "button" else "input"

    async def load_refs(self) -> None:
        assert not self.has_failed, self.last_reply

    async def open_url(self, url: str) -> None:
        await self.call_tool("navigate", url=url)

    async def click(self, ref: str) -> None:
        await self.call_tool("click", selector=ref)

    async def fill(self, *fields: Field) -> None:
        for role, name, value in fields:
            await self.call_tool("fill", selector=self.find_ref(role, name), text=value)


CONTENDER_TYPES = [Surefoot, PlaywrightMcp, DevtoolsMcp, AgentBrowser]


@asynccontextmanager
async def connect_contender(server: StdioServerParameters, contender_type: type[Contender]) -> AsyncIterator[Contender]:
    with Path(os.devnull).open("w") as devnull:
        async with Client(stdio_client(server, errlog=devnull), mode="legacy") as client:
            yield contender_type(client)


@asynccontextmanager
async def start_contender(contender_type: type[Contender], *, fastest: bool = True) -> AsyncIterator[Contender]:
    with ExitStack() as stack:
        async with connect_contender(
            contender_type.build_server_parameters(stack, fastest=fastest), contender_type
        ) as contender:
            yield contender
