"""The gestures that any widget takes. All of them belong to one action, so they make one verdict and one step."""

import time
from collections.abc import Callable
from typing import Self

from surefoot.actions.attempt import Attempt, Blocked
from surefoot.browser import input
from surefoot.browser.errors import PageGone
from surefoot.browser.probe_protocol import Point, WidgetKind
from surefoot.browser.widget_protocol import TextInput, WidgetState
from surefoot.core.text import quote

FILL_TIMEOUT = 25.0
_LOADING_TIMEOUT = 6.0
_LOADING_POLL_INTERVAL_MS = 200
_MAX_CLICK_ATTEMPT_COUNT = 3

type Condition = Callable[[WidgetState], object]


class Widget:
    def __init__(self, attempt: Attempt, state: WidgetState) -> None:
        assert attempt.frame
        self.attempt = attempt
        self.state = self.initial_state = state
        self.probe = attempt.frame.probe
        self._deadline = time.monotonic() + FILL_TIMEOUT

    @classmethod
    async def start_session(cls, attempt: Attempt, kind: WidgetKind) -> Self:
        assert attempt.frame
        attempt.evidence.value_problem = "the page changed before the value was set"
        return cls(attempt, await attempt.frame.probe.start_widget(kind, is_compared=attempt.action.is_folded))

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() > self._deadline

    @property
    def text_input(self) -> TextInput | None:
        """The editable input that the widget is, or else the only one in its closed part."""
        inputs = self.state["inputs"]
        own_inputs = [field for field in inputs if field["id"] == self.state["opener_id"] or len(inputs) == 1]
        return own_inputs[0] if own_inputs else None

    @property
    def is_editable(self) -> bool:
        return self.text_input is not None

    async def wait_for_state(self, condition: Condition) -> bool:
        """Wait until `condition` holds or the page has finished reacting, and return whether it holds."""
        if not condition(self.state):
            await self.read_state(skips_timers=False)
        deadline = time.monotonic() + _LOADING_TIMEOUT
        while not condition(self.state) and self.state["is_loading"] and time.monotonic() < deadline:
            await self.read_state(skips_timers=False, min_wait_ms=_LOADING_POLL_INTERVAL_MS)
        return bool(condition(self.state))

    async def read_state(self, *, skips_timers: bool = True, min_wait_ms: float = 0) -> None:
        """Update `state`. Raise PageGone if a gesture has started to load another page."""
        probe = self.probe.with_timeout(FILL_TIMEOUT)
        self.state = await probe.inspect_widget(skips_timers=skips_timers, min_wait_ms=min_wait_ms)
        if self.attempt.is_navigating:
            raise PageGone

    async def click_part(self, get_id: Callable[[], int | None], *, is_choice: bool = False, count: int = 1) -> bool:
        """Click the part that `get_id` finds in `state`, and return whether the click reached it.

        A part that moves or is rendered anew under the pointer is found again. `is_choice` marks the option to select.
        """
        for _ in range(_MAX_CLICK_ATTEMPT_COUNT):
            if (part_id := get_id()) is None:
                return False
            point = await self.probe.aim_at_part(part_id, is_choice=is_choice)
            if point:
                await self._click_point(point, count)
            await self.read_state(skips_timers=bool(point))
            if point and not self.state["has_missed_part"]:
                return True
            await self.read_state(skips_timers=False)
        return False

    async def type_text(self, part_id: int, text: str) -> bool:
        """Replace the text of an input, and return whether it took the focus."""
        if not await self.probe.focus_part(part_id):
            return False
        await (self.attempt.type_keys(text) if text else self.attempt.press_keys("Backspace"))
        await self.read_state()
        return True

    async def replace_text(self, text: str) -> None:
        """Type `text` into `text_input`, unless it has that text already."""
        if (field := self.text_input) and field["value"] != text:
            await self.type_text(field["id"], text)

    async def press_key(self, key: str, part_id: int | None = None) -> None:
        await self.probe.focus_part(part_id)
        await self.attempt.press_keys(key)
        await self.read_state()

    async def move_pointer_away(self) -> None:
        """End a hover preview, which looks like a value."""
        await self.attempt.dispatch_input(input.move_pointer(self.attempt.tab, (-1, -1)))
        await self.read_state()

    async def open_popup(self, *, waits: bool = True) -> None:
        """Click the widget unless its popup is open. Without `waits`, a popup that opens late is not waited for."""
        if self.state["is_open"]:
            return
        await self.click_part(lambda: self.state["opener_id"])
        if waits and not await self.wait_for_state(lambda state: state["is_open"]) and not self.is_editable:
            await self.click_part(lambda: self.state["opener_id"])  # the first click may have closed an unseen popup
            if (
                not await self.wait_for_state(lambda state: state["is_open"])
                and self.attempt.input_plan["is_read_only"]
            ):
                raise Blocked("read-only")

    async def blur_widget(self) -> None:
        if await self.probe.blur_widget():
            await self.read_state()

    async def confirm_popup(self) -> None:
        """Click the popup's confirmation button, if it is open and has one."""
        if self.state["is_open"] and await self.click_part(lambda: self.state["confirm_id"]):
            await self.wait_for_state(lambda state: not state["is_open"])

    async def close_popup(self) -> None:
        """Leave the widget, so that it commits or discards its input.

        Escape comes last unless the popup has the focus, because it may also close a dialog around the widget.
        """

        def is_closed(state: WidgetState) -> bool:
            return not state["is_open"]

        if self.state["has_focus_in_popup"] and not await self.wait_for_state(is_closed):
            await self.press_key("Escape")
            await self.wait_for_state(is_closed)
        await self.blur_widget()
        if self.is_inline or await self.wait_for_state(is_closed):
            return
        await self.click_outside()
        if not await self.wait_for_state(is_closed) and self.state["is_expanded"]:
            await self.press_key("Escape", self.state["opener_id"])
            await self.blur_widget()

    async def click_outside(self) -> None:
        if point := await self.probe.aim_outside_widget():
            await self._click_point(point)
            await self.read_state()

    @property
    def is_inline(self) -> bool:
        return self.state["is_inline"]

    def expect_final_gesture(self) -> None:
        """Say that the next gesture sets the value, so that a page which it loads is no interruption."""
        self.attempt.evidence.value_problem = ""

    def accept_value(self) -> None:
        """Report what the widget now shows as the value. The verdict still fails if that changes later."""
        evidence = self.attempt.evidence
        evidence.value_problem, evidence.expected_value = "", self.state["value"]
        if not self.attempt.is_dispatched:
            evidence.actual_value, evidence.page_after = self.state["value"], evidence.page_before
            evidence.is_satisfied = True

    def reject_value(self, requested: str) -> None:
        shown = ", ".join(quote(value, 80) for value in self.state["values"][:10]) or "nothing"
        self.attempt.evidence.value_problem = f"it did not take {quote(requested, 200)}, and shows {shown}"

    async def _click_point(self, point: Point, count: int = 1) -> None:
        point = await self.attempt.convert_point(point)
        await self.attempt.dispatch_input(input.click_repeatedly(self.attempt.tab, point, count))
