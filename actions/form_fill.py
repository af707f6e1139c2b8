"""Fills several fields of a form, which may reload or change one field when another is filled."""

import json
import time
from dataclasses import replace

from surefoot.actions import locator
from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import Action, ActionResult
from surefoot.actions.widgets import moments
from surefoot.browser import queries
from surefoot.core import templates


async def fill_fields(executor: ActionExecutor, fields: list[Action]) -> list[ActionResult]:
    """Fill `fields` in order, stopping at the first that does not land, and then verify the earlier values again."""
    browser, results = executor.browser, list[ActionResult]()
    async with executor.action_lock:
        await browser.get_current_tab()
        for field in fields:
            browser.refs.get_handle(field.ref)
        targets = (
            await queries.describe_elements(browser, [field.ref for field in fields]) if len(fields) > 1 else [None]
        )

    deadline = time.monotonic() + 25
    for index, (field, target) in enumerate(zip(fields, targets, strict=True)):
        if index < len(results):
            continue
        result = await executor.execute_action(replace(field, fallback_target=target if results else None))
        may_be_range = result.entry.verdict == "rejected" and index + 1 < len(fields)
        range_result = await _fill_as_range(executor, field, fields[index + 1]) if may_be_range else None
        results += [range_result] * 2 if range_result else [result]
        if not results[-1].has_landed or results[-1].evidence.dialog or time.monotonic() > deadline:
            return results
    earlier_results = list({earlier_result.ref: earlier_result for earlier_result in results}.values())
    earlier_results = [
        earlier_result
        for earlier_result in earlier_results
        if earlier_result is not results[-1] and earlier_result.entry.action == "fill"
    ]
    for result, value in zip(
        earlier_results,
        await queries.read_values(browser, [earlier_result.ref for earlier_result in earlier_results]),
        strict=True,
    ):
        replaced_target = value is None and result.evidence.target
        if replaced_target and (
            ref := await locator.find_replacement_ref(browser, replaced_target, deadline - time.monotonic())
        ):
            [value] = await queries.read_values(browser, [ref])
        if value != result.evidence.actual_value:
            result.evidence.actual_value = value
            executor.update_verdict(result)
    return results


async def _fill_as_range(executor: ActionExecutor, start: Action, end: Action) -> ActionResult | None:
    """A range picker discards a start that has no end. If `start` and `end` are its two inputs, set them together."""
    texts = [templates.render_text(field.value or "") for field in (start, end)]
    if not all(len(moments.parse_moments(text)) == 1 for text in texts):
        return None
    handles = [queries.get_live_handle(executor.browser, field.ref) for field in (start, end)]
    if not (handles[0] and handles[1] and handles[0].frame is handles[1].frame):
        return None
    if not await handles[0].frame.probe.is_same_widget(handles[0].number, handles[1].number):
        return None
    return await executor.execute_action(replace(start, value=templates.escape(json.dumps(texts))))
