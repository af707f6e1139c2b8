"""Captures what a page shows and what has failed in it, with secrets masked."""

import asyncio
from collections.abc import Sequence

from surefoot.actions import snapshot_text
from surefoot.browser import queries, screenshots
from surefoot.browser.browser import Browser
from surefoot.browser.errors import DialogOpen, PageInterrupted
from surefoot.core.errors import SurefootError
from surefoot.core.masking import get_recent_values
from surefoot.core.storage.evidence_log import PageEvidence
from surefoot.core.text import quote
from surefoot.core.urls import format_url

MAX_SNAPSHOT_CHARACTERS = 20_000
CAPTURE_TIMEOUT = 8.0
_MAX_SEARCHED_CHARACTERS = 5_000_000


async def take_masked_screenshot(browser: Browser, snapshot_lines: Sequence[str], *, is_jpeg: bool = False) -> bytes:
    """Return a screenshot with secrets painted over. `snapshot_lines` supply the values of fields."""
    text, _, _ = await queries.read_text(browser, "", _MAX_SEARCHED_CHARACTERS)
    secret_values = browser.vault.find_redacted_values("\n".join([text, *snapshot_lines]))
    return await screenshots.capture_viewport(browser, list({*secret_values, *get_recent_values()}), is_jpeg=is_jpeg)


def list_page_problems(browser: Browser) -> tuple[list[str], list[str]]:
    """Return the console errors and the failed requests of the current page, redacted and quoted."""
    if not (tab := browser.current_tab):
        return [], []
    requests = (
        f"{format_url(request.url)} {request.status or request.error}" for request in tab.problems.failed_requests
    )
    errors = [quote(browser.vault.redact(message), 400) for message in tab.problems.console_errors]
    return errors, list(dict.fromkeys(map(browser.vault.redact, requests)))


async def capture_evidence(browser: Browser, refs: list[str]) -> tuple[PageEvidence, bytes | None]:
    """Return what can be captured of the current page, and the boxes of `refs`. No browser or tab is started."""
    evidence, screenshot = PageEvidence(), None
    evidence.console_errors, evidence.failed_requests = list_page_problems(browser)
    if not browser.is_running or not browser.current_tab or browser.current_tab.is_closed:
        evidence.problem = "no page was open"
        return evidence, None
    try:
        async with asyncio.timeout(CAPTURE_TIMEOUT):
            snapshot, evidence.boxes = await asyncio.gather(
                queries.take_snapshot(browser, MAX_SNAPSHOT_CHARACTERS, has_refs=False),
                screenshots.measure_boxes(browser, refs),
            )
            lines, _ = snapshot_text.format_lines_within_limit(snapshot.lines, MAX_SNAPSHOT_CHARACTERS)
            lines.insert(0, f"page {format_url(snapshot.url)} {quote(snapshot.title, 120)}")
            evidence.snapshot_lines = browser.vault.redact("\n".join(lines)).split("\n")
            screenshot = await take_masked_screenshot(browser, lines, is_jpeg=True)
    except DialogOpen as dialog:
        evidence.problem = f"a {dialog.kind} dialog was open: {quote(browser.vault.redact(dialog.message))}"
    except PageInterrupted, SurefootError, TimeoutError:
        evidence.problem = "the page did not respond"
    return evidence, screenshot
