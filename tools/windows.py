"""The extra windows in which a session's user is asked something. One outlasts the tool call that opened it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any


class UserWindows:
    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[Any]] = {}

    async def wait_for_window[Answer](
        self, name: str, open_window: Callable[[], Coroutine[Any, Any, Answer]], timeout: float
    ) -> asyncio.Task[Answer] | None:
        """Start `open_window`, unless the window `name` is open or its answer is unreported.

        Return its finished task, or None after `timeout` seconds. An error of the task is raised.
        """
        task = self._tasks.get(name) or self._tasks.setdefault(name, asyncio.create_task(open_window()))
        await asyncio.wait([task], timeout=timeout)
        if not task.done():
            return None
        self._tasks.pop(name, None)
        task.result()
        return task

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
