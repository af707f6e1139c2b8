"""Mouse input: clicks, hovering, dragging and scrolling."""

import re

from surefoot.actions.attempt import Attempt
from surefoot.actions.handlers import fill
from surefoot.browser import input
from surefoot.core.errors import SurefootError
from surefoot.core.text import quote

_TOGGLEABLE_STATES = (("check", "true"), ("check", "false"), ("choice", "false"))
"""The (field kind, state) pairs that a click must change."""
_SCROLL_DIRECTIONS = ("down", "up", "left", "right", "top", "bottom")


async def click_element(attempt: Attempt, _: fill.InputValue) -> None:
    kind = attempt.action.kind
    point = await attempt.hit_test(attempt.require_ref())
    field, state, evidence = attempt.input_plan["field"], attempt.input_plan["value"], attempt.evidence
    if kind == "click" and field in ("check", ""):
        evidence.initial_state = state
    if evidence.initial_state and evidence.initial_state == attempt.action.expected_state:
        evidence.expected_value = state
        evidence.actual_value = state
        evidence.page_after = evidence.page_before
        evidence.is_satisfied = True
        evidence.expect = None
        return
    if kind == "click" and (field, state) in _TOGGLEABLE_STATES:
        evidence.state_to_change = state
    button = "right" if kind == "right_click" else "left"
    await attempt.click(point, button=button, count=2 if kind == "double_click" else 1)
    if evidence.state_to_change and attempt.input_plan["hovers"]:
        await _verify_previewed_state(attempt)


async def _verify_previewed_state(attempt: Attempt) -> None:
    """The hover may have previewed the new state, so that the click changed nothing. The state must outlast it."""
    evidence = attempt.evidence
    await attempt.wait_until_settled()
    has_effect = evidence.has_external_effect or any(change.effects for change in evidence.changes)
    if not has_effect and evidence.actual_value not in (None, evidence.state_to_change):
        evidence.is_satisfied = True
        await attempt.dispatch_input(input.move_pointer(attempt.tab, (-1, -1)))


async def click_point(attempt: Attempt, input_value: fill.InputValue) -> None:
    point = _parse_point(
        input_value.display_text, 'a point such as "40,25", in pixels from the top left corner of the element'
    )
    if attempt.action.ref:
        point = await attempt.hit_test(attempt.action.ref, offset=point)
    else:
        await attempt.observe_page()
    await attempt.click(point)


async def hover_element(attempt: Attempt, _: fill.InputValue) -> None:
    point = await attempt.hit_test(attempt.require_ref(), is_guarded=False, allows_disabled=True)
    # In a replay, a scroll may have put the element under the pointer. The next step checks what the hover revealed.
    attempt.evidence.is_satisfied = attempt.input_plan["hovered"] or attempt.evidence.is_replayed
    await attempt.dispatch_input(input.move_pointer(attempt.tab, point))


async def drag_element(attempt: Attempt, input_value: fill.InputValue) -> None:
    drop_ref, ref = attempt.action.drop_ref, attempt.require_ref()
    offset = (
        (0.0, 0.0)
        if drop_ref
        else _parse_point(input_value.display_text, 'the ref to drop on, or an offset such as "60,0"')
    )
    if drop_ref:
        await attempt.hit_test(drop_ref, observes=False, allows_disabled=True)
    start = await attempt.hit_test(ref)
    end = (
        await attempt.hit_test(drop_ref, observes=False, allows_disabled=True, skips_scroll=True) if drop_ref else start
    )
    await attempt.dispatch_input(input.drag_pointer(attempt.tab, start, (end[0] + offset[0], end[1] + offset[1])))


async def scroll_container(attempt: Attempt, input_value: fill.InputValue) -> None:
    direction, ref = input_value.display_text.strip().lower() or "down", attempt.action.ref
    if direction not in _SCROLL_DIRECTIONS:
        raise SurefootError(f"{quote(direction, 40)} is not a scroll direction. Use {', '.join(_SCROLL_DIRECTIONS)}.")
    point = await attempt.hit_test(ref, is_guarded=False, allows_disabled=True, allows_inner_hit=True) if ref else None
    if not ref:
        await attempt.observe_page()
    is_horizontal, is_forward = direction in ("left", "right"), direction in ("down", "bottom", "right")
    assert attempt.frame
    scroller = await (attempt.frame if ref else await attempt.tab.get_main_frame()).probe.find_scroller(
        uses_element=bool(ref), is_horizontal=is_horizontal, is_forward=is_forward
    )
    distance = scroller["remaining_distance"]
    if direction not in ("top", "bottom"):
        distance = min(distance, 0.8 * scroller["size"])
    if distance < 1:
        attempt.evidence.is_satisfied = True
        return
    delta = distance if is_forward else -distance
    await attempt.dispatch_input(
        input.scroll_wheel(attempt.tab, point or scroller["point"], (delta, 0) if is_horizontal else (0, delta))
    )


def _parse_point(value: str, expected_format: str) -> tuple[float, float]:
    if not (pair := re.fullmatch(r"\s*([+-]?\d{1,5}(?:\.\d+)?)\s*[, ]\s*([+-]?\d{1,5}(?:\.\d+)?)\s*", value)):
        raise SurefootError(f"{quote(value, 40)} is not {expected_format}.")
    return float(pair[1]), float(pair[2])
