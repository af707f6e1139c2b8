"""The proxy process: `python -m surefoot.browser.own_browser.proxy WIDTH HEIGHT`.

It reads the browser's endpoint from standard input, prints its own, and serves one client. When that client or
standard input ends, it closes Surefoot's tabs. Otherwise the browser would release the requests that they were holding.
"""

import asyncio
import os
import secrets
import sys
import threading
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.connection import Connection
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import WebSocketException

from surefoot.browser.own_browser.tab_scope import TabScope

CLOSE_TIMEOUT = 4


async def run_proxy(browser: ClientConnection, viewport: tuple[int, int]) -> None:
    to_browser, to_client, path = asyncio.Queue[str](), asyncio.Queue[str](), f"/{secrets.token_hex(16)}"
    scope, is_finished = TabScope(to_browser.put_nowait, to_client.put_nowait, viewport), asyncio.Event()

    async def serve_client(client: ServerConnection) -> None:
        nonlocal path
        if not client.request or client.request.path != path:
            return
        path, sender = "", asyncio.create_task(_send_messages(to_client, client))
        with suppress(WebSocketException):
            async for message in client:
                scope.handle_client_message(str(message))
        sender.cancel()
        is_finished.set()

    async def read_browser() -> None:
        with suppress(WebSocketException):
            async for message in browser:
                scope.handle_browser_message(str(message))

    reader = asyncio.create_task(read_browser())
    sender = asyncio.create_task(_send_messages(to_browser, browser))
    reader.add_done_callback(lambda _: is_finished.set())
    server = await serve(serve_client, "127.0.0.1", 0, max_size=None, compression=None, ping_interval=None)
    print(f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}{path}", flush=True)
    loop = asyncio.get_running_loop()
    threading.Thread(target=lambda: (sys.stdin.read(), loop.call_soon_threadsafe(is_finished.set)), daemon=True).start()
    await is_finished.wait()
    closing = asyncio.create_task(scope.close_tabs())
    await asyncio.wait([closing, reader, sender], timeout=CLOSE_TIMEOUT, return_when=asyncio.FIRST_COMPLETED)


async def _send_messages(queue: asyncio.Queue[str], connection: Connection) -> None:
    with suppress(WebSocketException):
        while True:
            await connection.send(await queue.get())


async def main() -> None:
    endpoint = sys.stdin.readline().strip()
    with suppress(OSError, WebSocketException):
        browser = await connect(
            endpoint, max_size=None, compression=None, ping_interval=None, proxy=None, open_timeout=35
        )
        await run_proxy(browser, (int(sys.argv[1]), int(sys.argv[2])))
    os._exit(0)  # a thread may still be reading standard input


if __name__ == "__main__":
    asyncio.run(main())
