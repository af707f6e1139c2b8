"""Waits for a text, or for the page to become idle."""

import time
from contextlib import suppress

from surefoot.actions.attempt import Attempt
from surefoot.actions.handlers import fill
from surefoot.browser import queries
from surefoot.browser.errors import PageInterrupted


async def wait_for_text(attempt: Attempt, input_value: fill.InputValue) -> None:
    """Wait for the text in any frame, across reloads. Without a text, wait until the page is idle."""
    browser, text, deadline = attempt.browser, input_value.display_text, time.monotonic() + attempt.action.timeout
    attempt.close()  # requests during a wait are not caused by the action
    attempt.evidence.page_before = await queries.read_page(browser)
    while (
        not attempt.evidence.is_satisfied
        and time.monotonic() < deadline
        and not attempt.tab.dialog
        and not attempt.tab.is_closed
    ):
        with suppress(PageInterrupted):
            if text:
                poll_timeout = 0.25 if len(attempt.tab.frames) > 1 else 1
                attempt.evidence.is_satisfied = await queries.wait_for_text(attempt.tab, text, poll_timeout)
            else:
                attempt.evidence.is_satisfied = not await queries.poll_loading(browser)
    attempt.evidence.expect, attempt.evidence.is_expectation_met = text or None, attempt.evidence.is_satisfied
    attempt.evidence.is_satisfied = True
