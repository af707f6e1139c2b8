"""Finds a loop's record in its list again, by identity, and marks its row for the steps that act on it."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from surefoot.actions.executor import ActionExecutor
from surefoot.browser import list_queries, queries
from surefoot.core.text import quote
from surefoot.core.urls import format_url, get_origin
from surefoot.routines.events import Answer
from surefoot.routines.extraction import identity
from surefoot.routines.extraction.extractor import create_replay_reader
from surefoot.routines.extraction.reader import ListReader
from surefoot.routines.matching import page_match
from surefoot.routines.replay.active_loop import ActiveLoop, LoopItem
from surefoot.routines.replay.commits.protocol import CommitProtocol
from surefoot.routines.replay.interpreter import Cursor, Interpreter
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.records.condition_check import ConditionChecker
from surefoot.routines.replay.records.lists import ExtractedList, ListStore
from surefoot.routines.replay.sign_in import SignInHandler
from surefoot.routines.replay.state import EndIteration, Restart, Transition
from surefoot.routines.replay.step_executor import StepExecutor
from surefoot.routines.schema.routine import Step
from surefoot.routines.storage.list_files import ListRecord

_MAX_REPEAT_COUNT = 3


@dataclass
class _SearchState:
    """What the searches for the records of one loop have learned."""

    label_names: list[str]
    labels: set[identity.Identity]
    """The labels of the extracted records."""
    latest_match: ListRecord | None = None
    has_shifted: bool = False
    """Whether the latest match was on another page than at the extraction."""
    document: tuple[object, int] | None = None
    """The tab and load count at the latest search."""
    item: LoopItem | None = None
    """The item of the latest search, if that found it."""
    repeat_count: int = 0


@dataclass(kw_only=True)
class RecordFinder:
    cursor: Cursor
    interpreter: Interpreter
    action_executor: ActionExecutor
    step_executor: StepExecutor
    run_id: str
    loops: Sequence[ActiveLoop]
    lists: ListStore
    commits: CommitProtocol
    conditions: ConditionChecker
    pauses: PauseHandler
    sign_in: SignInHandler
    _states: dict[str, tuple[ActiveLoop, _SearchState]] = field(default_factory=dict, init=False)

    async def locate_step_record(self, step: Step) -> Transition | None:
        """Bring the row of the record step `step` onto the page. Return None if its checks can run."""
        loop = next(loop for loop in reversed(self.loops) if loop.source == step.record_list)
        body_steps = (self.cursor.steps[index] for index in self.cursor.body_indexes)
        first_step = next((other for other in body_steps if other.record_list == step.record_list), None)
        is_first = first_step and first_step.id == step.id and loop is self.loops[-1]
        if is_first and not self.commits.has_commit_in_scope():
            return await self.verify_record(loop)
        state = self._get_state(loop)
        if await self._renew_mark(loop):
            return None  # the row may be in an editing mode, in which its fields cannot be read
        match = await self._find_record(loop, may_reload=state.item is not loop.current)
        return None if match is None or isinstance(match, ListRecord) else match

    def is_beyond_page(self, loop: ActiveLoop, url: str) -> bool:
        """Whether `url` is the list's first page, and the search for the current record starts at another URL."""
        extracted = self.lists.lists[loop.source]
        return url == extracted.url and self._get_page_hint(loop).page_url not in ("", url)

    def _get_page_hint(self, loop: ActiveLoop) -> ListRecord:
        """Return the current record or, once records have moved, the previous one."""
        assert loop.current
        state = self._get_state(loop)
        return state.latest_match if state.has_shifted and state.latest_match else loop.current.record

    async def has_row_changed(self, step: Step) -> bool:
        """Whether the page has rendered the row again since it was marked, so that the search is worth repeating."""
        loop = next(loop for loop in reversed(self.loops) if loop.source == step.record_list)
        state = self._get_state(loop)
        if not state.item or state.repeat_count >= _MAX_REPEAT_COUNT:
            return False
        state.repeat_count += 1
        return state.repeat_count == 1 or not await self._renew_mark(loop)

    async def _renew_mark(self, loop: ActiveLoop) -> bool:
        state = self._get_state(loop)
        if not loop.current or state.item is not loop.current:
            return False
        texts = list(filter(None, identity.get_identity(loop.current.record, state.label_names)))
        return await list_queries.renew_mark(self.action_executor.browser, texts)

    async def verify_record(self, loop: ActiveLoop) -> Transition | None:
        """Find the current record, and check `where` on what it shows now. Return None if it still passes."""
        match = await self._find_record(loop, may_reload=True)
        if match is None:
            loop.set_outcome("skipped", "it is no longer in the list")
            return EndIteration()
        if not isinstance(match, ListRecord):
            return match
        assert loop.current
        if match.fields == loop.current.record.fields:
            return None
        where, values = loop.where, loop.build_variables(match)
        holds = await self.conditions.check_conditions(where, {**self.cursor.variables, **values}, loop.notations)
        if holds is False:
            loop.set_outcome("skipped", "it no longer passes where")
            return EndIteration()
        return None if holds is True else holds

    def _get_state(self, loop: ActiveLoop) -> _SearchState:
        if loop.block_id not in self._states or self._states[loop.block_id][0] is not loop:
            records = self.lists.lists[loop.source].records
            names = identity.select_label_names(records)
            labels = {identity.get_identity(record, names) for record in records}
            self._states[loop.block_id] = (loop, _SearchState(names, labels if len(labels) == len(records) else set()))
        return self._states[loop.block_id][1]

    async def _find_record(self, loop: ActiveLoop, *, may_reload: bool) -> ListRecord | Transition | None:
        """Return the record as the page shows it, or None if the whole list lacks it.

        With `may_reload`, a page that has not been loaded since the previous record's search is not trusted.
        """
        assert loop.current
        item, state, extracted = loop.current, self._get_state(loop), self.lists.lists[loop.source]
        tab = await self.action_executor.browser.get_current_tab()
        is_stale = may_reload and state.item is not item and state.document == (tab, tab.load_count)
        match: ListRecord | Transition | None = None
        if item.has_duplicates:
            match = item.record if await self._renew_mark(loop) else None
        elif not (is_stale or tab.dialog) and self._may_show_record(tab.url, loop):
            reader = self._create_reader(extracted)
            match = self._mark_match(reader, await reader.read_rendered(), loop)
        if not (match or item.has_duplicates):
            match = await self._search_known_page(loop, extracted)
        match = match or await self._search_whole_list(loop, extracted)
        tab = await self.action_executor.browser.get_current_tab()
        state.repeat_count *= state.item is item
        state.document, state.item = (tab, tab.load_count), item if isinstance(match, ListRecord) else None
        return match

    def _may_show_record(self, url: str, loop: ActiveLoop) -> bool:
        """Any page of the site may embed the list's first page. A later page of it is only found at its own path."""
        list_url, page_url = self.lists.lists[loop.source].url, self._get_page_hint(loop).page_url
        is_on_first_page = page_url in ("", list_url)
        has_page_path = urlsplit(url).path == urlsplit(page_url).path
        return get_origin(url) == get_origin(list_url) and (is_on_first_page or has_page_path)

    async def _search_known_page(self, loop: ActiveLoop, extracted: ExtractedList) -> ListRecord | None:
        assert loop.current
        hint = self._get_page_hint(loop)
        if hint.page_url in ("", extracted.url):
            return None
        await self.step_executor.open_url(hint.page_url)
        reader = self._create_reader(extracted, hint.page_number)
        async with aclosing(reader.iterate_batches()) as batches:
            async for batch in batches:
                if match := self._mark_match(reader, batch, loop):
                    return self._remember_match(loop, match)
                if reader.page_number > max(hint.page_number, loop.current.record.page_number):
                    break
        return None

    async def _search_whole_list(self, loop: ActiveLoop, extracted: ExtractedList) -> ListRecord | Transition | None:
        """Of several equal records, the current one is that with as many after it as at the extraction."""
        assert loop.current
        item, skipped_count = loop.current, 0
        for is_counting in (True, False) if item.has_duplicates else (False,):
            if transition := await self._open_first_page(extracted):
                return transition
            reader, match_count = self._create_reader(extracted), 0
            async with aclosing(reader.iterate_batches()) as batches:
                async for batch in batches:
                    for index in self._list_match_indexes(batch, loop):
                        if not is_counting and match_count == skipped_count:
                            reader.mark_record(index)
                            return self._remember_match(loop, batch[index])
                        match_count += 1
            if reader.problem:
                return await self._pause_for_list(f"{quote(item.label, 80)} was not found: {reader.problem}")
            if (skipped_count := match_count - 1 - item.later_duplicate_count) < 0:
                break
        return None

    async def _open_first_page(self, extracted: ExtractedList) -> Transition | None:
        if not extracted.route:
            await self.step_executor.open_url(extracted.url)
        elif transition := await self.interpreter.revisit_route(extracted.route):
            return transition
        page = await queries.read_page(self.action_executor.browser)
        patterns = extracted.step.pages
        if not patterns or any(page_match.find_page_difference(pattern, page, {}) != "address" for pattern in patterns):
            has_failed = bool((tab := self.action_executor.browser.current_tab) and tab.problems.failed_requests)
            if page.credential_prompt:
                return await self.sign_in.recover_session(page)
            return await self.sign_in.probe_session(page) if has_failed else None
        return await self._pause_for_list(f"the list's URL now leads to {format_url(page.url)}")

    async def _pause_for_list(self, detail: str) -> Transition:
        page = await queries.read_page(self.action_executor.browser)
        if page.credential_prompt:
            return await self.sign_in.recover_session(page)
        if transition := await self.sign_in.probe_session(page):
            return transition
        answer = await self.pauses.pause_run("incomplete", ["retry"], detail=detail)
        return Restart() if isinstance(answer, Answer) else answer

    def _create_reader(self, extracted: ExtractedList, page_number: int = 1) -> ListReader:
        """The recorded limit does not apply, since other records may have moved this one beyond it."""
        assert extracted.step.extraction
        step = extracted.step.copy_with(extraction=extracted.step.extraction.model_copy(update={"limit": None}))
        reader = create_replay_reader(self.action_executor, step, extracted.sources, self.run_id)
        reader.page_number = page_number
        return reader

    def _mark_match(self, reader: ListReader, batch: list[ListRecord], loop: ActiveLoop) -> ListRecord | None:
        if len(indexes := self._list_match_indexes(batch, loop)) != 1:
            return None
        reader.mark_record(indexes[0])
        return batch[indexes[0]]

    def _list_match_indexes(self, batch: list[ListRecord], loop: ActiveLoop) -> list[int]:
        """A link that now belongs to another extracted record only held a position, so the label decides."""
        assert loop.current
        state, expected = self._get_state(loop), loop.current.record
        expected_identity = identity.get_identity(expected, loop.identity_names)
        expected_label = identity.get_identity(expected, state.label_names)
        labels = [identity.get_identity(record, state.label_names) for record in batch]
        indexes = [
            index
            for index, record in enumerate(batch)
            if identity.get_identity(record, loop.identity_names) == expected_identity
            and (labels[index] == expected_label or labels[index] not in state.labels)
        ]
        if indexes or expected_label not in state.labels:
            return indexes
        return [index for index, record in enumerate(batch) if record.fields == expected.fields]

    def _remember_match(self, loop: ActiveLoop, match: ListRecord) -> ListRecord:
        assert loop.current
        state = self._get_state(loop)
        state.latest_match, state.has_shifted = match, match.page_number != loop.current.record.page_number
        return match
