"""Waiting for conditions on the browser's state, and running background tasks."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.errors import PageInterrupted
from surefoot.core import log


class Notifier:
    def __init__(self) -> None:
        self._waiters: set[asyncio.Future[None]] = set()
        self._tasks: set[asyncio.Task[Any]] = set()

    def notify_waiters(self, *_: object) -> None:
        """Make every waiter evaluate its condition again."""
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)

    async def wait_until(self, condition: Callable[[], object], timeout: float) -> bool:
        """Return whether `condition` became true within `timeout` seconds."""
        try:
            async with asyncio.timeout(max(timeout, 0)):
                while not condition():
                    waiter = asyncio.get_running_loop().create_future()
                    self._waiters.add(waiter)
                    try:
                        await waiter
                    finally:
                        self._waiters.discard(waiter)
        except TimeoutError:
            return bool(condition())
        return True

    def start_task[Result](self, coroutine: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Run `coroutine` as a task that notifies the waiters when it ends. Browser errors in it are not logged."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        return task

    def _on_task_done(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, PlaywrightError | PageInterrupted):
            log.log_event("error", "background work failed", error=type(error).__name__, work=task.get_coro())
        self.notify_waiters()

    def cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
