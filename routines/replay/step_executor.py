"""Performs one checked step, and waits for its recorded effect."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from surefoot.actions.evidence.browser_events import WRITE_TIMEOUT
from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import Action, ActionResult
from surefoot.actions.writes.guard import QUEUE_WINDOW
from surefoot.browser import queries
from surefoot.browser.errors import PageInterrupted
from surefoot.browser.tab import Tab
from surefoot.core import templates
from surefoot.core.observations import SentRequest
from surefoot.core.records import Page, Write
from surefoot.core.storage.redaction import REDACTION_MARK
from surefoot.routines.matching.step_checks import CHECK_RETRY_TIMEOUT, CheckResult, StepChecker
from surefoot.routines.recording import deferred_writes, trailing_timers
from surefoot.routines.recording.step_builder import MIN_WAIT_TIMEOUT
from surefoot.routines.replay.commits.review import CommitReview
from surefoot.routines.replay.postconditions import Postconditions, find_missing_confirmation
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.replay.step_result import StepResult
from surefoot.routines.replay.write_allowance import WriteAllowance
from surefoot.routines.replay.write_policy import RunWritePolicy
from surefoot.routines.schema import bindings, commit_rules, url_patterns
from surefoot.routines.schema.routine import Step
from surefoot.routines.storage.baseline import StepBaseline

RESPONSE_TIMEOUT = 30.0
"""The seconds that a replay waits for the response to a write, beyond what a live action waits."""
JOB_TIMEOUT = 600.0
DOWNLOAD_TIMEOUT = 6 * 3600.0
_JOB_POLL_INTERVAL = 0.2
_TIMER_MARGIN = 0.3
_QUEUED_WRITE_TIMEOUT = 3.0
"""The seconds that a write may wait in a queue that an earlier step started."""


@dataclass(kw_only=True)
class StepExecutor:
    action_executor: ActionExecutor
    run_id: str
    variables: Mapping[str, str]
    checker: StepChecker
    postconditions: Postconditions
    baseline: RunBaseline
    write_policy: RunWritePolicy
    waits_for_timers: bool
    """Whether every step waits as long as a live action does."""
    refused_writes: list[tuple[Step, Write]] = field(default_factory=list, init=False)
    """The writes that a step's allowance refused, including those attempted after the step ended."""

    def __post_init__(self) -> None:
        self._browser = self.action_executor.browser
        self._timer_timeout = 0.0
        """The seconds to wait for the timers that the latest step left running."""
        self._foreign_tabs = [tab for tab in self._browser.tabs if tab is not self._browser.current_tab]

    async def execute_step(
        self, step: Step, check: CheckResult, *, next_step: Step | None, review: CommitReview | None
    ) -> StepResult:
        """`review` checks the requests and the outcome of a commit."""
        self.write_policy.latest_step = step
        recorded = self.baseline.steps.get(step.id)
        result = await self._perform_step(step, check, next_step, review, recorded, is_last=not next_step)
        if next_step and _has_closed_panel(step, next_step, check.page, result):
            return await self._perform_step(step, check, next_step, review, recorded)
        return result

    async def open_url(self, url: str) -> None:
        """Open `url`, discarding unsaved input. The run fills that in again."""
        await self.load_page(templates.escape(url))

    async def load_page(self, url_template: str) -> None:
        """Open the URL in a new document, also if only its fragment differs from that of the current one."""
        result = await self._perform_step(Step(id="back", action="navigate", value=url_template), CheckResult())
        if result.action.entry.effect.dialog_kind == "beforeunload":
            await self._perform_step(Step(id="leave", action="dialog", value="accept"), CheckResult())
        elif "#" in url_template and result.action.has_landed and not result.action.evidence.has_loaded:
            await self.load_page("reload")

    async def move_to_new_tab(self) -> None:
        """Dismiss the `beforeunload` dialog of the page that was open before the run, and leave that page its tab."""
        async with self.action_executor.action_lock:
            tab = await self._browser.get_current_tab()
            await tab.close_dialog(accept=False)
            self._foreign_tabs.append(tab)
            await self._browser.switch_tab(await self._browser.open_tab())

    def pop_refused_writes(self, step_id: str) -> list[Write]:
        writes = [write for step, write in self.refused_writes if step.id == step_id]
        self.refused_writes[:] = [(step, write) for step, write in self.refused_writes if step.id != step_id]
        return writes

    async def wait_for_timers(self) -> None:
        """Wait for the timers of the latest step, so that a write from one of them is part of the run."""
        await self._browser.notifier.wait_until(lambda: self.refused_writes, self._timer_timeout)

    async def _perform_step(
        self,
        step: Step,
        check: CheckResult,
        next_step: Step | None = None,
        review: CommitReview | None = None,
        recorded: StepBaseline | None = None,
        *,
        is_last: bool = False,
    ) -> StepResult:
        if step.is_sign_in:  # the site returns to the interrupted page, which need not be the recorded destination
            step = step.copy_with(effect=step.effect.model_copy(update={"destination_url": None}))
        if step.action == "wait":
            await self._wait_for_text(step)
        executor = self.action_executor
        allowance = WriteAllowance(step, self.checker.checked_values, self.refused_writes)
        skip_timers = not (is_last or self.waits_for_timers or _has_timed_result(step))
        action = self._build_action(step, check, next_step)
        write_policy = allowance.build_permit()
        write_policy = replace(write_policy, infers_writes=not (recorded or step.writes), provenance=check.provenance)
        if review:
            write_policy = replace(write_policy, accepts_content=partial(self._accepts_request, step, review))
        try:
            action_result = await executor.execute_action(
                action, stream=self.run_id, write_policy=write_policy, skip_timers=skip_timers
            )
            if is_last or review:
                await self._wait_for_deferred_writes(step, action_result, recorded)
            result = await self._wait_for_effect(step, action_result, review)
        except BaseException:
            allowance.revoke_permit()
            raise
        # After its step, an autosave may carry later input, so the run's rules for autosaves take over.
        if result.missing_effect or not action_result.has_landed or commit_rules.sends_only_autosaves(step):
            allowance.revoke_permit()
        toast_delay = None if self.waits_for_timers else step.effect.toast_delay
        self._timer_timeout = trailing_timers.compute_timer_timeout(action_result.evidence.timer_delays, toast_delay)
        executor.late_writes = [(owner, write) for owner, write in executor.late_writes if owner is not action_result]
        return result

    def _accepts_request(self, step: Step, review: CommitReview, sent: SentRequest) -> bool:
        """What an autosave holds depends on when it fires, so it need not equal the one that `step` recorded."""
        is_autosave = review.has_baseline and commit_rules.sends_only_autosaves(step)
        return (is_autosave and not self.write_policy.find_unexplained_field(sent)) or review.accepts_request(sent)

    def _build_action(self, step: Step, check: CheckResult, next_step: Step | None) -> Action:
        completion_texts: tuple[str, ...] = ()
        if check.page.text and not self.waits_for_timers:
            completion_texts = self.postconditions.list_completion_texts(step, check.page, self.variables)
        return Action(
            kind=step.action,
            ref=check.element.ref if check.element else "",
            value=self._resolve_tab_command(step)
            if step.action == "tab"
            else bindings.bind_step_value(step, self.variables),
            drop_ref=check.drop_element.ref if check.drop_element else "",
            expect=step.expected_text
            and templates.render_text(templates.bind_values(step.expected_text, self.variables)),
            output_name=step.output_name,
            timeout=2,
            expected_state=step.effect.toggle_state,
            picker_kind=step.effect.picker_kind,
            is_folded=step.effect.is_folded,
            checked_url="" if REDACTION_MARK in check.page.url else check.page.url,
            completion_texts=completion_texts,
            locks_fields=commit_rules.is_commit(step) and any(write.method == "WS" for write in step.writes),
            next_query=self.checker.build_first_query(next_step) if next_step else None,
        )

    def _resolve_tab_command(self, step: Step) -> str | None:
        """The open tabs may differ from the recording's, so a tab is identified by its URL before its index."""
        verb, _, recorded_index = (step.value or "").partition(":")
        browser, destination = self._browser, step.effect.destination_url
        own_tabs = [tab for tab in browser.tabs if tab not in self._foreign_tabs and tab is not browser.current_tab]
        matches: list[Tab | None] = []
        if verb == "switch" and destination:
            matches = [
                tab for tab in own_tabs if url_patterns.matches_url(destination, tab.url, self.checker.checked_values)
            ]
        elif verb == "close" and (destination or not own_tabs):
            matches = [browser.current_tab]
        matches += [tab for index, tab in enumerate(browser.tabs) if str(index) == recorded_index and tab in own_tabs]
        tab = next(filter(None, [*matches, *reversed(own_tabs), browser.current_tab]), None)
        return f"{verb}:{browser.tabs.index(tab)}" if recorded_index and tab else step.value

    async def _wait_for_text(self, step: Step) -> None:
        """Wait without the action lock, so that the agent can read the page during a wait of minutes."""
        text = templates.render_text(bindings.bind_step_value(step, self.variables) or "")
        deadline = time.monotonic() + (step.timeout or MIN_WAIT_TIMEOUT)
        tab = await self._browser.get_current_tab()
        while text and time.monotonic() < deadline and not (tab.is_closed or tab.dialog):
            with suppress(PageInterrupted):
                if await queries.wait_for_text(tab, text, 1):
                    return
                if (await queries.read_page(self._browser)).credential_prompt and not step.is_sign_in:
                    return

    async def _wait_for_deferred_writes(self, step: Step, action: ActionResult, recorded: StepBaseline | None) -> None:
        """The recording of a step with no write may have missed one that was behind a timer or in a queue.

        Timers of up to 30 s are awaited, except those that sent nothing in the recording.
        """
        if step.writes:
            return
        idle_timers = recorded.observation.idle_timers if recorded else []
        timers = deferred_writes.list_undo_timers(action)
        delays = [delay for delay in timers if delay not in idle_timers]
        delays += [] if recorded else await deferred_writes.list_loop_periods(self.action_executor, action)
        if delays:
            await self._browser.notifier.wait_until(lambda: action.evidence.all_writes, max(delays) + _TIMER_MARGIN)
        if action.entry.observation and not action.evidence.writes:
            action.entry.observation.idle_timers = timers

    async def _wait_for_effect(self, step: Step, action: ActionResult, review: CommitReview | None) -> StepResult:
        """Return as soon as the recorded effect has occurred, or the page is idle without it."""
        browser, evidence, variables = self._browser, action.evidence, self.checker.checked_values
        result = StepResult(action, action.entry.page_after)
        if action.entry.verdict == "blocked" or (step.action in ("fill", "click") and evidence.is_satisfied):
            return result
        if action.has_landed or action.entry.verdict == "no_effect":
            await browser.notifier.wait_until(
                lambda: (
                    result.dropped_writes or not self.postconditions.find_unsent_write(step, evidence.writes, variables)
                ),
                _compute_write_timeout(step, result),
            )
        if any(not download.is_done for download in evidence.downloads):
            await browser.notifier.wait_until(
                lambda: all(download.is_done for download in evidence.downloads), DOWNLOAD_TIMEOUT
            )
        job_seconds = review.job_seconds if review else None
        deadline = time.monotonic() + CHECK_RETRY_TIMEOUT + 3 * (job_seconds or 0)
        is_loading = True
        while True:
            await browser.notifier.wait_until(
                lambda: not browser.is_running or all(write.state != "pending" for write in evidence.all_writes),
                RESPONSE_TIMEOUT if job_seconds is None else JOB_TIMEOUT,
            )
            if review and action.entry.verdict == "rejected":
                evidence.shows_recorded_success = review.shows_success(action)
            if action.entry.writes != evidence.all_writes or evidence.downloads or evidence.shows_recorded_success:
                self.action_executor.update_verdict(action)
            result.missing_effect = self.postconditions.find_missing_effect(step, action.entry, result.page, variables)
            if review and action.has_landed and not evidence.dialog:
                result.outcome_mismatch = (
                    review.find_outcome_mismatch(action, result.page)
                    if review.has_baseline
                    else find_missing_confirmation(step, action.entry, result.page)
                )
            has_succeeded = not (result.missing_effect or result.outcome_mismatch)
            is_final = (
                action.entry.verdict in ("rejected", "unconfirmed") or evidence.dialog or result.page.credential_prompt
            )
            if has_succeeded or is_final or not is_loading or time.monotonic() > deadline:
                return result
            is_loading = await self.checker.is_loading()
            if job_seconds and not is_loading:  # a job's result can be pushed to a page that appears idle
                is_loading = not await browser.notifier.wait_until(lambda: not browser.is_running, _JOB_POLL_INTERVAL)
            with suppress(PageInterrupted):
                result.page = await queries.read_page(browser)


def _has_timed_result(step: Step) -> bool:
    """Whether the timers that `step` starts may deliver its result, which an autosave is not."""
    if commit_rules.sends_only_autosaves(step):
        return False
    expects_response = step.writes and not commit_rules.is_state_sync(step)
    return bool(step.effect.is_delayed or expects_response or commit_rules.is_commit(step))


def _has_closed_panel(step: Step, next_step: Step, page_before: Page, result: StepResult) -> bool:
    """Whether a click hid the field that it revealed when recorded, because the site had kept its panel open."""
    entry, field = result.action.entry, next_step.target
    if step.action != "click" or commit_rules.is_commit(step) or entry.writes or entry.effect.destination_url:
        return False
    if not (result.action.has_landed and field and field.field_kind and step.pages):
        return False
    was_hidden = f"label {field.name}" not in step.pages[0].features
    return was_hidden and field.name in page_before.labels and field.name not in result.page.labels


def _compute_write_timeout(step: Step, result: StepResult) -> float:
    """Return the seconds to wait for a recorded write that the action has not sent yet."""
    timers = result.action.evidence.timer_delays
    timeout = min(max(timers) + 1, 6 * WRITE_TIMEOUT) if timers else WRITE_TIMEOUT if result.sent_writes else 0
    if not result.action.has_landed:
        return timeout
    triggers = {write.trigger for write in step.writes}
    if "queue" in triggers:
        return max(timeout, QUEUE_WINDOW)
    return max(timeout, WRITE_TIMEOUT if "load" in triggers else _QUEUED_WRITE_TIMEOUT)
