"""Extracts a list as one journaled action, live or in a replay."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from surefoot.actions.executor import UNJOURNALED, ActionExecutor
from surefoot.actions.model import ActionResult, Evidence
from surefoot.browser import queries
from surefoot.core.list_locators import Extraction
from surefoot.core.observations import DataSource, Observation, PageContext
from surefoot.core.records import JournalEntry, Page
from surefoot.routines.extraction.page_activity import PageActivity
from surefoot.routines.extraction.page_turner import PageTurner
from surefoot.routines.extraction.reader import ListReader, list_empty_notices
from surefoot.routines.schema.routine import Step
from surefoot.routines.storage import list_files
from surefoot.routines.storage.list_files import ListRecord

_LONG_POLL_TIMEOUT = 5.0
"""A request that stays open this long on a page that shows its list is taken for a long poll."""


@dataclass(frozen=True)
class ExtractionResult:
    records: list[ListRecord]
    page_count: int
    problem: str
    """Why the list may be incomplete, or ""."""
    entry: JournalEntry


async def create_live_reader(executor: ActionExecutor, extraction: Extraction) -> ListReader:
    """With no recording to compare with, a list that has rows shows which of the page's requests do not matter."""
    activity, turner = PageActivity(executor), PageTurner(executor, UNJOURNALED, None)
    await activity.wait_until_idle(is_final=False, request_timeout=_LONG_POLL_TIMEOUT)
    reader = ListReader(executor=executor, extraction=extraction, activity=activity, turner=turner)
    if await reader.has_rows():
        activity.accept_requests()
        extraction.other_empty_notices = list_empty_notices(await queries.read_page(executor.browser))
    return reader


def create_replay_reader(
    executor: ActionExecutor, step: Step, sources: Sequence[DataSource], stream: str
) -> ListReader:
    """`sources` are those of the recording of the `extract` step, and `stream` receives the page turns."""
    assert step.extraction
    activity, turner = PageActivity(executor, sources, step.pages), PageTurner(executor, stream, step.polls)
    return ListReader(executor=executor, extraction=step.extraction, activity=activity, turner=turner)


async def extract_list(reader: ListReader, name: str, stream: str | None = None) -> ExtractionResult:
    """Read the list, and journal the action in `stream`. If that is None it is a live action, which gets a file."""
    executor, start_time = reader.executor, time.monotonic()
    page_before = await queries.read_page(executor.browser)
    records = await reader.read_all()
    path = "" if stream else list_files.write_records(executor.settings, name, (record.fields for record in records))
    tab = await executor.browser.get_current_tab()
    page_after = Page(url=tab.url) if tab.dialog else await queries.read_page(executor.browser)
    entry = JournalEntry(
        action="extract",
        verdict="landed",
        reason=reader.problem,
        output_name=name or None,
        extraction=reader.extraction,
        list_path=str(path),
        page_before=page_before,
        page_after=page_after,
        writes=reader.turner.first_writes,
        read_urls=reader.turner.read_urls,
        viewport=executor.browser.viewport,
        duration_seconds=round(time.monotonic() - start_time, 3),
    )
    context = PageContext(sources=list(reader.activity.sources.values()))
    entry.observation = Observation(timestamp=time.time(), context=context)
    result = executor.journal_result(ActionResult(entry, Evidence("extract", None, page_before, page_after)), stream)
    return ExtractionResult(records, reader.page_number, reader.problem, result.entry)
