"""Server start-up and shutdown, shared by all transports."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from surefoot.core import log
from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault
from surefoot.routines.storage.retention import prune_home
from surefoot.tools.session import Session

PRUNE_INTERVAL = 86_400


@asynccontextmanager
async def run_lifecycle(settings: Settings, routine_names: Sequence[str] = ()) -> AsyncIterator[Callable[[], Session]]:
    """Yield a session factory. The browsers and the process end when the block exits, or on SIGTERM or SIGINT."""
    log.set_log_level(settings.log_level)
    vault, journal, open_sessions = Vault(settings), Journal(settings.ensure_directory()), set[Session]()

    def create_session() -> Session:
        session = Session(settings, vault, journal, routine_names)
        open_sessions.add(session)

        async def unregister_session() -> None:
            open_sessions.discard(session)

        session.close_callbacks.append(unregister_session)
        return session

    async def shut_down(exit_status: int = 0) -> None:
        """Close all sessions and exit at once, since a stdin reader thread or a call to a dead driver may hang."""
        await asyncio.wait(
            [asyncio.gather(*(session.close() for session in open_sessions.copy()), return_exceptions=True)], timeout=15
        )
        journal.close()
        os._exit(exit_status)

    async def prune_periodically() -> None:
        while True:
            await asyncio.to_thread(prune_home, settings)
            await asyncio.sleep(PRUNE_INTERVAL)

    tasks = [asyncio.create_task(prune_periodically())]
    for signal_number in (signal.SIGTERM, signal.SIGINT) if sys.platform != "win32" else ():
        asyncio.get_running_loop().add_signal_handler(
            signal_number, lambda: tasks.append(asyncio.create_task(shut_down()))
        )
    try:
        yield create_session
    except Exception as error:
        log.log_event("error", "the server stopped", error=type(error).__name__)
        await shut_down(1)
    await shut_down()
