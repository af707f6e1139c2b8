"""Read-only queries of the lists in the current tab."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.browser.errors import PageInterrupted
from surefoot.browser.list_protocol import ListView, RowInspection
from surefoot.browser.probe_protocol import SearchQuery
from surefoot.browser.tab import Frame
from surefoot.core.errors import SurefootError
from surefoot.core.list_locators import Extraction, NextControl
from surefoot.core.text import quote

READ_TIMEOUT = 120.0
"""One page can hold as many records as an extraction may take."""
type ReadMode = Literal["", "page", "scroll"]
"""What has happened since the previous read: nothing relevant, a press of the next control, or a scroll."""


async def describe_list(browser: Browser, ref: str, examples: Mapping[str, str], next_ref: str = "") -> Extraction:
    """Return the extraction of the list at `ref`. `examples` has the text of each field in one record."""
    handles = {name: queries.get_live_handle(browser, name) for name in filter(None, (ref, next_ref))}
    handle, next_handle = handles.get(ref), handles.get(next_ref)
    if not handle or (next_ref and not next_handle):
        raise queries.build_stale_ref_error(next_ref if handle else ref)
    if next_handle and next_handle.frame is not handle.frame:
        raise SurefootError(f"next={next_ref} is in another frame than the list. Give a control beside the list.")
    description = await handle.frame.probe.with_timeout(READ_TIMEOUT).describe_list(
        handle.number, list(examples.items()), next_handle.number if next_handle else None
    )
    if description is None:
        raise queries.build_stale_ref_error(" or ".join(handles))
    if (name := description.get("missing_field")) is not None:
        columns = ", ".join(quote(heading, 40) for heading in description["headings"][:30])
        raise SurefootError(
            f"The field {quote(name, 60)} has the text {quote(examples[name], 80)}, which the record at {ref} does not "
            "show. Give the texts of one record as the page shows them." + (columns and f" The columns are {columns}.")
        )
    if not description.get("fields"):
        raise SurefootError(f"The element {ref} is in no table or list. Give the ref of an element in one record.")
    return Extraction.model_validate(description | {"is_in_frame": not handle.frame.is_main})


async def describe_next_control(browser: Browser, extraction: Extraction, ref: str) -> NextControl:
    handle = queries.get_live_handle(browser, ref)
    data = handle and await handle.frame.probe.describe_next_control(extraction.locator.model_dump(), handle.number)
    if not data:
        raise queries.build_stale_ref_error(ref)
    return NextControl.model_validate(data)


async def renew_mark(browser: Browser, texts: list[str]) -> bool:
    """Return whether the row that `Probe.mark_record` marked is still that of the record with `texts`."""
    with suppress(PageInterrupted):
        frames = await (await browser.get_current_tab()).list_frames()
        return any(
            is_kept for _, is_kept in await queries.call_in_frames(frames, lambda probe: probe.renew_mark(texts))
        )
    return False


async def read_list(
    browser: Browser, extraction: Extraction, mode: ReadMode, page_number: int
) -> tuple[Frame, ListView] | Literal["missing", "ambiguous"]:
    """Return what the list of `extraction` has rendered, and its frame."""
    frames = await (await browser.get_current_tab()).list_frames()
    locator, fields = extraction.locator.model_dump(), [field.model_dump() for field in extraction.fields]
    next_control = extraction.next_control.model_dump() if extraction.next_control else None
    results = await queries.call_in_frames(
        frames[1:] if extraction.is_in_frame else frames[:1],
        lambda probe: probe.with_timeout(READ_TIMEOUT).read_list(locator, fields, next_control, mode, page_number),
    )
    if not results:
        return "missing"
    frame, view = results[0]
    return "ambiguous" if len(results) > 1 or isinstance(view, str) else (frame, view)


async def inspect_rows(browser: Browser, query: SearchQuery, *, in_child_frames: bool) -> RowInspection:
    """Return whether any row has the texts in `query`, whatever its controls are, and the extent of each list."""
    frames = await (await browser.get_current_tab()).list_frames()
    results = await queries.call_in_frames(
        frames[1:] if in_child_frames else frames[:1],
        lambda probe: probe.inspect_rows(query["row"] or [query["name"]], query["columns"]),
    )
    return {
        "has_row": any(result["has_row"] for _, result in results),
        "lists": [extent for _, result in results for extent in result["lists"]],
    }
