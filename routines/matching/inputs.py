"""Pairs the values that the steps of a run entered, chose or were given with those of the baseline."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import product
from urllib.parse import unquote

from surefoot.actions.field_values import parse_labels
from surefoot.actions.writes.request_fields import limit_value
from surefoot.core import lexicon, templates
from surefoot.core.number_parser import parse_numbers
from surefoot.core.observations import PageContext
from surefoot.core.records import JournalEntry
from surefoot.core.urls import is_id
from surefoot.routines.matching.substitution import Substitution, ValueMatcher
from surefoot.routines.schema import commit_rules, url_patterns
from surefoot.routines.schema.routine import Step
from surefoot.routines.schema.variables import is_field_variable
from surefoot.routines.storage.baseline import StepBaseline, StepInputs

MAX_LIST_PAIR_COUNT = 400
MAX_NAME_WORD_COUNT = 4
MAX_QUOTE_LINE_COUNT = 3


def build_step_inputs(entry: JournalEntry, context: PageContext) -> StepInputs:
    """Return what the action `entry` contributes to its own and later commits. `context` is its element's."""
    target, value = entry.target, entry.value or ""
    is_typed = entry.action in ("fill", "type", "upload", "dialog") and not templates.list_secret_names(value)
    typed = [limit_value(templates.render_text(value).removeprefix("accept:"))] if is_typed else []
    if entry.action == "upload":
        typed += [re.split(r"[/\\]", path)[-1] for path in parse_labels(typed[0])] if typed else []
    identifiers = {key: text for key, text in context.identifiers.items() if not key.startswith("option:")}
    if typed and (option := context.identifiers.get(f"option:{typed[0]}")):
        identifiers["option"] = option
    requests = entry.observation.requests if entry.observation else []
    amount_lines = [line for line in entry.page_before.text.split("\n") if lexicon.AMOUNT_TEXT.search(line)]
    is_quote = entry.action in ("click", "press") and (
        len(amount_lines) <= MAX_QUOTE_LINE_COUNT or bool(target and target.frame)
    )
    return StepInputs(
        amount_lines=[line[:300] for line in amount_lines] if is_quote else [],
        dialog_text=entry.effect.dialog_message or "",
        typed_texts=typed,
        element_name=target.name if target else "",
        row=target.row if target else [],
        identifiers=identifiers,
        page_url=entry.page_before.url,
        response={f"{index}:{key}": text for index, sent in enumerate(requests) for key, text in sent.response.items()},
        overwrote_value=bool(typed and context.identifiers.get("previous value")),
    )


def selects_record(step: Step) -> bool:
    """Whether a parameter or `pick` decides which element the step uses, or which page it opens."""
    return bool(
        step.list_end
        or (
            step.list_variable_names()
            if step.action == "navigate"
            else step.copy_with(value=None, expected_text=None).list_variable_names()
        )
    )


def is_led_to_record(steps: Sequence[Step]) -> bool:
    """Whether parameters chose what the page of the last step shows, and were not merely typed into its form."""
    earlier = list(steps[:-1])
    while earlier and earlier[-1].action in ("fill", "type", "upload", "press", "scroll"):
        step = earlier[-1]
        if selects_record(step) or step.effect.destination_url or (step.action == "press" and step.value == "Enter"):
            break
        if step.list_variable_names() and step.target and step.target.field_kind in ("select", "choice"):
            return True
        earlier.pop()
    return selects_record(steps[-1]) or any(step.list_variable_names() or step.list_end for step in earlier)


def build_matcher(
    recorded: StepBaseline,
    steps: Sequence[Step],
    values: Mapping[str, str],
    inputs: Mapping[str, StepInputs],
    context: PageContext,
) -> ValueMatcher:
    """Return the substitutions that hold at the last of `steps`, in a run with these `values` and `inputs`."""
    pairs = [
        replace(pair, is_field=is_field_variable(name))
        for name, old in recorded.values.items()
        if name in values
        for pair in _pair_values(old, limit_value(values[name]))
    ]
    fixed_ids = find_fixed_ids(recorded, steps)
    for step in steps:
        if step.id in recorded.inputs and step.id in inputs:
            pairs += _pair_step_inputs(step, recorded.inputs[step.id], inputs[step.id], fixed_ids)
    old_context = recorded.observation.context
    for pair in [pair for pair in pairs if pair.source == "input" and pair.old != pair.new]:
        old_record, new_record = old_context.records.get(pair.old, {}), context.records.get(pair.new, {})
        for key in old_record.keys() & new_record.keys():
            if recorded.varying_keys or (
                lexicon.IDENTIFIER_NAME.search(key) and not lexicon.TENANT_HEADER_NAME.search(key)
            ):
                pairs.append(Substitution(old_record[key], new_record[key], "identifier"))
    if any(step.list_variable_names() or step.list_end or commit_rules.is_commit(step) for step in steps[:-1]):
        pairs += [
            pair for pair in pair_url_ids(old_context.url, context.url, last_only=True) if pair.old not in fixed_ids
        ]
    return ValueMatcher(pairs, (date.today() - date.fromtimestamp(recorded.observation.timestamp)).days)


def find_fixed_ids(recorded: StepBaseline, steps: Sequence[Step]) -> set[str]:
    """Return the ids that were in the URL before any parameter was used, such as a workspace's."""
    first = next(
        (step for step in steps if step.list_variable_names() or step.list_end or commit_rules.is_commit(step)),
        steps[-1],
    )
    if first.action == "navigate":
        return url_patterns.find_url_ids(first.value or "")
    return url_patterns.find_url_ids(recorded.inputs[first.id].page_url) if first.id in recorded.inputs else set()


def pair_url_ids(old_url: str, new_url: str, *, last_only: bool = False) -> list[Substitution]:
    """Pair the ids in the paths and queries of two URLs. With `last_only`, only the last id of the path counts."""
    _, old_segments, old_query = url_patterns.split_url(old_url)
    _, new_segments, new_query = url_patterns.split_url(new_url)
    segments = [pair for pair in zip(old_segments, new_segments, strict=False) if is_id(pair[0])]
    query = [(old, dict(new_query).get(key, old)) for key, old in old_query if is_id(old)]
    pairs = [*(segments[-1:] if last_only else segments), *query]
    return [Substitution(unquote(old), unquote(new), "identifier") for old, new in pairs]


def pair_response_values(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[Substitution]:
    """Pair what a later request may repeat from a response. A quantity that the site computed is never approved so."""
    for key in old.keys() & new.keys():
        is_reference = (
            key.endswith(":") or lexicon.IDENTIFIER_NAME.search(key) or lexicon.VERSION_FIELD_NAME.search(key)
        )
        if not key or is_reference or not parse_numbers(old[key]):
            yield Substitution(old[key], new[key], "page")


def _pair_values(old: str, new: str) -> Iterator[Substitution]:
    yield Substitution(old, new)
    old_words, new_words = old.split(), new.split()
    if 1 < len(old_words) <= MAX_NAME_WORD_COUNT and len(new_words) > 1:  # a page may split a name
        yield from (Substitution(old_words[end], new_words[end], "page") for end in (0, -1))
    if old.startswith("[") or new.startswith("["):
        items = list(product(parse_labels(old), parse_labels(new)))[:MAX_LIST_PAIR_COUNT]
        yield from (Substitution(old_item, new_item) for old_item, new_item in items)


def _pair_step_inputs(step: Step, old: StepInputs, new: StepInputs, fixed_ids: set[str]) -> Iterator[Substitution]:
    for old_text, new_text in zip(old.typed_texts, new.typed_texts, strict=False):
        yield from _pair_values(old_text, new_text)
    yield from pair_response_values(old.response, new.response)
    if old.typed_texts != new.typed_texts and "option" in old.identifiers and "option" in new.identifiers:
        yield Substitution(old.identifiers["option"], new.identifiers["option"], "identifier")
    if not selects_record(step):
        if old.row and step.action == "click":
            yield Substitution(old.row[0], old.row[0])  # a fixed choice, which a cart may list
        return
    is_other_record = (old.element_name, old.row[:1]) != (new.element_name, new.row[:1])
    if is_other_record:
        yield Substitution(old.element_name, new.element_name, "page")
        if len(old.row) == len(new.row):
            yield from (Substitution(*pieces, "page") for pieces in zip(old.row, new.row, strict=True))
    for key in old.identifiers.keys() & new.identifiers.keys():
        if is_other_record or re.search(r"(href|action|value|id)$", key):
            yield from _pair_attribute_ids(key, old.identifiers[key], new.identifiers[key], fixed_ids)


def _pair_attribute_ids(key: str, old: str, new: str, fixed_ids: set[str]) -> Iterator[Substitution]:
    old_words, new_words = (re.findall(r"[\w.@%-]+", text) for text in (old, new))
    pairs = [(old, new), *(zip(old_words, new_words, strict=True) if len(old_words) == len(new_words) else ())]
    pairs += zip(old.split("/"), new.split("/"), strict=True) if old.count("/") == new.count("/") else ()
    pairs += zip(re.findall(r"\d+$", old), re.findall(r"\d+$", new), strict=False)
    for old_word, new_word in pairs:
        if old_word != new_word and old_word not in fixed_ids:
            yield Substitution(unquote(old_word), unquote(new_word), "identifier")
