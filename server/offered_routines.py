"""Loads the routines that `surefoot serve --routines` offers as tools."""

from collections.abc import Sequence
from contextlib import closing

from mcp.types import Tool

from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
lazy from surefoot.routines.runner import load_callees
lazy from surefoot.routines.storage.routine_store import RoutineStore
lazy from surefoot.tools.routine_tools import describe_tool


def load_routine_tools(settings: Settings, names: Sequence[str]) -> list[Tool]:
    """Raise SurefootError if a routine is missing or unusable, so that the server does not start without it."""
    if not names:
        return []
    with closing(Journal(settings.ensure_directory())) as journal:
        store = RoutineStore(settings, journal)
        return [describe_tool(routine, load_callees(store, routine)) for routine in map(store.load, names)]
