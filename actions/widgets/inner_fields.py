"""Fills the field inside a wrapper or a grid cell. A cell may first have to open its editor, and then to commit it."""

from collections.abc import Awaitable, Callable

from surefoot.actions.attempt import Attempt, Blocked
from surefoot.actions.widgets.widget import Widget
from surefoot.browser import input
from surefoot.browser.probe_protocol import AimOptions, Point


async def fill_inner_field(
    attempt: Attempt, point: Point, options: AimOptions, set_value: Callable[[Point], Awaitable[None]]
) -> None:
    """`point` is the outer element's click point. `set_value` fills the element of `attempt.input_plan`."""
    assert attempt.frame
    probe, evidence = attempt.frame.probe, attempt.evidence
    plan = await probe.enter_inner_field(options, skips_timers=True)
    opens_editor = not plan
    for key in () if plan else ("", "F2", "Enter"):
        await (
            attempt.press_keys(key) if key else attempt.dispatch_input(input.click_point(attempt.tab, point, count=2))
        )
        plan = await probe.enter_inner_field(options, skips_timers=True)
        if plan := plan or await probe.enter_inner_field(options, skips_timers=False):
            break
    if not plan:
        raise Blocked("not editable")
    attempt.input_plan = plan
    await set_value(await attempt.convert_point(plan["point"]) if "point" in plan else (0, 0))
    evidence.is_satisfied &= not opens_editor
    if not await probe.is_inner_field_open(skips_timers=True) or not opens_editor:
        return
    if plan["field"] in ("text", "stepped") and not attempt.picker_kind:
        await attempt.press_keys("Escape" if evidence.value_problem else "Enter")
    if await probe.is_inner_field_open(skips_timers=True) and await probe.is_inner_field_open(skips_timers=False):
        value_problem, widget = evidence.value_problem, await Widget.start_session(attempt, "")
        await widget.blur_widget()
        await widget.click_outside()
        is_open = await probe.is_inner_field_open(skips_timers=False)
        evidence.value_problem = "the cell's editor stayed open" if is_open else value_problem
