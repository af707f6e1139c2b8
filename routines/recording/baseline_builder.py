"""Builds the baseline of a recording from the observations of its actions."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile

from surefoot.actions.writes.request_fields import limit_value
from surefoot.core import lexicon, templates
from surefoot.core.observations import Observation, PageContext
from surefoot.core.records import JournalEntry
from surefoot.routines.matching.inputs import build_step_inputs
from surefoot.routines.matching.text_diff import build_line_key
from surefoot.routines.schema import commit_rules, url_patterns
from surefoot.routines.schema.routine import Step
from surefoot.routines.storage.baseline import Baseline, StepBaseline, StepInputs, redact_model

MAX_INPUT_STEP_COUNT = 100


def build_baseline(
    steps: Sequence[Step], entries: Sequence[JournalEntry], params: Mapping[str, str], redact: Callable[[str], str]
) -> Baseline:
    """`steps` were recorded from `entries`, one for one, with the values `params`."""
    baseline: Baseline = {}
    values, inputs = dict(params), dict[str, StepInputs]()
    initial_lines = _list_initial_lines(entries)
    for step, entry in zip(steps, entries, strict=True):
        if entry.observation:
            entry.observation.messages = [text for text in entry.observation.messages if text not in initial_lines]
            inputs[step.id] = build_step_inputs(entry, entry.observation.context)
            step_baseline = build_step_baseline(step, entry.observation, values, inputs)
            step_baseline.varying_keys = _find_affected_lines(entry, entry.observation.context) if step.writes else []
            baseline[step.id] = redact_model(step_baseline, redact)
        if step.output_name:
            values[step.output_name] = get_output(step, entry)
    return baseline


def _list_initial_lines(entries: Sequence[JournalEntry]) -> set[str]:
    """Return the lines of the pages that the task left before its first write. None of them reports that write."""
    earlier_entries = takewhile(lambda entry: not entry.writes, entries)
    pages = [entry.page_before for entry in earlier_entries if entry.effect.destination_url and entry.target]
    return {line for page in pages for line in page.text.split("\n") if not lexicon.CONFIRMATION_TEXT.search(line)}


def build_step_baseline(
    step: Step, observation: Observation, values: Mapping[str, str], inputs: Mapping[str, StepInputs]
) -> StepBaseline:
    """Keep of `observation` only what a replay of `step` compares."""
    stored_values = {name: limit_value(value) for name, value in values.items()}
    if commit_rules.is_commit(step) or step.needs_approval:
        return StepBaseline(
            observation=observation,
            is_commit=True,
            values=stored_values,
            inputs=dict(list(inputs.items())[-MAX_INPUT_STEP_COUNT:]),
        )
    context = PageContext(sources=observation.context.sources, list_state=observation.context.list_state)
    requests = observation.requests if step.autosaves else []
    return StepBaseline(
        observation=observation.model_copy(
            update={"context": context, "requests": requests, "messages": [], "result_lines": []}
        ),
        values=stored_values if context.sources else {},
    )


def get_output(step: Step, entry: JournalEntry) -> str:
    if step.created_name is not None:
        return url_patterns.get_resource_name(entry.effect.destination_url or "")
    return templates.render_text(entry.value or "").strip()


def _find_affected_lines(entry: JournalEntry, context: PageContext) -> list[str]:
    """Return the keys of the lines whose number the commit itself changed, such as a balance or a count of records.

    A number that it reset to zero, as an order does to a cart's total, described the commit and stays constant.
    """
    if entry.page_before.headings[:1] != entry.page_after.headings[:1]:
        return []
    lines_after = {re.sub(r"\d[\d.,]*", "0", text): text for text in entry.page_after.text.split("\n")}
    keys = []
    for line in context.lines:
        text_after = lines_after.get(re.sub(r"\d[\d.,]*", "0", line.text), line.text)
        if line.zone == "main" and text_after != line.text and re.search("[1-9]", text_after):
            keys.append(build_line_key(line, line))
    return keys
