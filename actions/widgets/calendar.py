"""Turns a calendar to a month, and clicks a day in it."""

from datetime import date
from functools import partial

from surefoot.actions.widgets import moments
from surefoot.actions.widgets.widget import Widget
from surefoot.browser.widget_protocol import MonthState, WidgetState

_MAX_CLICK_BURST_COUNT = 24


def _get_month_number(day: date) -> int:
    return 12 * day.year + day.month - 1


def index_months(state: WidgetState) -> dict[int, MonthState]:
    """Return the calendar's months by their number since year 0. Empty if it cannot be told which they are."""
    months: dict[int, MonthState] = {}
    for month in state["months"]:
        first_days = moments.parse_month(month["day_labels"], month["header"], state["language"])
        numbers = [number for number in map(_get_month_number, first_days) if number not in months]
        if not numbers or (len(first_days) > len(state["months"])):
            return {}  # as while one month slides over another
        months[numbers[0]] = month
    return months


async def pick_day(widget: Widget, day: date) -> bool:
    """Return whether the day was clicked. It is not if it is disabled, or the calendar does not reach its month."""
    month_number = _get_month_number(day)
    if not await _turn_to_month(widget, month_number):
        return False

    def find_day_id() -> int | None:
        month = index_months(widget.state).get(month_number)
        return month["day_ids"][day.day - 1] if month and day.day <= len(month["day_ids"]) else None

    return await widget.click_part(find_day_id)


async def _turn_to_month(widget: Widget, month_number: int) -> bool:
    """The first click on each pager measures how far it really moves."""
    measured_steps: dict[int, int] = {}
    while await widget.wait_for_state(index_months) and not widget.is_overdue:
        months = index_months(widget.state)
        if month_number in months:
            return True
        distance = month_number - (max(months) if month_number > max(months) else min(months))
        steps = {pager["step"]: measured_steps.get(pager["step"], pager["step"]) for pager in widget.state["pagers"]}
        useful_keys = [key for key, step in steps.items() if abs(distance - step) < abs(distance)]
        unmeasured_keys = [key for key in steps if key not in measured_steps]
        if not (useful_keys or unmeasured_keys):
            return False
        key = max(useful_keys, key=lambda key: abs(steps[key])) if useful_keys else unmeasured_keys[0]
        count = min(max(1, distance // steps[key]), _MAX_CLICK_BURST_COUNT) if key in measured_steps else 1
        await widget.click_part(partial(_find_pager_id, widget, key), count=count)
        has_moved = await widget.wait_for_state(partial(_starts_elsewhere, first_month=min(months)))
        if not has_moved or key not in measured_steps:
            measured_steps[key] = min(index_months(widget.state)) - min(months) if has_moved else 0
    return False


def _find_pager_id(widget: Widget, step: int) -> int | None:
    return next((pager["id"] for pager in widget.state["pagers"] if pager["step"] == step), None)


def _starts_elsewhere(state: WidgetState, *, first_month: int) -> bool:
    return min(index_months(state), default=first_month) != first_month
