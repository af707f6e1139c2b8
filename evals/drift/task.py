"""A task as a list of actions. Each action identifies its element on every release, which answers an element pause."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evals.tasks.driver import ELEMENT_TIMEOUT, find_matching_lines
from tests.kit import Agent, Reply, SnapshotLine

Values = Mapping[str, str]


@dataclass(frozen=True)
class TaskAction:
    """`role` and `name` are regular expressions. Any string may contain a `{parameter}` placeholder."""

    action: str
    role: str = ""
    name: str = ""
    value: str | None = None
    index: int = 0
    row: str = ""
    """The name of the next snapshot line or of one in the same row, or part of the name of an ancestor line."""
    search_text: str = ""
    """The `find` argument of the snapshot, for an element that a snapshot of the whole page omits."""
    css: str = ""
    """The same element on the newest release, for the mutations. `CSS @ TEXT` keeps those that contain the text."""
    is_in_row: bool = False
    """Whether other rows or cards have an equivalent element."""

    async def find_ref(self, agent: Agent, values: Values) -> str:
        """Wait until the page has the element, and return its ref."""
        name = self.name.format(**{key: re.escape(text) for key, text in values.items()})
        deadline = time.monotonic() + ELEMENT_TIMEOUT
        while True:
            page = await agent.take_snapshot(find=self.search_text.format(**values) or None)
            matches = [
                line
                for line in find_matching_lines(page, self.role, name)
                if self._is_in_expected_row(line, page, values)
            ]
            if matches[self.index :]:
                return str(matches[self.index].ref)
            if time.monotonic() > deadline:
                raise LookupError(f"No {self.role} {name!r} in:\n{page.text}")
            await agent.act("wait")

    def _is_in_expected_row(self, line: SnapshotLine, page: Reply, values: Values) -> bool:
        row, following_lines = self.row.format(**values), page.lines[page.lines.index(line) + 1 :]
        parent = line.ancestors[-1] if line.ancestors and line.ancestors[-1].role == "row" else None
        cells = [other for other in page.lines if other.ancestors and other.ancestors[-1] is parent]
        return (
            not row
            or bool(line.has_ancestor_text(row))
            or any(other.name == row for other in (*following_lines[:1], *cells))
        )

    async def perform_action(self, agent: Agent, site: str, values: Values) -> Reply:
        value = self.value and self.value.format(**values)
        if self.action == "open":
            return await agent.open_url(f"{site}{value}")
        ref = await self.find_ref(agent, values) if self.role else None
        if self.action == "read":
            return await agent.call_tool("read", ref=ref, name=value)
        if self.action == "click":
            return await agent.click(ref)
        return await (agent.fill({ref: value}) if self.action == "fill" else agent.act(self.action, ref, value))


@dataclass(frozen=True)
class DriftTask:
    name: str
    actions: Sequence[TaskAction]
    generate_values: Callable[[int], Values]
    """Returns different parameter values for each number."""
    is_stored: Callable[[Any, Values], bool]
    """Returns whether the app's data shows the task as done."""
    seed_data: Callable[[Any, Values], object] = lambda app, values: None
    edits: Sequence[Mapping[str, object]] = field(default_factory=list)
    """The draft's hints that an author would apply."""
    expected_approval_count: int = 1
    """The number of its effects that a user would expect to approve."""


def generate_name(number: int) -> str:
    """Return a name with no digits, whose length varies with `number`."""
    syllables = ["ba", "ke", "li", "mor", "nu", "pra", "sti", "to", "vel", "zan"]
    return ("o" + "".join(syllables[int(digit)] for digit in f"{number:02}")).capitalize()
