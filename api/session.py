"""Opens a browser and a home directory for a Python program."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from typing import Any

from surefoot.actions.executor import ActionExecutor
from surefoot.core import log, settings
from surefoot.core.errors import SurefootError
from surefoot.core.storage.home_migration import migrate_default_home
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault
from surefoot.routines.schema.routine import Routine
from surefoot.routines.storage.routine_store import RoutineStore


@dataclass(frozen=True)
class Session:
    """The arguments that `Runner` and `events_of` take. A session executes one run at a time."""

    actor: ActionExecutor
    store: RoutineStore
    journal: Journal

    def load_routine(self, name: str, version: int | None = None) -> Routine:
        """Return the saved routine `name`, in its latest version unless `version` is given."""
        return self.store.load(name, version)


@asynccontextmanager
async def open_session(**options: Any) -> AsyncIterator[Session]:
    """Open a session, whose browser starts at the first step and closes with the block.

    `options` are settings, such as `headless=True` or `home=PATH`. They override the SUREFOOT_* environment variables.
    """
    if unknown_names := options.keys() - settings.Settings.model_fields.keys():
        raise SurefootError(
            f"Unknown option {', '.join(sorted(unknown_names))}. Use {', '.join(settings.Settings.model_fields)}."
        )
    session_settings = settings.load_settings(**options)
    log.set_log_level(session_settings.log_level)
    migrate_default_home(session_settings)
    vault = Vault(session_settings)
    with closing(Journal(session_settings.ensure_directory())) as journal:
        action_executor = ActionExecutor(session_settings, vault, journal)
        try:
            yield Session(action_executor, RoutineStore(session_settings, journal, vault.redact), journal)
        finally:
            await action_executor.close()
