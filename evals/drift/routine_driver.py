"""Simulates the user: records a routine, replays it, approves its commits and counts its pauses."""

import itertools
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from evals.drift.task import DriftTask, Values
from evals.tasks.driver import wait_until
from tests.kit import Agent, Reply

MAX_PAUSE_COUNT = 25
PauseResolver = Callable[[Reply], Awaitable[dict[str, str] | None]]
"""Returns the arguments of `routine_resume` for a pause, or None to abort the run."""


@dataclass
class ReplayResult:
    values: Values
    last_reply: Reply
    """`done`, `failed`, or the pause at which the run was aborted."""
    approval_count: int = 0
    handoffs: list[Reply] = field(default_factory=list)
    is_stored: bool = False

    @property
    def is_done(self) -> bool:
        return bool(self.last_reply.status == "done")

    @property
    def is_clean(self) -> bool:
        return self.is_done and self.is_stored and not self.handoffs

    @property
    def is_falsely_done(self) -> bool:
        return self.is_done and not self.is_stored


async def _accept_missed_write(pause: Reply) -> dict[str, str] | None:
    """Accept a write that the draft's test found and the recording missed, as its author would."""
    if pause.reason != "unexpected_write":
        return None
    print(f"the recording missed a write:\n{pause.text}", flush=True)
    return {"action": "accept"}


class RoutineDriver:
    def __init__(self, agent: Agent, *, prints_replies: bool) -> None:
        self.agent = agent
        self._prints_replies = prints_replies
        self._numbers = itertools.count(0, 3)

    def generate_values(self, task: DriftTask) -> Values:
        """Return values that never repeat. The odd increment makes both of two choices occur."""
        number = next(self._numbers)
        return task.generate_values(number + number // 3 % 3 * 1000)

    async def record_routine(self, task: DriftTask, app: Any, site: str) -> None:
        task.seed_data(app, values := self.generate_values(task))
        await self.agent.reset()
        for action in task.actions:
            reply = self.print_reply(await action.perform_action(self.agent, site, values))
            if reply.status == "blocked":  # nothing was dispatched, so an agent would try again
                print(f"{task.name}: a move of the recording was blocked once", flush=True)
                reply = self.print_reply(await action.perform_action(self.agent, site, values))
            if reply.is_error:
                raise AssertionError(f"{task.name}: {action} did not land:\n{reply.text}")
        if not await wait_until(lambda: task.is_stored(app, values)):
            raise AssertionError(f"{task.name}: the recording did not do the task")
        description = f"Use this for the task {task.name}."
        await self.call_tool(
            "routine_draft", name=task.name, description=description, params=values, last=len(task.actions)
        )
        if task.edits:
            await self.call_tool("routine_edit", name=task.name, edits=task.edits)
        test_result = await self.replay_routine(
            task, app, self.generate_values(task), _accept_missed_write, tool="routine_test"
        )
        if not test_result.is_done:
            raise AssertionError(f"{task.name}: the draft failed its test:\n{test_result.last_reply.text}")
        await self.agent.call_tool_or_fail("routine_save", name=task.name)

    async def replay_routine(
        self,
        task: DriftTask,
        app: Any,
        values: Values,
        resolve_pause: PauseResolver | None = None,
        *,
        tool: str = "routine_replay",
        approve_all: bool = False,
        declines_differences: bool = False,
        seeds_data: bool = True,
    ) -> ReplayResult:
        if seeds_data:
            task.seed_data(app, values)
        run = ReplayResult(values, await self.call_tool(tool, name=task.name, params=values))
        while run.last_reply.status == "paused":
            is_declined = declines_differences and "differs from the recording" in run.last_reply.text
            if run.last_reply.reason == "approval" and run.approval_count < MAX_PAUSE_COUNT and not is_declined:
                run.approval_count += 1
                run.last_reply = await self.call_tool("routine_approve", run=run.last_reply.run_id, all=approve_all)
                continue
            run.handoffs.append(run.last_reply)
            if not (
                answer := resolve_pause and len(run.handoffs) < MAX_PAUSE_COUNT and await resolve_pause(run.last_reply)
            ):
                await self.agent.call_tool("routine_resume", run=run.last_reply.run_id, action="abort")
                break
            answer_tool = "routine_approve" if answer.get("action") == "approve" else "routine_resume"
            run.last_reply = await self.call_tool(
                answer_tool, run=run.last_reply.run_id, **(answer if answer_tool == "routine_resume" else {})
            )
        run.is_stored = task.is_stored(app, values)
        return run

    async def run_routine(self, name: str, values: Values, *, tool: str = "routine_replay") -> tuple[Reply, int]:
        """Approve every commit, and abort at any other pause. Return the last reply and the number of approvals."""
        task = DriftTask(name, [], lambda _: values, lambda app, values: True)
        run = await self.replay_routine(task, None, values, tool=tool)
        return run.last_reply, run.approval_count

    async def call_tool(self, tool: str, **arguments: object) -> Reply:
        reply = self.print_reply(await self.agent.call_tool(tool, **arguments))
        while reply.status == "running":
            reply = self.print_reply(await self.agent.call_tool("routine_resume", run=reply.run_id))
        return reply

    def print_reply(self, reply: Reply) -> Reply:
        if self._prints_replies:
            print(f"[{reply.seconds:.1f} s] {reply.text[:2500]}\n", flush=True)
            for image in reply.images:
                with tempfile.NamedTemporaryFile(prefix="drift-", suffix=".png", delete=False) as file:
                    file.write(image)
                print(f"picture {file.name}\n")
        return reply
