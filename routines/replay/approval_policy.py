"""What a run does at a step that needs approval: ask for it, or stop without performing the step."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Protocol

from surefoot.browser.browser import Browser
from surefoot.core.records import JournalEntry
from surefoot.routines.events import Answer, Approval, FieldValue, PauseReason, Result
from surefoot.routines.matching.step_checks import CheckResult, StepChecker
from surefoot.routines.replay.approval_chain import list_covered_steps
from surefoot.routines.replay.attempt import StepAttempt
from surefoot.routines.replay.commits.approval import (
    ApprovalGrant,
    ApprovalScope,
    build_approval,
    list_other_selected_rows,
)
from surefoot.routines.replay.commits.form_values import FormValues
from surefoot.routines.replay.commits.protocol import CommitProtocol
from surefoot.routines.replay.commits.review import CommitReview
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.manual_actions import ManualActionTracker
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.reconciliation import Reconciler
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.replay.state import Stop, Transition
from surefoot.routines.replay.step_repair import StepRepairs
from surefoot.routines.replay.unexpected_writes import UnexpectedWriteHandler
from surefoot.routines.schema import bindings, commit_rules
from surefoot.routines.schema.routine import Step

_READ_ONLY_ACTIONS = ("read", "extract", "scroll", "hover", "wait", "tab")


class ApprovalPolicy(Protocol):
    async def authorize_step(self, attempt: StepAttempt, check: CheckResult) -> ApprovalGrant | Transition | None:
        """Return a grant to perform the step, a transition to leave it, or None to run its checks again."""


@dataclass(kw_only=True)
class InteractiveApproval:
    """Pauses for approval, unless an earlier answer covers the step. The checks run again after every pause."""

    cursor: Cursor
    scope: ApprovalScope
    pauses: PauseHandler
    commits: CommitProtocol
    reconciler: Reconciler
    form_values: FormValues
    baseline: RunBaseline
    checker: StepChecker
    manual_actions: ManualActionTracker
    site: str

    async def authorize_step(self, attempt: StepAttempt, check: CheckResult) -> ApprovalGrant | Transition | None:
        if self.commits.list_in_doubt_commits():
            attempt.approval.revoke_grant()
            return await self.reconciler.reconcile_earlier_runs()
        values = await self.form_values.read_values(is_page_readable=check.question is None)
        review = attempt.review = _review_commit(self.cursor, self.baseline, attempt, check, values)
        if review.differences and not attempt.has_awaited_loads:
            attempt.has_awaited_loads = True
            if await self.checker.wait_for_loads():
                return None
        approval = self._build_approval(attempt, check, values, review)
        is_preapproved = self.scope.covers_records or self.scope.is_preapproved(attempt.step.id, check.page)
        if grant := attempt.approval.find_grant(attempt.step.id, approval, check.page, is_preapproved=is_preapproved):
            self.scope.apply_grant(grant, check.page)
            return grant
        reason: PauseReason = "unexpected_write" if attempt.dropped_writes else "approval"
        action_count = len(self.manual_actions.actions)
        answer = await self.pauses.pause_run(
            reason,
            ["approve", "retry", "by_hand"],
            approval=approval,
            detail=self._explain_repeated_request(attempt),
            element_ref=check.element.ref if check.element else "",
        )
        if not isinstance(answer, Answer):
            return answer
        new_actions = self.manual_actions.actions[action_count:]
        if any(action.has_landed and action.entry.action not in _READ_ONLY_ACTIONS for action in new_actions):
            attempt.approval.is_invalidated = True
        elif answer.word == "approve":
            attempt.approval.add_grant(attempt.step.id, approval, check.page)
            if answer.all:
                self.scope.approve_all()
            self.baseline.approve_differences(attempt.recorded_step, approval.differences)
            if answer.varies:
                for step in _list_steps_on_page(self.cursor, attempt.recorded_step):
                    self.baseline.add_varying_keys(step, review.list_varying_keys(approval.differences))
                self.baseline.save_changes()
        return None

    def _build_approval(
        self, attempt: StepAttempt, check: CheckResult, values: list[FieldValue], review: CommitReview
    ) -> Approval:
        approval = build_approval(self.site, check)
        approval.values, approval.dropped_writes = values, list(attempt.dropped_writes)
        approval.earlier_commit = self.commits.find_previous_commit()
        approval.proposed_writes = [write for write in attempt.recorded_step.writes if write.is_proposed]
        approval.differences = [*review.differences, *attempt.request_differences]
        approval.record_values, approval.other_record_fields = review.record_values, review.list_other_record_fields()
        approval.lacks_baseline = not review.has_baseline and commit_rules.is_commit(attempt.step)
        approval.other_selected_rows = list_other_selected_rows(attempt.step, check.page)
        approval.contradicted_parameters = sorted(self.checker.ignored_parameters)
        approval.autosaves = [write for step in self.cursor.steps for write in step.autosaves]
        next_index = self.cursor.step_index + 1
        if covered := _list_covered_steps(self.cursor, attempt.recorded_step):
            *approval.intermediate_steps, approval.confirmation_step = covered
        later_steps = enumerate(self.cursor.steps[next_index:], next_index + 1)
        approval.later_step_numbers = [
            number for number, step in later_steps if step.needs_approval and step not in covered
        ]
        return approval

    def _explain_repeated_request(self, attempt: StepAttempt) -> str:
        if attempt.approval.is_invalidated:
            return "the page or its values changed since it last asked"
        if self.scope.redirected_step_id == attempt.step.id:
            return "the site did not take it and asked for sign-in; that is done, so it asks again"
        return "nothing was sent: the request differed from what was approved" if attempt.request_differences else ""


@dataclass(kw_only=True)
class DryRunApproval:
    """Grants nothing: the run ends at the first step that needs approval, once that step has passed its checks."""

    cursor: Cursor
    browser: Browser
    unexpected_writes: UnexpectedWriteHandler
    form_values: FormValues
    baseline: RunBaseline
    repairs: StepRepairs
    result: Result

    async def authorize_step(self, attempt: StepAttempt, check: CheckResult) -> Transition:
        if transition := await self.unexpected_writes.wait_for_late_writes():
            return transition
        self.repairs.repair_unperformed_step(attempt.recorded_step, attempt.overrides, check)
        await self._record_varying_keys(attempt, check)
        if check.question is not None:
            await (await self.browser.get_current_tab()).close_dialog(accept=False)
        self.result.has_stopped_at_commit = True
        return Stop("done")

    async def _record_varying_keys(self, attempt: StepAttempt, check: CheckResult) -> None:
        """The dry run is a second load of the commit's page, and shows which of its parts are not constant."""
        values = await self.form_values.read_values(is_page_readable=check.question is None)
        review = _review_commit(self.cursor, self.baseline, attempt, check, values)
        keys = review.list_keys_shown_by_test()
        for step in _list_steps_on_page(self.cursor, attempt.recorded_step):
            self.baseline.add_varying_keys(step, keys)
            self.baseline.update_step(step, is_tested=True)
        self.result.differences = [difference for difference in review.differences if difference.key not in keys]


def _list_covered_steps(cursor: Cursor, step: Step) -> list[Step]:
    same_block = takewhile(lambda later: later.block_ids == step.block_ids, cursor.steps[cursor.step_index + 1 :])
    return list_covered_steps(step, list(same_block), cursor.variables)


def _list_steps_on_page(cursor: Cursor, step: Step) -> list[Step]:
    """Return `step`, and the commits that it prepares on the same page. What varies for one varies for all."""
    urls = {page.url for page in step.pages}
    covered = _list_covered_steps(cursor, step)
    dialog_steps = [cursor.next_step] if cursor.next_step and cursor.next_step.confirms_dialog else []
    return [step, *dialog_steps, *(later for later in covered if any(page.url in urls for page in later.pages))]


def _review_commit(
    cursor: Cursor, baseline: RunBaseline, attempt: StepAttempt, check: CheckResult, values: Sequence[FieldValue]
) -> CommitReview:
    step, target = attempt.step, check.element.target if check.element else None
    planned_entry = JournalEntry(action=step.action, verdict="landed", page_before=check.page, target=target)
    planned_entry.value = bindings.bind_step_value(step, cursor.variables)
    baseline.record_inputs(step, planned_entry, check.context)
    steps = [*cursor.steps[: cursor.step_index], step]
    return CommitReview(baseline, steps, check.context, {value.label for value in values})
