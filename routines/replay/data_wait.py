"""Waits until a page has the data that a step relied on when it was recorded."""

import time
from collections.abc import Sequence
from contextlib import suppress

from surefoot.actions.executor import ActionExecutor
from surefoot.browser import queries
from surefoot.browser.errors import PageInterrupted
from surefoot.core.observations import DataSource
from surefoot.routines.matching.data_check import find_missing_data

DATA_TIMEOUT = 30.0
"""Seconds to wait for a request that is still open, or for a message on a socket."""
RETRY_TIMEOUT = 10.0
"""Seconds to wait for a busy page to send a request, or to repeat a failed one."""


async def wait_for_data(action_executor: ActionExecutor, recorded: Sequence[DataSource], *, is_read: bool) -> str:
    """Return what is still missing, or "" once the page has received the data of the `recorded` sources."""
    if not any(source.supplies_value or (is_read and source.succeeded) for source in recorded):
        return ""
    start_time, has_waited, is_idle = time.monotonic(), False, False
    with suppress(PageInterrupted):
        while missing := find_missing_data(
            recorded, *await action_executor.read_sources(wait=has_waited), is_read=is_read
        ):
            timeout = DATA_TIMEOUT if missing.may_arrive else 0 if is_idle else RETRY_TIMEOUT
            if time.monotonic() > start_time + timeout:
                return missing.detail
            is_idle = not missing.may_arrive and not await queries.poll_loading(action_executor.browser)
            has_waited = True
        if has_waited:
            # The page renders its data a task or a frame later.
            await queries.poll_loading(action_executor.browser, min_idle_time=0.05)
    return ""
