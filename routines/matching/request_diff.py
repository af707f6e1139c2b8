"""Compares a request that is about to leave with the recorded one."""

import re
from collections.abc import Iterator, Sequence

from surefoot.core import lexicon
from surefoot.core.observations import FieldState, SentRequest
from surefoot.core.urls import is_id
from surefoot.routines.events import Difference
from surefoot.routines.matching.substitution import Substitution, ValueMatcher, fold_text, mentions_value

_MAX_VALUE_COUNT = 200
_MIN_COUNTED_LENGTH = 10
"""A smaller number may equal the length of an input by chance."""


def compare_requests(
    old: SentRequest, new: SentRequest, matcher: ValueMatcher, fields: Sequence[FieldState]
) -> list[Difference]:
    """Return what `matcher` cannot explain. `fields` are those of the approved page."""
    old = _rename_fields(old, new, matcher)
    submitted: dict[str, list[str]] = {}
    for field in fields:
        submitted.setdefault(field.name, []).extend(field.submitted)
    differences = []
    for key in dict.fromkeys([*old.fields, *new.fields]):
        old_values, new_values = ([value for value in sent.fields.get(key, []) if value] for sent in (old, new))
        kind, _, name = key.partition(":")
        is_volatile = (
            new.volatility.get(key) in ("token", "unchanged")
            or (key in new.volatility and key in old.volatility)
            or (not new_values and old.volatility.get(key) in ("timestamp", "generated"))
        )
        is_as_shown = (
            kind == "body" and name in submitted and sorted(filter(None, submitted[name])) == sorted(new_values)
        )
        if is_volatile or is_as_shown or _matches_values(old_values, new_values, matcher):
            continue
        if _is_input_length(old_values, new_values, matcher) and not lexicon.AMOUNT_LABEL.search(key):
            continue
        if not _has_moved_in_document(key, old, new, matcher):
            differences.append(_build_difference(key, old_values, new_values, matcher))
    known_keys = {difference.key for difference in differences}
    return differences + [stale for stale in find_stale_values(old, new, matcher) if stale.key not in known_keys]


def find_stale_values(old: SentRequest, new: SentRequest, matcher: ValueMatcher) -> Iterator[Difference]:
    """Yield the fields that still hold a recorded input or record id, while its new value is in no field at all."""
    new_texts = [value for values in new.fields.values() for value in values]
    for key, values in old.fields.items():
        if values != new.fields.get(key) or len(values) != 1 or not values[0]:
            continue
        holds_id = key.startswith("path:") or lexicon.IDENTIFIER_NAME.search(key)
        pairs = [
            pair
            for pair in matcher.substitutions
            if pair.old == values[0] and (pair.source == "input" or (pair.source == "identifier" and holds_id))
        ]
        is_replaced = any(
            not pair.new
            or pair.new == pair.old
            or text == pair.new
            or (text != pair.old and matcher.matches(pair.old, text))
            for pair in pairs
            for text in new_texts
        )
        is_traceable = any(pair.is_distinctive or pair.old.isdecimal() and pair.old not in "01" for pair in pairs)
        if is_traceable and not is_replaced:
            label = f"{_get_label(key)}, which should be {pairs[0].new}"
            yield Difference(key=f"request:{key}", label=label, old=values[0], new=values[0], can_vary=False)


def remove_record_ids(differences: list[Difference], choice_count: int, fixed_ids: set[str]) -> list[Difference]:
    """Return `differences` without the record ids of `choice_count` choices whose ids the page never exposed."""
    ids = [
        difference
        for difference in differences
        if difference.old and difference.new and difference.old not in fixed_ids and difference.can_vary
        if is_id(difference.old)
        and is_id(difference.new)
        and not lexicon.TENANT_HEADER_NAME.search(re.sub("customer|account", "", difference.key, flags=re.I))
        if not difference.is_amount
        if difference.key.startswith("request:path:") or lexicon.IDENTIFIER_NAME.search(difference.key)
    ]
    is_accounted_for = len({(difference.old, difference.new) for difference in ids}) <= choice_count
    return [difference for difference in differences if not (is_accounted_for and difference in ids)]


def carries_input(sent: SentRequest, text: str) -> bool:
    return any(value == text or mentions_value(value, text) for values in sent.fields.values() for value in values)


def compare_with_fields(new: SentRequest, fields: Sequence[FieldState], *, is_only_write: bool) -> Iterator[Difference]:
    """For a step with no baseline: yield each typed field that `new` carries with another value, or not at all.

    A request that holds the form's fields by their names has no key for a field without one, such as a filter box.
    """
    is_form_data = any(field.name and f"body:{field.name}" in new.fields for field in fields)
    for field in fields:
        if not field.edited or field.kind != "text" or not field.value or (is_form_data and not field.name):
            continue
        sent_values = new.fields.get(f"body:{field.name}")
        if sent_values is not None and any(fold_text(value) == fold_text(field.value) for value in sent_values):
            continue
        is_prose = bool(re.search(r"[^\W\d]{3}", field.value)) and len(field.value) < 300
        has_body = any(key.startswith("body:") for key in new.fields) and not new.is_opaque
        if (sent_values or (is_prose and has_body and is_only_write)) and not carries_input(new, field.value):
            label = f"sent value of {field.label or field.name}"
            sent_text = ", ".join(sent_values) if sent_values else None
            yield Difference(key=f"request:body:{field.name}", label=label, old=field.value, new=sent_text)


def _has_moved_in_document(key: str, old: SentRequest, new: SentRequest, matcher: ValueMatcher) -> bool:
    """In a fetched document that is written back whole, the edited item's index follows the record."""
    if "[" not in key or "unchanged" not in old.volatility.values():
        return False
    if key not in new.fields:
        return old.volatility.get(key) in ("unchanged", "generated")
    old_keys = (old_key for old_key in old.fields if remove_indexes(old_key) == remove_indexes(key))
    return any(
        old.volatility[old_key] == new.volatility.get(key)
        if old_key in old.volatility
        else _matches_values(old.fields[old_key], new.fields[key], matcher)
        for old_key in old_keys
    )


def remove_indexes(key: str) -> str:
    return re.sub(r"\[\d+\]", "[]", key)


def _rename_fields(old: SentRequest, new: SentRequest, matcher: ValueMatcher) -> SentRequest:
    """Return `old` with the names that its fields have in `new`. A name can hold a value, such as a record's id."""
    added_keys = [key for key in new.fields if key not in old.fields][:_MAX_VALUE_COUNT]
    if not added_keys:
        return old
    new_keys = {}
    for key in [key for key in old.fields if key not in new.fields][:_MAX_VALUE_COUNT]:
        if renamed := next((added for added in added_keys if matcher.matches(key, added)), None):
            new_keys[key] = renamed
            added_keys.remove(renamed)
    fields = {new_keys.get(key, key): values for key, values in old.fields.items()}
    volatility = {new_keys.get(key, key): reason for key, reason in old.volatility.items()}
    return old.model_copy(update={"fields": fields, "volatility": volatility})


def _matches_values(old_values: list[str], new_values: list[str], matcher: ValueMatcher) -> bool:
    if old_values == new_values:
        return True
    if max(len(old_values), len(new_values)) > _MAX_VALUE_COUNT:
        return sorted(old_values) == sorted(new_values)
    if len(old_values) == len(new_values):
        unmatched = list(new_values)
        for old in old_values:
            if (new := next((value for value in unmatched if matcher.matches(old, value)), None)) is not None:
                unmatched.remove(new)
        return not unmatched
    if len(old_values) + len(new_values) == 1:
        return matcher.matches("".join(old_values), "".join(new_values))
    return _is_list_input(old_values, new_values, matcher.substitutions)


def _is_input_length(old_values: list[str], new_values: list[str], matcher: ValueMatcher) -> bool:
    """Whether a number is the length of the same input in both runs, as a caret's position or a counter is."""
    return any(
        (old_values, new_values) == ([str(len(pair.old))], [str(len(pair.new))])
        for pair in matcher.inputs
        if min(len(pair.old), len(pair.new)) >= _MIN_COUNTED_LENGTH
    )


def _is_list_input(old_values: list[str], new_values: list[str], substitutions: list[Substitution]) -> bool:
    """Whether a list has another length because a parameter that takes a list has."""
    pairs = {(pair.old, pair.new) for pair in substitutions}
    is_each_new_explained = all(any((old, new) in pairs for old in old_values) for new in new_values)
    is_each_old_explained = all(any((old, new) in pairs for new in new_values) for old in old_values)
    return is_each_new_explained and is_each_old_explained and len(set(new_values)) == len(new_values)


def _get_label(key: str) -> str:
    kind, _, name = key.partition(":")
    return "request path" if kind == "path" else f"request field {name}" if name else "request body"


def _build_difference(key: str, old_values: list[str], new_values: list[str], matcher: ValueMatcher) -> Difference:
    old, new = (", ".join(values) or None for values in (old_values, new_values))
    recorded_input = matcher.find_input(old or "")
    return Difference(
        key=f"request:{remove_indexes(key)}",
        label=_get_label(key) + (f", which should be {recorded_input.new}" if recorded_input else ""),
        old=old,
        new=new,
        can_vary=not recorded_input,
        is_amount=bool(lexicon.AMOUNT_LABEL.search(key)),
    )
