"""Performs a step that has passed its checks, under the commit protocol, and routes its result."""

from dataclasses import dataclass

from surefoot.actions.writes.guard import WriteGuard
from surefoot.browser.errors import PageInterrupted
from surefoot.core.errors import SurefootError
from surefoot.routines.matching.step_checks import CheckResult
from surefoot.routines.replay.attempt import StepAttempt
from surefoot.routines.replay.commits.approval import ApprovalGrant, ApprovalState
from surefoot.routines.replay.commits.form_values import FormValues
from surefoot.routines.replay.commits.protocol import CommitIntent, CommitProtocol, classify_commit
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.postconditions import Postconditions
from surefoot.routines.replay.reconciliation import Reconciler
from surefoot.routines.replay.recovery import EffectResolved, StepRecovery
from surefoot.routines.replay.state import Committed, Transition
from surefoot.routines.replay.step_completion import StepCompletion
from surefoot.routines.replay.step_executor import StepExecutor
from surefoot.routines.replay.step_result import StepResult
from surefoot.routines.replay.unexpected_writes import DroppedWriteRecovery
from surefoot.routines.schema import commit_rules


@dataclass(kw_only=True)
class AttemptRunner:
    cursor: Cursor
    guard: WriteGuard
    step_executor: StepExecutor
    commits: CommitProtocol
    postconditions: Postconditions
    reconciler: Reconciler
    form_values: FormValues
    events: EventSink
    recovery: StepRecovery
    dropped_write_recovery: DroppedWriteRecovery
    completion: StepCompletion

    async def run_attempt(
        self, attempt: StepAttempt, check: CheckResult, grant: ApprovalGrant | None
    ) -> Transition | None:
        """Return None if the attempt is to be checked and performed again. A commit requires a `grant`."""
        if self.step_executor.refused_writes:
            return None
        intent = None
        if commit_rules.is_commit(attempt.step):
            assert grant
            values = await self.form_values.read_values(is_page_readable=False)
            if not (intent := self.commits.record_intent(grant, values, check.page.url)):
                return None  # another run has recorded its intent first
        result = await self._perform_step(attempt, check, intent)
        if not isinstance(result, StepResult):
            return result
        if result.action.entry.verdict == "blocked":
            return await self.recovery.recover_from_block(attempt, result)
        attempt.approval = ApprovalState()
        if intent and attempt.review and (differences := attempt.review.request_differences):
            return await self.dropped_write_recovery.recover_from_request_mismatch(attempt, differences, result, intent)
        if result.dropped_writes:
            return await self.dropped_write_recovery.recover_from_unrecorded_write(attempt, check, result, intent)
        transition = await self._verify_effect(attempt, check, result, intent)
        if intent and intent.state == "done":
            assert transition
            return Committed(result.page.url, transition)
        return transition

    async def _perform_step(
        self, attempt: StepAttempt, check: CheckResult, intent: CommitIntent | None
    ) -> StepResult | Transition | None:
        """An error that may have occurred after the input ends the run."""
        step, previous_watch = attempt.step, self.guard.latest_context
        try:
            result = await self.step_executor.execute_step(
                step, check, next_step=self.cursor.next_step, review=attempt.review if intent else None
            )
        except SurefootError as error:
            action_context = self.guard.latest_context
            has_written = action_context and action_context is not previous_watch and action_context.writes
            if isinstance(error, PageInterrupted) or has_written or (intent and not step.writes):
                raise
            if intent:
                self.commits.record_outcome(intent, "not_done")
            return await self.recovery.recover_from_error(attempt, error)
        if self.cursor.step_index == 0 and result.action.entry.effect.dialog_kind == "beforeunload":
            await self.step_executor.move_to_new_tab()
            if intent:
                self.commits.record_outcome(intent, "not_done")
            return None
        if intent:
            self.commits.record_outcome(intent, classify_commit(step, result, self.postconditions), result.page.url)
        if step.is_sign_in:
            await self.recovery.sign_in.attempts.record_result(result)
        self.events.emit_action(self.cursor.step_index + 1, result.action.entry)
        return result

    async def _verify_effect(
        self, attempt: StepAttempt, check: CheckResult, result: StepResult, intent: CommitIntent | None
    ) -> Transition | None:
        entry, is_accepted = result.action.entry, False
        if entry.verdict == "unconfirmed" or (intent and intent.state == "unknown"):
            detail = entry.reason or result.outcome_mismatch or result.missing_effect or "its write was not seen"
            has_happened = await self.reconciler.ask_whether_happened(intent, detail)
            if not isinstance(has_happened, bool):
                return has_happened
            if not has_happened:
                return await self.recovery.retry_step(self.cursor.step)
            if not result.action.has_landed or result.page.credential_prompt:
                return self.reconciler.skip_current_step()
            is_accepted = True  # the site now performs the step with other writes
        elif result.missing_effect or not result.action.has_landed:
            resolution = await self.recovery.recover_from_missing_effect(attempt, check, result, intent)
            if not isinstance(resolution, EffectResolved):
                return resolution
            is_accepted = resolution.is_accepted
        return self.completion.complete_step(attempt, check, result, is_accepted=is_accepted)
