"""A run's state as structured output. Some clients show the model nothing else, so it has the reply's text too."""

import json
from typing import Any

from surefoot.core.list_locators import Extraction
from surefoot.routines.events import Pause, Result
from surefoot.routines.schema.routine import Routine

MAX_INLINE_CHARACTERS = 40_000
"""Longer outputs are left to their files and to the reply's text."""
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}


def build_schema(routine: Routine | None = None) -> dict[str, Any]:
    """With `routine`, the schema names its outputs."""
    steps = [step for step in routine.steps if step.output_name] if routine else []
    outputs = {step.output_name: _build_list_schema(step.extraction) if step.extraction else _TEXT for step in steps}
    properties = {
        "state": {"type": "string", "enum": ["done", "paused", "running", "failed"]},
        "run": _TEXT,
        "text": _TEXT,
        "reason": _TEXT,
        "answers": _TEXTS,
        "outputs": {"type": "object", "properties": outputs},
        "files": {"type": "object", "additionalProperties": _TEXT, "description": "The file of each list."},
        "downloads": _TEXTS,
        "committed": {"type": "array", "items": {"type": "integer"}},
    }
    return {"type": "object", "properties": properties, "required": ["state", "run", "text"]}


def _build_list_schema(extraction: Extraction) -> dict[str, Any]:
    fields = dict.fromkeys(extraction.field_names, _TEXT)
    return {"type": "array", "items": {"type": "object", "properties": fields, "additionalProperties": _TEXT}}


def build_output(run_id: str, state: Pause | Result | None) -> dict[str, Any]:
    """The middleware adds `text`, and redacts the whole."""
    if state is None:
        return {"state": "running", "run": run_id}
    if isinstance(state, Pause):
        return {"state": "paused", "run": run_id, "reason": state.reason, "answers": state.answers}
    outputs, remaining_characters = {}, MAX_INLINE_CHARACTERS
    for name, value in state.outputs.items():
        if (length := len(json.dumps(value))) <= remaining_characters:
            outputs[name], remaining_characters = value, remaining_characters - length
    return {
        "state": "done" if state.state == "done" else "failed",
        "run": run_id,
        "outputs": outputs,
        "files": {name: summary.path for name, summary in state.lists.items()},
        "downloads": state.downloads[:100],
        "committed": state.committed,
    }
