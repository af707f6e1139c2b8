"""Who controls the window. A click or key that Surefoot did not send gives the user control until they hand it back."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from surefoot.browser.notifier import Notifier
from surefoot.browser.tab import Frame, Tab

TAKEOVER_MESSAGE = "You have control. Surefoot waits until you hand it back."
_MODIFIER_KEYS = ("Alt", "Meta", "Control", "Shift")  # also pressed to switch to another window


class UserControl:
    def __init__(self, notifier: Notifier, get_tabs: Callable[[], list[Tab]], *, has_window: bool) -> None:
        self.has_window = has_window
        """Whether the browser has a window."""
        self.banner_message: str | None = None
        """The banner's text, while the user has control."""
        self._notifier = notifier
        self._get_tabs = get_tabs
        self._own_input_spans: deque[list[float]] = deque(maxlen=20)

    @property
    def has_control(self) -> bool:
        return self.banner_message is not None

    def set_control_message(self, message: str | None) -> None:
        """Give the user control, and show `message` beside the button that hands it back. None takes control back."""
        self.banner_message = message
        for tab in self._get_tabs():
            self._notifier.start_task(tab.intercept_file_choosers(is_enabled=message is None))
            if frame := tab.frames.get(tab.main_frame_id):
                self._notifier.start_task(frame.probe.show_banner(message))
        self._notifier.notify_waiters()

    async def wait_for_hand_back(self, timeout: float) -> bool:
        return await self._notifier.wait_until(lambda: not self.has_control, timeout)

    @contextmanager
    def mark_own_input(self) -> Iterator[None]:
        """Attribute to Surefoot the input whose timestamp is within this block."""
        span = [time.time() * 1000 - 5, float("inf")]
        self._own_input_spans.append(span)
        try:
            yield
        finally:
            span[1] = time.time() * 1000 + 5

    def on_message(self, frame: Frame, message: dict[str, Any]) -> None:
        if message["t"] == "document" and self.has_control and frame.is_main:
            self._notifier.start_task(self._show_banner_after_load(frame))
        elif message["t"] == "handback":
            self.set_control_message(None)
        elif message["t"] == "input" and not self.has_control:
            is_own_input = any(start <= message["timestamp"] <= end for start, end in self._own_input_spans)
            if not is_own_input and message.get("key") not in _MODIFIER_KEYS:
                self.set_control_message(TAKEOVER_MESSAGE)

    async def _show_banner_after_load(self, frame: Frame) -> None:
        await frame.probe.wait_for_load(skips_content=True)
        await frame.probe.show_banner(self.banner_message)
