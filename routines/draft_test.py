"""A draft's test: a dry run up to the first step that needs approval, which is checked and not performed."""

from collections.abc import Iterator, Mapping

from surefoot.actions.executor import ActionExecutor
from surefoot.core.errors import SurefootError
from surefoot.routines.authoring import offline_checks
from surefoot.routines.authoring.drafts import Draft, DraftStore
from surefoot.routines.events import Approval, Ask, Result
from surefoot.routines.replay.commits.approval import ApprovalScope
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.run_policy import ReplayPolicy
from surefoot.routines.replay.state import Transition
from surefoot.routines.runner import Runner
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Routine

_MAX_PROBLEM_COUNT = 8


def create_test_runner(
    action_executor: ActionExecutor, drafts: DraftStore, name: str, parameters: Mapping[str, str], ask: Ask
) -> Runner:
    """A parameter that is not in `parameters` takes its recorded value."""
    draft = drafts.load_draft(name)
    listener = _DraftTestListener(drafts, draft)
    policy = ReplayPolicy(
        approval="dry_run",
        is_test=True,
        recorded_texts={step_id: texts.before for step_id, texts in draft.page_texts.items()},
        on_start=listener.confirm_reversible_steps,
        on_success=listener.mark_tested,
    )
    parameters = drafts.get_example_values(draft) | dict(parameters)
    return Runner(action_executor, drafts.store, draft.routine, parameters, ask, policy=policy)


class _DraftTestListener:
    def __init__(self, drafts: DraftStore, draft: Draft) -> None:
        self._drafts = drafts
        self._draft = draft
        self._routine = draft.routine

    async def confirm_reversible_steps(self, pauses: PauseHandler, _: ApprovalScope) -> Transition | None:
        if not (steps := self._draft.list_unconfirmed_steps()):
            return None
        steps_by_number = {self._routine.steps.index(step) + 1: step for step in steps}
        approval = Approval(site=self._routine.site, reversible_steps=steps_by_number)
        first_index = min(steps_by_number) - 1
        if transition := await pauses.pause_until_answered(
            "approval", ["approve"], step_index=first_index, approval=approval
        ):
            return transition
        self._update_draft(confirmed_step_ids=[*self._draft.confirmed_step_ids, *(step.id for step in steps)])
        return None

    def mark_tested(self, repaired: Routine, result: Result, reached_index: int) -> None:
        """Raise SurefootError if a step that the test did not reach fails an offline check."""
        result.unreached_branches = list(_list_unreached_branches(repaired, result))
        if problems := offline_checks.find_offline_problems(self._draft, reached_index):
            raise SurefootError(
                "\n".join(problem.format_message(self._routine) for problem in problems[:_MAX_PROBLEM_COUNT])
            )
        # An undo must not remove a commit that the test has discovered.
        has_new_commit = _list_commit_flags(repaired) != _list_commit_flags(self._routine)
        undo_history = [] if has_new_commit else self._draft.undo_history
        self._update_draft(routine=repaired, tested_digest=repaired.compute_digest(), undo_history=undo_history)

    def _update_draft(self, **changes: object) -> None:
        """A saved version that passes unchanged gets no draft, and a draft that was edited meanwhile stays untested."""
        name = self._routine.name
        if self._drafts.load_draft(name).routine != self._routine:
            raise SurefootError(f"The draft {name} changed while it was being tested. Run routine_test again.")
        self._draft = self._draft.model_copy(update=changes)
        if self._drafts.is_open(name) or self._draft.routine != self._routine:
            self._drafts.write_draft(self._draft)


def _list_unreached_branches(routine: Routine, result: Result) -> Iterator[str]:
    branch_counts = {summary.block_id: summary.counts for summary in result.branches}
    entered_loop_ids = {summary.block_id for summary in result.loops if summary.record_count}
    for block_id in dict.fromkeys(block_id for step in routine.steps for block_id in step.block_ids):
        block, counts = routine.blocks[block_id], branch_counts.get(block_id, {})
        numbers = [number for number, step in enumerate(routine.steps, 1) if block_id in step.block_ids]
        steps = f"steps {numbers[0]}-{numbers[-1]}" if numbers[1:] else f"step {numbers[0]}"
        if "if" not in counts and block_id not in entered_loop_ids:
            yield f"the body of the {block.kind} ({steps})"
        if block.else_call and "else" not in counts:
            yield f"the else of {steps} ({block.else_call.routine})"


def _list_commit_flags(routine: Routine) -> list[bool]:
    return [commit_rules.is_commit(step) for step in routine.steps]
