"""A scripted agent that finds elements by role and name in Surefoot's replies, and acts on them."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable

from tests.kit import Agent, Reply, SnapshotLine

ELEMENT_TIMEOUT = 20
ActionCall = Callable[[], Awaitable[Reply]]


class Driver:
    """Roles and names are regular expressions for the whole string, so `ok|Confirm.*` matches both releases."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    async def run_action(self, call: ActionCall, *, is_commit: bool = False) -> Reply:
        """Run `call`.

        Subclasses override this to record actions or inject faults. `is_commit` marks the saving action.
        """
        reply = await call()
        if reply.status != "landed":
            raise AssertionError(f"The action did not land:\n{reply.text}")
        return reply

    async def open_url(self, url: str) -> Reply:
        return await self.agent.open_url(url)

    async def find_ref(self, role: str, name: str, index: int = 0) -> str:
        """Wait until the page has the element, and return its ref."""
        deadline = time.monotonic() + ELEMENT_TIMEOUT
        while not (matches := find_matching_lines(page := await self.agent.take_snapshot(), role, name))[index:]:
            if time.monotonic() > deadline:
                raise LookupError(f"No {role} {name!r} in:\n{page.text}")
            await self.agent.act("wait")
        return str(matches[index].ref)

    async def click(self, role: str, name: str, index: int = 0, *, is_commit: bool = False) -> Reply:
        return await self.run_action(lambda: self._find_and_click(role, name, index), is_commit=is_commit)

    async def fill(self, role: str, name: str, value: object, index: int = 0) -> Reply:
        return await self.run_action(lambda: self._find_and_fill(role, name, value, index))

    async def perform_action(
        self, action: str, role: str, name: str, value: str | None = None, *, is_commit: bool = False
    ) -> Reply:
        return await self.run_action(lambda: self._find_and_act(action, role, name, value), is_commit=is_commit)

    async def _find_and_click(self, role: str, name: str, index: int) -> Reply:
        return await self.agent.click(await self.find_ref(role, name, index))

    async def _find_and_fill(self, role: str, name: str, value: object, index: int) -> Reply:
        return await self.agent.fill({await self.find_ref(role, name, index): value})

    async def _find_and_act(self, action: str, role: str, name: str, value: str | None) -> Reply:
        return await self.agent.act(action, await self.find_ref(role, name), value)


def find_matching_lines(page: Reply, role: str, name: str) -> list[SnapshotLine]:
    """A dropdown with no name goes by the text that it shows."""
    return [
        line
        for line in page.lines
        if line.ref and re.fullmatch(role, line.role)
        if re.fullmatch(name, line.name or (line.role == "combobox" and line.value) or "")
    ]


async def wait_until(condition: Callable[[], bool], timeout: float = 3) -> bool:
    """Poll `condition`, since a server gives no signal when it has stored data."""
    deadline = time.monotonic() + timeout
    while not (is_met := condition()) and time.monotonic() < deadline:
        await asyncio.sleep(0.1)
    return is_met
