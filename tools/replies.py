"""Builds the page content of replies, and reports what happened between calls."""

from contextlib import suppress

from mcp.types import CallToolResult

from surefoot.actions import snapshot_text
from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import ActionResult
from surefoot.browser import queries
from surefoot.browser.errors import PageInterrupted
from surefoot.core.text import format_count, quote
from surefoot.core.urls import format_url, get_origin
from surefoot.formatting import actions
from surefoot.tools import resources
from surefoot.tools.definition import build_reply
from surefoot.tools.session import current_session

MAX_SNAPSHOT_CHARACTERS = 13_500
MAX_ARRIVAL_SNAPSHOT_CHARACTERS = 6_000
"""The limit for a page that an action navigated to, which the agent may not need to read."""
MAX_LISTED_FIELD_COUNT = 100
_CRASH_MESSAGES = {
    "tab": "a tab crashed and was closed; its refs are gone",
    "browser": "the browser had closed or crashed; its tabs and refs are gone",
}


async def read_page_lines(
    executor: ActionExecutor,
    max_characters: int = MAX_SNAPSHOT_CHARACTERS,
    *,
    ref: str = "",
    find: str = "",
    cursor: str = "",
    omits_known_links: bool = False,
) -> list[str]:
    async with executor.action_lock:
        page_snapshot = await queries.take_snapshot(
            executor.browser, MAX_SNAPSHOT_CHARACTERS, ref=ref, search_text=find, cursor=cursor
        )
    menu_history = current_session.get().menu_history
    page_lines = menu_history.omit_known_links(page_snapshot.lines) if omits_known_links else page_snapshot.lines
    lines, first_omitted_line = snapshot_text.format_lines_within_limit(page_lines, max_characters)
    menu_history.record_menus(page_lines[: len(lines)])
    heading = actions.format_page_heading(page_snapshot.url, page_snapshot.title)
    if next_cursor := first_omitted_line.cursor if first_omitted_line else page_snapshot.cursor:
        arguments_note = " with the same arguments and" if ref or find else ""
        lines.append(f"more: snapshot{arguments_note} cursor={next_cursor}, or narrow it with find or ref")
    return [heading, *(lines or [f"nothing matches {quote(find, 80)}" if find else "the page is empty"])]


async def build_action_reply(
    executor: ActionExecutor,
    results: list[ActionResult],
    *extra_lines: str,
    max_characters: int = MAX_ARRIVAL_SNAPSHOT_CHARACTERS,
    is_brief: bool = False,
) -> CallToolResult:
    """Return the reply to one action, or to all actions of one call. The first result that did not land comes first.

    With `is_brief`, a page that was opened is only summarized, unless an action did not land.
    """
    primary_result = next((result for result in results if not result.has_landed), results[0])
    last_evidence = results[-1].evidence
    lines = [actions.format_headline(primary_result), *actions.format_evidence(primary_result)]
    omitted_count = 0
    for index, result in enumerate(results):
        if result is primary_result:
            continue
        evidence_lines = actions.format_evidence(result)
        is_plain = result.has_landed and not (result.entry.reason or evidence_lines)
        if is_plain and MAX_LISTED_FIELD_COUNT <= index < len(results) - 1:
            omitted_count += 1
        else:
            lines += [actions.format_headline(result), *evidence_lines]
    if omitted_count:
        lines.append(f"also landed: {format_count(omitted_count, 'more field')}")
    has_loaded_page = any(
        result.evidence.has_loaded or result.evidence.has_closed_tab for result in results
    ) or last_evidence.kind in ("navigate", "tab")
    has_changed_route = last_evidence.destination_url and any(change.has_more_lines for change in last_evidence.changes)
    if (has_loaded_page or has_changed_route) and not (
        last_evidence.dialog or last_evidence.page_failure or last_evidence.obstacle
    ):
        if is_brief and primary_result.has_landed:
            lines += actions.format_page_summary(last_evidence)
        else:
            with suppress(PageInterrupted):
                is_navigation = last_evidence.kind == "navigate"
                lines += await read_page_lines(executor, max_characters, omits_known_links=not is_navigation)
    else:
        if last_evidence.destination_url:
            lines.append(f"went to {format_url(last_evidence.destination_url)}")
        lines += [
            text
            for result in results
            for text in actions.format_changes(
                result.evidence, max_characters // (1 if result.evidence.kind == "click" else len(results))
            )
        ]
    return build_reply(
        *lines,
        *extra_lines,
        actions.format_next_step(results[-1] if last_evidence.dialog else primary_result),
        is_error=not primary_result.has_landed,
        links=resources.link_files(
            current_session.get(),
            [download.path for result in results for download in result.evidence.downloads if download.is_done],
        ),
    )


def drain_notifications(executor: ActionExecutor) -> list[str]:
    """Return and clear the events that no reply has reported.

    Return [] during an action, which may still claim them.
    """
    if executor.action_lock.locked():
        return []
    browser = executor.browser
    lines = [_CRASH_MESSAGES[loss] for loss in browser.lost_components]
    if browser.auth:
        lines += [f"warning: {message}" for message in browser.auth.warnings[:3]]
        del browser.auth.warnings[:3]
    for result, write in executor.late_writes[-8:]:
        site = get_origin(result.evidence.page_after.url)
        lines.append(
            f"since then, {actions.format_write(write, site)}, so that action is now {actions.format_headline(result)}"
        )
    lines += map(actions.format_alert, browser.alerts)
    lines += map(actions.format_download, browser.downloads)
    lines += [
        f"the page opened tab {tab.name} at {format_url(tab.url)}" for tab in browser.new_tabs if not tab.is_closed
    ]
    lines += [
        f"{format_url(site)} was not opened: --allow-site does not permit it"
        for site in set(browser.interceptor.refused_origins)
    ]
    for queue in (browser.lost_components, executor.late_writes, browser.alerts, browser.downloads, browser.new_tabs):
        queue.clear()
    browser.interceptor.refused_origins.clear()
    return lines[:20]
