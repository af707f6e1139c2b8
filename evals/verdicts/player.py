"""The observations and actions available to a MiniWoB++ policy."""

import re

from evals.tasks.driver import find_matching_lines
from evals.verdicts.verdict_statistics import RecordingDriver
from tests.kit import Reply, SnapshotLine


class Player(RecordingDriver):
    page: Reply
    text: str
    """The page's text, as the `read` tool returns it."""
    goal: str

    async def start_episode(self, url: str) -> None:
        self.page = await self.open_url(url)
        self.text = await self.read_text()
        self.goal = self.text.split("\n")[0]

    async def read_text(self, line: SnapshotLine | None = None) -> str:
        rows = (await self.agent.call_tool_or_fail("read", ref=line and line.ref)).text.split("\n")
        return "\n".join(Reply(f"- text {row}").lines[0].name for row in rows)

    async def refresh_snapshot(self) -> None:
        self.page = await self.agent.take_snapshot()

    def match_goal(self, pattern: str) -> tuple[str, ...]:
        if not (match := re.search(pattern, self.goal)):
            raise LookupError(f"No {pattern!r} in {self.goal!r}")
        return match.groups()

    @property
    def quoted_texts(self) -> list[str]:
        return re.findall(r'"(.*?)"', self.goal)

    def find_all(self, role: str, name: str | None = None) -> list[SnapshotLine]:
        return find_matching_lines(self.page, role, ".*" if name is None else re.escape(name))

    def find_by_hint(self, hint: str) -> list[SnapshotLine]:
        return [line for line in self.page.lines if re.search(rf'hint="[^"]*{re.escape(hint)}', line.suffix)]

    def get_lines_after(self, line: SnapshotLine) -> list[SnapshotLine]:
        return self.page.lines[self.page.lines.index(line) + 1 :]

    async def click_line(self, line: SnapshotLine) -> Reply:
        reply = await self.run_action(lambda: self.agent.click(line.ref))
        await self.refresh_snapshot()
        return reply

    async def fill_line(self, line: SnapshotLine, value: object) -> None:
        await self.run_action(lambda: self.agent.fill({line.ref: value}))
        await self.refresh_snapshot()

    async def act_on_line(self, action: str, line: SnapshotLine, value: str | None = None) -> None:
        await self.run_action(lambda: self.agent.act(action, line.ref, value))
        await self.refresh_snapshot()

    async def submit_form(self, *values: object) -> None:
        """Fill the last fields with `values`, and click the last button."""
        for line, value in zip(reversed(self.find_all("textbox|spinbutton")), reversed(values), strict=False):
            await self.fill_line(line, value)
        await self.click_line((self.find_all("button") or self.find_all("clickable"))[-1])
