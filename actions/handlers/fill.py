"""Sets the value of each kind of field, with trusted key and mouse events."""

import json
import math
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from surefoot.actions import field_values, locator
from surefoot.actions.attempt import Attempt, Blocked
from surefoot.actions.widgets import dispatch, inner_fields, slider
from surefoot.browser import input
from surefoot.browser.probe_protocol import AimOptions
from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.storage.vault import Vault
from surefoot.core.text import quote

MAX_TYPED_LENGTH = 2000
_MULTISELECT_MODIFIER = 4 if sys.platform == "darwin" else 2  # Meta or Control
_EXAMPLE_VALUES = {
    "date": "2027-03-14",
    "time": "13:45",
    "datetime-local": "2027-03-14T13:45",
    "month": "2027-03",
    "week": "2027-W11",
}


class InputValue:
    """An action's value. Its secrets are expanded only when the receiving frame is known."""

    def __init__(self, template: str | None, vault: Vault, codes: Mapping[str, str] = frozendict()) -> None:
        self._codes = codes
        self.template = template
        """The value to journal."""
        self.display_text = templates.render_text(template or "")
        self._vault = vault

    def resolve_text(self, attempt: Attempt) -> str:
        """Return the text to type. A literal in a password or code field is captured as a named secret."""
        text, evidence = self._vault.expand_secrets(self.template or "", attempt.origin, self._codes), attempt.evidence
        field = attempt.input_plan.get("field")
        evidence.is_secret = text != self.display_text or field in ("password", "code")
        if text and text == self.display_text and field in ("password", "code"):
            is_public = text in f"{evidence.page_before.url} {evidence.page_before.text}"
            self.template = self._vault.capture_secret(text, attempt.origin, field, is_public=is_public)
        return text


async def focus_target(attempt: Attempt, *, edits: bool = False) -> None:
    """Focus the action's element, if it has one. `edits` requires the element to be editable."""
    if not attempt.action.ref:
        await attempt.observe_page()
        return
    await _focus_field(attempt, await attempt.hit_test(attempt.action.ref, uses_keyboard=True, requires_editable=edits))


async def type_text(attempt: Attempt, input_value: InputValue) -> None:
    if not 0 < len(input_value.display_text) <= MAX_TYPED_LENGTH:
        raise SurefootError(f"type needs a value of 1 to {MAX_TYPED_LENGTH:,} characters. For more, use fill_verified.")
    await focus_target(attempt, edits=True)
    text = input_value.resolve_text(attempt)
    if attempt.evidence.is_secret and attempt.frame:
        await attempt.frame.probe.mark_focused_field_secret()
    attempt.evidence.typed_text = text if attempt.input_plan.get("field") in ("text", "password", "code") else None
    await attempt.dispatch_input(input.type_keys(attempt.tab, text))


async def fill_field(attempt: Attempt, input_value: InputValue) -> None:
    point = await _hit_test_field(attempt, input_value)
    if attempt.input_plan["widget"] in ("cell", "wrapper"):
        attempt.evidence.expected_value = input_value.display_text
        await inner_fields.fill_inner_field(
            attempt, point, _build_value_options(input_value), partial(_set_value, attempt, input_value, is_inner=True)
        )
    else:
        await _set_value(attempt, input_value, point)


async def _set_value(attempt: Attempt, input_value: InputValue, point: input.Point, *, is_inner: bool = False) -> None:
    """Set the element of `attempt.input_plan`. With `is_inner`, it keeps the focus until its cell commits it."""
    field, evidence = attempt.input_plan["field"], attempt.evidence
    text = evidence.expected_value = input_value.resolve_text(attempt)
    if await dispatch.fill_widget(attempt, text):
        return
    if field not in _FILLERS:
        assert evidence.target
        advice = "Use the upload action." if field == "file" else "Click it, or fill the field inside it."
        raise SurefootError(f"The {evidence.target.role} {quote(evidence.target.name)} takes no value. {advice}")
    if attempt.input_plan["is_read_only"]:
        raise Blocked("read-only")
    if field in ("select", "list"):
        labels = _get_option_labels(attempt)
        evidence.expected_value = json.dumps(labels) if field == "list" else labels[0]
    elif field in ("check", "choice"):
        input_value.template = evidence.expected_value = field_values.parse_toggle_state(text)
    current_value = attempt.input_plan["value"] or ""
    if (
        evidence.expected_value == current_value
        or field == "list"
        and field_values.is_same_value(evidence.expected_value, current_value, field)
    ):
        evidence.actual_value, evidence.page_after, evidence.is_satisfied = current_value, evidence.page_before, True
        return
    await _FILLERS[field](attempt, evidence.expected_value, point)
    if field == "text" and not is_inner:
        await dispatch.select_suggestion(attempt, text)


def _build_value_options(input_value: InputValue) -> AimOptions:
    return {"value": input_value.display_text, "values": field_values.parse_labels(input_value.display_text)}


async def _hit_test_field(attempt: Attempt, input_value: InputValue) -> input.Point:
    """Hit-test the field. The same call focuses it, unless a secret or another frame must be checked first."""
    can_focus = len(attempt.tab.frames) == 1 and not templates.list_secret_names(input_value.template or "")
    options: AimOptions = {**_build_value_options(input_value), "takes_focus": can_focus, "allows_inner_hit": True}
    hit_test = partial(attempt.hit_test, **options)
    try:
        return await hit_test(attempt.action.ref)
    except Blocked as blocked:
        fallback_target = attempt.action.fallback_target
        if not (
            fallback_target
            and blocked.obstacle.is_stale
            and (ref := await locator.find_replacement_ref(attempt.browser, fallback_target))
        ):
            raise
    attempt.tab.reset_events()
    attempt.action = replace(attempt.action, ref=ref)
    return await hit_test(ref)


async def _focus_field(attempt: Attempt, point: input.Point, *, select: bool = False) -> None:
    assert attempt.frame
    if not attempt.input_plan.get("focused") and not await attempt.frame.probe.focus_field(
        selects_all=select, is_secret=attempt.evidence.is_secret
    ):
        if point == (0, 0):
            raise Blocked("unfocusable")
        await attempt.dispatch_input(input.click_point(attempt.tab, point))


async def _fill_text(attempt: Attempt, text: str, point: input.Point) -> None:
    assert attempt.frame
    await _focus_field(attempt, point, select=True)
    attempt.should_blur = True
    attempt.evidence.is_code = attempt.input_plan["is_code_editor"]
    is_segment = attempt.evidence.target and attempt.evidence.target.role == "spinbutton"  # Control+A would leave it
    has_text = attempt.input_plan["field"] == "editor" and attempt.input_plan["value"]
    if attempt.evidence.is_code or (has_text and not is_segment):
        await attempt.press_keys("ControlOrMeta+a")  # an editor keeps its own selection
    if not text:
        await attempt.press_keys("Backspace")
    elif attempt.input_plan["box_count"] > 1:
        await _fill_character_boxes(attempt, text)
    elif attempt.input_plan["keyed"] and len(text) <= 100 and "\n" not in text and "\t" not in text:
        await attempt.type_keys(text, may_insert=not attempt.evidence.is_secret)
    elif not (attempt.evidence.is_code and await attempt.frame.probe.paste_text(text)):
        has_key_events = attempt.input_plan["keyed"] or attempt.input_plan["field"] == "editor"
        await attempt.dispatch_input(input.insert_text(attempt.tab, text, has_key_events=has_key_events))


async def _fill_character_boxes(attempt: Attempt, text: str) -> None:
    """Each box is focused in turn, because not every widget moves the focus on, or selects the old character."""
    assert attempt.frame
    box_count = attempt.input_plan["box_count"]
    characters = text if len(text) <= box_count else "".join(filter(str.isalnum, text))
    if len(characters) > box_count:
        raise SurefootError(f"value has {len(characters)} characters, and the code has only {box_count} boxes.")
    for index, character in enumerate(characters):
        await attempt.frame.probe.focus_character_box(index)
        await attempt.type_keys(character)


async def _fill_toggle(attempt: Attempt, state: str, point: input.Point) -> None:
    if attempt.input_plan["field"] == "choice" and state == "false":
        raise SurefootError('A radio button cannot be cleared. Fill another of its group with "true".')
    if point == (0, 0):
        raise Blocked("off-screen")
    await attempt.click(point)


def _get_option_labels(attempt: Attempt) -> list[str]:
    """Return the labels of the options to select. Raise Blocked if one of them cannot be selected."""
    for option in attempt.input_plan["options"]:
        if problem := option.get("problem"):
            raise Blocked.for_options(attempt, problem, attempt.input_plan["labels"])
    return [option["label"] for option in attempt.input_plan["options"]]


async def _fill_select(attempt: Attempt, _: str, point: input.Point) -> None:
    """Type ahead to the option. On macOS, and with `appearance: base-select`, an arrow key only opens the list."""
    assert attempt.frame
    await _focus_field(attempt, point)
    key = attempt.input_plan.get("key") or await attempt.frame.probe.preselect_option(
        attempt.input_plan["options"][0]["index"]
    )
    await attempt.type_keys(key)


async def _fill_list_box(attempt: Attempt, _: str, point: input.Point) -> None:
    assert attempt.frame
    expected_indexes = {option["index"] for option in attempt.input_plan["options"]}
    for index in sorted(expected_indexes ^ set(attempt.input_plan["selected"])):
        option_x, option_y = await attempt.frame.probe.scroll_to_option(index)
        option_point = (
            option_x + point[0] - attempt.input_plan["point"][0],
            option_y + point[1] - attempt.input_plan["point"][1],
        )
        await attempt.dispatch_input(input.click_point(attempt.tab, option_point, modifiers=_MULTISELECT_MODIFIER))


async def _fill_stepped_input(attempt: Attempt, value: str, point: input.Point) -> None:
    """Set a date, time or range input."""
    frame = attempt.frame
    assert frame
    await _focus_field(attempt, point)
    plan = await frame.probe.preset_value(value.strip())
    if kind := plan.get("problem"):
        example = _EXAMPLE_VALUES.get(kind, "a number")
        raise SurefootError(f"{quote(value, 40)} is not a {kind} that this field takes. Write it as {example}.")
    attempt.should_blur = True
    if plan["keys"]:
        await attempt.press_keys(plan["keys"][0])
        await frame.probe.unmute_input()
        await attempt.press_keys(plan["keys"][1])
    attempt.is_dispatched = True
    await frame.probe.force_value(value.strip())


async def _fill_slider(attempt: Attempt, value: str, point: input.Point) -> None:
    """Press arrow keys until the slider has `value` or gets no closer to it. One that ignores them is dragged."""
    assert attempt.frame
    try:
        expected, current = float(value), float(attempt.input_plan["value"] or 0)
    except ValueError:
        expected = current = math.nan
    if not math.isfinite(expected):
        raise SurefootError(f"{quote(value, 40)} is not a number, which a slider needs.")
    await _focus_field(attempt, point)
    attempt.should_blur, step = True, 0.0
    for _ in range(50):
        press_count = min(max(1, int(abs(expected - current) / step)), 200) if step else 1
        await attempt.press_keys(*["ArrowUp" if expected > current else "ArrowDown"] * press_count)
        previous, current = current, float(await attempt.frame.probe.wait_for_value_change(current) or 0)
        if not step and current == previous:
            await slider.drag_to_value(attempt, current, expected)
            break
        step = abs(current - previous) / press_count
        if abs(expected - current) <= step / 2 or abs(expected - current) >= abs(expected - previous):
            break


_FILLERS = {
    **dict.fromkeys(("text", "password", "code", "editor"), _fill_text),
    **dict.fromkeys(("check", "choice"), _fill_toggle),
    "select": _fill_select,
    "list": _fill_list_box,
    "stepped": _fill_stepped_input,
    "slider": _fill_slider,
}
