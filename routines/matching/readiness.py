"""Waits for a page that passes every check before it is ready: one with a skeleton, a stale list or an empty form."""

import time
from collections.abc import Mapping
from contextlib import suppress

from surefoot.actions.executor import ActionExecutor
from surefoot.browser import queries
from surefoot.browser.errors import DialogOpen
from surefoot.browser.probe_types import ElementMatch
from surefoot.core import templates
from surefoot.core.records import Page
from surefoot.routines.schema import text_patterns
from surefoot.routines.schema.routine import Step

_IDLE_TIMEOUT = 3.0
_FETCH_TIMEOUT = 10.0


class ReadinessWaiter:
    def __init__(self, executor: ActionExecutor, values: Mapping[str, str]) -> None:
        self._executor = executor
        self._values = values
        self._idle_after_action: object = None
        self._ready_state_key: object = None
        self._timed_out_work: list[str] = []
        """The work that was still pending when its wait timed out."""

    async def wait_for_data(self, step: Step) -> None:
        """Wait for spinners and very short work, at most once between two actions."""
        latest_action = self._executor.guard.latest_context
        if _depends_on_page_data(step) and self._idle_after_action is not latest_action:
            self._idle_after_action = latest_action
            await self._wait_until_idle(_IDLE_TIMEOUT, max_request_age=0.001, max_timer_delay=0.02, min_idle_time=0)

    async def wait_for_startup(self, elapsed: float) -> None:
        """Wait for an application that took `elapsed` seconds to show the element, because it is still initializing."""
        await self._wait_until_idle(min(elapsed, _IDLE_TIMEOUT), max_timer_delay=0.1)

    async def wait_for_loads(self) -> bool:
        """Wait for the requests and scripts that the page is loading. Return whether there were any."""
        return await self._wait_until_idle(_FETCH_TIMEOUT, max_timer_delay=0.1, min_idle_time=0)

    async def wait_for_unexpected_work(
        self, step: Step, page: Page, element: ElementMatch | None, start_time: float
    ) -> bool:
        """Wait for work that was not pending in the recording. Return whether the checks must run again.

        Work that starts after the page was ready for the step, as during an approval, is ignored.

        Only a fill, a toggle, a read, a pick or a step that needs approval waits. A request gets _FETCH_TIMEOUT.
        Streams and timers share _IDLE_TIMEOUT, and only for a read, a pick or a form with fewer filled fields than
        recorded.
        """
        tab = self._executor.browser.current_tab
        state_key = (step.id, self._executor.guard.latest_context, tab and tab.load_count)
        is_input_or_commit = step.action in ("fill", "type") or step.needs_approval or step.effect.toggle_state
        if self._ready_state_key == state_key or not (is_input_or_commit or _depends_on_page_data(step)):
            return False
        may_lack_data = _depends_on_page_data(step) or any(
            page.filled_field_count < pattern.filled_field_count for pattern in step.pages[:1]
        )
        unexpected_work, absent = self._diff_pending_work(step, page)
        for work in unexpected_work:
            is_fetch = work.startswith("/") and _get_path_group(work) not in map(_get_path_group, absent)
            timeout = _FETCH_TIMEOUT if is_fetch else _IDLE_TIMEOUT if may_lack_data else 0
            if (remaining_seconds := start_time + timeout - time.monotonic()) > 0:
                await queries.wait_for_work_end(
                    self._executor.browser, element.ref if element else None, work, remaining_seconds
                )
                self._idle_after_action = None
                await self.wait_for_data(step)
                return True
            if timeout:
                self._timed_out_work.append(templates.escape(work))
        self._ready_state_key = state_key
        return False

    def list_unusual_requests(self, page: Page) -> list[str]:
        """Return the paths of the open requests that outlasted their wait, and were not open in the recording."""
        return [
            work
            for work in page.pending_work
            if work.startswith("/") and templates.escape(work) in self._timed_out_work
        ]

    def _diff_pending_work(self, step: Step, page: Page) -> tuple[list[str], list[str]]:
        """Return the work that is pending now but was not in the recording, and the reverse."""
        pending, absent = list(page.pending_work), []
        recorded = [work for pattern in step.pages[:1] for work in pattern.pending_work]
        for expected in sorted([*self._timed_out_work, *recorded], key=lambda work: templates.WILDCARD in work):
            if match := next(
                (work for work in pending if text_patterns.matches_text(expected, work, self._values)), None
            ):
                pending.remove(match)
            elif expected in recorded:
                absent.append(expected)
        return pending, absent

    async def _wait_until_idle(self, timeout: float, **thresholds: float) -> bool:
        """Return whether the page was loading."""
        deadline, was_loading = time.monotonic() + timeout, False
        with suppress(DialogOpen):
            while time.monotonic() < deadline and await queries.poll_loading(
                self._executor.browser, None, **thresholds
            ):
                was_loading = True
        return was_loading


def _depends_on_page_data(step: Step) -> bool:
    return step.action == "read" or bool(step.list_end)


def _get_path_group(path: str) -> tuple[list[str], int]:
    """Return the prefix and length of `path`.

    A long poll's path may contain a session id, so only these are compared.
    """
    segments = path.split("/")
    return segments[:2], len(segments)
