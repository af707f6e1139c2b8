"""One action's interaction with the page: the hit test, the input, and the wait for the work that it causes."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Self, Unpack

from surefoot.actions import locator
from surefoot.actions.evidence.browser_events import WRITE_TIMEOUT, BrowserEventCollector
from surefoot.actions.evidence.expectation import wait_for_expectation
from surefoot.actions.model import Action, Evidence
from surefoot.actions.writes.action_context import ActionContext
from surefoot.browser import input, queries
from surefoot.browser.browser import Browser
from surefoot.browser.errors import DialogOpen, PageGone, PageInterrupted, PageUnresponsive
from surefoot.browser.input import Point
from surefoot.browser.probe import Probe
from surefoot.browser.probe_protocol import (
    ActionOptions,
    AimOptions,
    ContextData,
    InputPlan,
    ObstacleData,
    SettleOptions,
    SettleResult,
)
from surefoot.browser.probe_types import Change, Line, Message, Obstacle
from surefoot.browser.tab import Frame, Tab
from surefoot.core.errors import SurefootError
from surefoot.core.records import Page, PickerEvent, PickerKind

NO_EFFECT_TIMEOUT = 0.6
"""The seconds to keep observing an action that has had no effect."""
UNATTRIBUTED_CHANGE_TIMEOUT = 1.1
"""The seconds to observe an unattributed change, to detect whether it repeats as a clock does."""
MAX_OTHER_FRAME_COUNT = 6
MAX_HOVER_COUNT = 4
MAX_LISTED_OPTION_COUNT = 40


class Blocked(Exception):
    """The input cannot reach its element."""

    def __init__(self, problem: str, obstacle: Obstacle | None = None) -> None:
        self.obstacle = obstacle or Obstacle(problem)

    @classmethod
    def for_options(cls, attempt: Attempt, problem: str, labels: list[str]) -> Self:
        """Return the exception for a `problem` with the requested option, which lists the `labels` that exist."""
        listing = Line(
            "combobox",
            attempt.evidence.target.name if attempt.evidence.target else "",
            attempt.action.ref,
            options=labels[:MAX_LISTED_OPTION_COUNT],
            omitted_option_count=max(0, len(labels) - MAX_LISTED_OPTION_COUNT),
        )
        return cls("", Obstacle(problem, [listing]))


class Attempt:
    """The state that a handler and the executor share while one action runs."""

    def __init__(
        self, browser: Browser, tab: Tab, action: Action, action_context: ActionContext, *, skip_timers: bool
    ) -> None:
        self.on_context: Callable[[Frame, ContextData], None] = lambda *_: None
        """Receives the element's context from the probe, just before the input."""
        self.browser = browser
        self.tab = tab
        self.action = action
        self.context = action_context
        self.skip_timers = skip_timers
        self.evidence = Evidence(
            action.kind, expect=action.expect, writes=action_context.writes, queued_writes=action_context.queued_writes
        )
        self.evidence.script_errors = action_context.script_errors
        self.evidence.is_replayed = bool(action_context.write_policy)
        self.frame: Frame | None = None
        """The frame that receives the input."""
        self.origin = ""
        self.input_plan: InputPlan = {}
        """The probe's description of the element's input kind, value and options."""
        self.should_blur = False
        """Whether to blur the field afterwards."""
        self.picker_kind: PickerKind = ""
        self.is_dispatched = False
        self.is_settled = False
        """Whether `wait_until_settled` has run since the last input."""
        self._other_frames: list[Frame] = []
        self._browser_events = BrowserEventCollector(self)

    @property
    def is_navigating(self) -> bool:
        return bool(self._browser_events.list_navigations(pending=True))

    def require_ref(self) -> str:
        """Return the action's ref. Raise SurefootError if it has none."""
        if not self.action.ref:
            raise SurefootError(f"{self.action.kind} needs the ref of an element. Take a snapshot to get one.")
        return self.action.ref

    async def hit_test(
        self, ref: str, *, observes: bool = True, is_guarded: bool = True, **options: Unpack[AimOptions]
    ) -> Point:
        """Hit-test the element `ref`, and return its click point in the tab's viewport. Raise Blocked if it fails.

        With `observes`, the probe also starts observing the action. With `is_guarded`, it blocks input that reaches
        another element. `options` are passed to the probe.
        """
        if not (handle := queries.get_live_handle(self.browser, ref)):
            stale_handle = self.browser.refs.get_handle(ref)
            raise Blocked(
                "elsewhere"
                if stale_handle and stale_handle.frame.is_alive and not stale_handle.frame.tab.is_closed
                else "gone"
            )
        frame = handle.frame
        if len(self.tab.frames) > 1:
            await self.tab.list_frames()
        observer_options = self._build_observer_options(is_guarded=is_guarded) if observes else None
        report = await frame.probe.aim_at_element(handle.number, options, observer_options)
        if observes:
            self.frame = frame
            if "target" in report:
                self.evidence.target = locator.parse_target(self.browser, frame, report)
                self.evidence.page_before = Page(**report["page"])
                self.input_plan = report["plan"]
                self.origin = report["origin"]
            if context := report.get("context"):
                self.on_context(frame, context)
        self._raise_if_blocked(frame, report)
        x, y = report.get("point", (0, 0))
        while parent := frame.parent:
            if "point" in report:
                parent_report = await parent.probe.aim_through_frame(frame.id, (x, y), observer_options)
                self._other_frames += [parent] if observes else []
                self._raise_if_blocked(parent, parent_report)
                x, y = parent_report["point"]
            frame = parent
        if observes and len(self.tab.frames) > 1:
            await self._observe_other_frames()
        return x, y

    async def convert_point(self, point: Point) -> Point:
        """Convert `point` of the action's frame to one in the tab's viewport, and scroll it into view."""
        frame = self.frame
        while frame and (parent := frame.parent):
            report = await parent.probe.aim_through_frame(frame.id, point, None)
            self._raise_if_blocked(parent, report)
            point, frame = report["point"], parent
        return point

    async def observe_page(self) -> None:
        """Start observing an action that has no element."""
        main, *children = await self.tab.list_frames()
        focus_states = await queries.call_in_frames(children, Probe.has_focus) if children else []
        self.frame = next((frame for frame, has_focus in focus_states if has_focus), main)
        is_enter = self.action.kind == "press" and self.action.value == "Enter"
        report = await self.frame.probe.start_page_action(
            self._build_observer_options(is_guarded=False), refocuses_field=is_enter
        )
        self.evidence.page_before, self.origin = Page(**report["page"]), report["origin"]
        self.input_plan = {"field": report["field"]}
        if report["context"]:
            self.on_context(self.frame, report["context"])
        if len(self.tab.frames) > 1:
            await self._observe_other_frames()

    async def dispatch_input(self, input_call: Awaitable[None]) -> None:
        """Await `input_call`. The input counts as dispatched even if the page opens a dialog, unloads or freezes."""
        self.is_dispatched, self.is_settled = True, False
        with self.browser.user_control.mark_own_input():
            try:
                await input_call
            except PageUnresponsive:
                self.evidence.page_failure = "" if self.is_navigating else "stopped answering"
            except PageInterrupted:
                pass

    async def press_keys(self, *keys: str) -> None:
        await self.dispatch_input(input.press_keys(self.tab, *keys))

    async def type_keys(self, text: str, *, may_insert: bool = False) -> None:
        """Type `text`. The page's reaction to the first key decides the `TypingMode` of the rest."""
        assert self.frame
        await self.dispatch_input(input.type_keys(self.tab, text[0]))
        if text[1:]:
            mode = await self.frame.probe.choose_typing_mode(text[0] if may_insert else None)
            await self.dispatch_input(input.type_keys(self.tab, text[1:], mode))

    async def click(self, point: Point, *, button: str = "left", count: int = 1) -> None:
        """Click at `point`. A press that blurs a field lasts until the field has committed its value."""
        assert self.frame
        hovers_first = bool(self.input_plan.get("hovers")) or not self.frame.is_main
        if hovers_first:
            point = await self._hover_point(self.frame, point)
        while_pressed = self.frame.probe.wait_for_blur if self.input_plan.get("blurs_field") else None
        await self.dispatch_input(
            input.click_point(
                self.tab,
                point,
                button=button,
                count=count,
                is_pointer_at_point=hovers_first,
                while_pressed=while_pressed,
            )
        )

    async def _hover_point(self, frame: Frame, point: Point) -> Point:
        """Move the pointer to `point`, following the element if it moves, and return where the pointer ends.

        The page's hover handlers are awaited, or it could render their changes together with the click's, which could
        then not be attributed. The browser routes input by the last frames that it drew, so a child frame that has just
        appeared or scrolled may not receive it yet. The movement is repeated until it does.
        """
        for remaining_count in reversed(range(MAX_HOVER_COUNT)):
            earlier_navigations = self._browser_events.list_navigations()
            _, hover = await asyncio.gather(input.move_pointer(self.tab, point), frame.probe.wait_for_hover())
            navigations = self._browser_events.list_navigations(pending=True)
            if any(navigation not in earlier_navigations for navigation in navigations) or not frame.is_alive:
                raise Blocked("gone")
            offset = hover["offset"]
            if not remaining_count or not offset and (hover["has_arrived"] or frame.is_main):
                break
            point = (point[0] + offset[0], point[1] + offset[1]) if offset else point
        return point

    async def wait_until_settled(self) -> None:
        """Wait for the work that the action caused, and complete the evidence."""
        evidence, start_time = self.evidence, time.monotonic()
        min_wait, self.is_settled = 0.0, True
        while not evidence.page_failure:
            await self._read_changes(min_wait, start_time + WRITE_TIMEOUT - time.monotonic())
            if (
                await self._browser_events.wait_for_events(start_time)
                and self.frame
                and self.frame.is_alive
                and not self.is_navigating
            ):
                await self._read_changes(0, max(1, start_time + WRITE_TIMEOUT - time.monotonic()))
            await self._browser_events.collect_events()
            if (
                evidence.obstacle
                or evidence.has_external_effect
                or evidence.is_satisfied
                or evidence.expected_value is not None
            ):
                break
            if any(
                change.is_attributed or change.is_already_satisfied or change.validation_errors
                for change in evidence.changes
            ):
                break
            has_unattributed_change = any(change.effects for change in evidence.changes)
            if (
                remaining_seconds := start_time
                + (UNATTRIBUTED_CHANGE_TIMEOUT if has_unattributed_change else NO_EFFECT_TIMEOUT)
                - time.monotonic()
            ) <= 0:
                break
            min_wait, self.skip_timers = min(remaining_seconds, 0.15), False
        if any(write.status == 202 for write in evidence.writes) and not (evidence.page_failure or evidence.dialog):
            await self._wait_for_job(start_time)
        if (
            self.action.expect
            and evidence.expect
            and not (evidence.obstacle or evidence.page_failure or evidence.dialog)
        ):
            await wait_for_expectation(self.browser, evidence, evidence.expect)

    async def _wait_for_job(self, start_time: float) -> None:
        """A 202 says only that the job was queued. Wait for the status that the page polls for, if it has a timer."""
        delays = [*self.evidence.timer_delays, *await queries.read_loop_periods(self.browser)]
        timeout = max((delay + 0.5 for delay in delays if delay < WRITE_TIMEOUT), default=0)
        await self.browser.notifier.wait_until(lambda: self.context.has_job_status, timeout)
        if (await self._browser_events.wait_for_events(start_time) or timeout) and self.frame and self.frame.is_alive:
            await self._read_changes(0, 2)
            await self._browser_events.collect_events()

    def close(self) -> None:
        """Stop attributing requests and page changes to the action."""
        self.context.is_open = False
        self._browser_events.consume_notifications()
        for frame in filter(None, [self.frame, *self._other_frames]):
            frame.probe.end_action(self.context.id)

    def _build_observer_options(self, *, is_guarded: bool) -> ActionOptions:
        write_policy = self.context.write_policy
        return {
            "id": self.context.id,
            "kind": self.action.kind,
            "guards_input": is_guarded,
            "blocks_socket_writes": bool(write_policy and not write_policy.allows_socket_messages),
            "is_one_way": bool(write_policy and write_policy.is_one_way),
            "finds_duplicates": not write_policy,
            "omits_lines": bool(write_policy) and not (self.action.expect or self.action.kind == "type"),
            "completion_texts": list(self.action.completion_texts),
            "checked_url": "" if self.is_dispatched else self.action.checked_url,
            "is_commit": bool(write_policy and write_policy.is_commit),
            "context_depth": write_policy.context_depth if write_policy else "page",
            "approves_typing": not write_policy or write_policy.is_commit,
            "allows_queued_writes": not write_policy or write_policy.has_socket_write,
            "locks_fields": self.action.locks_fields,
        }

    def _raise_if_blocked(self, frame: Frame, report: ObstacleData) -> None:
        if report.get("problem"):
            raise Blocked("", self._parse_obstacle(frame, report))

    def _parse_obstacle(self, frame: Frame, report: ObstacleData) -> Obstacle:
        return Obstacle(
            report["problem"], [self.browser.refs.parse_line(frame, line) for line in report.get("cover", [])]
        )

    async def _observe_other_frames(self) -> None:
        """Observe the other frames too, because the action may affect them through postMessage."""
        main = await self.tab.get_main_frame()
        unobserved_frames = [
            frame
            for frame in (main, *reversed(self.tab.frames.values()))
            if frame not in (self.frame, *self._other_frames)
        ]
        unobserved_frames = list(dict.fromkeys(unobserved_frames))[:MAX_OTHER_FRAME_COUNT]
        if unobserved_frames:
            options = self._build_observer_options(is_guarded=False)
            results = await queries.call_in_frames(unobserved_frames, lambda probe: probe.start_action(options))
            self._other_frames += [frame for frame, _ in results]
        if self.frame is not main:
            self.evidence.page_before = (await main.probe.read_page()).merge_frame_state(self.evidence.page_before)

    async def _read_changes(self, min_wait: float, timeout: float) -> None:
        if not self.frame:
            return
        options: SettleOptions = {
            "skips_timers": self.skip_timers,
            "min_wait_ms": min_wait * 1000,
            "timeout_ms": timeout * 1000,
            "blurs_field": self.should_blur,
            "next_query": self.action.next_query,
        }
        reports: list[tuple[Frame, SettleResult | None]] = []
        try:
            with suppress(PageGone):
                reports.append((self.frame, await self.frame.probe.with_timeout(timeout + 2).settle_action(options)))
            if live_frames := [frame for frame in self._other_frames if frame.is_alive]:
                reports += await queries.call_in_frames(
                    live_frames, lambda probe: probe.collect_changes(self.action.next_query)
                )
        except PageUnresponsive:
            self.evidence.page_failure = "" if self.is_navigating else "stopped answering"
        except PageGone, DialogOpen:
            pass
        self.evidence.changes, own_page = [], None
        for frame, report in reports:
            if report and "obstacle" in report:
                obstacle = self._parse_obstacle(frame, report["obstacle"])
                self.evidence.obstacle = obstacle if obstacle.cover else self.evidence.obstacle or obstacle
            elif report:
                data = report["change"]
                lines = [self.browser.refs.parse_line(frame, line) for line in data["lines"]]
                messages = [Message(**message) for message in data["messages"]]
                parsed_fields: dict[str, Any] = {"lines": lines, "page": Page(**data["page"]), "messages": messages}
                parsed_fields["picker_event"] = data["picker_event"] and PickerEvent(**data["picker_event"])
                self.evidence.changes.append(change := Change(**data | parsed_fields))
                if frame.is_main:
                    self.evidence.page_after = change.page
                if frame is self.frame:
                    self.evidence.actual_value, own_page = change.value, change.page
        if own_page and not self.frame.is_main and any(frame.is_main for frame, report in reports if report):
            self.evidence.page_after = self.evidence.page_after.merge_frame_state(own_page)
