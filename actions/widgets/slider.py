"""Sets a slider that ignores the keyboard, by dragging its thumb."""

from surefoot.actions.attempt import Attempt
from surefoot.actions.widgets.widget import Widget
from surefoot.browser import input

_PROBE_DISTANCE = 24.0
"""Pixels. The first drag measures how much the value changes in this distance."""
_MAX_DRAG_COUNT = 8


async def drag_to_value(attempt: Attempt, current: float, expected: float) -> None:
    """Drag the thumb horizontally until its value is `expected`, or gets no closer to it."""
    widget = await Widget.start_session(attempt, "")
    attempt.evidence.value_problem = ""
    origin_x = end_x = origin_value = None
    for _ in range(_MAX_DRAG_COUNT):
        if not (point := await widget.probe.aim_at_part(widget.state["opener_id"], is_choice=False)):
            return
        x, y = await attempt.convert_point(point)
        if origin_x is None or end_x is None or origin_value is None:
            origin_x, origin_value = x, current
            end_x = x + (_PROBE_DISTANCE if expected > current else -_PROBE_DISTANCE)
        else:
            end_x += (expected - current) * (end_x - origin_x) / (current - origin_value)
        await attempt.dispatch_input(input.drag_pointer(attempt.tab, (x, y), (end_x, y)))
        previous, current = current, float(await widget.probe.wait_for_value_change(current) or 0)
        if current in (expected, previous, origin_value):
            return
