"""Waits for the timers that a task's last action leaves running, because one of them may still send a write."""

import time
from contextlib import suppress

from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import ActionResult
from surefoot.browser import queries
from surefoot.browser.errors import PageInterrupted

MAX_TIMER_DELAY = 3.0
_MARGIN = 0.1
_FADE_OUT_TIMEOUT = 1.0


def _filter_short_delays(timer_delays: list[float]) -> list[float]:
    return [delay for delay in timer_delays if delay <= MAX_TIMER_DELAY]


def compute_timer_timeout(timer_delays: list[float], toast_delay: float | None = None) -> float:
    """Return the seconds to wait for the timers in `timer_delays` that are at most MAX_TIMER_DELAY.

    One timer equal to `toast_delay` is excluded: the recording showed that it only dismisses a notification.
    """
    short_delays = _filter_short_delays(timer_delays)
    if toast_delay in short_delays:
        short_delays.remove(toast_delay)
    return max(short_delays) + _MARGIN if short_delays else 0


async def wait_for_trailing_timers(
    executor: ActionExecutor, result: ActionResult, end_time: float, write_count: int
) -> None:
    """Wait for the timers of a live action that ended at `end_time` with `write_count` writes.

    If its only timer dismissed its messages and sent nothing, set `toast_delay` in its entry.
    """
    browser, evidence = executor.browser, result.evidence
    short_delays = _filter_short_delays(evidence.timer_delays)
    if not short_delays or not (tab := browser.current_tab):
        return
    load_count = tab.load_count
    await browser.notifier.wait_until(
        lambda: tab.is_closed or tab.load_count != load_count,
        end_time + compute_timer_timeout(short_delays) - time.monotonic(),
    )
    message_texts = [
        message.text
        for change in evidence.changes
        for message in change.messages
        if message.text in evidence.page_after.text
    ]
    deadline = time.monotonic() + _FADE_OUT_TIMEOUT
    with suppress(PageInterrupted):
        while message_texts and len(short_delays) == 1 and not tab.is_closed and time.monotonic() < deadline:
            page = await queries.read_page(browser)
            if page.url == evidence.page_after.url and not any(text in page.text for text in message_texts):
                result.entry.effect.toast_delay = short_delays[0] if len(evidence.writes) == write_count else None
                executor.journal.update_entry(result.entry_id, result.entry)
                return
            if not await queries.poll_loading(browser, max_timer_delay=_FADE_OUT_TIMEOUT, min_idle_time=0.05):
                return
