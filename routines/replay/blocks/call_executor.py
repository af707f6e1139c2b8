"""Runs a called routine as one step of its caller."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace

from surefoot.routines.events import RunEnding
from surefoot.routines.replay.commits.history import format_call_scope
from surefoot.routines.replay.commits.position import CommitPosition
from surefoot.routines.replay.interpreter import Cursor, Interpreter
from surefoot.routines.replay.records.lists import ExtractedList, ListStore
from surefoot.routines.replay.state import Advance, Committed, Stop, Transition
from surefoot.routines.schema import bindings, url_patterns
from surefoot.routines.schema.nodes import Node
from surefoot.routines.schema.routine import Call, Routine


@dataclass(frozen=True)
class CallRequest:
    routine: Routine
    parameters: Mapping[str, str]
    scope: str
    finishable_scope: str
    """See `CommitPosition.finishable_scope`."""


@dataclass(frozen=True)
class CallResult:
    ending: RunEnding
    is_complete: bool
    """False if a dry run stopped at a commit."""
    has_committed: bool
    outputs: Mapping[str, str]
    lists: Mapping[str, ExtractedList]


@dataclass(kw_only=True)
class CallExecutor:
    cursor: Cursor
    interpreter: Interpreter
    callees: Mapping[str, Routine]
    run_callee: Callable[[CallRequest], Awaitable[CallResult]]
    position: CommitPosition
    lists: ListStore
    get_page_url: Callable[[], str]
    committed_step_ids: set[str] = field(default_factory=set, init=False)
    """The `call` steps whose routine has committed."""

    async def execute_call(self, call: Call, node: Node) -> Transition:
        """`node` is the `call` step, or the `if` whose `else` it is."""
        callee, indexes = self.callees[call.routine], self.cursor.program.list_step_indexes(node)
        scope, url_before = self.position.scope, self.get_page_url()
        parameters = bindings.bind_call_arguments(call, callee, self.cursor.variables)
        finishable_scope = self.position.find_finished_scope(indexes[-1])
        result = await self.run_callee(
            CallRequest(callee, parameters, format_call_scope(scope, node.id), finishable_scope)
        )
        self.lists.lists |= {name: replace(part, route=None, scope=scope) for name, part in result.lists.items()}
        transition: Transition = Advance(frozendict(result.outputs))
        if result.ending != "done" or not result.is_complete:
            transition = Stop(result.ending)
        elif self._needs_earlier_page(indexes.stop, url_before):
            transition = await self.interpreter.revisit_route(self.cursor.route) or transition
        if not result.has_committed:
            return transition
        self.committed_step_ids.add(node.id)
        return Committed(self.get_page_url(), transition)

    def _needs_earlier_page(self, next_index: int, url_before: str) -> bool:
        """Whether the next step belongs to the page that the callee has left."""
        step = self.cursor.find_step(next_index) if next_index in self.cursor.body_indexes else None
        if not step or step.record_list:
            return False
        return any(url_patterns.matches_url(page.url, url_before, self.cursor.variables) for page in step.pages)
