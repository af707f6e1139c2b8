"""Records what a successful step produced, and what the run has learned from it."""

import time
from dataclasses import dataclass

from surefoot.actions.executor import ActionExecutor
from surefoot.core.observations import Observation
from surefoot.routines.events import Result
from surefoot.routines.matching import disambiguation
from surefoot.routines.matching.step_checks import CheckResult, StepChecker
from surefoot.routines.replay import step_repair
from surefoot.routines.replay.attempt import StepAttempt
from surefoot.routines.replay.commits.form_values import FormValues
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.replay.sign_in import SignInHandler
from surefoot.routines.replay.state import Advance
from surefoot.routines.replay.step_repair import StepRepairs
from surefoot.routines.replay.step_result import StepResult
from surefoot.routines.schema import commit_rules, url_patterns
from surefoot.routines.schema.routine import Step


@dataclass(kw_only=True)
class StepCompletion:
    cursor: Cursor
    action_executor: ActionExecutor
    checker: StepChecker
    baseline: RunBaseline
    repairs: StepRepairs
    form_values: FormValues
    sign_in: SignInHandler
    run_result: Result

    def complete_step(
        self, attempt: StepAttempt, check: CheckResult, result: StepResult, *, is_accepted: bool
    ) -> Advance:
        """`is_accepted` means that the caller accepted an effect other than the recorded one."""
        step, action, overrides = attempt.step, result.action, attempt.overrides
        self._update_baseline(attempt, check, result)
        inferred_writes = [write for write in action.evidence.all_writes if write.method == "GET" or write.trigger]
        if inferred_writes and not step.writes and not step.is_sign_in:
            step = step_repair.add_commit_writes(step, inferred_writes, self.cursor.variables)
        self.run_result.downloads += [str(download.path) for download in action.evidence.downloads]
        if check.get_check_result("picture") == "renewed":
            self.run_result.renewed.append(self.cursor.step_index + 1)
        self.form_values.record_step(step, action)
        self.sign_in.record_progress(step)
        advance = _build_advance(step, result)
        if not (overrides.ref and step_repair.find_contradicted_parameters(attempt.recorded_step, step)):
            disambiguation.record_discriminator(
                self.action_executor, action, overrides.discriminator if overrides.ref else ""
            )
            self.repairs.repair_step(attempt, step, check, result, outputs=advance.outputs, is_accepted=is_accepted)
        return advance

    def _update_baseline(self, attempt: StepAttempt, check: CheckResult, result: StepResult) -> None:
        """A step with no baseline gets this run's. An approved or accepted difference becomes the constant."""
        baseline, step, entry, review = self.baseline, attempt.step, result.action.entry, attempt.review
        baseline.record_inputs(step, entry, entry.observation.context if entry.observation else check.context)
        observation = (entry.observation or Observation(timestamp=time.time())).model_copy()
        observation.context = check.context
        if result.outcome_mismatch:
            baseline.add_outcome(step, observation)
        is_new = step.id not in baseline.steps or bool(review and not review.has_baseline)
        has_new_writes = step.writes != attempt.recorded_step.writes
        has_approved_change = review and (step.id in baseline.approved.values() or has_new_writes)
        if is_new or attempt.overrides.is_context_accepted or has_approved_change:
            baseline.adopt_observation(step, observation)
            self.run_result.created_baseline |= is_new and commit_rules.is_commit(step) and not baseline.error
        elif observation.idle_timers:
            baseline.update_observation(step, idle_timers=observation.idle_timers)
        if attempt.overrides.is_context_accepted and self.checker.list_unusual_requests(check.page):
            baseline.add_varying_keys(step, ["pending"])


def _build_advance(step: Step, result: StepResult) -> Advance:
    """A step that reached a page with a URL of its own sets a checkpoint, since that page can be reopened."""
    evidence = result.action.evidence
    output = result.action.output if step.created_name is None else url_patterns.get_resource_name(result.page.url)
    outputs = frozendict({step.output_name: output.strip()} if step.output_name and output is not None else {})
    if step.is_sign_in:
        return Advance(outputs)
    if step.action == "navigate" and "://" in (step.value or ""):
        return Advance(outputs, checkpoint="before")
    is_reloadable = evidence.destination_url and (
        not evidence.document_request or evidence.document_request.method == "GET"
    )
    if not result.page.credential_prompt and (step.action == "tab" or is_reloadable):
        return Advance(outputs, checkpoint="after", url=result.page.url)
    return Advance(outputs)
