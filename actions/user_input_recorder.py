"""Verifies and journals the user's own input like any other action. The probe's input recorder reports it."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from surefoot.actions import locator
from surefoot.actions.attempt import Attempt
from surefoot.actions.executor import ActionExecutor
from surefoot.actions.handlers.fill import InputValue
from surefoot.actions.model import Action
from surefoot.browser.errors import PageInterrupted
from surefoot.browser.probe_types import Change
from surefoot.browser.tab import Frame, Tab
from surefoot.core import templates
from surefoot.core.records import ActionKind, Page, PickerEvent, Target

MIN_RECORDED_WAIT = 5.0
"""If a clicked element took longer than this many seconds to appear, a wait action is recorded before it."""


@dataclass
class Gesture:
    """One input of the user, such as a click or the typing into one field."""

    attempt: Attempt
    value: str | None = None
    drop_target: Target | None = None
    is_finished: bool = False
    """Whether the user's input has ended. The page may still be processing it."""
    start_time: float = field(default_factory=time.monotonic)


class UserInputRecorder:
    def __init__(self, executor: ActionExecutor) -> None:
        self._executor = executor
        self._browser = executor.browser
        self._current_gesture: tuple[Gesture, asyncio.Task[None]] | None = None
        self._last_end_time = time.monotonic()
        self._used_tabs: set[Tab] = set()

    async def record_input(self, message: str) -> None:
        """Record until the user hands the window back or closes it. `message` is shown in the control banner."""
        browser = self._browser
        self._used_tabs = set(browser.tabs)
        browser.message_listeners.insert(0, self._on_message)
        self._executor.guard.is_recording_user = True
        try:
            await self._set_recording(is_enabled=True)
            while not await self._executor.hand_to_user(message, 3600):
                pass
            if self._current_gesture:
                self._current_gesture[0].is_finished = True
                browser.notifier.notify_waiters()
                await asyncio.wait([self._current_gesture[1]])
        finally:
            browser.message_listeners.remove(self._on_message)
            self._executor.guard.is_recording_user = False
        await self._set_recording(is_enabled=False)

    async def _set_recording(self, *, is_enabled: bool) -> None:
        for frame in [frame for tab in self._browser.tabs for frame in tab.frames.values()]:
            with suppress(PageInterrupted):
                await frame.probe.set_recording(is_enabled=is_enabled)

    def _on_message(self, frame: Frame, message: dict[str, Any]) -> None:
        match message["t"]:
            case "document":
                self._on_document(frame)
            case "gesture":
                self._on_gesture(frame, message)
            case "amend" if self._current_gesture and self._current_gesture[0].attempt.context.id == message["id"]:
                self._update_gesture(self._current_gesture[0], frame, message)
            case "dialog" if message["kind"] != "alert":
                dialog_response = f"accept:{message['text']}" if message["kind"] == "prompt" else "accept"
                self._start_gesture(frame.tab, "dialog", dialog_response if message["accepted"] else "dismiss")

    def _on_document(self, frame: Frame) -> None:
        tab, notifier = frame.tab, self._browser.notifier
        notifier.start_task(frame.probe.set_recording(is_enabled=True))
        navigation = tab.navigations.get(frame.id)
        is_user_navigation = frame.is_main and navigation and not navigation.is_from_page and tab.url.startswith("http")
        if is_user_navigation and (tab in self._used_tabs or not tab.opener):
            self._start_gesture(tab, "navigate", tab.url)

    def _on_gesture(self, frame: Frame, message: dict[str, Any]) -> None:
        page = Page(**message["page"])
        self._interrupt_gesture(message["previous"], page if frame.is_main else None)
        target = locator.parse_target(self._browser, frame, message) if "target" in message else None
        if target and time.monotonic() - self._last_end_time > MIN_RECORDED_WAIT and self._executor.last_result:
            last_page = self._executor.last_result.evidence.page_after
            if (
                last_page.text
                and target.name not in last_page.text
                and target.name in page.text
                and message["kind"] == "click"
            ):
                self._start_gesture(frame.tab, "wait", target.name).start_time = self._last_end_time
        gesture = self._start_gesture(frame.tab, message["kind"], None, frame, message["id"])
        attempt, evidence = gesture.attempt, gesture.attempt.evidence
        evidence.target, attempt.origin = target, message["origin"]
        evidence.page_before = page if frame.is_main else evidence.page_before
        attempt.input_plan = {"field": target.field_kind if target else ""}
        if message.get("context"):
            self._executor.record_context(attempt, frame, message["context"])
        self._update_gesture(gesture, frame, message)

    def _update_gesture(self, gesture: Gesture, frame: Frame, message: dict[str, Any]) -> None:
        attempt = gesture.attempt
        attempt.evidence.kind = message.get("kind", attempt.evidence.kind)
        attempt.action = replace(attempt.action, kind=attempt.evidence.kind)
        attempt.evidence.is_satisfied = attempt.evidence.kind in ("fill", "hover", "upload")
        gesture.value = message.get("value", gesture.value)
        gesture.is_finished = message.get("over", False)
        if message.get("to"):
            gesture.drop_target = self._browser.refs.parse_match(frame, message["to"]).target

    def _start_gesture(
        self, tab: Tab, kind: ActionKind, value: str | None, frame: Frame | None = None, context_id: str = ""
    ) -> Gesture:
        """Start a gesture. One without a `frame` has no input to wait for."""
        browser = self._browser
        self._interrupt_gesture()
        if tab is not browser.current_tab and tab in browser.tabs:
            tab_command = f"switch:{browser.tabs.index(tab)}" if tab in self._used_tabs or tab.opener else "open"
            browser.current_tab = tab
            self._start_gesture(tab, "tab", tab_command)
            self._interrupt_gesture(page=Page(url=tab.url))
        self._used_tabs.add(tab)
        attempt = Attempt(
            browser,
            tab,
            Action(kind),
            self._executor.guard.begin_action(None, context_id, kind=kind),
            skip_timers=False,
        )
        attempt.frame, attempt.is_dispatched, attempt.evidence.is_satisfied = frame, True, not frame
        attempt.evidence.page_before = self._executor.get_last_page(tab)
        gesture = Gesture(attempt, value, is_finished=not frame)
        self._current_gesture = (gesture, browser.notifier.start_task(self._wait_and_finish(gesture)))
        return gesture

    async def _wait_and_finish(self, gesture: Gesture) -> None:
        """Wait until the input and the work that it caused have ended, and journal `gesture`."""
        attempt, notifier = gesture.attempt, self._browser.notifier
        frame, tab = attempt.frame, attempt.tab
        with suppress(PageInterrupted):
            await notifier.wait_until(
                lambda: gesture.is_finished or tab.dialog or tab.is_closed or not (frame and frame.is_alive), 86_400
            )
            if attempt.action.kind == "upload" and frame:
                paths = await frame.read_chosen_files()
                gesture.value = paths[0] if len(paths) == 1 else json.dumps(paths)
            if attempt.action.kind == "dialog":
                await notifier.wait_until(lambda: attempt.context.dialog_frame or tab.dialog, 0.5)
                attempt.frame = attempt.context.dialog_frame
            if self._browser.tabs:
                await attempt.wait_until_settled()
        self._finish_gesture(gesture)
        await self._set_recording(is_enabled=True)

    def _interrupt_gesture(self, partial_change: dict[str, Any] | None = None, page: Page | None = None) -> None:
        """Finish the current gesture early, because the user started another before the page settled."""
        if not self._current_gesture:
            return
        gesture, task = self._current_gesture
        task.cancel()
        attempt, evidence = gesture.attempt, gesture.attempt.evidence
        evidence.page_after = page or evidence.page_after
        evidence.has_loaded |= bool(attempt.frame and not attempt.frame.is_alive)
        if partial_change and page:
            picker_event = partial_change.pop("picker_event")
            evidence.changes = [
                Change(page, **partial_change, picker_event=picker_event and PickerEvent(**picker_event))
            ]
        self._finish_gesture(gesture)

    def _finish_gesture(self, gesture: Gesture) -> None:
        attempt, evidence, self._current_gesture = gesture.attempt, gesture.attempt.evidence, None
        attempt.close()
        if evidence.dialog and evidence.dialog[0] == "alert":  # a replay dismisses alerts automatically
            evidence.alerts, evidence.dialog = [evidence.dialog[1]], None
        effects = {effect for change in evidence.changes for effect in change.effects}
        is_focus_only = attempt.input_plan.get("field") and evidence.kind == "click" and effects <= {"focus"}
        if (is_focus_only and not evidence.has_external_effect) or (evidence.kind == "fill" and gesture.value is None):
            return
        input_value = InputValue(
            None if gesture.value is None else templates.escape(gesture.value), self._executor.vault
        )
        if evidence.kind == "fill":
            input_value.resolve_text(attempt)  # captures a password as a named secret
            self._executor.guard.inputs.add_inputs(
                [] if evidence.is_secret else [input_value.display_text], is_approved=True
            )
        self._executor.finish_attempt(attempt, input_value, gesture.start_time, drop_target=gesture.drop_target)
        self._last_end_time = time.monotonic()
