"""Runs one task as an agent would, and judges it by what the page posts."""

import json
from typing import Literal

from evals.widgets.libraries import LibraryApp
from evals.widgets.tasks import CELL_ROWS, Task, Value
from tests.kit import Agent, Reply, SnapshotLine
from tests.kit.routines import RoutineClient

type Outcome = Literal["right", "failed", "false success", "wrong"]
"""`failed` needed help, `false success` is a `landed` that set another value, and `wrong` is a replay that sent one."""

_ROLE_ORDER = ("combobox", "group", "radiogroup", "textbox", "searchbox", "spinbutton", "slider", "switch", "grid")


class TrialEnded(Exception):
    def __init__(self, outcome: Outcome, detail: object) -> None:
        super().__init__(str(detail))
        self.outcome = outcome


class Trial:
    def __init__(self, agent: Agent, app: LibraryApp, task: Task) -> None:
        self._agent, self._app, self._task = agent, app, task
        self.stage = "by hand"

    async def run_trial(self, *, replays: bool) -> None:
        """Raise TrialEnded unless every stage is right with no help."""
        task, url = self._task, f"{self._app.url}/index.html?widget={self._task.widget or self._task.name}"
        routine = await RoutineClient.start_recording(self._agent, url)
        if task.method == "absent":
            return await self._check_absent_values()
        await self._set_value(task.values[0])
        if (saved_value := await self._save_form()) != self._get_expected_value(0):
            raise TrialEnded("false success", f"the page holds {saved_value!r}")
        if not replays:
            return None
        self.stage = "test"
        await routine.create_draft(**self._build_parameters(0))
        _require_status(await routine.test_draft(), "done")
        await self._agent.call_tool_or_fail("routine_save", name=routine.name)
        for index in (1, 2):
            self.stage = f"replay {index}"
            await self._replay(routine, index)
        return None

    async def _replay(self, routine: RoutineClient, index: int) -> None:
        self._app.saved_values.clear()
        reply = await routine.replay(**self._build_parameters(index))
        needs_review = "differs from the recording" in reply
        if reply.reason == "approval" and not needs_review:
            reply = await routine.approve(reply)
        if reply.status == "paused":
            await routine.resume(reply, "abort")
        if (self._app.saved_values or reply.status == "done") and self._app.saved_values != [
            self._get_expected_value(index)
        ]:
            raise TrialEnded("wrong", f"the page posted {self._app.saved_values!r}")
        _require_status(reply, "done")

    async def _check_absent_values(self) -> None:
        for value in self._task.values:
            if (reply := await self._agent.fill({await self._find_widget_ref(): value})).status == "landed":
                raise TrialEnded("false success", reply)
        if saved_value := await self._save_form():
            raise TrialEnded("wrong", f"the page holds {saved_value!r}")

    async def _set_value(self, value: Value) -> None:
        agent, task = self._agent, self._task
        if task.method in ("fill", "cell"):
            ref = await self._find_cell_ref() if task.method == "cell" else await self._find_widget_ref()
            _require_status(await agent.fill({ref: value}), "landed")
            return
        is_day = task.method == "click_day"
        _require_status(await agent.click(await self._find_widget_ref(is_opener=is_day)), "landed")
        text = "17" if is_day else str(value)  # the `date` widget opens at the month of the first value
        lines = [line for line in (await agent.take_snapshot(find=text)).lines if line.ref and text in line.name]
        if not (lines := [line for line in lines if line.role not in ("row", "listitem")]):
            raise TrialEnded("failed", f"no ref for {text}")
        _require_status(await agent.click(min(lines, key=lambda line: len(line.name)).ref), "landed")

    async def _find_widget_ref(self, *, is_opener: bool = False) -> str:
        """Return the ref of the line that an agent would take for the widget, which follows the Reference field."""
        page = await self._agent.take_snapshot()
        names = [line.name for line in page.lines]
        start_index = len(names) - names[::-1].index("Reference")
        lines = [line for line in page.lines[start_index:] if line.ref and line.name != "Save"]
        if is_opener and any(line.role == "spinbutton" for line in lines):
            lines = [line for line in lines if line.role == "button"]
        if not lines:
            raise TrialEnded("failed", page)

        def rank_line(line: SnapshotLine) -> tuple[bool, int]:
            role_index = _ROLE_ORDER.index(line.role) if line.role in _ROLE_ORDER else len(_ROLE_ORDER)
            return "Choice" not in line.name, role_index

        return str(min(lines, key=rank_line).ref)

    async def _find_cell_ref(self) -> str:
        page = await self._agent.take_snapshot(find=CELL_ROWS[self._task.widget][0])
        for line in page.lines:
            if line.ref and f'[column="{self._task.column}"]' in line.suffix:
                return line.ref
        raise TrialEnded("failed", page)

    async def _save_form(self) -> object:
        self._app.saved_values.clear()
        _require_status(await self._agent.click(await self._agent.find_ref("button", "Save")), "landed")
        return self._app.saved_values[0]

    def _get_expected_value(self, index: int) -> object:
        task, value = self._task, self._task.values[index]
        if task.method == "cell":
            return [CELL_ROWS[task.widget][index], task.column, value]
        return sorted(value) if isinstance(value, list) else value

    def _build_parameters(self, index: int) -> dict[str, str]:
        task, value = self._task, self._task.values[index]
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return {"choice": text} | ({"part": CELL_ROWS[task.widget][index]} if task.method == "cell" else {})


def _require_status(reply: Reply, status: str) -> None:
    if reply.status != status:
        raise TrialEnded("failed", reply.text)
