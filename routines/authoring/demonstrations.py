"""Finds the record of an extracted list on which a recording acted, and its steps in terms of that record's fields."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote, unquote_plus

from surefoot.core import templates
from surefoot.core.lexicon.lists import PREVIOUS_CONTROL_LABEL
from surefoot.core.records import JournalEntry, Record, Target
from surefoot.core.templates import WILDCARD
from surefoot.core.urls import get_origin
from surefoot.routines.recording.parameterization import TYPING_ACTIONS
from surefoot.routines.recording.step_builder import StepBuilder
from surefoot.routines.schema import commit_rules, url_patterns
from surefoot.routines.schema.routine import Step
from surefoot.routines.schema.text_patterns import contains_word, is_common_value
from surefoot.routines.schema.variables import build_record_variables, format_field_variable
from surefoot.routines.storage.list_files import Fields

_TEMPLATE_FIELDS = (
    "targets", "drop_target", "value", "expected_text", "pages", "effect", "confirmation_heading", "writes", "polls",
    "dialog_message", "record_list", "turns_page", "autosaves",
)  # fmt: skip
_MAX_CANDIDATE_COUNT = 200


class Demonstration(Record):
    values: dict[str, str]
    """The record's values, by field variable."""
    literal_steps: dict[str, Step]
    """By id, as they were recorded, the steps that show any of those values."""
    record_steps: dict[str, Step]
    """The same steps with placeholders for the values."""
    first_step_id: str
    """The first step that acts on the record or enters one of its values."""

    def convert_step(self, step: Step, *, to_record: bool) -> Step:
        """Return `step` with the record's placeholders, or with its values again. What an edit has changed stays."""
        old, new = (self.literal_steps, self.record_steps) if to_record else (self.record_steps, self.literal_steps)
        if step.id not in old or step.action != old[step.id].action:
            return step
        changes = {
            name: _merge_values(getattr(step, name), getattr(old[step.id], name), getattr(new[step.id], name))
            for name in _TEMPLATE_FIELDS
        }
        return step.copy_with(**changes)


def _merge_values(current: Any, old: Any, new: Any) -> Any:
    """Apply the change from `old` to `new` to the parts of `current` that still equal `old`."""
    if current == old or old == new:
        return new if current == old else current
    if isinstance(current, Record) and type(current) is type(old) is type(new):
        names = type(current).model_fields
        return current.model_copy(
            update={name: _merge_values(*(getattr(model, name) for model in (current, old, new))) for name in names}
        )
    if isinstance(current, list) and len(current) == len(old) == len(new):
        return list(map(_merge_values, current, old, new, strict=True))
    return current


def find_demonstration(
    list_name: str,
    records: Sequence[Fields],
    entries: Sequence[JournalEntry],
    steps: Sequence[Step],
    params: Mapping[str, str],
) -> Demonstration | None:
    """`steps` were built from `entries` with `params`. The list was extracted among them, or else before them."""
    start = next(
        (index + 1 for index, entry in enumerate(entries) if entry.extraction and entry.output_name == list_name), 0
    )
    list_entry = entries[start - 1] if start else None
    if not (record := _select_record(records, entries[start:], list_entry.page_before.url if list_entry else "")):
        return None
    row_indexes = [index for index in range(start, len(entries)) if is_in_record(entries[index], record, list_entry)]
    row_parameters = {name for index in row_indexes for name in _list_row_variables(steps[index])}
    kept_params = {
        name: text for name, text in params.items() if not (name in row_parameters and text in record.values())
    }
    fields = _select_tracked_fields(record, records, entries[start:], kept_params)
    values = build_record_variables(list_name, fields)
    rebuilt = StepBuilder(entries, kept_params | values).build_steps()
    label_variable = next(iter(values), format_field_variable(list_name, next(iter(record))))
    for index in row_indexes:
        rebuilt[index] = convert_to_record_step(rebuilt[index], list_name, label_variable)
    for index in range(start, min(row_indexes, default=start)):
        if list_entry and _is_page_turn(entries[index], list_entry) and not commit_rules.is_commit(steps[index]):
            rebuilt[index] = rebuilt[index].copy_with(turns_page=True)
    pairs = [
        (step, step.copy_with(**{name: getattr(variant, name) for name in _TEMPLATE_FIELDS}))
        for step, variant in zip(steps[start:], rebuilt[start:], strict=True)
    ]
    using_steps = (
        variant for _, variant in pairs if variant.record_list or values.keys() & variant.list_variable_names()
    )
    if not (first_step := next(using_steps, None)):
        return None
    return Demonstration(
        values=values,
        literal_steps={step.id: step for step, variant in pairs if step != variant},
        record_steps={step.id: variant for step, variant in pairs if step != variant},
        first_step_id=first_step.id,
    )


def is_in_record(entry: JournalEntry, record: Fields, list_entry: JournalEntry | None) -> bool:
    """Whether `entry` acted within the row of `record`, in the list that `list_entry` extracted if that is known."""
    target = entry.target
    if not target or target.dialog is not None or target.role == "option":
        return False
    if list_entry and not _is_on_list_page(entry, list_entry):
        return False
    text = " ".join([target.name, target.text, *target.row])
    values = [value for value in record.values() if value and "://" not in value]
    if not target.row:
        is_own_link = (
            "list" in target.attrs
            or target.attrs.get("href") in record.values()
            or (list_entry and not target.field_kind)
        )
        return bool(is_own_link) and any(not is_common_value(value) and contains_word(text, value) for value in values)
    shown = [value for value in values if contains_word(text, value[:100]) or value.startswith(f"{target.row[0]} ")]
    return 2 * len(shown) > min(len(values), 2 * len(target.row)) - 1 and bool(shown)


def convert_to_record_step(step: Step, list_name: str, label_variable: str) -> Step:
    """Return `step` as one that searches only the loop's record, so that the row's texts no longer identify it."""

    def convert_target(target: Target) -> Target:
        is_whole_record = target.role in ("row", "listitem") or len(templates.list_variable_names(target.name)) > 1
        changes: dict[str, Any] = {"name": WILDCARD, "text": ""} if is_whole_record else {}
        row = [templates.format_placeholder(label_variable)] if target.row or is_whole_record else []
        if target.discriminator in ("nothing", "id") or target.landmark:
            changes["discriminator"] = ""
        attrs = {key: text for key, text in target.attrs.items() if key != "id"}
        return target.model_copy(
            update=changes | {"row": row, "columns": [], "row_key_length": len(row), "attrs": attrs}
        )

    return step.copy_with(targets=list(map(convert_target, step.targets)), record_list=list_name)


def _list_row_variables(step: Step) -> list[str]:
    return step.copy_with(value=None, expected_text=None).list_variable_names()


def _is_on_list_page(entry: JournalEntry, list_entry: JournalEntry) -> bool:
    page = entry.page_before
    return any(
        get_origin(page.url) == get_origin(other.url)
        and (
            url_patterns.split_url(page.url)[1] == url_patterns.split_url(other.url)[1]
            or page.headings[:1] == other.headings[:1] != []
        )
        for other in (list_entry.page_before, list_entry.page_after)
    )


def _is_page_turn(entry: JournalEntry, list_entry: JournalEntry) -> bool:
    extraction = list_entry.extraction
    if not extraction or not _is_on_list_page(entry, list_entry):
        return False
    if entry.action != "click" or not entry.target or not extraction.next_control:
        return entry.action == "scroll"
    name = entry.target.name.lower()
    is_recorded_control = " ".join(re.sub(r"\d[\d.,]*", "", name).split()) == extraction.next_control.label != ""
    return is_recorded_control or name.isdecimal() or bool(PREVIOUS_CONTROL_LABEL.fullmatch(name))


def _list_url_parts(url: str) -> list[str]:
    _, segments, pairs = url_patterns.split_url(url)
    return [*map(unquote, segments), *(unquote_plus(text) for _, text in pairs)]


def _list_input_texts(entry: JournalEntry, list_url: str) -> list[str]:
    """The parts that a URL shares with `list_url` belong to the site, and not to a record."""
    texts = [entry.target.name, entry.target.attrs.get("href", ""), *entry.target.row] if entry.target else []
    value = templates.render_text(entry.value or "")
    if entry.action == "navigate":
        texts += [value, *(part for part in _list_url_parts(value) if part not in _list_url_parts(list_url))]
    elif entry.action in TYPING_ACTIONS:
        texts.append(value.removeprefix("accept:"))
    return list(filter(None, texts))


def _select_record(records: Sequence[Fields], entries: Sequence[JournalEntry], list_url: str) -> Fields | None:
    """Return the record with the most values among the inputs of `entries`. A rare value counts more."""
    texts = [text for entry in entries for text in _list_input_texts(entry, list_url)]
    whole_texts, joined_text = set(texts), "\n".join(text for text in texts if "://" not in text)
    holders: dict[tuple[str, str], list[int]] = {}
    for index, record in enumerate(records):
        for name, value in record.items():
            if value in whole_texts or (value and not is_common_value(value) and value in joined_text):
                holders.setdefault((name, value), []).append(index)
    scores: dict[int, float] = {}
    for (_, value), indexes in holders.items():
        if len(indexes) <= _MAX_CANDIDATE_COUNT and (value in whole_texts or contains_word(joined_text, value)):
            weight = (0.3 if is_common_value(value) else 1 if value in whole_texts else 0.6) / len(indexes)
            scores |= {index: scores.get(index, 0) + weight for index in indexes}
    return records[max(scores, key=lambda index: (scores[index], -index))] if scores else None


def _select_tracked_fields(
    record: Fields, records: Sequence[Fields], entries: Sequence[JournalEntry], params: Mapping[str, str]
) -> Fields:
    """Leave out a parameter's value and a control's caption: the text of a page never chooses which control is used."""
    controls = [
        entry.target for entry in entries if entry.target and entry.target.role in ("button", "link", "tab", "menuitem")
    ]

    def is_caption(name: str, value: str) -> bool:
        is_shared = 2 * sum(other[name] == value for other in records) > max(len(records), 2)
        return any(
            (
                value in (control.name, control.text)
                or (is_shared and control.name and contains_word(value, control.name))
            )
            and (is_shared or is_common_value(value) and not value.isdigit() or _is_label(control, name, records))
            for control in controls
        )

    return {
        name: value
        for name, value in record.items()
        if value and value not in params.values() and not is_caption(name, value)
    }


def _is_label(control: Target, name: str, records: Sequence[Fields]) -> bool:
    """A button may be named after its record, but not by a text that several records share."""
    return control.role != "link" and (len(records) == 1 or len({record[name] for record in records}) < len(records))
