"""Reads and writes fixture files. A trace file can be read in place of a fixture."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from surefoot.core.errors import SurefootError
from surefoot.core.json_limits import exceeds_token_limit, measure_document
from surefoot.core.storage.atomic_write import write_atomically
from surefoot.core.storage.format1 import migrate_keys
from surefoot.core.text import quote
from surefoot.trajectories.model import FORMAT_VERSION, Step, Trajectory
lazy from surefoot.trajectories import traces

MAX_FILE_SIZE = 100 * 2**20
MAX_JSON_TOKENS = 2_000_000
MAX_STEPS = 10_000
MAX_STEP_VALUES = 100_000
_MAX_LINE_LENGTH = 120
_FORMAT_ADVICE = "Make a fixture with `surefoot trajectory save`, or pass an Anthropic Messages or OTLP JSON trace."


def read_trajectory(
    path: Path, trace_id: str | None = None, patterns: Sequence[str] = (), redact_secrets: Callable[[str], str] = str
) -> Trajectory:
    """Return the trajectory in `path`. `trace_id` selects one from an OTLP file that has several."""
    trajectories = read_trajectories(path, patterns, redact_secrets)
    if trace_id is None and len(trajectories) == 1:
        return next(iter(trajectories.values()))
    if trace_id is None or trace_id.lower() not in trajectories:
        ids = ", ".join(map(quote, list(trajectories)[:10]))
        raise SurefootError(
            f"{quote(str(path))} contains the traces {ids}. Select one with `trajectory import --trace`."
        )
    return trajectories[trace_id.lower()]


def read_trajectories(
    path: Path, patterns: Sequence[str] = (), redact_secrets: Callable[[str], str] = str
) -> dict[str, Trajectory]:
    """Return the trajectories in `path` that have steps, by trace id.

    A trace is redacted while it is read, so that no report shows its private data.
    """
    name = quote(str(path))
    try:
        trajectories = _parse_documents(_read_documents(path), patterns, redact_secrets)
    except OSError as error:
        raise SurefootError(f"{name} cannot be read ({error.strerror}). {_FORMAT_ADVICE}") from None
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        location = quote(".".join(map(str, problem["loc"])))
        raise SurefootError(f"{name} is not valid at {location} ({problem['msg']}). {_FORMAT_ADVICE}") from None
    except (ValueError, RecursionError) as error:
        raise SurefootError(f"{name} is not JSON ({error}). {_FORMAT_ADVICE}") from None
    except SurefootError as error:
        raise SurefootError(f"{name} {error}") from None
    if not (
        trajectories := {trace_id: trajectory for trace_id, trajectory in trajectories.items() if trajectory.steps}
    ):
        raise SurefootError(f"{name} has no steps, so nothing can be checked. Record one with an action.")
    return trajectories


def write_trajectory(path: Path, trajectory: Trajectory) -> None:
    """Write `trajectory` to `path`. An existing file is replaced only if it is empty or a fixture."""
    if path.exists() and path.stat().st_size and not _is_fixture(path):
        raise SurefootError(f"{quote(str(path))} exists and is not a fixture. Pass another path.")
    path.parent.mkdir(parents=True, exist_ok=True)
    text = _format_json(trajectory.model_dump(exclude_defaults=True)) + "\n"
    write_atomically(path, text.encode(errors="backslashreplace"))  # a lone surrogate becomes a JSON escape


def _read_documents(path: Path) -> list[Any]:
    """Return the JSON values in `path`: one, or several consecutive ones as in JSON Lines."""
    with path.open("rb") as file:
        data = file.read() if 0 < path.stat().st_size <= MAX_FILE_SIZE else file.read(MAX_FILE_SIZE + 1)
    if len(data) > MAX_FILE_SIZE:
        raise SurefootError(f"is over {MAX_FILE_SIZE >> 20} MB. Split it into one file per run.")
    text, decoder, token_start = data.decode(json.detect_encoding(data)), json.JSONDecoder(), re.compile(r"\S|\Z")
    del data
    if exceeds_token_limit(text, MAX_JSON_TOKENS):
        raise SurefootError(f"has more than {MAX_JSON_TOKENS:,} JSON tokens. Split it into one file per run.")
    documents: list[Any] = []
    offset = 0
    while (match := token_start.search(text, offset)) and (match[0] or not documents):
        document, offset = decoder.raw_decode(text, match.start())
        documents.append(document)
    return documents


def _parse_documents(
    documents: list[Any], patterns: Sequence[str], redact_secrets: Callable[[str], str]
) -> dict[str, Trajectory]:
    first_document = documents[0]
    if isinstance(first_document, dict) and ("steps" in first_document or "format" in first_document):
        if isinstance(first_document.get("format"), int) and first_document["format"] > FORMAT_VERSION:
            raise SurefootError(f"has format {first_document['format']}, from a newer Surefoot. Upgrade to read it.")
        if len(documents) > 1:
            raise SurefootError("contains more than one fixture. Store each in its own file.")
        return {"": _validate_fixture(first_document)}

    return traces.parse_traces(documents, patterns, redact_secrets)


def _validate_fixture(document: dict[str, Any]) -> Trajectory:
    """Stop at the first invalid step, since pydantic would collect the errors of every step."""
    steps = document["steps"] if isinstance(document.get("steps"), list) else []
    if len(steps) > MAX_STEPS:
        raise SurefootError(f"has more than {MAX_STEPS:,} steps. Split it into one file per run.")
    header = document | {"steps": []} if steps else document
    if any(measure_document(part).value_count > MAX_STEP_VALUES for part in [header, *steps]):
        raise SurefootError(f"has a step or a page with more than {MAX_STEP_VALUES:,} JSON values. {_FORMAT_ADVICE}")
    if document.get("format") == 1:
        header, steps = migrate_keys(header, Trajectory), migrate_keys(steps, list[Step])
    validated_steps = []
    for step in steps:
        try:
            validated_steps.append(Step.model_validate(step))
        except ValidationError:
            validated_steps.append(step)  # validated again below, for an error with its full location
            break
    return Trajectory.model_validate(header | {"steps": validated_steps} if steps else header)


def _is_fixture(path: Path) -> bool:
    try:
        first_document = _read_documents(path)[0]
    except OSError, ValueError, RecursionError, SurefootError:
        return False
    return isinstance(first_document, dict) and {"format", "source", "steps"} <= first_document.keys()


def _format_json(value: Any, indent: str = "", label: str = "") -> str:
    """Return `value` as indented JSON in which each value that fits in _MAX_LINE_LENGTH stays on one line."""
    line = indent + label + json.dumps(value, ensure_ascii=False)
    if len(line) < _MAX_LINE_LENGTH or not isinstance(value, dict | list) or not value:
        return line
    inner_indent = indent + "  "
    if isinstance(value, dict):
        brackets = "{}"
        parts = [_format_json(item, inner_indent, f"{json.dumps(key)}: ") for key, item in value.items()]
    else:
        brackets, parts = "[]", [_format_json(item, inner_indent) for item in value]
    return f"{indent}{label}{brackets[0]}\n" + ",\n".join(parts) + f"\n{indent}{brackets[1]}"
