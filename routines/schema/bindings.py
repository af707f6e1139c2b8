"""Validates a run's parameter values, and binds them to a step's value."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from datetime import date

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.text import quote
from surefoot.routines.schema import relative_dates, url_patterns
from surefoot.routines.schema.routine import Call, Routine, Step
from surefoot.routines.schema.value_formats import DateFormat, load_value_formats

MAX_VALUE_LENGTH = 200_000


def resolve_parameters(routine: Routine, arguments: Mapping[str, str]) -> dict[str, str]:
    """Return `arguments` with defaults added. Raise SurefootError for an invalid value, before any step runs."""
    usage = f"{routine.name} takes {', '.join(routine.params) or 'no parameters'}."
    if unknown := [quote(name, 40) for name in arguments if name not in routine.params]:
        raise SurefootError(f"Unknown parameter {', '.join(unknown[:5])}. {usage}")
    values = {name: text for name, text in resolve_defaults(routine, arguments).items() if text is not None}
    values |= arguments
    if missing := [name for name in routine.params if name not in values]:
        raise SurefootError(f"Missing parameter {', '.join(missing)}. {usage}")
    if oversized := [name for name, value in values.items() if len(value) > MAX_VALUE_LENGTH]:
        raise SurefootError(
            f"The parameter {oversized[0]} is over {MAX_VALUE_LENGTH:,} characters. Give a shorter value."
        )
    items = {name: parse_list(name, values[name]) for name, param in routine.params.items() if param.is_list}
    values |= {name: json.dumps(texts, ensure_ascii=False) for name, texts in items.items()}
    for loop_values in [{}, *({name: text} for name, texts in items.items() for text in texts if not text.strip("."))]:
        reject_empty_segments(routine.steps, values | loop_values)
    return {name: values[name] for name in routine.params}


def resolve_defaults(routine: Routine, given_names: Collection[str] = ()) -> dict[str, str | None]:
    """Return each parameter's default, or None. A relative date is written as the recording wrote that parameter."""
    return {
        name: None if name in given_names or param.default is None else _expand_dates(routine, name, param.default)
        for name, param in routine.params.items()
    }


def parse_list(name: str, text: str) -> list[str]:
    """Return the values of the list parameter `name`: the items of a JSON array, or else the lines of `text`."""
    if not text.lstrip().startswith("["):
        return [line.strip() for line in text.splitlines() if line.strip()]
    try:
        items = json.loads(text, parse_int=str, parse_float=str)
    except ValueError, RecursionError:
        items = None
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise SurefootError(f'The parameter {name} takes a list of texts, such as ["a", "b"], not {quote(text, 60)}.')
    return items


def bind_call_arguments(call: Call, callee: Routine, variables: Mapping[str, str]) -> dict[str, str]:
    """Return the parameters with which `callee` runs. Raise SurefootError if they are invalid."""
    arguments = {name: variables[name] for name in callee.params if name in variables}
    for name in callee.params.keys() & call.params.keys():
        bound = templates.bind_values(_expand_dates(callee, name, call.params[name]), variables)
        if unbound_names := templates.list_variable_names(bound):
            raise SurefootError(f"{callee.name} needs {unbound_names[0]}, which no step of this run has read.")
        arguments[name] = templates.render_text(bound)
    return resolve_parameters(callee, arguments)


def _expand_dates(routine: Routine, name: str, text: str) -> str:
    def format_day(day: date) -> str:
        value_format = load_value_formats(routine).get(name)
        texts = value_format.format_value(day, None) if isinstance(value_format, DateFormat) else {day.isoformat()}
        if len(texts) > 1:
            raise SurefootError(
                f"The recorded date of {name} does not show which number is the month, so {quote(text, 40)} could be "
                f"{' or '.join(sorted(texts))}. Give {name}, or record it with a day after the 12th."
            )
        return texts.pop()

    return relative_dates.expand_dates(text, date.today(), format_day)


def reject_empty_segments(steps: Iterable[Step], values: Mapping[str, str]) -> None:
    """Raise SurefootError if a value would remove a segment from the path of a URL."""
    for step in steps:
        segments = url_patterns.split_url(step.value or "")[1] if step.action == "navigate" else []
        for segment in filter(templates.list_variable_names, segments):
            if templates.render_text(templates.bind_values(segment, values)) in ("", ".", ".."):
                name = templates.list_variable_names(segment)[0]
                raise SurefootError(
                    f"The {'field' if '.' in name else 'parameter'} {name} is a URL path segment, "
                    "so it cannot be empty or only dots."
                )


def compute_parameter_hash(values: Mapping[str, str]) -> str:
    """Return the hash that identifies `values` in the journal."""
    return hashlib.sha256(json.dumps(sorted(values.items())).encode()).hexdigest()[:24]


def bind_step_value(step: Step, values: Mapping[str, str]) -> str | None:
    """Return the step's value with `values` bound. The result is a template whose only placeholders are secrets."""
    if step.value is None:
        return None
    if step.action == "navigate":
        return templates.bind_values(step.value, url_patterns.encode_values(values))
    if step.target and step.target.field_kind == "list" and step.value.startswith("["):
        values = {name: json.dumps(value, ensure_ascii=False)[1:-1] for name, value in values.items()}
    return templates.bind_values(step.value, values)
