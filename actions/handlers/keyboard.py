"""Key presses and chords."""

from surefoot.actions.attempt import Attempt
from surefoot.actions.handlers import fill
from surefoot.actions.widgets import option_matching
from surefoot.browser import input
from surefoot.core.text import quote


async def press_key(attempt: Attempt, input_value: fill.InputValue) -> None:
    key = input.parse_key_combination(input_value.display_text)
    await fill.focus_target(attempt)
    if len(key) == 1:
        input_value.resolve_text(attempt)
    await attempt.press_keys(key)
    if key in ("Enter", "Tab") and attempt.action.picker_kind in (None, "options"):
        await _verify_typed_option(attempt)


async def _verify_typed_option(attempt: Attempt) -> None:
    """In a list, the key takes the first option. If that was the typed one when recorded, it must be again."""
    await attempt.wait_until_settled()
    evidence = attempt.evidence
    if not (event := evidence.picker_event) or event.kind != "key" or not event.label:
        return

    def is_shown(label: str) -> bool:
        return any(option_matching.mentions_label(text, [label], event.option_labels) for text in event.shown_values)

    if is_shown(event.label):
        is_listed = any(option_matching.shows_label(label, [event.label]) for label in event.option_labels)
        attempt.picker_kind = "options" if is_listed or attempt.action.picker_kind else ""
    elif attempt.action.picker_kind and (taken_label := next(filter(is_shown, event.option_labels), None)):
        evidence.value_problem = f"it selected {quote(taken_label)}, not {quote(event.label)}"
