"""The lower bound of a whole job: Surefoot's browser and trusted input, with no MCP, journal, search or comparison.

The page scripts are injected, and each write gets its new connection. Each input is followed by one read of the
page, and a button is preceded by its screenshot, since no check can do with less. Neither is examined.
"""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any

from playwright.async_api import Locator

from evals.apps import peers
from evals.apps.process import create_temp_directory
from surefoot.browser import input
from surefoot.browser.browser import Browser
from surefoot.browser.network.interceptor import READ_METHODS, InterceptDecision, Request
from surefoot.browser.screenshots import MARGIN
from surefoot.browser.tab import Tab
from surefoot.core.settings import Settings
from surefoot.core.storage.vault import Vault


class BareTab:
    def __init__(self, browser: Browser, tab: Tab) -> None:
        self.page = tab.page
        self._browser = browser
        self._tab = tab

    async def open_url(self, url: str) -> None:
        await self._tab.page.goto(url)

    async def fill_field(self, selector: str, text: str) -> None:
        await self._evaluate_on(selector, "select()")
        await input.insert_text(self._tab, text, has_key_events=False)
        await self._evaluate_on(selector, "blur()")

    async def select_option(self, selector: str, label: str) -> None:
        await self._evaluate_on(selector, "focus()")
        await input.type_keys(self._tab, label[0])
        await self._evaluate_on(selector, "blur()")

    async def click_element(self, selector: str, *, loads_page: bool = True) -> None:
        box = await self._evaluate_on(selector, "getBoundingClientRect().toJSON()")
        if selector == "button":
            await _capture_clip(self._tab, box["x"], box["y"])
        point = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        async with self._tab.page.expect_event("load") if loads_page else nullcontext():
            await input.click_point(self._tab, point)
        await self._evaluate_on("body", "innerText")

    async def press_button(self, button: Locator) -> None:
        """Take a screenshot once `button` is visible, in any tab, and click it."""
        await button.wait_for()
        await _capture_clip(next(tab for tab in self._browser.tabs if tab.page is button.page), 0, 0)
        await button.click()

    async def _evaluate_on(self, selector: str, call: str) -> Any:
        element = f"document.querySelector({json.dumps(selector)})"
        expression = f"{element}.scrollIntoViewIfNeeded(false), {element}.{call}"
        reply = await self._tab.send("Runtime.evaluate", {"expression": expression, "returnByValue": True})
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")


async def _capture_clip(tab: Tab, x: float, y: float) -> None:
    clip = {"x": x, "y": y, "width": 2 * MARGIN[0], "height": 2 * MARGIN[1], "scale": 1}
    await tab.send("Page.captureScreenshot", {"optimizeForSpeed": True, "clip": clip})


@asynccontextmanager
async def open_bare_tab() -> AsyncIterator[BareTab]:
    async def decide_request(request: Request) -> InterceptDecision:
        return "pass" if request.method in READ_METHODS else "once"

    with create_temp_directory("home") as home:
        settings = Settings(home=home, headless=True, browser_path=peers.find_chromium())
        browser = Browser(settings, Vault(settings), decide_request)
        try:
            yield BareTab(browser, await browser.get_current_tab())
        finally:
            await browser.close()
