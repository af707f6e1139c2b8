"""Decides whether a fill needs more than typing or one click, and which kind of widget logic then sets the value."""

from surefoot.actions.attempt import Attempt, Blocked
from surefoot.actions.widgets import moments, option_matching
from surefoot.actions.widgets.dates import set_moments
from surefoot.actions.widgets.selection import NO_OPTION_CAVEAT, Selection
from surefoot.actions.widgets.widget import Widget
from surefoot.core import lexicon


async def fill_widget(attempt: Attempt, text: str) -> bool:
    """Set the action's element to `text` if it is a widget. Return False, with nothing sent, if it is not."""
    plan, recorded_kind = attempt.input_plan, attempt.action.picker_kind
    field, kind, requested = plan["field"], plan["widget"], moments.parse_moments(text)
    is_toggle_state = field == "choice" and text.strip().lower() in lexicon.TRUE_WORDS + lexicon.FALSE_WORDS
    is_replayed_typing = recorded_kind == "" and field and not plan["is_read_only"] and kind != "choices"
    target = attempt.evidence.target
    if target and target.discriminator == "nothing" and 1 < plan["box_count"] <= len(text) > 3:
        target.discriminator = "group"  # a whole code starts in the first of its boxes
    if attempt.evidence.is_secret or is_replayed_typing or (is_toggle_state and not recorded_kind):
        return False
    if kind == "segments" and not requested:
        return False
    if not kind and (field in ("", "text") and recorded_kind or field == "text" and requested):
        kind = "popup"
    if not kind:
        return False
    widget = await Widget.start_session(attempt, "range" if kind == "popup" and len(requested) == 2 else kind)
    if requested and kind != "choices" and recorded_kind in (None, "", "date"):
        await set_moments(widget, text, requested)
    else:
        await Selection(widget, text, keeps_others=attempt.action.is_folded).apply_selection()
    if target and text.startswith("["):
        target.field_kind = "list"  # a routine then parameterizes each of its labels
    if target and kind == "choices" and target.discriminator == "nothing":
        target.discriminator = "group"
    return True


async def select_suggestion(attempt: Attempt, text: str) -> None:
    """After `text` was typed into a field with no popup in its markup, select it in any list that the field opened."""
    if attempt.action.picker_kind is not None or attempt.evidence.is_secret or not text:
        return
    await attempt.wait_until_settled()
    if not attempt.evidence.picker_event or attempt.evidence.dialog or attempt.evidence.has_loaded:
        return
    widget = await Widget.start_session(attempt, "popup")
    state, attempt.evidence.value_problem = widget.state, ""
    matches = option_matching.find_options(state["options"], text)
    if matches and not (state["is_search"] or matches[0]["is_link"]):
        await Selection(widget, text).apply_selection()
    elif state["is_open"] and state["hidden_value"] == "":
        raise Blocked.for_options(attempt, "no option", [option["label"] for option in state["options"]])
    elif state["is_open"] and not (matches or state["is_search"]):
        attempt.evidence.caveat = NO_OPTION_CAVEAT
