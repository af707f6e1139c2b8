"""Serves an aiohttp application on loopback in its own thread, so that both sync and async code can use it."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from evals.apps.process import HOST


@contextmanager
def serve_application(application: web.Application, port: int | None = None) -> Iterator[str]:
    """Serve `application` for the duration of the block, and yield its URL."""
    loop = asyncio.new_event_loop()
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)

    async def start_listening() -> None:
        await runner.setup()
        await web.TCPSite(runner, HOST, port or 0).start()

    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(start_listening(), loop).result()
        yield f"http://{HOST}:{runner.addresses[0][1]}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
