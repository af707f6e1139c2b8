"""Read-only queries of the current tab, across its frames."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import reduce

from surefoot.browser.browser import Browser
from surefoot.browser.errors import DialogOpen, PageGone, PageInterrupted
from surefoot.browser.probe import Probe
from surefoot.browser.probe_protocol import ContextData, LineData, LoadingLimits, SearchQuery, SnapshotData
from surefoot.browser.probe_types import ElementMatch, Line, Snapshot
from surefoot.browser.refs import ElementHandle
from surefoot.browser.tab import Frame, Tab
from surefoot.core.errors import SurefootError
from surefoot.core.records import Page, Target
from surefoot.core.text import quote

CHILD_FRAME_TIMEOUT = 3.0
"""A child frame that does not respond in this time, as an advertisement may not, is left out."""
MAX_RETRY_COUNT = 4
SCAN_TIMEOUT = 60.0
"""The seconds for which virtual lists are scrolled in search of one element."""


async def _retry_on_navigation[Result](browser: Browser, run_query: Callable[[Tab], Awaitable[Result]]) -> Result:
    """Run `run_query` on the current tab, and again if the document is replaced meanwhile."""
    for _ in range(MAX_RETRY_COUNT):
        with suppress(PageGone):
            return await run_query(await browser.get_current_tab())
        with suppress(PageGone):
            await (await _get_main_frame(browser)).probe.wait_for_load(skips_content=True)
    return await run_query(await browser.get_current_tab())


async def _get_main_frame(browser: Browser) -> Frame:
    return await (await browser.get_current_tab()).get_main_frame()


async def call_in_frames[Result](
    frames: list[Frame], call: Callable[[Probe], Awaitable[Result | None]]
) -> list[tuple[Frame, Result]]:
    """Run `call` in each frame. Leave out a result of None, and a child frame that is gone or unresponsive."""

    async def call_in_frame(frame: Frame) -> Result | None:
        if frame.is_main:
            return await call(frame.probe)
        try:
            return await call(frame.probe.with_timeout(CHILD_FRAME_TIMEOUT))
        except DialogOpen:
            raise
        except PageInterrupted:
            return None

    results = (
        [await call_in_frame(frames[0])] if len(frames) == 1 else await asyncio.gather(*map(call_in_frame, frames))
    )
    return [(frame, result) for frame, result in zip(frames, results, strict=True) if result is not None]


def get_live_handle(browser: Browser, ref: str) -> ElementHandle | None:
    """Return the handle of `ref` if its document is open in the current tab."""
    handle = browser.refs.get_handle(ref)
    return handle if handle and handle.frame.is_alive and handle.frame.tab is browser.current_tab else None


def build_stale_ref_error(ref: str) -> SurefootError:
    return SurefootError(f"The element {ref} is gone, has changed or is in another tab. Take a new snapshot.")


async def read_page(browser: Browser) -> Page:
    async def run_query(tab: Tab) -> Page:
        return await (await tab.get_main_frame()).probe.read_page()

    return await _retry_on_navigation(browser, run_query)


async def take_snapshot(
    browser: Browser,
    max_characters: int,
    *,
    ref: str = "",
    search_text: str = "",
    cursor: str = "",
    has_refs: bool = True,
) -> Snapshot:
    """Return the lines of the page and its frames, or of the element `ref`. `find` keeps those that show that text.

    `cursor` is the index of the first item in the main frame, and then in each nested frame, joined by hyphens.
    """
    if not re.fullmatch(r"(\d{1,9}(-\d{1,9})*)?", cursor):
        raise SurefootError(
            f"cursor={quote(cursor, 40)} is not a cursor. Use the one at the end of the last snapshot, or omit it."
        )
    cursor_indexes = [int(part) for part in cursor.split("-") if part]

    async def run_query(tab: Tab) -> Snapshot:
        frames = {frame.id: frame for frame in await tab.list_frames()}

        async def read_frame(
            frame: Frame, number: int | None, start_indexes: list[int], cursor_prefix: str
        ) -> Snapshot:
            start_index = start_indexes[0] if start_indexes else 0
            results = await call_in_frames(
                [frame], lambda probe: probe.take_snapshot(number, search_text, max_characters, start_index)
            )
            data = results[0][1] if results else SnapshotData(lines=[], url="", title="", next_index=None)
            if "problem" in data:
                raise build_stale_ref_error(ref)

            async def expand_line(line_data: LineData) -> list[Line]:
                """Return the line, followed by those of its child frame. A line with no role marks a truncation."""
                index, child_frame = line_data["index"], frames.get(line_data.get("frame") or "")
                line = browser.refs.parse_line(frame, line_data, has_refs=has_refs)
                line.cursor = f"{cursor_prefix}{index}"
                if not child_frame:
                    return [] if search_text and line.role == "iframe" else [line]
                child_indexes = start_indexes[1:] if start_indexes[:1] == [index] else []
                child = await read_frame(child_frame, None, child_indexes, f"{line.cursor}-")
                for child_line in child.lines:
                    child_line.depth += line.depth + 1
                truncation_marker = [Line("", cursor=child.cursor)] if child.cursor else []
                return [line, *child.lines, *truncation_marker] if child.lines or not search_text else []

            if any(line_data.get("frame") for line_data in data["lines"]):
                groups = await asyncio.gather(*map(expand_line, data["lines"]))
            else:
                groups = [await expand_line(line_data) for line_data in data["lines"]]
            lines = [line for group in groups for line in group]
            next_cursor = "" if data["next_index"] is None else f"{cursor_prefix}{data['next_index']}"
            if marker_index := next((index for index, line in enumerate(lines) if not line.role), 0):
                lines, next_cursor = lines[:marker_index], lines[marker_index].cursor
            return Snapshot(tab.failed_url or data["url"], data["title"], lines, next_cursor)

        if not ref:
            return await read_frame(frames[tab.main_frame_id], None, cursor_indexes, "")
        if not (handle := get_live_handle(browser, ref)):
            raise build_stale_ref_error(ref)
        return await read_frame(handle.frame, handle.number, cursor_indexes, "")

    return await _retry_on_navigation(browser, run_query)


async def read_text(browser: Browser, ref: str, max_length: int) -> tuple[str, Target | None, Page]:
    """Return the text and target of the element `ref`, or the text of all frames if it is "", and the page."""

    async def run_query(tab: Tab) -> tuple[str, Target | None, Page]:
        frames = await tab.list_frames()
        if not ref:
            results = [
                result for _, result in await call_in_frames(frames, lambda probe: probe.read_text(None, max_length))
            ]
            return "\n".join(result["text"] for result in results)[:max_length], None, Page(**results[0]["page"])
        handle = get_live_handle(browser, ref)
        result = await handle.frame.probe.read_text(handle.number, max_length) if handle else None
        if not handle or not result or not result["target"]:
            raise build_stale_ref_error(ref)
        page_state = Page(**result["page"])
        if not handle.frame.is_main:
            page_state = (await frames[0].probe.read_page()).merge_frame_state(page_state)
        return result["text"], browser.refs.parse_match(handle.frame, result["target"]).target, page_state

    return await _retry_on_navigation(browser, run_query)


async def _query_elements[Result](
    browser: Browser, refs: list[str], run_query: Callable[[Frame, list[int]], Awaitable[list[Result | None]]]
) -> list[Result | None]:
    """Call `run_query` once per frame with its elements' numbers. A ref whose document is gone gives None."""
    handles = [get_live_handle(browser, ref) for ref in refs]
    results: dict[ElementHandle, Result | None] = {}
    for frame in {handle.frame for handle in handles if handle}:
        frame_handles = [handle for handle in handles if handle and handle.frame is frame]
        with suppress(PageGone):
            results |= zip(
                frame_handles, await run_query(frame, [handle.number for handle in frame_handles]), strict=True
            )
    return [results.get(handle) if handle else None for handle in handles]


async def describe_elements(browser: Browser, refs: list[str]) -> list[Target | None]:
    """Return the target of each ref, or None for one that is stale."""

    async def run_query(frame: Frame, numbers: list[int]) -> list[Target | None]:
        return [
            browser.refs.parse_match(frame, data).target if data else None
            for data in await frame.probe.describe_elements(numbers)
        ]

    return await _query_elements(browser, refs, run_query)


async def read_values(browser: Browser, refs: list[str]) -> list[str | None]:
    """Return the current value of each field, or None for one that was removed."""
    return await _query_elements(browser, refs, lambda frame, numbers: frame.probe.read_values(numbers))


async def search_elements(
    browser: Browser, query: SearchQuery, *, in_child_frames: bool
) -> tuple[list[ElementMatch], Page]:
    """Return the matches in the main frame, or in the child frames if `framed`, and the page at that moment."""

    async def run_query(tab: Tab) -> tuple[list[ElementMatch], Page]:
        main, *children = await tab.list_frames() if in_child_frames else [await tab.get_main_frame()]
        results = await call_in_frames(
            children if in_child_frames else [main], lambda probe: probe.search_elements(query)
        )
        matches = [browser.refs.parse_match(frame, data) for frame, result in results for data in result["targets"]]
        pages = [Page(**result["page"]) for _, result in results if result["page"]]
        return matches, reduce(
            Page.merge_frame_state, pages, await main.probe.read_page()
        ) if in_child_frames else pages[0]

    return await _retry_on_navigation(browser, run_query)


async def scroll_to_match(browser: Browser, query: SearchQuery, column: str, *, in_child_frames: bool) -> bool:
    """Return whether scrolling made a list or a grid render an element that matches `query`."""
    with suppress(PageInterrupted):
        main, *children = await (await browser.get_current_tab()).list_frames()
        for frame in children if in_child_frames else [main]:
            probe = frame.probe.with_timeout(2 * SCAN_TIMEOUT)
            if await probe.scroll_to_match(query, column, 1000 * SCAN_TIMEOUT):
                return True
    return False


async def find_by_selectors(
    browser: Browser, chains: list[list[str]], value: str | None, frame_url: str | None, frame_path: tuple[int, ...]
) -> tuple[ElementMatch, str | None] | None:
    """Return the element that a Recorder flow's selectors name, and the label of its option that has `value`.

    Only one frame is searched: the one at `frame_path` below the frame at `frame_url`, or below the main frame.
    """

    async def run_query(tab: Tab) -> tuple[ElementMatch, str | None] | None:
        frames = await tab.list_frames()
        roots = frames[:1]
        if frame_url is not None:
            pages = await call_in_frames(frames[1:], Probe.read_page)
            roots = [frame for frame, state in pages if state.url == frame_url] or [
                frame for frame, state in pages if re.split("[?#]", state.url)[0] == re.split("[?#]", frame_url)[0]
            ]
        frame_ids = [frame.id for frame in roots] if len(roots) == 1 else []
        for index in frame_path:  # `parent_ids` is in order of attachment, by which the Recorder counts too
            frame_ids = [child for child, parent in tab.parent_ids.items() if parent in frame_ids][index : index + 1]
        searched_frames = [frame for frame in frames if frame.id in frame_ids]
        for frame, match in await call_in_frames(searched_frames, lambda probe: probe.find_by_selectors(chains, value)):
            return browser.refs.parse_match(frame, match["target"]), match["option_label"]
        return None

    return await _retry_on_navigation(browser, run_query)


async def list_candidates(browser: Browser, role: str, words: list[str]) -> list[ElementMatch]:
    """Return the elements, in all frames, that may replace a lost one with `role` and `words`."""

    async def run_query(tab: Tab) -> list[ElementMatch]:
        results = await call_in_frames(await tab.list_frames(), lambda probe: probe.list_candidates(role, words))
        return [browser.refs.parse_match(frame, data) for frame, targets in results for data in targets]

    return await _retry_on_navigation(browser, run_query)


async def poll_loading(
    browser: Browser,
    awaited_query: SearchQuery | None = None,
    *,
    max_request_age: float = 10,
    max_timer_delay: float = 5.5,
    min_idle_time: float = 0.3,
) -> bool:
    """Return False if the page is idle. Otherwise return True, after its next activity or a short wait.

    Requests older than `max_request_age` and timers longer than `max_timer_delay` do not count. The DOM must have been
    unchanged for `min_idle_time`. All are in seconds. `awaited_query` is the search that the caller is waiting for.
    """
    tab = await browser.get_current_tab()
    if tab.is_navigating or browser.attaching_tab_count:
        await browser.notifier.wait_until(lambda: not tab.is_navigating, 0.05)
        return True
    limits = LoadingLimits(
        max_request_age_ms=1000 * max_request_age,
        max_timer_delay_ms=1000 * max_timer_delay,
        min_idle_ms=1000 * min_idle_time,
    )
    try:
        frames = await tab.list_frames()
        query = awaited_query if len(frames) == 1 else None
        return any(
            is_loading
            for _, is_loading in await call_in_frames(frames, lambda probe: probe.poll_loading(limits, query))
        )
    except PageGone:
        return True


async def wait_for_text(tab: Tab, text: str, timeout: float) -> bool:
    """Return whether any frame shows `text`. Each frame waits for it for up to `timeout` seconds."""
    results = await call_in_frames(await tab.list_frames(), lambda probe: probe.wait_for_text(text, 1000 * timeout))
    return any(is_shown for _, is_shown in results)


async def wait_for_work_end(browser: Browser, ref: str | None, work_name: str, timeout: float) -> None:
    """Wait for the end of one entry of `Page.pending_work`, in the main frame and in that of the element `ref`."""
    handle = get_live_handle(browser, ref) if ref else None
    with suppress(PageInterrupted):
        frames = {await _get_main_frame(browser), *([handle.frame] if handle else [])}
        await asyncio.gather(*(frame.probe.wait_for_work_end(work_name, 1000 * timeout) for frame in frames))


async def read_context(browser: Browser, ref: str) -> tuple[Frame, ContextData]:
    """Return the context of the element `ref`, or of the focused element if it is ""."""
    handle = get_live_handle(browser, ref) if ref else None
    frame = handle.frame if handle else await _get_main_frame(browser)
    return frame, await frame.probe.read_context(handle.number if handle else None)


async def read_cookies(browser: Browser) -> set[tuple[str, str]]:
    with suppress(PageInterrupted):
        cookies = (await (await browser.get_current_tab()).send("Network.getAllCookies"))["cookies"]
        return {(cookie["name"], cookie["value"]) for cookie in cookies}
    return set()


async def read_loop_periods(browser: Browser) -> list[float]:
    """Return the periods, in seconds, of the page's intervals and of the timers that no action started."""
    with suppress(PageInterrupted):
        return [delay / 1000 for delay in await (await _get_main_frame(browser)).probe.list_background_delays()]
    return []
