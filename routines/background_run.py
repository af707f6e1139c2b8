"""Executes a run as a task of the server, so that it outlives the tool call that started it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Protocol

from surefoot.core.errors import SurefootError
from surefoot.routines.events import Answer, Ask, Pause, Progress, Result

type ProgressCallback = Callable[[int, int | None, str | None], Awaitable[None]]
_PROGRESS_INTERVAL = 0.5


class Runnable(Protocol):
    """A single run, a batch or a live extraction."""

    id: str
    result: Result

    @property
    def progress(self) -> Progress: ...

    def build_screenshot_comparison(self, pause: Pause) -> bytes | None: ...

    async def run(self) -> Result: ...


class BackgroundRun:
    def __init__(self, create_runner: Callable[[Ask], Runnable], previous_runs: Sequence[BackgroundRun] = ()) -> None:
        """The runs in `after` are stopped before this one starts."""
        self.runner = create_runner(self._request_answer)
        self.id = self.runner.id
        self.pause: Pause | None = None
        self.shown_pause: Pause | None = None
        """The latest pause that was returned to a caller. No other can be answered."""
        self.pause_count = 0
        """The number of pauses so far."""
        self.is_awaited = False
        """Whether a tool call is waiting for the user's answer."""
        self._answer: asyncio.Future[Answer] | None = None
        self._is_idle = asyncio.Event()
        self._task = asyncio.create_task(self._start_runner([run for run in previous_runs if not run.has_ended]))
        self._task.add_done_callback(lambda _: self._is_idle.set())

    @property
    def has_ended(self) -> bool:
        return self._task.done()

    def add_success_callback(self, callback: Callable[[], object]) -> None:
        """Call `callback` if the run ends in the state `done`."""
        self._task.add_done_callback(lambda _: self.runner.result.state == "done" and callback())

    async def wait_for_pause_or_result(
        self, timeout: float, report_progress: ProgressCallback
    ) -> Pause | Result | None:
        """Return the next pause or the result, or None if there is neither after `timeout` seconds."""
        reported, offset = Progress(-1, None), 0
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not (self.pause or self.has_ended):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_PROGRESS_INTERVAL):
                            await self._is_idle.wait()
                    if not self._is_idle.is_set() and (progress := self.runner.progress) != reported:
                        # MCP requires the count to increase, also where a loop follows an extraction.
                        if (
                            progress.description != reported.description
                            or progress.completed_count < reported.completed_count
                        ):
                            offset += reported.completed_count + 1
                        elif progress.completed_count == reported.completed_count:
                            continue
                        reported, total = progress, progress.total_count
                        await report_progress(
                            offset + progress.completed_count,
                            total and offset + total,
                            progress.format_counts() or None,
                        )
        self.shown_pause = self.pause
        if self.has_ended:
            return self.runner.result if self._task.cancelled() else self._task.result()
        return self.pause

    def require_pause(self) -> Pause:
        """Return the pause that can be answered. Raise SurefootError if there is none."""
        if self.has_ended:
            raise SurefootError(f"The run {self.id} is over ({self.runner.result.state}), so nothing was sent.")
        if not self.pause or self.pause is not self.shown_pause:
            raise SurefootError(
                f"Run {self.id} is no longer at that pause. Call routine_resume with no action to get its state."
            )
        return self.pause

    def answer_pause(self, answer: Answer) -> None:
        pause = self.require_pause()
        if answer.word not in pause.answers:
            raise SurefootError(f"{answer.word} does not answer reason={pause.reason}. Use {', '.join(pause.answers)}.")
        self.answer_as_user(pause, answer)

    def answer_as_user(self, pause: Pause, answer: Answer) -> None:
        """Answer `pause`, which the user has been shown, unless the run has left it."""
        if self.pause is pause and self._answer:
            self.pause = None
            self._is_idle.clear()
            self._answer.set_result(answer)

    async def wait_for_answer(self, timeout: float | None = None) -> None:
        """Wait until the current pause has been answered, or the run has ended."""
        if self.pause and self._answer:
            self.is_awaited = True
            try:
                await asyncio.wait([self._answer], timeout=timeout)
            finally:
                self.is_awaited = False

    async def cancel_run(self) -> None:
        """Cancel the run. An action in progress still completes, and a commit's outcome stays unknown."""
        self._task.cancel()
        await asyncio.wait([self._task])
        self.pause = None

    async def _start_runner(self, previous_runs: list[BackgroundRun]) -> Result:
        while previous_runs:
            await previous_runs.pop().cancel_run()
        return await self.runner.run()

    async def _request_answer(self, pause: Pause) -> Answer:
        self._answer = asyncio.get_running_loop().create_future()
        self.pause, self.pause_count = pause, self.pause_count + 1
        self._is_idle.set()
        return await self._answer
