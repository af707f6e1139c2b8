"""Saved routines as tools, for a server that offers them without the browser."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, Tool

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.text import quote
from surefoot.routines.replay.run_policy import ReplayPolicy
from surefoot.routines.runner import Runner
from surefoot.routines.schema.routine import Routine, Step
from surefoot.routines.schema.value_formats import DateFormat, NumberFormat, ValueFormat, load_value_formats
from surefoot.tools import run_output
from surefoot.tools.definition import DESTRUCTIVE, NON_DESTRUCTIVE
from surefoot.tools.prompts import format_title
from surefoot.tools.runs import stringify_params, wait_and_reply
from surefoot.tools.session import current_session

POLICY = ReplayPolicy(allows_by_hand=False)


def describe_tool(routine: Routine, callees: Mapping[str, Routine]) -> Tool:
    value_formats = load_value_formats(routine)
    properties = {name: _build_parameter_schema(routine, name, value_formats.get(name)) for name in routine.params}
    required = [name for name, parameter in routine.params.items() if parameter.default is None]
    needs_approval = any(step.needs_approval for part in (routine, *callees.values()) for step in part.steps)
    return Tool(
        name=routine.name,
        title=format_title(routine.name),
        description=routine.description + ("\nIt pauses for approval before it sends." if needs_approval else ""),
        input_schema={"type": "object", "properties": properties, "required": required, "additionalProperties": False},
        output_schema=run_output.build_schema(routine),
        annotations=DESTRUCTIVE if needs_approval else NON_DESTRUCTIVE,
    )


async def run_routine(name: str, arguments: dict[str, Any], ctx: Context) -> CallToolResult:
    """Run the latest version, which has the repairs of earlier runs."""
    session = current_session.get()
    store, executor = session.routine_manager.store, session.executor
    value_formats = load_value_formats(routine := store.load(name))
    for key, value in arguments.items():
        if isinstance(value, list) and key in routine.params and not _accepts_list(routine, key):
            raise SurefootError(f"The parameter {key} takes one value, not a list.")
    values = stringify_params(
        {key: _convert_value(key, value, value_formats.get(key)) for key, value in arguments.items()}
    )
    run = session.routine_manager.start_run(
        lambda ask: Runner(executor, store, routine, values, ask, match_viewport=True, policy=POLICY)
    )
    return await wait_and_reply(run, ctx)


def _list_entering_steps(routine: Routine, name: str) -> list[Step]:
    """Return the steps whose whole value is the parameter `name`."""
    return [step for step in routine.steps if step.value == templates.format_placeholder(name)]


def _accepts_list(routine: Routine, name: str) -> bool:
    """Return False if a list for `name` would be typed into a plain text field as JSON."""
    fields = [step.target for step in _list_entering_steps(routine, name) if step.target]
    is_typed = any((field.role, field.field_kind) == ("textbox", "text") for field in fields)
    return routine.params[name].is_list or not is_typed


def _build_parameter_schema(routine: Routine, name: str, value_format: ValueFormat | None) -> dict[str, Any]:
    parameter, steps = routine.params[name], _list_entering_steps(routine, name)
    fields = [step.target for step in steps if step.target]
    schema: dict[str, Any] = {"type": "string"}
    is_upload = any(step.action == "upload" for step in steps)
    if parameter.is_list or any(field.field_kind == "list" for field in fields):
        schema = {"type": "array", "items": schema}
    elif is_upload:
        schema = {"anyOf": [schema, {"type": "array", "items": schema}]}
    elif any(field.field_kind == "check" for field in fields):
        schema = {"type": "boolean"}
    elif isinstance(value_format, DateFormat) and value_format.patterns and not value_format.time_pattern:
        schema["format"] = "date"
    elif isinstance(value_format, NumberFormat):  # what looked like a number may be an id
        schema = {"anyOf": [{"type": "number"}, schema]}
    notes = [f"For the field {quote(templates.render_text(field.label), 80)}." for field in fields[:1] if field.label]
    notes += ["The path of each file to upload."] if is_upload else []
    notes += [] if parameter.default is None else [f"Default: {quote(parameter.default, 80)}."]
    return schema | ({"description": " ".join(notes)} if notes else {})


def _convert_value(name: str, value: Any, value_format: ValueFormat | None) -> Any:
    """Write a JSON number or an ISO date as the recording wrote that parameter."""
    if isinstance(value_format, NumberFormat) and type(value) in (int, float):
        if value_format.decimal_mark == "ambiguous" and value != int(value):
            raise SurefootError(f"The recording does not show the decimal mark of {name}. Give it as a string.")
        return value_format.format_value(Decimal(str(value)))
    if not (isinstance(value_format, DateFormat) and value_format.patterns and isinstance(value, str)):
        return value
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return value
    if len(texts := value_format.format_value(moment.date(), moment.time())) > 1:
        raise SurefootError(
            f"The recording does not show which number of {name} is the month. Give it as {' or '.join(sorted(texts))}."
        )
    return texts.pop()
