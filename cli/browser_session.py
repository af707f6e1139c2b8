"""Provides a browser for the duration of one command."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from surefoot.actions.executor import ActionExecutor
from surefoot.core import log
from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault


@asynccontextmanager
async def open_executor(settings: Settings) -> AsyncIterator[ActionExecutor]:
    log.set_log_level(settings.log_level)
    executor = ActionExecutor(settings, Vault(settings), Journal(settings.ensure_directory()))
    try:
        yield executor
    finally:
        await executor.close()
        executor.journal.close()
