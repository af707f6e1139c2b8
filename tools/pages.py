"""Tools that navigate, read pages and manage tabs."""

from typing import Annotated, Literal

from mcp.types import CallToolResult
from pydantic import Field

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.text import quote
from surefoot.core.urls import format_url
from surefoot.tools import routines
from surefoot.tools.definition import READS_PAGE, Tool, build_reply
from surefoot.tools.session import current_session
lazy from surefoot.actions import page_capture
lazy from surefoot.actions.handlers.navigation import parse_destination
lazy from surefoot.actions.model import Action
lazy from surefoot.formatting import actions
lazy from surefoot.tools import replies

MAX_READ_CHARACTERS = 14_000


async def navigate(url: str) -> CallToolResult:
    """Open an http(s) URL, back, forward or reload. Returns a snapshot."""
    session = current_session.get()
    url_template = templates.parse_agent_value(url, session.named_reads)
    parse_destination(templates.render_text(url_template))  # validates the URL before a browser is started
    result = await session.executor.execute_action(Action("navigate", value=url_template))
    routines_note = routines.format_site_routines(session, result.evidence.page_after.url)
    return await replies.build_action_reply(
        session.executor, [result], routines_note, max_characters=replies.MAX_SNAPSHOT_CHARACTERS
    )


async def snapshot(ref: str = "", find: str = "", cursor: str = "", picture: bool = False) -> CallToolResult:
    """The page as lines with refs. ref: only that subtree. find: lines with this text, in context.
    cursor: continue a capped one. picture: a screenshot."""
    executor = current_session.get().executor
    page_lines = await replies.read_page_lines(executor, ref=ref, find=find, cursor=cursor)
    if not picture:
        return build_reply(*page_lines)
    async with executor.action_lock:
        return build_reply(
            *page_lines, screenshot=await page_capture.take_masked_screenshot(executor.browser, page_lines)
        )


async def read(
    ref: str = "", name: Annotated[str, Field(pattern=r"^[\w-]{0,60}$")] = "", errors: bool = False
) -> CallToolResult:
    """The text, value or table of an element or the page. With a name, later values can use it as {{name}} and a
    routine outputs it. errors: its console errors and failed requests instead."""
    session = current_session.get()
    if errors:
        console_errors, failed_requests = page_capture.list_page_problems(session.executor.browser)
        lines = [*(f"console {text}" for text in console_errors), *(f"request {text}" for text in failed_requests)]
        return build_reply(*lines or ["no console errors and no failed requests since the page opened"])
    text = (await session.executor.execute_action(Action("read", ref, output_name=name or None))).output or ""
    if name:
        session.named_reads[name] = text
    rows, remaining_characters = [], MAX_READ_CHARACTERS
    for row in text.split("\n"):
        rows.append(quote(row, remaining_characters))
        while len(rows[-1]) > remaining_characters + 2:  # escape sequences count toward the limit
            rows[-1] = quote(row := row[: len(row) // 2], remaining_characters)
        if (remaining_characters := remaining_characters - len(rows[-1]) - 1) < 100:
            return build_reply(*rows, "more: read a part of it by ref, or use snapshot with find or cursor")
    return build_reply(*rows)


async def tabs(action: Literal["list", "open", "switch", "close"] = "list", tab: str = "") -> CallToolResult:
    """List, open, switch or close tabs. tab: like t2; close defaults to the current."""
    executor = current_session.get().executor
    browser, lines = executor.browser, []
    if action != "list":
        command: str = action
        if action != "open":
            tab_names = [open_tab.name for open_tab in browser.tabs]
            tab = tab or (browser.current_tab.name if action == "close" and browser.current_tab else "")
            if tab not in tab_names:
                raise SurefootError(
                    f"There is no tab with tab={quote(tab, 40)}. Open tabs: {', '.join(tab_names) or 'none'}."
                )
            command = f"{action}:{tab_names.index(tab)}"
        result = await executor.execute_action(Action("tab", value=command))
        if action == "switch" or not result.has_landed:
            return await replies.build_action_reply(executor, [result])
        lines.append(actions.format_headline(result))
    for open_tab in browser.tabs:
        current_marker = " [current]" if open_tab is browser.current_tab else ""
        lines.append(
            f"{open_tab.name} {format_url(open_tab.url)} {quote(await open_tab.read_title(), 80)}{current_marker}"
        )
    return build_reply(*lines or ["no tab is open: navigate opens one"])


TOOLS = [
    Tool(navigate, "Open a page"),
    Tool(snapshot, "See the page", READS_PAGE),
    Tool(read, "Read text", READS_PAGE),
    Tool(tabs, "Manage tabs"),
]
