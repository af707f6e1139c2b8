"""Access to an origin's local storage and IndexedDB, through one of its documents or through a temporary page."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import BrowserContext, Page, Route
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.errors import PageGone
from surefoot.browser.tab import Frame

TIMEOUT_SECONDS = 5


@cache
def _load_script() -> str:
    return (files(__package__) / "origin_storage.js").read_text()


async def run_in_frame(frame: Frame, request: dict[str, Any]) -> Any:
    """Run the operation in `request` (see origin_storage.js) in the frame's isolated world."""
    call = {
        "functionDeclaration": _load_script(),
        "executionContextId": frame.context_id,
        "arguments": [{"value": request}],
        "awaitPromise": True,
        "returnByValue": True,
    }
    response = await asyncio.wait_for(frame.session.send("Runtime.callFunctionOn", call), TIMEOUT_SECONDS)
    if "exceptionDetails" in response:
        raise PageGone
    return response["result"].get("value")


async def run_at_origin(page: Page, origin: str, request: dict[str, Any]) -> Any:
    """Run the operation in `request` in an empty document at `origin`. `page` is from `open_temporary_page`."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        await page.goto(f"{origin}/", wait_until="commit")
        return await page.evaluate(_load_script(), request)


class PageRouter:
    """Passes each new page of `context` to `on_page`, except the temporary pages that it opens itself."""

    def __init__(self, context: BrowserContext, on_page: Callable[[Page], None]) -> None:
        self._context = context
        self._on_page = on_page
        self._deferred_pages: list[Page] | None = None
        context.on("page", self._route_page)

    @asynccontextmanager
    async def open_temporary_page(self) -> AsyncIterator[Page]:
        """Yield a page that gets an empty document for every URL, so that the site receives no request."""
        deferred_pages = self._deferred_pages = []
        page = None
        try:
            page = await self._context.new_page()
        finally:
            self._deferred_pages = None
            for other_page in deferred_pages:
                if other_page is not page:
                    self._on_page(other_page)
        try:
            session = await self._context.new_cdp_session(page)
            await asyncio.gather(
                session.send("Network.enable"),
                session.send("Network.setBypassServiceWorker", {"bypass": True}),
                page.route("**/*", _serve_empty_document),
            )
            yield page
        finally:
            with suppress(PlaywrightError):
                await page.close()

    def _route_page(self, page: Page) -> None:
        if self._deferred_pages is None:
            self._on_page(page)
        else:
            self._deferred_pages.append(page)


async def _serve_empty_document(route: Route) -> None:
    with suppress(PlaywrightError):
        await route.fulfill(content_type="text/html", body='<link rel="icon" href="data:,">')
