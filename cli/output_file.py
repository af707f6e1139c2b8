"""`surefoot run --output`: writes a run's lists as CSV, xlsx or JSON."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from surefoot.core.errors import SurefootError
from surefoot.core.storage.atomic_write import write_atomically
from surefoot.routines.batch.result_writer import write_table
from surefoot.routines.schema.routine import Routine
from surefoot.routines.schema.variables import compute_final_scope
from surefoot.routines.storage.list_files import Fields

_SUFFIXES = (".csv", ".xlsx", ".json")


def validate_output_path(path: Path) -> None:
    """Called before the run, since its commits cannot be repeated to get the file."""
    if path.suffix.lower() not in _SUFFIXES:
        raise SurefootError(f"--output {path} must end in {', '.join(_SUFFIXES)}.")
    if path.is_dir() or not path.resolve().parent.is_dir():
        raise SurefootError(f"--output {path} is not a file in an existing directory.")


def write_outputs(path: Path, routine: Routine, lists: Mapping[str, Sequence[Fields]]) -> list[str]:
    """Write the last of `lists` to `path`, and each other one beside it. Return a line for each file."""
    lines, field_names = [], compute_final_scope(routine).lists
    for index, (name, records) in enumerate(reversed(list(lists.items()))):
        file_path = path.with_name(f"{path.stem}.{name}{path.suffix}") if index else path
        if path.suffix.lower() == ".json":
            write_atomically(file_path, json.dumps(records, ensure_ascii=False, indent=1).encode(errors="replace"))
        else:
            names = list(dict.fromkeys(key for record in records for key in record)) or field_names.get(name, [])
            write_table(file_path, [names, *([record.get(key, "") for key in names] for record in records)])
        lines.append(f"wrote {name} to {file_path}")
    return lines
