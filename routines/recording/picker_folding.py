"""Folds the clicks that operated a list or a calendar into one fill, which a replay can give any other value."""

import json
from collections.abc import Collection, Sequence

from surefoot.actions.widgets import moments, option_matching
from surefoot.core import templates
from surefoot.core.records import JournalEntry, PickerEvent, PickerKind

_INPUT_ACTIONS = ("click", "fill", "type", "scroll")


def fold_picker_entries(entries: Sequence[JournalEntry], values: Collection[str]) -> list[JournalEntry]:
    """Return `entries` with each use of a picker as one fill. `values` are those of the recording's parameters."""
    folded: list[JournalEntry] = []
    index = 0
    while index < len(entries):
        group = _take_group(entries[index:])
        fill = _build_fill(group, values) if len(group) > 1 else None
        folded.append(fill or entries[index])
        index += len(group) if fill else 1
    return folded


def _take_group(entries: Sequence[JournalEntry]) -> Sequence[JournalEntry]:
    """Return the entry that opened a picker, with those that followed inside it."""
    first = entries[0]
    if not (first.picker_event and first.picker_event.kind == "open" and first.action in _INPUT_ACTIONS):
        return entries[:1]
    length = 1
    for entry in entries[1:]:
        if entry.action not in _INPUT_ACTIONS or not entry.picker_event or entry.picker_event.kind == "open":
            break
        length += 1
    return entries[:length]


def _build_fill(group: Sequence[JournalEntry], values: Collection[str]) -> JournalEntry | None:
    """Return None unless the widget ended up displaying what was clicked, which a menu of commands does not."""
    opener, last = group[0], group[-1]
    events = [entry.picker_event for entry in group if entry.picker_event]
    shown_values = events[-1].shown_values
    days = [event for event in events if event.kind == "day"]
    picker_kind: PickerKind = "date" if days else "options"
    labels = _read_dates(days, shown_values, values) if days else _read_labels(events, shown_values, values)
    typed_texts = [templates.render_text(entry.value or "") for entry in group if entry.action in ("fill", "type")]
    is_parameter_lost = any(text in values and text not in labels for text in typed_texts)
    has_side_effect = any(entry.effect.destination_url or entry.effect.has_download for entry in group)
    if not labels or not opener.target or is_parameter_lost or has_side_effect or last.effect.dialog_kind:
        return None
    fill = last.model_copy(
        update={
            "action": "fill",
            "target": opener.target.model_copy(update={"field_kind": "list"} if len(labels) > 1 else {}),
            "value": templates.escape(json.dumps(labels, ensure_ascii=False) if len(labels) > 1 else labels[0]),
            "page_before": opener.page_before,
            "screenshot_id": opener.screenshot_id,
            "effect": last.effect.model_copy(
                update={"picker_kind": picker_kind, "is_folded": True, "toggle_state": None}
            ),
            "writes": [write for entry in group for write in entry.writes],
        }
    )
    if opener.observation and last.observation:
        requests = [request for entry in group if entry.observation for request in entry.observation.requests]
        fill.observation = last.observation.model_copy(
            update={"context": opener.observation.context, "requests": requests}
        )
    return fill


def _read_labels(events: Sequence[PickerEvent], shown_values: list[str], values: Collection[str]) -> list[str]:
    """Return the selected labels. Options that were clicked and are not displayed are the levels of a path."""
    clicked_labels = list(dict.fromkeys(event.label for event in events if event.kind == "option"))
    shown_labels, _ = option_matching.split_values(shown_values, clicked_labels)
    labels = [
        label for label in clicked_labels if any(option_matching.shows_label(shown, [label]) for shown in shown_labels)
    ]
    if not labels or labels[-1] != clicked_labels[-1]:
        return []
    if len(labels) == len(clicked_labels):
        return labels
    is_leaf_parameter = labels[0] in values and not set(clicked_labels[:-1]) & set(values)
    return [] if len(labels) > 1 else labels if is_leaf_parameter else [" / ".join(clicked_labels)]


def _read_dates(days: Sequence[PickerEvent], shown_values: list[str], values: Collection[str]) -> list[str]:
    """Return the clicked date, or the two of a range. A date that is a parameter's value is written as that is."""
    texts: list[str] = []
    for event in days[-2:]:
        months = moments.parse_month(event.day_labels, event.header, event.language)
        if len(months) != 1:
            return []
        texts.append(months[0].replace(day=int(event.label)).isoformat())
    shown = [moment for value in shown_values for moment in moments.parse_moments(value)]
    for candidates in (texts, texts[-1:]):
        expected = [moment for text in candidates for moment in moments.parse_moments(text)]
        if moments.shows_moments(shown_values, expected):
            if len(shown) == 1 and shown[0].time_of_day:
                candidates = [f"{candidates[0]} {shown[0].time_of_day.isoformat('minutes')}"]
            return [_find_parameter_text(text, values) for text in candidates]
    return []


def _find_parameter_text(text: str, values: Collection[str]) -> str:
    expected = moments.parse_moments(text)
    return next((value for value in values if moments.shows_moments([value], expected, exact=True)), text)
