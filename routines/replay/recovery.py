"""Recovery for a step that passed its checks and then failed.

A method that returns None leaves the attempt in place, to be checked and performed again.
"""

import time
from dataclasses import dataclass

from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.routines.events import Answer, AnswerKind, Candidate
from surefoot.routines.matching.step_checks import CHECK_RETRY_TIMEOUT, CheckOverrides, CheckResult, StepChecker
from surefoot.routines.replay.attempt import StepAttempt
from surefoot.routines.replay.commits.approval import ApprovalScope, ApprovalState
from surefoot.routines.replay.commits.protocol import CommitIntent
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.postconditions import Postconditions
from surefoot.routines.replay.sign_in import SignInHandler
from surefoot.routines.replay.state import Restart, Retry, Transition
from surefoot.routines.replay.step_result import StepResult
from surefoot.routines.schema.routine import Step


@dataclass(frozen=True)
class EffectResolved:
    """The step counts as successful."""

    is_accepted: bool
    """True if the caller accepted a different effect, and False if the recorded one has occurred."""


@dataclass(kw_only=True)
class StepRecovery:
    browser: Browser
    checker: StepChecker
    postconditions: Postconditions
    pauses: PauseHandler
    sign_in: SignInHandler
    approval_scope: ApprovalScope

    async def recover_from_error(self, attempt: StepAttempt, error: SurefootError) -> Transition | None:
        """The action could not be tried, for example because its secret or its file is missing."""
        if attempt.step.is_sign_in:
            is_code = attempt.step.target and attempt.step.target.field_kind == "code"
            is_recorded_code = is_code and not templates.list_secret_names(attempt.step.value or "", "totp:")
            detail = "it needs a new one-time code" if is_recorded_code else str(error)
            return await self.sign_in.request_manual_sign_in(detail, secret_problem="missing")
        attempt.approval = ApprovalState()
        return await self.pauses.pause_until_answered("blocked", ["retry", "by_hand"], detail=str(error))

    async def recover_from_block(self, attempt: StepAttempt, result: StepResult) -> Transition | None:
        """No input was dispatched, so it is safe to retry while the page is still loading."""
        obstacle = result.action.evidence.obstacle
        assert obstacle
        if attempt.blocked_deadline is None:
            attempt.blocked_deadline = time.monotonic() + CHECK_RETRY_TIMEOUT
        if obstacle.problem == "person":
            return None
        if time.monotonic() < attempt.blocked_deadline and not obstacle.is_final:
            if not await self.checker.is_loading():
                attempt.blocked_deadline = 0  # one more try, on the idle page
            return None
        attempt.approval, attempt.blocked_deadline = ApprovalState(), None
        answers: list[AnswerKind] = (
            ["ref", "retry", "by_hand"] if attempt.recorded_step.target else ["retry", "by_hand"]
        )
        cover = [Candidate.from_line(line) for line in obstacle.cover]
        answer = await self.pauses.pause_run("blocked", answers, detail=obstacle.problem, covering_elements=cover)
        if not isinstance(answer, Answer):
            return answer
        attempt.overrides.ref = answer.ref or attempt.overrides.ref
        return None

    async def retry_step(self, step: Step) -> Transition:
        """Start a new attempt at `step`: on this page if its checks pass, and otherwise from the checkpoint."""
        return Restart() if (await self.checker.check_step(step, CheckOverrides())).failure_reason else Retry()

    async def recover_from_missing_effect(
        self, attempt: StepAttempt, check: CheckResult, result: StepResult, intent: CommitIntent | None
    ) -> EffectResolved | Transition | None:
        step, entry = attempt.step, result.action.entry
        has_committed = bool(intent and intent.state == "done")
        if result.page.credential_prompt and not (check.page.credential_prompt or step.is_sign_in or has_committed):
            self.approval_scope.redirected_step_id = step.id
            return await self.sign_in.recover_session(result.page)
        if not has_committed and (transition := await self.sign_in.probe_session(result.page)):
            self.approval_scope.redirected_step_id = step.id if intent else ""
            return transition
        if entry.verdict != "rejected" or has_committed:
            return await self._resolve_effect(step, result, is_commit=bool(intent), has_committed=has_committed)
        if step.is_sign_in:
            return await self.sign_in.request_manual_sign_in(entry.reason)
        return await self.pauses.pause_until_answered("rejected", ["retry", "by_hand"], detail=entry.reason)

    async def _resolve_effect(
        self, step: Step, result: StepResult, *, is_commit: bool, has_committed: bool
    ) -> EffectResolved | Transition | None:
        """A commit that was made is never retried, and one that was not made cannot be accepted."""
        action = result.action
        answers: list[AnswerKind] = (
            ["accept", "retry", "by_hand"] if has_committed or not is_commit else ["retry", "by_hand"]
        )
        suffix = "; the commit itself was sent" if has_committed else ""
        while True:
            answer = await self.pauses.pause_run(
                "effect",
                answers,
                is_step_performed=has_committed if is_commit else action.has_landed,
                detail=(result.missing_effect or action.entry.reason) + suffix,
            )
            if not isinstance(answer, Answer):
                return answer
            if answer.word == "accept":
                return EffectResolved(is_accepted=True)
            if not action.evidence.dialog:
                result.page = await queries.read_page(self.browser)
                result.missing_effect = self.postconditions.find_missing_effect(
                    step, action.entry, result.page, self.checker.checked_values
                )
            if action.has_landed and not result.missing_effect:
                return EffectResolved(is_accepted=False)
            if not has_committed:
                return None
