"""Checks a run's upload files before its first step."""

from collections.abc import Mapping

from surefoot.actions.handlers.upload import resolve_upload_paths
from surefoot.core import templates
from surefoot.core.settings import Settings
from surefoot.routines.schema import bindings, commit_rules
from surefoot.routines.schema.routine import Routine


def validate_upload_paths(routine: Routine, parameters: Mapping[str, str], settings: Settings) -> None:
    """Raise SurefootError if a file is unusable, and the run would reach its upload only after an approval.

    A step that may be skipped, or whose file the run itself may name or download, is checked when it is performed.
    """
    has_commit = False
    for step in routine.steps:
        if step.effect.has_download or step.call:
            return
        has_commit |= commit_rules.is_commit(step)
        if has_commit and step.action == "upload" and not (step.is_optional or step.block_ids):
            value = bindings.bind_step_value(step, parameters) or ""
            if not templates.list_variable_names(value):
                resolve_upload_paths(templates.render_text(value), settings)
