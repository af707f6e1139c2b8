"""Sets a date, a time or a range: in segments, in a calendar or by typing, whichever the widget takes."""

import re
from collections.abc import Awaitable, Callable
from datetime import time
from functools import partial
from itertools import groupby

from surefoot.actions import field_values
from surefoot.actions.widgets import calendar, moments, option_matching
from surefoot.actions.widgets.moments import Moment
from surefoot.actions.widgets.selection import Selection
from surefoot.actions.widgets.widget import Widget
from surefoot.browser.widget_protocol import OptionState, Segment, WidgetState

_ENTRY_ORDER = ("year", "month", "day", "hour", "minute", "second", "period")
"""The valid days depend on the month and the year."""
_FIELD_LETTERS = {"year": "y", "month": "M", "day": "d"}


async def set_moments(widget: Widget, text: str, requested: list[Moment]) -> None:
    widget.attempt.picker_kind = "date"
    if widget.state["segments"] and not widget.is_inline:
        await _set_segments(widget, text, requested)
        return
    if widget.state["value"] == text and not widget.state["is_open"]:
        widget.accept_value()
        return
    if not widget.is_inline:
        await widget.open_popup()
    if not widget.state["months"] and (
        option_matching.find_options(widget.state["options"], text) or _is_plain_list(widget)
    ):
        await Selection(widget, text).apply_selection()
        return
    has_popup = widget.state["is_open"]
    strategies: list[Callable[[Widget, list[Moment]], Awaitable[bool]]] = [_pick_moments, _type_moments]
    if any(moment.time_of_day for moment in requested) and not await widget.wait_for_state(_has_time_controls):
        strategies.reverse()
    if not (has_popup or widget.is_inline):
        strategies = [_type_moments]
    if any(moment.time_of_day for moment in requested):
        strategies.append(_type_with_seconds)
    for strategy in strategies:
        if not await strategy(widget, requested):
            continue
        await _commit_input(widget)
        if await widget.wait_for_state(partial(_shows_request, text=text, requested=requested)):
            widget.accept_value()
            break
    else:
        await widget.close_popup()
        widget.reject_value(text)
        if not widget.is_editable and any(len(moment.dates) > 1 for moment in requested):
            widget.attempt.evidence.value_problem += ". That date reads two ways, so write it as 2027-03-14"


def _has_time_controls(state: WidgetState) -> bool:
    return bool(state["segments"]) or len(_list_number_columns(state)) > 1 or _find_clock_id(state) is not None


def _find_clock_id(state: WidgetState) -> int | None:
    """Return the only time in a calendar's popup, which is the button that shows its hours and minutes."""
    ids = [option["id"] for option in state["options"] if re.fullmatch(r"\d\d?(:\d\d){1,2}( ?[AP]M)?", option["label"])]
    return ids[0] if state["months"] and len(ids) == 1 and not _list_number_columns(state) else None


def _is_plain_list(widget: Widget) -> bool:
    """Whether the popup is one list, in which the value may be further down."""
    list_ids = {option["list_id"] for option in widget.state["options"]}
    return len(list_ids) == 1 and not widget.is_editable


def _shows_request(state: WidgetState, *, text: str, requested: list[Moment]) -> bool:
    is_typed = state["inputs"] and not state["months"] and not moments.parse_moments(state["value"])
    if is_typed and len(requested) == 1:
        return field_values.is_same_value(text, state["value"])
    return moments.shows_moments(state["values"], requested)


async def _commit_input(widget: Widget) -> None:
    if widget.is_inline:
        await widget.move_pointer_away()
        return
    await widget.confirm_popup()
    await widget.close_popup()
    await widget.read_state(skips_timers=False)  # a field may reformat or discard its text some frames after the blur


async def _type_moments(widget: Widget, requested: list[Moment]) -> bool:
    fields = widget.state["inputs"]
    if len(requested) == 1 and widget.text_input:
        fields = [widget.text_input]
    if not fields:
        return False
    if len(fields) < len(requested):
        return await widget.type_text(fields[0]["id"], " - ".join(moment.text for moment in requested))
    for field, moment in zip(fields, requested, strict=False):
        widget.expect_final_gesture()
        if not await widget.type_text(field["id"], moments.format_moment(moment, field["hint"], field["value"])):
            return False
    return True


async def _type_with_seconds(widget: Widget, requested: list[Moment]) -> bool:
    """A field whose format has seconds discards a time without them, and may not show that format while it is empty."""
    extended = [moment.add_seconds() for moment in requested]
    if extended == requested or not widget.state["inputs"]:
        return False
    await widget.open_popup(waits=False)
    return await _type_moments(widget, extended)


async def _pick_moments(widget: Widget, requested: list[Moment]) -> bool:
    for moment in requested:
        if not widget.is_inline:
            await widget.open_popup()
        if moment is requested[-1]:
            widget.expect_final_gesture()
        if moment.dates and not (moment.day and await calendar.pick_day(widget, moment.day)):
            return False
        if moment.time_of_day and not await _pick_time(widget, moment, moment.time_of_day):
            return False
        if moment.time_of_day and moment is not requested[-1]:  # the popup edits one end of the range at a time
            await widget.click_part(lambda: widget.state["confirm_id"])
            await widget.read_state(skips_timers=False)
    return True


async def _pick_time(widget: Widget, moment: Moment, time_of_day: time) -> bool:
    """A popup takes a time in segments, in one list of times, or in a list for each of its parts."""
    await widget.wait_for_state(lambda state: state["segments"] or state["options"])
    if not widget.state["segments"] and await widget.click_part(lambda: _find_clock_id(widget.state)):
        await widget.wait_for_state(_list_number_columns)
    if segments := widget.state["segments"]:
        return await _type_segments(widget, segments, moment)
    time_text = time_of_day.isoformat("minutes")
    if option_matching.find_options(widget.state["options"], time_text):
        return await widget.click_part(
            lambda: option_matching.find_options(widget.state["options"], time_text)[0]["id"]
        )
    has_period = bool(option_matching.find_options(widget.state["options"], "PM"))
    numbers = [
        (time_of_day.hour % 12 or 12) if has_period else time_of_day.hour,
        time_of_day.minute,
        time_of_day.second,
    ]
    column_count = len(_list_number_columns(widget.state))
    for index, number in enumerate(numbers[:column_count]):
        if not await widget.click_part(partial(_find_number_id, widget, index, number)):
            return False
        await widget.read_state(skips_timers=False)  # a column scrolls to its selection
    if has_period:
        period = "PM" if time_of_day.hour >= 12 else "AM"
        await widget.click_part(lambda: option_matching.find_options(widget.state["options"], period)[0]["id"])
    return column_count >= 2


def _list_number_columns(state: WidgetState) -> list[list[OptionState]]:
    columns = (list(options) for _, options in groupby(state["options"], key=lambda option: option["list_id"]))
    return [column for column in columns if len(column) > 1 and all(option["label"].isdecimal() for option in column)]


def _find_number_id(widget: Widget, column_index: int, number: int) -> int | None:
    options = [option for column in _list_number_columns(widget.state)[column_index:][:1] for option in column]
    return next((option["id"] for option in options if int(option["label"]) == number), None)


async def _set_segments(widget: Widget, text: str, requested: list[Moment]) -> None:
    segments = widget.state["segments"]
    field_order = "".join(dict.fromkeys(_FIELD_LETTERS.get(segment["part"], "") for segment in segments))
    requested = [moment.apply_field_order(field_order) for moment in requested]
    is_set = partial(moments.shows_moments, expected=requested, exact=True)
    if not is_set(widget.state["values"]):
        size = len(segments) // len(requested)
        for index, moment in enumerate(requested):
            await _type_segments(widget, segments[index * size : (index + 1) * size], moment)
        await widget.close_popup()
    if await widget.wait_for_state(lambda state: is_set(state["values"])):
        widget.accept_value()
    else:
        widget.reject_value(text)


async def _type_segments(widget: Widget, segments: list[Segment], moment: Moment) -> bool:
    texts: dict[str, str] = {}
    if day := moment.day:
        texts |= {"year": f"{day.year:04}", "month": f"{day.month:02}", "day": f"{day.day:02}"}
    if (time_of_day := moment.time_of_day) is not None:
        has_period = any(segment["part"] == "period" for segment in segments)
        hour = (time_of_day.hour % 12 or 12) if has_period else time_of_day.hour
        texts |= {"hour": f"{hour:02}", "minute": f"{time_of_day.minute:02}", "second": f"{time_of_day.second:02}"}
        texts["period"] = "P" if time_of_day.hour >= 12 else "A"
    indexes = [widget.state["segments"].index(segment) for segment in segments if segment["part"] in texts]
    for index in sorted(indexes, key=lambda index: _ENTRY_ORDER.index(widget.state["segments"][index]["part"])):
        current = widget.state["segments"][index : index + 1]  # the widget may have rendered them anew
        if not current or not await widget.type_text(current[0]["id"], texts[current[0]["part"]]):
            return False
    return bool(indexes)
