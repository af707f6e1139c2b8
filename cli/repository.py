"""Access to the home directory's routines and drafts, for commands that need no browser."""

import shlex

from surefoot.core import settings
from surefoot.core.errors import SurefootError
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault
from surefoot.formatting import steps
from surefoot.routines.authoring import hints
from surefoot.routines.authoring.drafts import Draft, DraftStore
from surefoot.routines.schema.routine import Routine
from surefoot.routines.storage.routine_store import RoutineStore


def open_repository() -> tuple[DraftStore, Vault]:
    loaded_settings = settings.load_settings()
    vault = Vault(loaded_settings)
    return DraftStore(RoutineStore(loaded_settings, Journal(loaded_settings.ensure_directory()), vault.redact)), vault


def load_saved_routine(drafts: DraftStore, name: str, version: int | None = None) -> Routine:
    if drafts.is_open(name) and not drafts.store.list_versions(name):
        raise SurefootError(f"{name} is still a draft. Test and save it with `surefoot save {name}`.")
    return drafts.store.load(name, version)


def print_draft(drafts: DraftStore, draft: Draft, vault: Vault) -> None:
    routine = draft.routine
    lines = [line for line in steps.format_draft(draft, vault) if not line.startswith("hint: ")]
    lines += [_format_hint_command(routine.name, hint) for hint in hints.find_hints(draft)]
    names_without_example = routine.params.keys() - drafts.get_example_values(draft).keys()
    required_options = "".join(
        f" --param {key}=..."
        for key, param in routine.params.items()
        if key in names_without_example and not param.default
    )
    print(
        vault.redact(
            "\n".join([*lines, f"next: test and save it with `surefoot save {routine.name}{required_options}`"])
        )
    )


def _format_hint_command(routine_name: str, hint: hints.Hint) -> str:
    """Return `hint` with its edit as a `surefoot edit` command."""
    message = steps.format_hint(hints.Hint(hint.kind, hint.steps, None))
    if not (edit := hint.edit):
        return message
    value_option = ["--value", edit.value] if edit.value else []
    return f"{message}: {shlex.join(['surefoot', 'edit', routine_name, edit.op, *map(str, edit.steps), *value_option])}"
