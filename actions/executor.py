"""Executes and verifies actions. Live and replayed actions take the same path, into the same journal."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from surefoot.actions import candidate_ranking, locator
from surefoot.actions.attempt import Attempt, Blocked
from surefoot.actions.evidence import write_inference
from surefoot.actions.evidence.context import ContextBuilder, get_source_name
from surefoot.actions.evidence.messages import list_result_messages
from surefoot.actions.handlers.fill import InputValue
from surefoot.actions.handlers.registry import HANDLERS
from surefoot.actions.model import Action, ActionResult, Evidence
from surefoot.actions.verdict import page_errors
from surefoot.actions.verdict.rules import compute_verdict
from surefoot.actions.writes.action_context import ActionContext, WritePolicy
from surefoot.actions.writes.guard import WriteGuard
from surefoot.actions.writes.request_fields import Provenance
from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.browser.errors import DialogOpen, PageGone, PageInterrupted, PageUnresponsive
from surefoot.browser.probe_protocol import ContextData
from surefoot.browser.probe_types import Obstacle
from surefoot.browser.tab import Frame, Tab
from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.observations import DataSource, Observation, PageContext
from surefoot.core.records import Effect, JournalEntry, Page, Target, Write
from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault

MAX_READ_LENGTH = 100_000
UNJOURNALED = "unjournaled"
"""The `stream` of an action that is only a part of another, as a page turn is of an extraction."""


class ActionExecutor:
    """Owns one browser, and runs one action at a time in it."""

    def __init__(self, settings: Settings, vault: Vault, journal: Journal) -> None:
        self.settings = settings
        self.vault = vault
        self.journal = journal
        self.guard = WriteGuard()
        self.browser = self.guard.browser = Browser(settings, vault, self.guard.decide_request)
        self.browser.message_listeners.append(self.guard.on_message)
        self.action_lock = asyncio.Lock()
        """Held during each action. Code that only reads the page takes it too, so it never sees a partial action."""
        self.observers: list[Callable[[ActionResult], None]] = []
        """Called with the result of each live action, which is one that is executed without a `stream`."""
        self.capture_screenshot: Callable[[str], Awaitable[str | None]] | None = None
        """Called with the ref before each live action on an element. Returns a screenshot id for its entry."""
        self.late_writes: list[tuple[ActionResult, Write]] = []
        """The unreported writes that started or finished after their action's reply."""
        self.last_result: ActionResult | None = None
        self._stream_id = ""
        self._last_page = Page()
        self._typing_timer_delays: set[float] = set()
        """The delays of the long timers that typing has started in the current document."""
        self._is_user_in_control = False
        self._context_builder = ContextBuilder()

    @property
    def stream_id(self) -> str:
        """The id of the journal stream for live actions."""
        self._stream_id = self._stream_id or self.journal.open_stream("connection")
        return self._stream_id

    async def execute_action(
        self,
        action: Action,
        *,
        stream: str | None = None,
        write_policy: WritePolicy | None = None,
        skip_timers: bool = False,
    ) -> ActionResult:
        """Execute `action`, and journal it in `stream`. With `skip_timers`, timers are not awaited after an effect.

        If the caller is cancelled, an action that dispatches input still runs to its end.
        """
        await self.action_lock.acquire()
        task = asyncio.create_task(self._execute_locked(action, stream, write_policy, skip_timers=skip_timers))
        task.add_done_callback(lambda _: self.action_lock.release())
        is_cancellable = action.kind in ("navigate", "wait") and self.browser.is_running
        return await (task if is_cancellable else asyncio.shield(task))

    async def wait_for_writes(self, timeout: float) -> ActionResult | None:
        """Wait up to `timeout` for the last action's pending writes, and return its updated result, or None if it has
        none.
        """
        last_result = self.last_result
        if (
            not last_result
            or last_result.entry.verdict != "unconfirmed"
            and not any(late_result is last_result for late_result, _ in self.late_writes)
        ):
            return None
        evidence = last_result.evidence

        def is_settled() -> bool:
            has_files = all(download.is_done for download in evidence.downloads)
            return has_files and all(write.state != "pending" for write in evidence.all_writes)

        if (
            not any(late_result is last_result for late_result, _ in self.late_writes)
            and is_settled()
            and not evidence.downloads
        ):
            return None
        await self.browser.notifier.wait_until(is_settled, timeout)
        self.update_verdict(last_result)
        self.late_writes = [(result, write) for result, write in self.late_writes if result is not last_result]
        return last_result

    async def hand_to_user(self, message: str, timeout: float) -> bool:
        """Give the user control of the window, unless they already have it.

        Return whether they hand it back within `timeout`.
        """
        user_control = self.browser.user_control
        if not self._is_user_in_control:
            async with self.action_lock:
                await self.browser.switch_tab(await self.browser.get_current_tab())
                user_control.set_control_message(message)
        self._is_user_in_control = not await user_control.wait_for_hand_back(timeout)
        if not self._is_user_in_control and self.browser.is_running:
            await self.browser.save_sign_ins()
        return not self._is_user_in_control

    def update_verdict(self, result: ActionResult) -> None:
        """Recompute the verdict of `result` from its current evidence, and update the journal."""
        new_verdict, reason = compute_verdict(result.evidence)
        update = {
            "verdict": new_verdict,
            "reason": reason,
            "writes": [write.model_copy() for write in result.evidence.all_writes],
        }
        result.entry.effect.file_kind = "".join(download.kind for download in result.evidence.downloads[:1])
        result.entry = self._redact_entry(result.entry.model_copy(update=update))
        if result.entry_id:
            self.journal.update_entry(result.entry_id, result.entry)

    async def close(self) -> None:
        await self.browser.close()
        if self._stream_id:
            self.journal.close_stream(self._stream_id, "done", {})

    async def _execute_locked(
        self, action: Action, stream: str | None, write_policy: WritePolicy | None, *, skip_timers: bool
    ) -> ActionResult:
        start_time, browser = time.monotonic(), self.browser
        tab = await (
            browser.prepare_tab(action.value or "") if action.kind == "navigate" else browser.get_current_tab()
        )
        if action.kind == "read":
            return self.journal_result(await self._read_element(action, is_live=stream is None), stream)
        needs_screenshot = action.ref and stream is None and not tab.dialog
        screenshot_id = (
            await self.capture_screenshot(action.ref) if self.capture_screenshot and needs_screenshot else None
        )
        input_value = InputValue(action.value, self.vault, await self.vault.issue_codes(action.value or ""))
        attempt = Attempt(
            browser, tab, action, self.guard.begin_action(write_policy, kind=action.kind), skip_timers=skip_timers
        )
        attempt.on_context = partial(self.record_context, attempt)
        evidence = attempt.evidence
        evidence.page_before = self.get_last_page(tab)
        if action.kind in ("fill", "type") and not templates.list_secret_names(action.value or ""):
            self.guard.inputs.add_inputs(
                [input_value.display_text], is_approved=not write_policy or write_policy.is_commit
            )
        may_sign_in = evidence.page_before.credential_prompt and not write_policy and action.kind != "fill"
        cookies = await queries.read_cookies(browser) if may_sign_in else None
        try:
            drop_target = await self._dispatch_and_settle(attempt, input_value)
        finally:
            attempt.close()
        if cookies is not None and evidence.writes:
            has_stored = any("storage" in change.effects for change in evidence.changes)
            attempt.context.observation.starts_session = has_stored or bool(
                await queries.read_cookies(browser) - cookies
            )
        result = self.finish_attempt(
            attempt, input_value, start_time, drop_target=drop_target, screenshot_id=screenshot_id, stream=stream
        )
        if evidence.obstacle and evidence.obstacle.is_stale and stream is None:
            await self._add_candidates(result)
        return result

    async def read_context(self, ref: str, read_text: str | None = None) -> tuple[PageContext, Provenance]:
        """Return the context of the element `ref`. `read_text` is the text that a read takes from it."""
        frame, report = await queries.read_context(self.browser, ref)
        return self._context_builder.build_context(frame, report, self._list_recent_inputs(), read_text)

    async def read_sources(self, *, wait: bool) -> tuple[list[DataSource], set[str]]:
        """Return the sources that the tab's frames have data from, and the names of those with an open request.

        With `wait`, each frame first waits briefly for its page to change.
        """
        frames = await (await self.browser.get_current_tab()).list_frames()
        reports = await queries.call_in_frames(frames, lambda probe: probe.take_received_data(waits_for_activity=wait))
        sources = [
            source for frame, report in reports for source in self._context_builder.list_sources(frame, report["data"])
        ]
        return sources, {get_source_name(path) for _, report in reports for path in report["pending"]}

    def record_context(self, attempt: Attempt, frame: Frame, report: ContextData) -> None:
        """Keep the context `report` that the probe sent just before the input of `attempt`."""
        action_context, target, inputs = attempt.context, attempt.evidence.target, self.guard.inputs
        action_context.is_on_sign_in_page = bool(attempt.evidence.page_before.credential_prompt)
        inputs.chosen_texts.extend(filter(None, [target.name, *target.row[:2]] if target else []))
        action_context.observation.context, provenance = self._context_builder.build_context(
            frame, report, self._list_recent_inputs()
        )
        action_context.provenance = (
            action_context.write_policy and action_context.write_policy.provenance
        ) or provenance
        if target and attempt.action.kind == "fill" and target.field_kind in ("check", "select"):
            option = report["identifiers"].get(f"option:{templates.render_text(attempt.action.value or '')}", "")
            names = [option] if target.field_kind == "select" else [target.attrs.get("name", "")]
            inputs.add_inputs(
                [name for name in names if len(name) > 3],
                is_approved=not action_context.write_policy or action_context.write_policy.is_commit,
            )

    def _list_recent_inputs(self) -> set[str]:
        return {*self.guard.inputs.typed_texts, *self.guard.inputs.chosen_texts}

    def get_last_page(self, tab: Tab) -> Page:
        """Return the page after the last action if `tab` still has its URL, or else a page with only the tab's URL."""
        return self._last_page if self._last_page.url == tab.url else Page(url=tab.url)

    def finish_attempt(
        self,
        attempt: Attempt,
        input_value: InputValue,
        start_time: float,
        *,
        drop_target: Target | None = None,
        screenshot_id: str | None = None,
        stream: str | None = None,
    ) -> ActionResult:
        """Compute the verdict of a finished `attempt`, and journal it."""
        action, evidence = attempt.action, attempt.evidence
        if not evidence.page_after.url:
            evidence.page_after = evidence.page_before
        self._last_page = evidence.page_after
        if not evidence.target and action.ref and (handle := self.browser.refs.get_handle(action.ref)):
            evidence.target = Target(role=handle.role, name=handle.name)
        if action.kind in ("fill", "type") and not evidence.is_secret:
            self.guard.inputs.typed_texts.append(input_value.display_text)
            self._typing_timer_delays.update(evidence.timer_delays)
        if evidence.has_loaded:
            self._typing_timer_delays.clear()
        previous_target = self.last_result.evidence.target if self.last_result else None
        if (
            evidence.target
            and previous_target
            and previous_target.name
            and previous_target.name == attempt.input_plan.get("value")
        ):
            evidence.target.attrs["edits"] = "previous"  # an inline editor for the previous action's element
        evidence.recent_inputs = tuple(self.guard.inputs.typed_texts)
        action_context = attempt.context
        write_inference.infer_writes(evidence, action_context)
        action_context.awaits_queue = (
            not evidence.all_writes and action.kind != "fill" and write_inference.shows_confirmation(evidence)
        )
        action_context.observation.messages = list_result_messages(evidence)
        action_context.observation.result_lines = evidence.page_after.text.split("\n")
        entry = self._build_entry(action, input_value, evidence)
        entry.observation, entry.read_urls = action_context.observation, list(action_context.read_urls)
        # A replay must wait for a new page's background writes, or they could be attributed to the next input.
        entry.effect.is_delayed |= evidence.has_loaded and attempt.context.has_background_writes
        entry.effect.picker_kind, entry.effect.is_folded = attempt.picker_kind, action.is_folded
        entry.picker_event = evidence.picker_event
        entry.drop_target = drop_target
        entry.screenshot_id = screenshot_id
        entry.duration_seconds = round(time.monotonic() - start_time, 3)
        result = ActionResult(entry, evidence, action.ref)
        action_context.on_late_write = partial(self._on_late_write, result, action_context)
        action_context.on_late_candidate = partial(self._on_late_candidate, result, action_context)
        if evidence.writes or (evidence.has_loaded and evidence.page_before.credential_prompt):
            self.browser.schedule_auth_save()
        if action.kind != "wait":
            self.last_result = result
        return self.journal_result(result, stream)

    async def _dispatch_and_settle(self, attempt: Attempt, input_value: InputValue) -> Target | None:
        action, evidence, drop_target = attempt.action, attempt.evidence, None
        try:
            if self.browser.user_control.has_control:
                raise Blocked("person")
            if action.kind not in ("dialog", "navigate", "tab"):
                attempt.tab.raise_if_unavailable()
            if action.drop_ref:
                [drop_target] = await queries.describe_elements(self.browser, [action.drop_ref])
            await HANDLERS[action.kind](attempt, input_value)
        except Blocked as blocked:
            evidence.obstacle = replace(blocked.obstacle, is_final=attempt.is_dispatched)
        except (DialogOpen, PageGone, PageUnresponsive) as error:
            if not attempt.is_dispatched:
                evidence.obstacle = Obstacle(
                    {DialogOpen: "dialog", PageGone: "gone", PageUnresponsive: "frozen"}[type(error)]
                )
            if isinstance(error, DialogOpen):
                evidence.dialog = (error.kind, error.message)
        has_work = attempt.is_dispatched or not (evidence.obstacle or evidence.expected_value is not None)
        if has_work and not attempt.is_settled:
            await attempt.wait_until_settled()
        if evidence.actual_value is None and evidence.target and not evidence.obstacle:
            if evidence.expected_value is not None:
                evidence.actual_value = await self._read_replaced_value(evidence, evidence.target)
            elif evidence.initial_state and not action.expected_state:
                evidence.replacement_state = await self._read_replaced_value(evidence, evidence.target)
        return drop_target

    async def _read_replaced_value(self, evidence: Evidence, target: Target) -> str | None:
        """Return the value of the field that replaced `target` after a reload or render, or None if there is none."""
        if evidence.dialog or evidence.page_failure or any(write.state == "pending" for write in evidence.writes):
            return None
        matches, _ = await locator.find_matches(self.browser, locator.build_template_target(target))
        return (await queries.read_values(self.browser, [matches[0].ref]))[0] if len(matches) == 1 else None

    async def _read_element(self, action: Action, *, is_live: bool) -> ActionResult:
        text, target, page = await queries.read_text(self.browser, action.ref, MAX_READ_LENGTH)
        if target and target.field_kind in ("password", "code"):
            raise SurefootError(f"The field {action.ref} holds a password or a code, which is never read out.")
        entry = JournalEntry(
            action="read",
            verdict="landed",
            target=target,
            output_name=action.output_name,
            page_before=page,
            page_after=page,
        )
        entry.viewport = self.browser.viewport
        entry.value = templates.escape(text[:2000]) if action.output_name else None
        if action.output_name and is_live:
            with suppress(PageInterrupted):
                if target and not target.name:
                    target.discriminator = await locator.find_discriminator(self.browser, action.ref, target)
                context, _ = await self.read_context(action.ref, text)
                entry.observation = Observation(timestamp=time.time(), context=context)
        return ActionResult(
            entry, Evidence("read", target, page, page), action.ref, output=self.vault.redact_secrets(text)
        )

    async def _add_candidates(self, result: ActionResult) -> None:
        if stale_target := result.evidence.target:
            result.candidates = (
                await candidate_ranking.rank_candidates(self.browser, locator.build_template_target(stale_target))
            )[:5]

    def _build_entry(self, action: Action, input_value: InputValue, evidence: Evidence) -> JournalEntry:
        new_verdict, reason = compute_verdict(evidence)
        is_socket_only = {write.method for write in evidence.writes} == {"WS"}
        effect = Effect(
            destination_url=evidence.destination_url,
            opened_dialog=next(
                (change.opened_dialog for change in evidence.changes if change.opened_dialog is not None), None
            ),
            dialog_message=evidence.dialog[1] if evidence.dialog and new_verdict != "blocked" else None,
            dialog_kind=evidence.dialog[0] if evidence.dialog and new_verdict != "blocked" else None,
            tab_change="opened" if evidence.opened_tab else "closed" if evidence.has_closed_tab else None,
            has_download=bool(evidence.downloads),
            file_kind="".join(download.kind for download in evidence.downloads[:1]),
            is_confirmed=is_socket_only
            and (write_inference.shows_confirmation(evidence) or write_inference.removes_row(evidence)),
            opens_view=is_socket_only and evidence.opens_view,
            success_message=page_errors.find_success_message(evidence) if new_verdict == "landed" else None,
            toggle_state=evidence.new_toggle_state if new_verdict != "blocked" else None,
            is_delayed=any(change.is_delayed for change in evidence.changes),
        )
        has_unknown_field = action.kind in ("fill", "type") and evidence.obstacle and not evidence.is_secret
        return JournalEntry(
            action=action.kind,
            verdict=new_verdict,
            reason=reason,
            target=evidence.target,
            value=None if has_unknown_field else input_value.template,  # it may have been meant for a password field
            expected_text=action.expect,
            page_before=evidence.page_before,
            page_after=evidence.page_after,
            effect=effect,
            writes=[write.model_copy() for write in evidence.all_writes],
            viewport=self.browser.viewport,
        )

    def journal_result(self, result: ActionResult, stream: str | None) -> ActionResult:
        """Redact the entry of `result`, and append it to `stream`. If that is None, the observers receive it."""
        result.entry = self._redact_entry(result.entry)
        if stream == UNJOURNALED:
            return result
        try:
            result.entry_id = self.journal.append_entry(stream or self.stream_id, result.entry)
        except SurefootError as error:
            result.journal_error = str(error)  # the action has run, so its verdict must still be returned
        for observer in self.observers if stream is None else []:
            observer(result)
        return result

    def _redact_entry(self, entry: JournalEntry) -> JournalEntry:
        redacted = self.vault.redact_record(entry)
        redacted.observation = entry.observation
        return redacted

    def _on_late_candidate(self, result: ActionResult, action_context: ActionContext) -> None:
        """Classify the requests that started or finished after the action's reply."""
        for write in write_inference.infer_writes(result.evidence, action_context):
            self._on_late_write(result, action_context, write)
        if len(result.entry.read_urls) != len(action_context.read_urls):
            result.entry.read_urls = list(action_context.read_urls)
            self.update_verdict(result)

    def _on_late_write(self, result: ActionResult, action_context: ActionContext, write: Write) -> None:
        if write.method in ("POST", "PUT", "PATCH") and any(late is write for late in action_context.late_writes):
            write.is_debounced = not self._typing_timer_delays.isdisjoint(result.evidence.timer_delays)
        if not any(late_write is write for _, late_write in self.late_writes):
            self.late_writes = [*self.late_writes[-50:], (result, write)]
        self.update_verdict(result)
