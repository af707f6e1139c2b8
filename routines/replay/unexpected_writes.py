"""Recovery after the guard has dropped a write that was not recorded, or that differed from what was approved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from surefoot.core.records import Write
from surefoot.core.text import quote
from surefoot.routines.events import Answer, AnswerKind, Difference
from surefoot.routines.matching.step_checks import CheckResult, StepChecker
from surefoot.routines.replay import step_repair
from surefoot.routines.replay.attempt import QueuedAttempts, StepAttempt
from surefoot.routines.replay.commits.form_values import FormValues
from surefoot.routines.replay.commits.protocol import CommitIntent, CommitProtocol
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.postconditions import Postconditions
from surefoot.routines.replay.reconciliation import Reconciler
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.replay.state import Restart, Retry, Stop, Transition
from surefoot.routines.replay.step_executor import StepExecutor
from surefoot.routines.replay.step_repair import StepRepairs
from surefoot.routines.replay.step_result import StepResult
from surefoot.routines.replay.write_policy import RunWritePolicy
from surefoot.routines.schema import commit_rules


@dataclass(kw_only=True)
class UnexpectedWriteHandler:
    """Handles dropped writes that arrive outside a step's result: from timers, queues and page loads."""

    cursor: Cursor
    step_executor: StepExecutor
    write_policy: RunWritePolicy
    pauses: PauseHandler
    baseline: RunBaseline
    repairs: StepRepairs
    queued_attempts: QueuedAttempts
    is_test: bool

    async def wait_for_late_writes(self) -> Transition | None:
        """Wait for the timers of the latest step, and handle the writes that they attempt."""
        await self.step_executor.wait_for_timers()
        return await self.handle_late_writes()

    async def handle_final_writes(self) -> Transition | None:
        """At the end of a run, a dropped autosave that no commit followed is a write of the last input step."""
        await self.step_executor.wait_for_timers()
        policy = self.write_policy
        autosave = policy.take_unsaved_write()
        step = next((step for step in reversed(self.cursor.steps) if commit_rules.sets_field(step)), None)
        if autosave and step:
            policy.dropped_writes = [write for write in policy.dropped_writes if write.trigger != "queue"]
            self.step_executor.refused_writes.append((step, autosave))
        return await self.handle_late_writes()

    async def handle_late_writes(self) -> Transition | None:
        """Handle the dropped writes of steps that have already ended. Return None if the run can continue."""
        program = self.cursor.program
        while self.step_executor.refused_writes:
            step, _ = self.step_executor.refused_writes[0]
            step_index, writes = program.find_step_index(step.id), self.step_executor.pop_refused_writes(step.id)
            if step_index is not None and step_index >= self.cursor.checkpoint_index:
                transition = await self.offer_as_commit(StepAttempt(self.cursor.steps[step_index], step), writes)
                path = program.get_step_path(step_index)
                return replace(transition, path=path) if isinstance(transition, Stop) else transition
            detail = "the run cannot go back to that step; accept goes on without the write"
            if interruption := await self.pauses.pause_until_answered(
                "unexpected_write", ["accept", "by_hand"], step_index=step_index, dropped_writes=writes, detail=detail
            ):
                return interruption
        return None

    async def handle_load_writes(self) -> Transition | None:
        """For a page that may lack data: a POST that was dropped as it loaded may have been fetching that data."""
        if not (writes := self.write_policy.take_load_writes()):
            return None
        detail = "the page sent it as it loaded; accept lets it go from now on, so it must only read"
        answer = await self.pauses.pause_run(
            "unexpected_write", ["accept", "retry", "by_hand"], dropped_writes=writes, detail=detail
        )
        if not isinstance(answer, Answer):
            return answer
        if answer.word == "accept":
            step = next(step for step in self.cursor.steps if step.id in self.baseline.steps)
            known_urls = self.baseline.steps[step.id].observation.background_urls
            urls = [self.baseline.redact(write.url.partition("?")[0]) for write in writes]
            self.baseline.update_observation(step, background_urls=[*known_urls, *urls])
        return Restart()

    async def offer_as_commit(self, attempt: StepAttempt, writes: Sequence[Write]) -> Transition:
        """Queue an attempt at the step whose approval request includes `writes`, and restart to reach it."""
        if self.is_test:
            return await self._offer_in_test(attempt, writes)
        step = step_repair.add_commit_writes(attempt.step, writes, self.cursor.variables)
        dropped_writes = [*attempt.dropped_writes, *writes]
        self.queued_attempts[step.id] = StepAttempt(attempt.recorded_step, step, dropped_writes=dropped_writes)
        return Restart()

    async def _offer_in_test(self, attempt: StepAttempt, writes: Sequence[Write]) -> Transition:
        """A recording can miss a write, such as one that the page had to queue."""
        answers: list[AnswerKind] = ["retry"]
        detail = "a test sends nothing that was not recorded"
        if not attempt.overrides.ref:
            answers, detail = ["accept", "retry"], f"{detail}; accept makes the step a commit"
        step_index = self.cursor.program.find_step_index(attempt.step.id)
        answer = await self.pauses.pause_run(
            "unexpected_write", answers, step_index=step_index, dropped_writes=list(writes), detail=detail
        )
        if not isinstance(answer, Answer):
            return answer
        if answer.word == "accept":
            self.repairs.replace_step(
                step_repair.add_commit_writes(attempt.recorded_step, writes, self.cursor.variables)
            )
        return Restart()


@dataclass(kw_only=True)
class DroppedWriteRecovery:
    """Handles the dropped writes in the current step's result.

    A commit of which some request was sent is repeated only if the caller says that it did not happen.
    """

    step_executor: StepExecutor
    unexpected_writes: UnexpectedWriteHandler
    commits: CommitProtocol
    reconciler: Reconciler
    postconditions: Postconditions
    checker: StepChecker
    form_values: FormValues
    baseline: RunBaseline
    repairs: StepRepairs
    queued_attempts: QueuedAttempts

    async def recover_from_unrecorded_write(
        self, attempt: StepAttempt, check: CheckResult, result: StepResult, intent: CommitIntent | None
    ) -> Transition:
        self.step_executor.pop_refused_writes(attempt.step.id)
        if intent and (intent.state == "done" or self._has_sent_write(attempt, result)):
            has_happened = await self.reconciler.ask_whether_happened(
                intent, "part of it was sent", result.dropped_writes
            )
            if not isinstance(has_happened, bool):
                return has_happened
            if has_happened:
                if not step_repair.find_contradicted_parameters(attempt.recorded_step, attempt.step):
                    self.repairs.repair_step(attempt, attempt.step, check, result)
                return self.reconciler.skip_current_step()
        elif intent:
            self.commits.record_outcome(intent, "not_done")
        transition = await self.unexpected_writes.offer_as_commit(attempt, result.dropped_writes)
        if attempt.step.id in self.queued_attempts and attempt.step.action == "click" and not result.has_navigated:
            return await self._retry_on_same_page(attempt)
        return transition

    async def recover_from_request_mismatch(
        self, attempt: StepAttempt, differences: list[Difference], result: StepResult, intent: CommitIntent
    ) -> Transition:
        """Return to just before the commit, whose approval request then shows `differences`."""
        if self._has_sent_write(attempt, result):
            first = differences[0]
            actual, expected = quote(first.new or "", 80), quote(first.old or "", 80)
            detail = f"part of it was sent; {first.label} was {actual}, not {expected}"
            has_happened = await self.reconciler.ask_whether_happened(intent, detail, result.dropped_writes)
            if not isinstance(has_happened, bool):
                return has_happened
            if has_happened:
                self.baseline.update_step(attempt.step, proposed_differences=differences)
                return self.reconciler.skip_current_step()
        else:
            self.commits.record_outcome(intent, "not_done")
        new_keys = {difference.key for difference in differences}
        earlier = [difference for difference in attempt.request_differences if difference.key not in new_keys]
        self.queued_attempts[attempt.step.id] = StepAttempt(
            attempt.recorded_step, attempt.step, request_differences=[*earlier, *differences]
        )
        is_same_page = attempt.step.action in ("click", "press") and not result.has_navigated
        if is_same_page and await self.form_values.is_intact():
            return await self._retry_on_same_page(attempt)
        return Restart()

    def _has_sent_write(self, attempt: StepAttempt, result: StepResult) -> bool:
        return bool(self.postconditions.list_sent_writes(attempt.step, result.sent_writes, {}))

    async def _retry_on_same_page(self, attempt: StepAttempt) -> Transition:
        """Start the queued attempt at once if the step's checks still pass, and otherwise restart."""
        overrides = replace(attempt.overrides, waits_for_transitions=True)
        if (await self.checker.check_step(attempt.recorded_step, overrides)).failure_reason:
            return Restart()
        self.queued_attempts[attempt.step.id].overrides = attempt.overrides
        return Retry()
