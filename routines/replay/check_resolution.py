"""Runs a step's checks until they pass, and pauses for the caller's help when one fails."""

import time
from dataclasses import dataclass

from surefoot.actions import locator
from surefoot.actions.executor import ActionExecutor
from surefoot.browser.errors import PageGone
from surefoot.routines.events import Answer, AnswerKind, Candidate, PauseReason, Skipped
from surefoot.routines.matching.step_checks import CheckResult, StepChecker
from surefoot.routines.replay import step_repair
from surefoot.routines.replay.attempt import StepAttempt
from surefoot.routines.replay.context_check import ContextChecker
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.records.presence import PresenceChecker
from surefoot.routines.replay.records.record_finder import RecordFinder
from surefoot.routines.replay.records.row_pager import RowPager
from surefoot.routines.replay.sign_in import SignInHandler
from surefoot.routines.replay.state import Advance, Restart, Transition
from surefoot.routines.replay.unexpected_writes import UnexpectedWriteHandler


@dataclass(kw_only=True)
class CheckResolver:
    cursor: Cursor
    action_executor: ActionExecutor
    checker: StepChecker
    context_checker: ContextChecker
    pauses: PauseHandler
    events: EventSink
    sign_in: SignInHandler
    unexpected_writes: UnexpectedWriteHandler
    record_finder: RecordFinder
    presence: PresenceChecker
    row_pager: RowPager

    async def resolve_checks(self, attempt: StepAttempt) -> CheckResult | Transition:
        """Return the result once all checks pass, or a transition to leave the step."""
        while not (result := await self._run_checks(attempt)):
            pass
        if isinstance(result, CheckResult) and attempt.overrides.ref and result.element:
            attempt.overrides.discriminator = await locator.find_discriminator(
                self.action_executor.browser, result.element.ref, result.element.target
            )
            step = attempt.step.copy_with(targets=attempt.recorded_step.targets)
            attempt.step = step_repair.retarget_step(step, result.element.target, self.cursor.variables)
            self.checker.ignored_parameters |= step_repair.find_contradicted_parameters(
                attempt.recorded_step, attempt.step
            )
        return result

    async def _run_checks(self, attempt: StepAttempt) -> CheckResult | Transition | None:
        """Return None if the checks are to run again."""
        if self.action_executor.browser.user_control.has_control:
            attempt.approval.revoke_grant()
            return await self.pauses.pause_until_answered("user", ["retry"])
        if transition := await self.pauses.reconcile_manual_commits():
            return transition
        start_time, step_number = time.monotonic(), self.cursor.step_index + 1
        finds_record = attempt.step.record_list and not attempt.overrides.ref
        if finds_record and (transition := await self.record_finder.locate_step_record(attempt.step)):
            return transition
        missing_data = await self.context_checker.find_missing_data(attempt)
        check = await self.checker.check_step(attempt.recorded_step, attempt.overrides)
        if finds_record and check.is_absent and await self.record_finder.has_row_changed(attempt.step):
            return None
        lacks_element = check.failure_reason == "element" and check.is_absent and not attempt.has_turned_pages
        if lacks_element and not missing_data:
            attempt.has_turned_pages = True
            if await self.row_pager.turn_to_row(attempt.recorded_step):
                return None
        may_lack_data = check.failure_reason or missing_data or attempt.step.action == "read"
        if may_lack_data and (transition := await self.unexpected_writes.handle_load_writes()):
            return transition
        if attempt.recorded_step.is_optional and check.is_absent:
            self.events.emit_event(Skipped(number=step_number, reason="absent"))
            return Advance()
        self.events.emit_check(step_number, check, time.monotonic() - start_time)
        if not check.failure_reason:
            return await self._resolve_context(attempt, check, missing_data)
        attempt.approval.revoke_grant()
        if check.failure_reason == "signed_out" and not attempt.recorded_step.is_sign_in:
            return await self.sign_in.recover_session(check.page)
        is_missing = check.failure_reason == "page" or check.is_absent
        if is_missing and (transition := await self.sign_in.probe_session(check.page)):
            return transition
        return await self._request_override(attempt, check, check.failure_reason)

    async def _resolve_context(
        self, attempt: StepAttempt, check: CheckResult, missing_data: str
    ) -> CheckResult | Transition | None:
        try:
            detail = missing_data or await self.context_checker.check_context(attempt, check)
        except PageGone:
            return None
        if not detail:
            return check
        attempt.approval.revoke_grant()
        answer = await self.pauses.pause_run("page", ["accept", "retry", "by_hand"], detail=detail)
        if not isinstance(answer, Answer):
            return answer
        attempt.overrides.is_context_accepted = answer.word == "accept"
        return None

    async def _request_override(
        self, attempt: StepAttempt, check: CheckResult, reason: PauseReason
    ) -> Transition | None:
        overrides = attempt.overrides
        answers: list[AnswerKind] = []
        candidates: list[Candidate] = []
        is_page_gone = reason == "page" and not check.page.url.startswith("http")  # the tab or browser was replaced
        if reason in ("element", "picture"):
            overrides.ref, overrides.is_among_duplicates = "", len(check.matches) > 1
            candidates = await self.checker.list_candidates(attempt.recorded_step, check)
            if reason == "picture" or not check.element:
                answers.append("ref")
        is_page_acceptable = not is_page_gone and (check.checks or check.question is not None)
        if reason == "picture" or (reason == "page" and is_page_acceptable):
            answers.append("accept")
        detail = "the page is gone; retry opens it again" if is_page_gone else check.detail
        lacks_row = reason == "element" and check.is_absent and await self.presence.lacks_row(attempt.recorded_step)
        detail = "no row has that value; by_hand and then finish saves your steps as an else" if lacks_row else detail
        answer = await self.pauses.pause_run(
            reason, [*answers, "retry", "by_hand"], lacks_row=lacks_row, detail=detail, candidates=candidates
        )
        if not isinstance(answer, Answer):
            return answer
        if answer.word == "ref":
            overrides.ref = answer.ref
        elif answer.word == "accept" and reason == "page":
            overrides.is_page_accepted = True
            self.checker.accept_page(attempt.recorded_step, check.page)
        elif answer.word == "accept":
            overrides.accepted_screenshot, self.checker.is_restyled = check.screenshot, True
        elif is_page_gone:
            return Restart()
        return None
