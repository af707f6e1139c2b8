"""Checks whether an action caused the text or URL in its `expect` argument."""

import re
import time
from contextlib import suppress

from surefoot.actions.model import Evidence
from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.browser.errors import PageInterrupted
from surefoot.core.text import collapse_whitespace

EXPECT_TIMEOUT = 5.0


async def wait_for_expectation(browser: Browser, evidence: Evidence, expect: str) -> None:
    """Wait for `expect`, and set `evidence.is_expectation_met`.

    Text that was on the page before must be rendered again.
    """
    expected_text = collapse_whitespace(expect).lower()
    url_pattern = ".*".join(map(re.escape, expect.strip().split("*")))
    new_texts = [line.name for line in evidence.lines] + [line.value for line in evidence.lines] + evidence.alerts
    is_in_changes = any(expected_text in text.lower() for text in [*new_texts, " ".join(new_texts)])
    was_present = expected_text in collapse_whitespace(evidence.page_before.text).lower() and not evidence.has_loaded
    has_activity = evidence.has_external_effect or any(
        change.long_timer_delays or change.effects or change.is_only_busy for change in evidence.changes
    )
    deadline = time.monotonic() + (EXPECT_TIMEOUT if has_activity else 0)
    with suppress(PageInterrupted):
        while True:
            tab = await browser.get_current_tab()
            has_navigated = tab.url != evidence.page_before.url or evidence.has_loaded
            evidence.is_expectation_met = is_in_changes or bool(
                re.search(r"[/#?]", expect) and has_navigated and re.search(url_pattern, tab.url)
            )
            if not evidence.is_expectation_met and not was_present:
                evidence.is_expectation_met = await queries.wait_for_text(tab, expect, 0)
            if evidence.is_expectation_met or time.monotonic() > deadline or not await queries.poll_loading(browser):
                break
        if evidence.is_expectation_met and not is_in_changes:
            evidence.page_after = await queries.read_page(browser)
