"""Before a draft is made, waits for what the latest actions have yet to send or receive.

A write can wait behind an undo timer or in an outbox. A recording without it would replay with no approval.
"""

import time
from collections.abc import Sequence

from surefoot.actions.evidence import write_inference
from surefoot.actions.evidence.messages import list_late_messages
from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import ActionResult
from surefoot.actions.writes.guard import QUEUE_GAP
from surefoot.browser import queries
from surefoot.routines.recording import trailing_timers

MAX_TIMER_DELAY = 30.0
MAX_LOOP_PERIOD = 15.0
JOB_RESULT_TIMEOUT = 8.0
_MARGIN = 0.3
_PRESS_ACTIONS = ("click", "double_click", "click_at", "press", "dialog", "drag")


def list_undo_timers(result: ActionResult) -> list[float]:
    """Return the delays, in seconds, of the long timers of a press that has sent no write."""
    if result.evidence.all_writes or result.entry.action not in _PRESS_ACTIONS:
        return []
    return [
        delay for delay in result.evidence.timer_delays if trailing_timers.MAX_TIMER_DELAY < delay <= MAX_TIMER_DELAY
    ]


async def list_loop_periods(executor: ActionExecutor, result: ActionResult) -> list[float]:
    """Return the periods, in seconds, of the page's loops, if one of them may yet send the work of `result`."""
    evidence, action = result.evidence, result.entry.action
    is_confirmed = action in _PRESS_ACTIONS and (
        write_inference.shows_confirmation(evidence) or write_inference.removes_row(evidence)
    )
    if evidence.all_writes or evidence.dialog or not (is_confirmed or action in ("fill", "type")):
        return []
    periods = await queries.read_loop_periods(executor.browser) if executor.browser.is_running else []
    return [period for period in periods if period <= MAX_LOOP_PERIOD]


async def wait_for_deferred_writes(executor: ActionExecutor, actions: Sequence[tuple[ActionResult, float]]) -> None:
    """`actions` are the live actions on the current document, each with the monotonic time at which it ended."""
    deadline = time.monotonic() + MAX_TIMER_DELAY + _MARGIN
    for result, end_time in actions:
        evidence, is_last = result.evidence, result is actions[-1][0]
        is_confirmed = write_inference.shows_confirmation(evidence) or write_inference.removes_row(evidence)
        timers = list_undo_timers(result) if is_last or is_confirmed else []
        delays = [*timers, *(await list_loop_periods(executor, result) if is_last else ())]
        if delays:
            timeout = min(end_time + max(delays) + _MARGIN, deadline) - time.monotonic()
            await executor.browser.notifier.wait_until(lambda evidence=evidence: evidence.all_writes, timeout)  # type: ignore[misc]
        if result.entry.observation and not evidence.all_writes:
            result.entry.observation.idle_timers = timers
    if actions:
        await _wait_for_queue(executor, actions[-1][0], deadline)
        await _wait_for_result(executor, *actions[-1], deadline)


async def _wait_for_queue(executor: ActionExecutor, result: ActionResult, deadline: float) -> None:
    """Wait until a queue that has delivered a write of `result` has been idle for QUEUE_GAP."""
    writes, count = result.evidence.queued_writes, 0
    while len(writes) > count and time.monotonic() < deadline:
        count = len(writes)
        await executor.browser.notifier.wait_until(lambda count=count: len(writes) > count, QUEUE_GAP)  # type: ignore[misc]


async def _wait_for_result(executor: ActionExecutor, result: ActionResult, end_time: float, deadline: float) -> None:
    """Wait for the response to a deferred write, for a download, and for the message that a queued job ends with."""
    evidence = result.evidence

    def is_finished() -> bool:
        writes = [write for write in evidence.all_writes if write.state == "pending" and write.method != "WS"]
        return not writes and all(download.is_done for download in evidence.downloads)

    if not is_finished() or evidence.downloads:
        await executor.browser.notifier.wait_until(is_finished, min(JOB_RESULT_TIMEOUT, deadline - time.monotonic()))
        executor.update_verdict(result)
    observation = result.entry.observation
    if not observation or not any(write.status == 202 for write in evidence.writes) or evidence.dialog:
        return
    job_deadline = min(end_time + JOB_RESULT_TIMEOUT, deadline)
    while (
        page := await queries.read_page(executor.browser)
    ).text == evidence.page_after.text and time.monotonic() < job_deadline:
        if not await queries.poll_loading(executor.browser, max_timer_delay=JOB_RESULT_TIMEOUT):
            break
    if page.text != evidence.page_after.text and (messages := list_late_messages(evidence.page_after, page)):
        observation.messages, observation.job_seconds = messages, time.monotonic() - end_time
