"""A progress bar on standard error for the records of a loop or an extraction."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from surefoot.routines import events

_REFRESH_INTERVAL = 0.2


class ProgressBar:
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._is_suspended = False

    @asynccontextmanager
    async def follow_progress(self, get_progress: Callable[[], events.Progress]) -> AsyncIterator[None]:
        task = asyncio.create_task(self._refresh_forever(get_progress))
        try:
            yield
        finally:
            task.cancel()
            self._hide_bar()

    @asynccontextmanager
    async def suspend(self) -> AsyncIterator[None]:
        """Hide the bar for the duration of a prompt."""
        self._is_suspended = True
        self._hide_bar()
        try:
            yield
        finally:
            self._is_suspended = False

    async def _refresh_forever(self, get_progress: Callable[[], events.Progress]) -> None:
        description = ""
        while True:
            progress = get_progress()
            if progress.description != description:
                self._hide_bar()
            if (description := progress.description) and not self._is_suspended:
                bar = self._bar or self._show_bar()
                counts = progress.format_counts()
                bar.update(
                    bar.task_ids[0],
                    completed=progress.completed_count,
                    total=progress.total_count,
                    description=counts,
                    refresh=True,
                )
            await asyncio.sleep(_REFRESH_INTERVAL)

    def _show_bar(self) -> Progress:
        columns = (BarColumn(), TextColumn("{task.description}", markup=False), TimeRemainingColumn())
        self._bar = Progress(
            *columns,
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._bar.add_task("", total=None)
        self._bar.start()
        return self._bar

    def _hide_bar(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None
