"""Renames the keys of data that was stored in format 1. No other module knows those keys.

Routines, drafts, exports, journal rows and trajectory fixtures all hold the same models, so one table serves them all.
"""

import hashlib
import json
from functools import cache
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel

_NEW_KEYS: dict[str, dict[str, str]] = {
    "core.records.Target": {
        "field": "field_kind",
        "key": "row_key_length",
        "near": "nearby_text",
        "apart": "discriminator",
        "any_case": "ignores_case",
        "same_words": "has_fixed_words",
    },
    "core.records.Page": {
        "lists": "list_boxes",
        "asks": "credential_prompt",
        "ticks": "checked_rows",
        "filled": "filled_field_count",
        "pending": "pending_work",
    },
    "core.records.Write": {"poll": "is_poll"},
    "core.records.Effect": {
        "went": "destination_url",
        "opened": "opened_dialog",
        "asked": "dialog_message",
        "dialog": "dialog_kind",
        "tab": "tab_change",
        "download": "has_download",
        "said": "success_message",
        "state": "toggle_state",
        "delayed": "is_delayed",
        "toast": "toast_delay",
    },
    "core.records.JournalEntry": {
        "to": "drop_target",
        "expect": "expected_text",
        "name": "output_name",
        "before": "page_before",
        "after": "page_after",
        "picture": "screenshot_id",
        "seconds": "duration_seconds",
    },
    "core.storage.commit_log.CommitDetails": {"step": "step_id", "address": "url"},
    "routines.authoring.drafts.Draft": {
        "earlier": "undo_history",
        "seen": "page_texts",
        "confirmed": "confirmed_step_ids",
        "tested": "tested_digest",
    },
    "routines.events.Check": {"part": "differing_part"},
    "routines.events.Checked": {"picture": "screenshot_id", "seconds": "duration_seconds"},
    "routines.events.Acted": {"seconds": "duration_seconds"},
    "routines.events.Skipped": {"why": "reason"},
    "routines.events.FieldValue": {"typed": "typed_text"},
    "routines.events.EarlierCommit": {"run": "run_id", "at": "timestamp", "certain": "is_certain"},
    "routines.events.Approval": {
        "question": "dialog_message",
        "ticks": "other_selected_rows",
        "writes": "dropped_writes",
        "proposed": "proposed_writes",
        "earlier": "earlier_commit",
        "chosen": "is_element_chosen",
        "overruled": "contradicted_parameters",
        "restyled": "is_restyled",
        "unrecorded": "is_unrecorded",
        "then": "confirmation_step",
        "later": "later_step_numbers",
        "reversible": "reversible_steps",
    },
    "routines.events.BatchPosition": {"left": "remaining_count", "coming": "next_rows", "repeat": "is_repeat"},
    "routines.events.Pause": {
        "total": "step_count",
        "cover": "covering_elements",
        "dropped": "dropped_writes",
        "earlier": "earlier_commit",
    },
    "routines.events.Result": {
        "total": "total_count",
        "reached": "completed_count",
        "stopped": "has_stopped_at_commit",
        "by_hand": "is_finished_by_hand",
        "doubted": "in_doubt",
        "saved": "saved_version",
        "unsaved": "save_error",
        "window": "viewport_mismatch",
    },
    "routines.schema.routine.PagePattern": {
        "address": "url",
        "shows": "shown_parameters",
        "asks": "credential_prompt",
        "hits": "query_match_counts",
        "ticks": "has_checked_rows",
        "filled": "filled_field_count",
        "pending": "pending_work",
    },
    "routines.schema.routine.WritePattern": {
        "address": "url",
        "times": "max_count",
        "former": "is_obsolete",
        "one_way": "is_one_way",
        "proposed": "is_proposed",
    },
    "routines.schema.routine.Step": {
        "to": "drop_target",
        "expect": "expected_text",
        "output": "output_name",
        "made": "created_name",
        "pictures": "screenshot_ids",
        "confirmation": "confirmation_heading",
        "question": "dialog_message",
        "confirms": "confirms_dialog",
        "pause": "needs_approval",
        "optional": "is_optional",
        "reversible": "is_reversible",
        "sign_in": "is_sign_in",
        "limit": "timeout",
    },
    "trajectories.model.Step": {
        "step": "number",
        "to": "drop_target",
        "expect": "expected_text",
        "before": "page_before",
    },
    "trajectories.model.Trajectory": {"redacted": "placeholders", "end": "final_observation"},
}
"""By model, the current name of each renamed field. No old name is a current one, so current data passes unchanged."""


def migrate_keys(data: Any, annotation: Any) -> Any:
    """Return the JSON `data`, which is of the type `annotation`, with its keys renamed. Invalid data stays invalid."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return _migrate_model(data, annotation) if isinstance(data, dict) else data
    if origin is list and isinstance(data, list):
        return [migrate_keys(item, arguments[0]) for item in data]
    if origin is dict and isinstance(data, dict):
        return {key: migrate_keys(value, arguments[1]) for key, value in data.items()}
    if origin is Annotated or type(None) in arguments:
        return migrate_keys(data, arguments[0])
    return data


def is_tested_draft(data: dict[str, Any]) -> bool:
    """Whether the digest of the test in the format 1 draft `data` is that of its routine."""
    text = json.dumps({"format": 1} | data["routine"], indent=2, ensure_ascii=False) + "\n"
    return data.get("tested") == hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _migrate_model(data: dict[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    new_keys, annotations = _describe_model(model)
    renamed = {new_keys.get(key, key): value for key, value in data.items()}
    if renamed.get("discriminator") == "near":  # the name of a field
        renamed["discriminator"] = new_keys["near"]
    return {key: migrate_keys(value, annotations.get(key)) for key, value in renamed.items()}


@cache
def _describe_model(model: type[BaseModel]) -> tuple[dict[str, str], dict[str, Any]]:
    """Return the renamed keys of `model` and its base classes, and the type of each of its fields."""
    names = (f"{base.__module__.removeprefix('surefoot.')}.{base.__name__}" for base in model.__mro__)
    new_keys = {old: new for name in names for old, new in _NEW_KEYS.get(name, {}).items()}
    return new_keys, {name: field.annotation for name, field in model.model_fields.items()}
