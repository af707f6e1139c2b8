"""A routine's baseline: the page context, requests and responses of each step in a successful run.

It contains the user's data, so it is stored encrypted beside the routine, and is never exported.
"""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, TypeAdapter, ValidationError

from surefoot.core.errors import SurefootError
from surefoot.core.observations import Observation
from surefoot.core.storage.encryption import DecryptionError, decrypt_bytes, encrypt_bytes
from surefoot.routines.events import Difference
from surefoot.routines.storage.routine_store import RoutineStore, write_file


class StepInputs(BaseModel):
    """What one step contributed to a later commit."""

    typed_texts: list[str] = []
    element_name: str = ""
    """The name of its element."""
    row: list[str] = []
    identifiers: dict[str, str] = {}
    page_url: str = ""
    response: dict[str, str] = {}
    """The fields of the responses to its writes."""
    amount_lines: list[str] = []
    """The lines with an amount on its page, unless they are as many as a catalog has."""
    dialog_text: str = ""
    """The message of the native dialog that it opened."""
    overwrote_value: bool = False
    """Whether its field already held a value, as in a form that edits a record."""


class StepBaseline(BaseModel):
    observation: Observation
    is_commit: bool = False
    """Whether `observation` is complete. For any other step, it has only the data sources and the list state."""
    values: dict[str, str] = {}
    """The parameters and outputs of the run that it was taken from."""
    inputs: dict[str, StepInputs] = {}
    """By step id, for the steps up to this one."""
    other_outcomes: list[Observation] = []
    """Earlier observations whose response and messages also meant success."""
    varying_keys: list[str] = []
    """The keys of the differences that depend on the record, or that change between page loads."""
    proposed_differences: list[Difference] = []
    """Differences for which an earlier run dropped part of the commit."""
    is_tested: bool = False


Baseline = dict[str, StepBaseline]
"""By step id. A step keeps its id in every version, so one baseline serves all versions and the draft."""


class UnreadableBaseline(SurefootError):
    """The file exists and cannot be decrypted or parsed. It is never overwritten."""


class BaselineStore:
    def __init__(self, store: RoutineStore, routine_name: str) -> None:
        self._store = store
        self._path = store.directory / routine_name / "baseline.bin"
        self._lock_path = store.directory / f".{routine_name}.baseline.lock"

    def load_baseline(self) -> Baseline:
        if not self._path.exists():
            return {}
        try:
            data = json.loads(decrypt_bytes(self._store.settings, self._path.read_bytes()))
            return TypeAdapter(Baseline).validate_python(data)
        except (DecryptionError, ValidationError) as error:
            cause = error if isinstance(error, DecryptionError) else "it is from a newer Surefoot"
            raise UnreadableBaseline(
                f"The baseline {self._path} cannot be read: {cause}. "
                "Restore the key, or delete the file so that the next run becomes the baseline."
            ) from None

    def update_baseline(self, steps: Mapping[str, StepBaseline], *, removed_ids: Collection[str] = ()) -> None:
        """Replace the entries in `steps`. Varying keys that another process has added meanwhile are kept."""
        with FileLock(self._lock_path):
            baseline = {step_id: step for step_id, step in self.load_baseline().items() if step_id not in removed_ids}
            for step_id, step in steps.items():
                known_keys = baseline[step_id].varying_keys if step_id in baseline else []
                baseline[step_id] = step.model_copy(update={"varying_keys": sorted({*known_keys, *step.varying_keys})})
            data = {step_id: step.model_dump(exclude_defaults=True) for step_id, step in baseline.items()}
            write_file(self._path, encrypt_bytes(self._store.settings, json.dumps(data).encode()))


def redact_model[Model: BaseModel](model: Model, redact: Callable[[str], str]) -> Model:
    """Return a copy of `model` with `redact` applied to each value that came from a page or a user."""

    def redact_data(data: Any) -> Any:
        if isinstance(data, BaseModel):
            field_names = (
                name for name in type(data).model_fields if name not in ("zone", "volatility", "kind", "method")
            )
            return data.model_copy(update={name: redact_data(getattr(data, name)) for name in field_names})
        if isinstance(data, dict):
            return {redact(key): redact_data(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return type(data)(redact_data(item) for item in data)
        return redact(data) if isinstance(data, str) and data else data

    redacted: Model = redact_data(model)
    return redacted
