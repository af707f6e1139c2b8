"""Serves one client over standard input and output."""

from collections.abc import Sequence

from surefoot.core.settings import Settings
from surefoot.server.app import Server
from surefoot.server.lifecycle import run_lifecycle
from surefoot.server.offered_routines import load_routine_tools


async def serve_stdio(settings: Settings, routine_names: Sequence[str] = ()) -> None:
    routine_tools = load_routine_tools(settings, routine_names)
    async with run_lifecycle(settings, routine_names) as create_session:
        session = create_session()
        await Server(lambda _: session, routine_tools).run_stdio_async()
