"""Takes a loop through its records: starts each iteration on the right page, and accounts for how it ended."""

from collections.abc import Callable
from dataclasses import dataclass, field

from surefoot.browser.browser import Browser
from surefoot.browser.tab import Tab
from surefoot.core import templates
from surefoot.routines.events import LoopSummary, RecordEnded, RecordStarted, Result
from surefoot.routines.replay.active_loop import ActiveLoop
from surefoot.routines.replay.blocks.loop_planner import LoopPlanner
from surefoot.routines.replay.commits.position import CommitPosition
from surefoot.routines.replay.commits.protocol import CommitProtocol
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.interpreter import Cursor, Interpreter
from surefoot.routines.replay.reconciliation import Reconciler
from surefoot.routines.replay.records.lists import ListOutputs
from surefoot.routines.replay.records.record_finder import RecordFinder
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.replay.state import Advance, Committed, EndIteration, Route, StartIteration, Stop, Transition
from surefoot.routines.replay.unexpected_writes import UnexpectedWriteHandler
from surefoot.routines.schema.nodes import ForEachBlock

_MAX_REPORTED_RECORD_COUNT = 20


@dataclass(frozen=True)
class _LoopEntry:
    """The browser's state before the first iteration, which every iteration starts from."""

    route: Route
    tab: Tab
    tabs: list[Tab]


@dataclass(kw_only=True)
class LoopExecutor:
    cursor: Cursor
    interpreter: Interpreter
    browser: Browser
    loops: list[ActiveLoop]
    """The run's loops, outermost first, including those of the callers."""
    planner: LoopPlanner
    finder: RecordFinder
    commits: CommitProtocol
    position: CommitPosition
    reconciler: Reconciler
    unexpected_writes: UnexpectedWriteHandler
    baseline: RunBaseline
    list_outputs: ListOutputs
    events: EventSink
    result: Result
    is_dry_run: bool
    get_page_url: Callable[[], str]
    _entries: dict[str, _LoopEntry] = field(default_factory=dict, init=False)
    _is_at_entry: bool = field(default=False, init=False)
    """Whether the browser is still as it was when the innermost loop was planned."""

    async def execute_loop(self, node: ForEachBlock) -> Transition:
        """Called before the first iteration and after each one."""
        if node.id in self._entries:
            loop = self.loops[-1]
            await self._end_record(loop)
        else:
            planned = await self.planner.plan_loop(node, self._get_summary(node))
            if not isinstance(planned, ActiveLoop):
                return planned
            self.loops.append(loop := planned)
            tab, self._is_at_entry = await self.browser.get_current_tab(), True
            self._entries[node.id] = _LoopEntry(self.cursor.route, tab, list(self.browser.tabs))
        if loop.pending and not (self.is_dry_run and loop.started_count and loop.outcome == "done"):
            item = loop.start_next_item()
            self.events.emit_event(RecordStarted(source=loop.source, number=loop.started_count, label=item.label))
            return StartIteration(item.key, frozendict(loop.build_variables(item.record)))
        self.loops.pop()
        del self._entries[node.id]
        return Advance(checkpoint="after", url=self.get_page_url()) if loop.started_count else Advance()

    async def start_iteration(self) -> Transition:
        """Continue where an earlier run left the record, or else check it and return to the loop's first page."""
        loop, indexes = self.loops[-1], self.cursor.body_indexes
        is_at_entry, self._is_at_entry = self._is_at_entry, False
        if skip := self.reconciler.skip_earlier_commit():
            return skip
        steps = [self.cursor.steps[index] for index in indexes]
        row_index = next(
            (index for index, step in zip(indexes, steps, strict=True) if step.record_list == loop.source), None
        )
        is_checked_at_step = row_index is not None and self.cursor.is_directly_in_body(row_index)
        is_checked_at_step &= not any(
            indexes.start <= index < (row_index or 0) for index in self.position.get_commit_indexes()
        )
        if loop.is_over_list and not is_checked_at_step and not self.commits.has_commit_in_scope():
            is_at_entry = False
            if transition := await self.finder.verify_record(loop):
                return transition
        opens_own_page = steps[0].call or (steps[0].action == "navigate" and "://" in (steps[0].value or ""))
        needs_page = len(steps) > 1 and steps[0].call and steps[1].pages
        if is_at_entry or row_index == indexes.start or (opens_own_page and not needs_page):
            return Advance()
        return await self.interpreter.revisit_route(self._entries[loop.block_id].route) or Advance()

    def is_redundant_navigation(self) -> bool:
        """Whether the current step only opens the list's first page, and the next one's record is on another page."""
        cursor = self.cursor
        if not cursor.iterations or cursor.step_index != cursor.body_indexes.start or len(cursor.body_indexes) < 2:
            return False
        step, loop = cursor.step, self.loops[-1]
        if step.action != "navigate" or step.writes or cursor.steps[cursor.step_index + 1].record_list != loop.source:
            return False
        is_next_unconditional = cursor.is_directly_in_body(cursor.step_index + 1)
        return is_next_unconditional and self.finder.is_beyond_page(loop, templates.render_text(step.value or ""))

    async def end_iteration(self) -> Transition:
        if transition := await self.unexpected_writes.handle_late_writes():
            return transition
        loop = self.loops[-1]
        self.commits.finish_record()
        if loop.current and (outputs := self.cursor.iteration_outputs):
            record = loop.current.record.fields | outputs
            self.list_outputs.add_records(f"{loop.source}_results", self.position.scope, [record])
        return EndIteration()

    def confine_to_record(self, transition: Transition) -> Transition:
        """Replace a transition that would end the run, if only the current record is to end.

        That is a record that was refused or skipped, or the demonstrated record in a dry run. The next record then
        shows which parts of the commit's page follow the record.
        """
        if isinstance(transition, Committed):
            return Committed(transition.url, self.confine_to_record(transition.then))
        if not (isinstance(transition, Stop) and self.cursor.iterations) or self.cursor.is_revisiting:
            return transition
        loop = self.loops[-1]
        if self.is_dry_run and transition.ending == "done" and loop.pending and self._is_demonstrated_record(loop):
            loop.set_outcome("skipped", "it was checked up to its commit")
            self.result.completed_count = self.cursor.step_index  # the next record may not reach a commit
            return EndIteration()
        return EndIteration() if transition.ending == "skipped" and loop.outcome != "done" else transition

    def _is_demonstrated_record(self, loop: ActiveLoop) -> bool:
        recorded = self.baseline.steps.get(self.cursor.step.id)
        variables = loop.build_variables(loop.current.record) if loop.current and recorded else {}
        pairs = [
            (value, recorded.values[name]) for name, value in variables.items() if recorded and name in recorded.values
        ]
        return loop.started_count == 1 and bool(pairs) and all(value == old_value for value, old_value in pairs)

    async def _end_record(self, loop: ActiveLoop) -> None:
        if not (item := loop.current):
            return
        loop.current, summary, entry = None, loop.summary, self._entries[loop.block_id]
        event = RecordEnded(source=loop.source, label=item.label, outcome=loop.outcome, detail=loop.outcome_detail)
        event.evidence_id = loop.evidence_id
        self.events.emit_event(event)
        summary.counts[loop.outcome] = summary.counts.get(loop.outcome, 0) + 1
        if loop.outcome != "done" and len(summary.exceptions) < _MAX_REPORTED_RECORD_COUNT:
            summary.exceptions.append(event)
        if loop.outcome != "skipped":
            loop.consecutive_refusal_count = loop.consecutive_refusal_count + 1 if loop.outcome == "refused" else 0
        if loop.pending and not entry.tab.is_closed and self.browser.tabs != entry.tabs:
            for tab in [tab for tab in self.browser.tabs if tab not in entry.tabs]:
                await tab.close()
            self.browser.new_tabs.clear()
        if loop.pending and not entry.tab.is_closed and self.browser.current_tab is not entry.tab:
            await self.browser.switch_tab(entry.tab)

    def _get_summary(self, node: ForEachBlock) -> LoopSummary:
        """A loop that runs more than once, as an inner loop does, has one summary."""
        summary = next((summary for summary in self.result.loops if summary.block_id == node.id), None)
        if not summary:
            self.result.loops.append(summary := LoopSummary(block_id=node.id, source=node.block.source))
        return summary
