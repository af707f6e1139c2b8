"""Decides an `if`, and runs its `else`."""

from collections.abc import Callable
from dataclasses import dataclass

from surefoot.routines.events import Answer, Branch, Branched, BranchSummary, Result
from surefoot.routines.matching.step_checks import CheckResult
from surefoot.routines.replay.attempt import StepAttempt
from surefoot.routines.replay.blocks.call_executor import CallExecutor
from surefoot.routines.replay.check_resolution import CheckResolver
from surefoot.routines.replay.commits.history import CommitHistory
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.records.condition_check import ConditionChecker
from surefoot.routines.replay.records.presence import PresenceChecker
from surefoot.routines.replay.records.record_finder import RecordFinder
from surefoot.routines.replay.state import Advance, Enter, Restart, Retry, Transition
from surefoot.routines.replay.unexpected_writes import UnexpectedWriteHandler
from surefoot.routines.schema.nodes import IfBlock, walk_nodes
from surefoot.routines.schema.routine import Step

_LIST_FEATURES = ("region table", "region grid")


@dataclass(kw_only=True)
class BranchExecutor:
    cursor: Cursor
    conditions: ConditionChecker
    presence: PresenceChecker
    finder: RecordFinder
    check_resolver: CheckResolver
    calls: CallExecutor
    history: CommitHistory
    pauses: PauseHandler
    unexpected_writes: UnexpectedWriteHandler
    events: EventSink
    result: Result
    get_scope: Callable[[], str]

    async def execute_if(self, node: IfBlock) -> Transition:
        holds = await self._decide_branch(node)
        if not isinstance(holds, bool):
            return holds
        call = node.block.else_call
        if not self.cursor.is_revisiting:
            self._report_branch(node, "if" if holds else "else" if call else "none")
        if holds:
            return Enter()
        return await self.calls.execute_call(call, node) if call else Advance()

    async def _decide_branch(self, node: IfBlock) -> bool | Transition:
        """A branch in which an earlier run committed is taken again, since that commit may have changed the answer."""
        scope = self.get_scope()
        for _, part in walk_nodes([node]):
            if self.history.has_commits_in_node(scope, part.id):
                return part is not node
        if node.block.where:
            loops = self.finder.loops
            notations = {name: notation for loop in loops for name, notation in loop.notations.items()}
            return await self.conditions.check_conditions(node.block.where, self.cursor.variables, notations)
        return await self._check_presence(self.cursor.step)

    async def _check_presence(self, step: Step) -> bool | Transition:
        if step.record_list:
            if transition := await self.finder.locate_step_record(step):
                return transition
        elif step.pages:
            page_step = _build_page_step(step)
            check = await self.check_resolver.resolve_checks(StepAttempt(page_step, page_step))
            if not isinstance(check, CheckResult):
                return check
        presence = await self.presence.check_presence(step)
        if presence.verdict in ("present", "row_without_element"):
            return True  # the step's own check pauses for an element that its row lacks
        if transition := await self.unexpected_writes.handle_load_writes():
            return transition
        if presence.verdict == "absent":
            return False
        detail = f"its element is not found, and may still exist: {presence.detail}; accept says that it is absent"
        answer = await self.pauses.pause_run("page", ["accept", "retry", "by_hand"], detail=detail)
        if not isinstance(answer, Answer):
            return answer
        if answer.word == "accept":
            return False
        return Retry() if await self.presence.has_element(step) else Restart()

    def _report_branch(self, node: IfBlock, branch: Branch) -> None:
        indexes = self.cursor.program.list_step_indexes(node)
        call = node.block.else_call
        self.events.emit_event(Branched(number=indexes.start + 1, branch=branch, routine=call.routine if call else ""))
        summary = next((summary for summary in self.result.branches if summary.block_id == node.id), None)
        if not summary:
            summary = BranchSummary(
                block_id=node.id,
                callee=self.events.callee,
                step_numbers=[index + 1 for index in indexes],
                else_routine=call.routine if call else "",
            )
            self.result.branches.append(summary)
        summary.counts[branch] = summary.counts.get(branch, 0) + 1


def _build_page_step(step: Step) -> Step:
    """Return a step with only the page check of `step`, less what an empty list or an absent element takes with it."""
    own_features = {*_LIST_FEATURES, *(f"label {target.name}" for target in step.targets)}
    is_in_dialog = any(target.dialog is not None for target in step.targets)
    pages = [
        page.model_copy(
            update={
                "features": [
                    feature
                    for feature in page.features
                    if not (is_in_dialog or feature.startswith((*own_features, "heading ")))
                ],
                "shown_parameters": {},
                "query_match_counts": {},
            }
        )
        for page in step.pages
    ]
    return Step(id=step.id, action="extract", pages=pages)
