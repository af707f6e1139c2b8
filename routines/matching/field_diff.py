"""Compares the fields of the page that a commit is sent from with those of the baseline."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence

from surefoot.core import lexicon, templates
from surefoot.core.observations import FieldState
from surefoot.routines.events import Difference
from surefoot.routines.matching.substitution import Substitution, ValueMatcher, mentions_value
from surefoot.routines.schema import text_patterns

FieldPair = tuple[FieldState | None, FieldState | None]
_STATE_WORDS = {"true": "checked", "false": "unchecked"}


def pair_fields(
    old_fields: Sequence[FieldState], new_fields: Sequence[FieldState], matcher: ValueMatcher
) -> list[FieldPair]:
    """Pair each recorded field with a current one. A field that is new or gone has None as its partner."""
    pairs: list[FieldPair] = []
    unpaired_old, unpaired_new = list(old_fields), list(new_fields)

    def pair_by(get_key: Callable[[FieldState], Hashable], *, needs_match: bool = False) -> None:
        candidates = defaultdict(list)
        for field in unpaired_new:
            candidates[get_key(field)].append(field)
        paired_ids = set()
        for old in unpaired_old:
            group = candidates[get_key(old)] if get_key(old) else []
            fitting = (
                index
                for index, new in enumerate(group[:50])
                if not needs_match or matcher.matches(old.value, new.value)
            )
            if (index := next(fitting, None)) is not None:
                pairs.append((old, group.pop(index)))
                paired_ids |= {id(old), id(pairs[-1][1])}
        for unpaired in (unpaired_old, unpaired_new):
            unpaired[:] = [field for field in unpaired if id(field) not in paired_ids]

    pair_by(lambda field: field.name or field.label, needs_match=True)
    pair_by(lambda field: field.name or field.label)
    pair_by(lambda field: field.label and (field.label, field.kind))
    pair_by(lambda field: _holds_value(field) and field.kind != "check" and field.kind, needs_match=True)
    pair_by(lambda field: field.edited and field.kind)
    return [*pairs, *((old, None) for old in unpaired_old), *((None, new) for new in unpaired_new)]


def list_field_substitutions(pairs: Sequence[FieldPair], matcher: ValueMatcher) -> Iterator[Substitution]:
    """Yield how each field's value has changed. Once the page is approved, its request may change in the same way."""
    for old, new in pairs:
        if not old or not new:
            continue
        yield Substitution(old.value, new.value, "page")
        for old_value in old.submitted[:20] or [""]:
            yield from (Substitution(old_value, new_value, "page") for new_value in new.submitted[:20] or [""])
        for old_label, old_value in old.options if old.options != new.options else ():
            moved = (
                value
                for label, value in new.options
                if label != old_label and _follows_input(old_label, label, matcher)
            )
            yield from (Substitution(old_value, value, "page") for value in moved)


def compare_fields(
    pairs: Sequence[FieldPair], matcher: ValueMatcher, filled_labels: Collection[str]
) -> Iterator[Difference]:
    """`filled_labels` name the fields that the run has set. A reload loses the mark that the probe gave them."""
    for old, new in pairs:
        field = new or old
        assert field
        is_filled = field.edited or field.label in filled_labels
        if field.volatility == "token" or (old and new and old.volatility and new.volatility):
            continue
        if not old or not new:
            if _holds_value(field) and not is_filled:
                yield _build_difference(old, new)
            continue
        yield from _compare_values(old, new, matcher, is_filled=is_filled)
        old_caption, new_caption = (
            text_patterns.remove_list_position(lexicon.RELATIVE_TIME.sub("", state.caption)) for state in (old, new)
        )
        if old_caption and new_caption and not matcher.matches(old_caption, new_caption, counts_characters=True):
            name = field.name or field.label
            yield Difference(
                key=f"caption:{name}", label=f"text beside {_get_label(field)}", old=old.caption, new=new.caption
            )


def compare_presets(
    presets: Mapping[str, str], fields: Sequence[FieldState], values: Mapping[str, str]
) -> Iterator[Difference]:
    """Compare `fields` with the checkbox and dropdown states that a format 1 step holds in place of a baseline."""
    for field in fields:
        if field.edited or not field.label or field.kind not in ("check", "select"):
            continue
        recorded = next(
            (text for label, text in presets.items() if text_patterns.matches_text(label, field.label, values)), None
        )
        difference = _build_difference(None, field)
        if recorded is None and field.value == "true":
            yield difference
        elif recorded is not None and not text_patterns.matches_text(recorded, difference.new or "", values):
            yield difference.model_copy(update={"old": templates.render_text(recorded)})


def _compare_values(
    old: FieldState, new: FieldState, matcher: ValueMatcher, *, is_filled: bool
) -> Iterator[Difference]:
    is_choice = new.kind in ("check", "choice", "select", "list", "slider", "file")
    recorded_input = None if is_filled else matcher.find_input(old.value)
    if recorded_input and not (new.value != old.value or recorded_input.new == recorded_input.old):
        yield _build_difference(old, new, can_vary=False)
    elif old.value == new.value:
        pairs = zip(old.submitted, new.submitted, strict=False)
        if not all(matcher.matches(*pair) for pair in pairs):
            label, was, now = f"value sent for {_get_label(new)}", ", ".join(old.submitted), ", ".join(new.submitted)
            yield Difference(key=f"submitted:{new.name}", label=label, old=was, new=now)
    elif (
        new.kind == "select" and old.submitted == new.submitted and _remove_count(old.value) == _remove_count(new.value)
    ):
        return
    elif is_filled and is_choice:
        return  # it is read back against what the step set
    elif new.value in _STATE_WORDS and new.kind == "check" or not matcher.matches(old.value, new.value):
        yield _build_difference(old, new, can_vary=not recorded_input)


def _follows_input(old_label: str, label: str, matcher: ValueMatcher) -> bool:
    """Whether the option `label` is to this run's values what `old_label` was to the recording's."""
    changed_inputs = (pair for pair in matcher.inputs if pair.is_distinctive and pair.old != pair.new)
    return matcher.matches(old_label, label) or any(
        mentions_value(old_label, pair.old) and mentions_value(label, pair.new) for pair in changed_inputs
    )


def _remove_count(option_label: str) -> str:
    """Return `option_label` without a count in brackets, as in "Support (12 open)"."""
    return option_label if lexicon.AMOUNT_TEXT.search(option_label) else re.sub(r"\(\d+", "(", option_label)


def _holds_value(field: FieldState) -> bool:
    return field.value not in ("", "[]") and not (field.kind == "check" and field.value == "false")


def _get_label(field: FieldState) -> str:
    return field.label or field.name or "a field"


def _build_difference(old: FieldState | None, new: FieldState | None, *, can_vary: bool = True) -> Difference:
    def format_value(state: FieldState | None) -> str | None:
        if not state:
            return None
        return _STATE_WORDS.get(state.value, state.value) if state.kind == "check" else state.value

    field = new or old
    assert field
    label = _get_label(field)
    return Difference(
        key=f"{'hidden' if field.hidden else 'field'}:{field.name or field.label}",
        label=f"hidden field {label}" if field.hidden else label,
        old=format_value(old),
        new=format_value(new),
        can_vary=can_vary,
        is_amount=bool(lexicon.AMOUNT_LABEL.search(label) or lexicon.AMOUNT_TEXT.fullmatch(field.value)),
    )
