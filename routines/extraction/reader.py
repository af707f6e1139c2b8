"""Reads a list page by page, from the page that the browser shows, and decides whether it saw the whole list."""

import time
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass, field

from surefoot.actions.executor import ActionExecutor
from surefoot.browser import list_queries, queries
from surefoot.browser.errors import PageGone, PageInterrupted
from surefoot.browser.list_protocol import ListView
from surefoot.browser.list_queries import ReadMode
from surefoot.browser.tab import Frame
from surefoot.core import lexicon
from surefoot.core.lexicon.lists import EMPTY_LIST_TEXT
from surefoot.core.list_locators import MAX_RECORD_COUNT, Extraction
from surefoot.core.records import Page
from surefoot.core.text import quote
from surefoot.routines.events import Progress
from surefoot.routines.extraction import extent
from surefoot.routines.extraction.merger import PageMerger
from surefoot.routines.extraction.page_activity import IDLE_TIMEOUT, PageActivity
from surefoot.routines.extraction.page_turner import PageTurner
from surefoot.routines.storage.list_files import ListRecord

_MAX_FRUITLESS_SCROLL_COUNT = 25
"""A page may have several screens of other content above or below its list."""


def list_empty_notices(page: Page) -> list[str]:
    """Return the phrases with which `page` says that some list is empty."""
    lines = (line for line in page.text.split("\n") if len(line) < 200 and " | " not in line)
    return [match[0] for line in lines if (match := EMPTY_LIST_TEXT.search(line))][:10]


class _ReadStopped(Exception):
    """The list cannot be read further. The message says why."""


@dataclass(kw_only=True)
class ListReader:
    executor: ActionExecutor
    extraction: Extraction
    activity: PageActivity
    turner: PageTurner
    page_number: int = 1
    """The number of the page that the browser shows. Only a read that starts at 1 can be complete."""
    problem: str = field(default="", init=False)
    """Why the records that were read may not be the whole list, or ""."""
    is_layout_changed: bool = field(default=False, init=False)
    """Whether the problem is that the list, a column or a field is not found."""
    is_limited: bool = field(default=False, init=False)
    totals: list[int] = field(default_factory=list, init=False)
    """The numbers that the page gives for the list's size."""

    def __post_init__(self) -> None:
        self._browser = self.executor.browser
        self._merger = PageMerger(self.extraction.field_names)
        self._frame: Frame | None = None
        self._view: ListView | None = None
        self._page_heading = ""
        self._page_start_count = 0
        """The number of records before the current page."""
        self._has_shrunk = False

    @property
    def record_count(self) -> int:
        return self._merger.distinct_count

    @property
    def progress(self) -> Progress:
        total = min(self.totals[0], self.extraction.limit or MAX_RECORD_COUNT) if self.totals else None
        return Progress(self.record_count, total and max(total, self.record_count), "records extracted")

    async def read_all(self) -> list[ListRecord]:
        async for _ in self.iterate_batches():
            pass
        return self._merger.list_records(self.totals)[: self.extraction.limit or MAX_RECORD_COUNT]

    async def read_rendered(self) -> list[ListRecord]:
        """Return the records that the page shows now, without paging. Empty if it does not show the list."""
        await self.activity.wait_until_idle(is_final=False)
        try:
            return await self._read_view("")
        except _ReadStopped:
            return []

    async def has_rows(self) -> bool:
        result = await list_queries.read_list(self._browser, self.extraction, "", self.page_number)
        return not isinstance(result, str) and bool(result[1]["rows"])

    def mark_record(self, index: int) -> None:
        """Restrict the searches of record steps to the record at `index` in the latest batch."""
        assert self._frame
        self._frame.probe.mark_record(index)

    async def iterate_batches(self) -> AsyncGenerator[list[ListRecord]]:
        """Yield each batch of records while the page still shows it. `problem` is final once this has ended."""
        try:
            async for batch in self._iterate_pages():
                if batch:
                    yield batch
                self._enforce_limit()
            self._verify_end()
        except _ReadStopped as stop:
            self.problem = str(stop)
        except PageInterrupted as error:
            self.problem = str(error)

    async def _iterate_pages(self) -> AsyncIterator[list[ListRecord]]:
        await self.activity.wait_until_idle(is_final=False)
        self._page_heading = next(iter((await queries.read_page(self._browser)).headings), "")
        batch = await self._read_page_start("")
        view, is_first = self._view, self.page_number == 1
        starts_late = is_first and view and extent.has_earlier_page(view["pager"], view["rendered_count"])
        empty_page_count = 0
        while True:
            yield batch
            async for batch in self._iterate_scrolls():
                yield batch
            if not self._has_next_page():
                async for batch in self._iterate_late_rows():
                    yield batch
                if not self._has_next_page():
                    break
            count = self.record_count
            batch = await self._turn_page()
            if self.record_count > count and empty_page_count:
                raise _ReadStopped(f"page {self.page_number - 1} was empty, and a later page was not")
            if self.record_count == count:
                is_empty = not (self._view and self._view["rendered_count"])
                empty_page_count += 1
                if not self._has_next_page() or (is_empty and empty_page_count > 1):
                    self.page_number -= empty_page_count
                    self._view = None if is_empty else self._view
                    break
                if not is_empty and self.record_count in self.totals:
                    self.page_number -= 1
                    break
                if not is_empty:
                    self.page_number -= 1
                    detail = self.activity.describe_missing_data()
                    raise _ReadStopped(detail or "the next control is enabled, and it brought no new record")
        if starts_late and self.record_count not in self.totals:
            raise _ReadStopped("the list begins on an earlier page")

    async def _iterate_scrolls(self) -> AsyncIterator[list[ListRecord]]:
        """Scroll through the rest of a list that grows or recycles its rows."""
        fruitless_count = 0
        while (view := self._view) and view["can_scroll"] and self._may_scroll(view):
            if fruitless_count > _MAX_FRUITLESS_SCROLL_COUNT:
                raise _ReadStopped("scrolling brings no new record, and does not reach the end")
            self.activity.accept_failures()
            await self._scroll(view, "down" if view["has_rows_below"] or view["is_busy"] else "bottom")
            batch = await self._read_view("scroll")
            if self._view and self._view["is_busy"]:
                yield batch
                batch = await self._read_when_idle("scroll")
            fruitless_count = 0 if batch else fruitless_count + 1
            if batch and self.extraction.scrolls and not view["has_rows_below"]:
                self.page_number += 1
                self.turner.restrict_writes()
            if (detail := self.activity.describe_missing_data()) and not batch:
                raise _ReadStopped(detail)
            yield batch

    async def _iterate_late_rows(self) -> AsyncIterator[list[ListRecord]]:
        """Before the list counts as ended, wait for what the page is still loading."""
        while self._view and not self._is_known_to_end():
            if not (batch := await self._read_when_idle("scroll" if self.extraction.scrolls else "page")):
                if not (self._view and self._view["can_scroll"] and self._may_scroll(self._view)):
                    return
                if self.activity.describe_missing_data():
                    return
            elif self.extraction.scrolls:
                self.page_number += 1
                self.turner.restrict_writes()
            yield batch
            async for batch in self._iterate_scrolls():
                yield batch

    def _may_scroll(self, view: ListView) -> bool:
        is_virtual = view["has_rows_below"] or view["is_busy"]
        return self.extraction.scrolls or bool(self.extraction.next_control and is_virtual)

    def _is_known_to_end(self) -> bool:
        view = self._view
        return bool(view and not view["is_busy"] and self.record_count and self.totals[:1] == [self.record_count])

    def _has_next_page(self) -> bool:
        if not (view := self._view) or not view["next"]:
            return False
        position = extent.find_position(view["pager"], self._list_shown_counts(view))
        return not (position and position.is_last)

    async def _turn_page(self) -> list[ListRecord]:
        assert self._view and self._frame and self._view["next"]
        control = self._browser.refs.parse_match(self._frame, dict(self._view["next"]))
        self.activity.accept_failures()
        result, problem = await self.turner.press_control(control.ref, control.target)
        if result and result.evidence.obstacle and result.evidence.obstacle.is_stale:  # the pager was rendered again
            await self._read_when_idle("page")
            if self._view and self._view["next"]:
                control = self._browser.refs.parse_match(self._frame, dict(self._view["next"]))
                result, problem = await self.turner.press_control(control.ref, control.target)
        if problem:
            raise _ReadStopped(f"after page {self.page_number}, {problem}")
        self.page_number += 1
        self._page_start_count = self.record_count
        await self.activity.wait_until_idle(is_final=False)
        batch = await self._read_page_start("page")
        self.turner.restrict_writes()
        return batch

    async def _read_page_start(self, mode: ReadMode) -> list[ListRecord]:
        """Read the first rows of a page, waiting for them if there are none yet."""
        view = await self._fetch_view(mode)
        can_scroll = self.extraction.scrolls or self.extraction.next_control
        if view and view["has_rows_above"] and can_scroll and not (view["is_continuation"] and view["rows"]):
            await self._scroll(view, "top")
            view = await self._fetch_view("")
        count = self.record_count
        batch = await self._add_view(view, is_waiting=True)
        if self.record_count == count:
            batch = await self._read_when_idle(mode)
        if view and view["has_rows_above"] and not can_scroll:
            raise _ReadStopped("the list has earlier rows that are not rendered; pass next=scroll")
        return batch

    async def _read_when_idle(self, mode: ReadMode) -> list[ListRecord]:
        await self.activity.wait_until_idle(is_final=True)
        return await self._read_view(mode)

    async def _scroll(self, view: ListView, direction: str) -> None:
        assert self._frame
        number = view["scroller_number"]
        line = {"role": "scrollable", "name": "", "number": number}
        ref = self._browser.refs.parse_line(self._frame, line).ref if number else ""
        if problem := await self.turner.scroll_list(ref, direction):
            raise _ReadStopped(problem)
        await self.activity.wait_until_idle(is_final=False)

    async def _read_view(self, mode: ReadMode) -> list[ListRecord]:
        view = await self._fetch_view(mode)
        if mode == "scroll" and view and view["rows"] and not view["is_continuation"] and self.record_count:
            raise _ReadStopped("the list was replaced or skipped rows while it was scrolled")
        return await self._add_view(view)

    async def _fetch_view(self, mode: ReadMode) -> ListView | None:
        deadline = time.monotonic() + IDLE_TIMEOUT
        while True:
            try:
                result = await list_queries.read_list(self._browser, self.extraction, mode, self.page_number)
                break
            except PageGone:
                if time.monotonic() > deadline:
                    raise
                await self.activity.wait_until_idle(is_final=False)
        if result == "ambiguous":
            raise self._build_layout_error("the page has another number of lists like the recorded one")
        if result == "missing":
            return None
        self._frame, view = result
        return view

    async def _add_view(self, view: ListView | None, *, is_waiting: bool = False) -> list[ListRecord]:
        """With `is_waiting`, the page may still be loading, so a missing list is no problem yet."""
        self._view = view
        if not view:
            if not is_waiting:
                await self._verify_empty_page()
            return []
        if view["missing_columns"] and view["rendered_count"]:
            raise self._build_layout_error(f"the list has no column {quote(view['missing_columns'][0], 60)}")
        if view["has_other_items"] and not (is_waiting or view["is_busy"]):
            raise self._build_layout_error("the list's items do not have the recorded structure")
        for index, locator in enumerate(self.extraction.fields):
            is_lost = len(view["rows"]) > 2 and not any(row["values"][index] for row in view["rows"])
            if locator.is_required and is_lost and not self.record_count:
                raise self._build_layout_error(f"no record has the field {quote(locator.name, 60)}")
        tab = await self._browser.get_current_tab()
        for row in view["rows"]:
            row["values"] = list(map(self.executor.vault.redact_secrets, row["values"]))
        is_scrolled = view["is_continuation"] and (view["has_rows_above"] or view["has_rows_below"])
        batch = self._merger.add_rows(view["rows"], tab.url, self.page_number, may_overlap=not is_scrolled)
        if totals := extent.list_totals(view, self._list_shown_counts(view), self._page_heading):
            self._has_shrunk |= bool(self.totals) and max(totals) < max(self.totals) > self._page_start_count > 0
            self.totals = totals
        return batch

    def _list_shown_counts(self, view: ListView) -> list[int]:
        return [view["rendered_count"], self.record_count, self.record_count - self._page_start_count]

    async def _verify_empty_page(self) -> None:
        """A page without the list has no records only if it says so, and reports no failure."""
        page = await queries.read_page(self._browser)
        if page.credential_prompt:
            raise _ReadStopped("the site asks for sign-in")
        if detail := self.activity.describe_missing_data():
            raise _ReadStopped(detail)
        notices = set(list_empty_notices(page)) - set(self.extraction.other_empty_notices)
        if not notices or any(map(lexicon.FAILURE_PHRASES.search, page.text.split("\n"))):
            if self.record_count:
                raise _ReadStopped(f"page {self.page_number} does not show the list")
            raise self._build_layout_error("the page does not show the list")

    def _enforce_limit(self) -> None:
        limit, view = self.extraction.limit or MAX_RECORD_COUNT, self._view
        if not self.extraction.limit and self.totals and min(self.totals) > limit:
            raise _ReadStopped(f"the list has {min(self.totals):,} records, over the maximum of {limit:,}; pass limit")
        has_more = view and (self._has_next_page() or view["has_rows_below"])
        if self.record_count > limit or (self.record_count == limit and has_more):
            self.is_limited = bool(self.extraction.limit)
            raise _ReadStopped(f"the limit of {limit:,} records was reached")

    def _verify_end(self) -> None:
        count, view = len(self._merger.list_records(self.totals)), self._view
        if self._has_shrunk:
            raise _ReadStopped("records were removed while the list was read, so others may have changed pages")
        if (
            count in self.totals
            and not (view and view["is_busy"])
            and (count or not self.activity.describe_missing_data())
        ):
            return
        if detail := self.activity.describe_missing_data():
            raise _ReadStopped(detail)
        if view and view["is_busy"]:
            raise _ReadStopped("the list is still loading")
        advice = "" if self.extraction.next_control or self.extraction.scrolls else "; pass next"
        if view and (
            sign := extent.describe_later_page(view["pager"], self._list_shown_counts(view), self.page_number)
        ):
            raise _ReadStopped(f"the list continues: {sign}{advice}")
        if larger_totals := [total for total in self.totals if total > count]:
            raise _ReadStopped(f"the page counts {larger_totals[0]:,} records, and {count:,} were read{advice}")
        if view and view["has_rows_below"]:
            raise _ReadStopped("the list has further rows that are not rendered; pass next=scroll")

    def _build_layout_error(self, message: str) -> _ReadStopped:
        self.is_layout_changed = True
        return _ReadStopped(message)
