"""Gives each write a new connection, so that Chromium sends it at most once.

Chromium resends a request when a connection that was idle, preconnected or shared closes without a response or
answers 408, and it reports the attempts as one request. It does not resend the first request of a new connection.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.network.hidden_page import HiddenPage, HiddenPageError
from surefoot.browser.notifier import Notifier
from surefoot.browser.playwright_internals import Session
from surefoot.core import log

CONNECT_SECONDS = 0.3
"""A request that has no response after this time is assumed to have its connection."""
OPEN_TIMEOUT_SECONDS = 15
RESET_TIMEOUT_SECONDS = 5
# Each URL is a script of its WebUI: it has the same bindings as the full page, and loads much faster.
_RESET_PAGES = {
    "chrome://certificate-manager/certificates_browser_proxy.js": "retire_connections.js",
    "chrome://net-internals/index.js": "close_idle_sockets.js",
}
_PAGE_ERRORS = (HiddenPageError, PlaywrightError, TimeoutError)


class ConnectionPool:
    """Controls the connection pool of one browser context. Requests in progress are never aborted."""

    def __init__(self, browser_session: Session, notifier: Notifier) -> None:
        self._notifier = notifier
        self._pages = [HiddenPage(browser_session, url, script_name) for url, script_name in _RESET_PAGES.items()]
        self._open_tasks: dict[HiddenPage, asyncio.Task[bool]] = {}
        self._host_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._connecting: dict[str, tuple[str, float]] = {}
        """By request ID: the host of a request without a response, and when it is assumed to be connected."""

    def open_pages(self, context_id: str) -> None:
        """Start to load, in the background, each reset page that is not open."""
        for page in self._pages:
            if page not in self._open_tasks:
                self._open_tasks[page] = self._notifier.start_task(_open_page(page, context_id))

    async def reset_connections(self) -> bool:
        """Make the open connections unavailable to new requests. Return False if some may still be reused."""
        reset_count = 0
        for page in self._pages:
            if page in self._open_tasks and await asyncio.shield(self._open_tasks[page]):
                try:
                    await asyncio.wait_for(page.evaluate("resetConnections()"), RESET_TIMEOUT_SECONDS)
                    reset_count += 1
                except _PAGE_ERRORS:
                    self._open_tasks.pop(page, None)  # its renderer has exited, so `open_pages` replaces it
        return reset_count == len(_RESET_PAGES)

    @asynccontextmanager
    async def reserve_connection(self, request_id: str, url: str) -> AsyncIterator[bool]:
        """Yield whether the request that the caller continues in the block gets a new connection.

        Chromium assigns a socket to whichever request to its host is waiting, so no other request to that host may
        be connecting at the same time.
        """
        host = urlsplit(url).hostname or ""
        async with self._host_locks.setdefault(host, asyncio.Lock()):
            await self._wait_until_connected(host)
            is_reset = await self.reset_connections()
            self._mark_connecting(request_id, host)
            yield is_reset
            await self._wait_until_connected(host)

    async def admit_request(self, request_id: str, url: str, *, is_document: bool) -> None:
        """Wait for the reservations of the host of `url`, before a request that may reuse a connection.

        A document waits for those of every host, because its navigation would cancel a write that is still paused.
        """
        host = urlsplit(url).hostname or ""
        for locked_host, lock in list(self._host_locks.items()):
            if is_document or locked_host == host:
                async with lock:
                    pass
        self._mark_connecting(request_id, host)

    def mark_answered(self, request_id: str) -> None:
        if self._connecting.pop(request_id, None):
            self._notifier.notify_waiters()

    def _mark_connecting(self, request_id: str, host: str) -> None:
        now = time.monotonic()
        self._connecting = {key: entry for key, entry in self._connecting.items() if entry[1] > now}
        self._connecting[request_id] = (host, now + CONNECT_SECONDS)

    async def _wait_until_connected(self, host: str) -> None:
        def get_remaining_seconds() -> float:
            deadlines = [deadline for other_host, deadline in self._connecting.values() if other_host == host]
            return max(deadlines, default=0) - time.monotonic()

        await self._notifier.wait_until(lambda: get_remaining_seconds() <= 0, get_remaining_seconds())


async def _open_page(page: HiddenPage, context_id: str) -> bool:
    try:
        await asyncio.wait_for(page.open(context_id), OPEN_TIMEOUT_SECONDS)
    except _PAGE_ERRORS as error:
        log.log_event("info", "connection reset is unavailable", error=repr(error))
        return False
    return True
