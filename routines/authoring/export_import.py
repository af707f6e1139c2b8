"""Export and import of a routine as one file, in the routine format without the owner's private data."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from surefoot.core import pii, templates
from surefoot.core.errors import RuleViolation
from surefoot.core.storage.redaction import REDACTION_MARK
from surefoot.routines.authoring.drafts import Draft
from surefoot.routines.schema import commit_rules, validation
from surefoot.routines.schema.migrations import migrate_routine
from surefoot.routines.schema.routine import Routine
from surefoot.routines.storage.routine_store import read_model

MAX_CALLEE_COUNT = 100


class ExportedRoutine(Routine):
    callees: list[Routine] = []
    """Every routine that it can reach, each after those that it calls."""

    def remove_callees(self) -> Routine:
        return Routine(**{name: value for name, value in self if name != "callees"})


def export_routine(routine: Routine, redact: validation.Redact, callees: Iterable[Routine] = ()) -> ExportedRoutine:
    shared_callees = [_prepare_for_sharing(callee, redact) for callee in callees]
    return ExportedRoutine(**dict(_prepare_for_sharing(routine, redact)), callees=shared_callees)


def _prepare_for_sharing(routine: Routine, redact: validation.Redact) -> Routine:
    """Return `routine` for sharing. Its inputs must pass validation; private data in its checks becomes wildcards.

    Screenshots are omitted, because they can show any content of the page.
    """
    validation.validate_routine(routine, redact)
    steps = [step.model_validate(_generalize_private_data(step.model_dump(), redact)) for step in routine.steps]
    shared = _strip_local_data(routine.copy_with(steps=steps))
    validation.validate_routine(shared, redact)
    return shared


def import_routines(path: Path, redact: validation.Redact, *, name: str = "", description: str = "") -> list[Draft]:
    """Return a draft of each routine that the one in the file at `path` calls, and last of that one itself."""
    loaded = read_model(path, ExportedRoutine, "Ask for a file made by `surefoot export`, or a Recorder flow as JSON.")
    if len(loaded.callees) > MAX_CALLEE_COUNT:
        raise RuleViolation(f"call: {path} holds more than {MAX_CALLEE_COUNT} called routines. Ask for a smaller file.")
    callee_drafts = [_create_draft(callee, redact) for callee in loaded.callees]
    return [*callee_drafts, _create_draft(loaded.remove_callees(), redact, name, description)]


def _create_draft(loaded: Routine, redact: validation.Redact, name: str = "", description: str = "") -> Draft:
    """The draft is untested and unconfirmed, and every commit pauses."""
    loaded = migrate_routine(loaded)
    steps = [
        step.copy_with(needs_approval=step.needs_approval or commit_rules.is_commit(step)) for step in loaded.steps
    ]
    routine = _strip_local_data(
        loaded.copy_with(name=name or loaded.name, description=description or loaded.description, steps=steps)
    )
    if not all(100 <= length <= 9999 for length in routine.viewport):
        raise RuleViolation("viewport: each side of the window has 100 to 9,999 pixels. Correct the file.")
    validation.validate_routine(routine, redact)
    return Draft.from_routine(routine.copy_with(note="imported"))


def _strip_local_data(routine: Routine) -> Routine:
    return routine.copy_with(version=0, note="", steps=[step.copy_with(screenshot_ids=[]) for step in routine.steps])


def _generalize_private_data(data: Any, redact: validation.Redact) -> Any:
    """Return `data` with a wildcard for each secret and each piece of personal data."""

    def generalize_text(text: str) -> str:
        parts = pii.replace_pii(redact(text), lambda _kind, _text: REDACTION_MARK).split(REDACTION_MARK)
        return templates.WILDCARD.join(map(templates.escape, parts))

    if isinstance(data, dict):
        return {key: _generalize_private_data(value, redact) for key, value in data.items()}
    if isinstance(data, list):
        return [_generalize_private_data(value, redact) for value in data]
    return templates.map_literals(data, generalize_text) if isinstance(data, str) else data
