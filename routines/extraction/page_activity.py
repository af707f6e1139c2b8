"""Waits for a page's requests, and tells which of them have failed."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from surefoot.actions.executor import ActionExecutor
from surefoot.browser import queries
from surefoot.browser.errors import PageGone
from surefoot.core.observations import DataSource
from surefoot.core.text import quote
from surefoot.routines.schema import text_patterns
from surefoot.routines.schema.routine import PagePattern

REQUEST_TIMEOUT = 30.0
IDLE_TIMEOUT = 6.0
"""The seconds to wait for timers, spinners and animations, which some pages never stop."""
_BRIEF_IDLE_TIMEOUT = 1.0


class PageActivity:
    def __init__(
        self, executor: ActionExecutor, recorded_sources: Iterable[DataSource] = (), pages: Sequence[PagePattern] = ()
    ) -> None:
        """A request that was open on the recorded one of `pages` is not awaited."""
        self.sources = {source.name: source for source in recorded_sources}
        """Each source that the recording or this reader has seen, as successful if it ever was."""
        self._open_requests = [work for page in pages[:1] for work in page.pending_work]
        self._executor = executor
        self._failed_names: list[str] = []
        self._pending_names: list[str] = []
        self._is_restless = False

    async def wait_until_idle(self, *, is_final: bool, request_timeout: float = REQUEST_TIMEOUT) -> None:
        """Wait for open requests and imminent changes. With `is_final`, also for timers and a quiet period."""
        start_time, has_waited = time.monotonic(), False
        idle_timeout = IDLE_TIMEOUT if is_final else 0 if self._is_restless else _BRIEF_IDLE_TIMEOUT
        max_timer_delay, min_idle_time = (5.5, 0.3) if is_final else (0.02, 0)
        idle_deadline = start_time + idle_timeout
        while True:
            await self._read_requests(wait=has_waited and bool(self._pending_names))
            has_waited = True
            if self._pending_names:
                if time.monotonic() > start_time + request_timeout:
                    return None
                idle_deadline = time.monotonic() + idle_timeout
            elif time.monotonic() > idle_deadline:
                self._is_restless = True
                return None
            elif not await queries.poll_loading(
                self._executor.browser,
                max_request_age=0.001,
                max_timer_delay=max_timer_delay,
                min_idle_time=min_idle_time,
            ):
                return await self._read_requests(wait=False) if is_final else None

    def accept_requests(self) -> None:
        """Ignore the open requests and the new failures from now on, since the list has rows despite them."""
        self._open_requests += [name.replace("*", "{{*}}") for name in self._pending_names]
        self._pending_names = []
        self.accept_failures()

    def accept_failures(self) -> None:
        for name in self._failed_names:
            self.sources.setdefault(name, DataSource(name=name, succeeded=False))

    def describe_missing_data(self) -> str:
        """Return a description of a request that is open or has failed, and that has not been accepted, or ""."""
        if self._pending_names:
            return f"the page's request for {quote(self._pending_names[0], 100)} has not been answered"
        failed = [name for name in self._failed_names if name not in self.sources or self.sources[name].succeeded]
        return f"the page's request for {quote(failed[0], 100)} failed" if failed else ""

    async def _read_requests(self, *, wait: bool) -> None:
        with suppress(PageGone):
            sources, pending_names = await self._executor.read_sources(wait=wait)
            self.sources |= {source.name: source for source in sources if source.succeeded}
            self._failed_names = [source.name for source in sources if not source.succeeded]
            self._pending_names = [
                name
                for name in sorted(pending_names)
                if name.startswith("/")
                and not any(text_patterns.matches_text(pattern, name, {}) for pattern in self._open_requests)
            ]
