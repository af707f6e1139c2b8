"""Starts a browser, or connects to one that is running."""

import os
import sys

from playwright.async_api import Browser, Playwright
from playwright.async_api import Error as PlaywrightError

from surefoot.browser import playwright_internals
from surefoot.browser.executable import find_browser
from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.encryption import KEY_VARIABLE
from surefoot.core.storage.vault import SECRET_VARIABLE_PREFIX
from surefoot.core.urls import get_origin

_SLOW_FEATURES = ["RenderDocument", "DeferRendererTasksAfterInput", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup"]
"""With these, Chromium creates a new frame for each page of a site, defers a page's tasks until it has rendered, and
loads the address bar's popups as web pages in every window."""


async def launch_browser(playwright: Playwright, settings: Settings) -> Browser:
    if settings.browser:
        return await _connect(playwright, settings.browser)
    if not settings.headless and sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        raise SurefootError("There is no display to show a browser window on. Use --headless, or set DISPLAY.")
    path = find_browser(settings)
    width, height = settings.viewport
    disabled_features = [*playwright_internals.list_disabled_features(), *_SLOW_FEATURES]
    try:
        return await playwright.chromium.launch(
            executable_path=path,
            headless=settings.headless,
            chromium_sandbox=sys.platform == "win32" or os.geteuid() != 0,
            args=[
                "--disable-smooth-scrolling",
                f"--disable-features={','.join(disabled_features)}",
                f"--window-size={width},{height + (0 if settings.headless else 140)}",
                *([f"--screen-info={{{width}x{height}}}"] if settings.headless else []),
            ],
            env={
                name: value
                for name, value in os.environ.items()
                if not name.startswith((SECRET_VARIABLE_PREFIX, KEY_VARIABLE))
            },
            handle_sigint=False,
            timeout=30_000,
        )
    except PlaywrightError as error:
        is_sandbox_error = "sandbox" in error.message.lower()
        cause = " Its sandbox needs user namespaces, which this system denies." if is_sandbox_error else ""
        raise SurefootError(
            f"The browser {path} did not start.{cause} Start it manually to see why, or set SUREFOOT_BROWSER_PATH."
        ) from None


def is_cdp_url(url: str) -> bool:
    """Return whether `url` is a CDP endpoint. Any other WebSocket URL is a Playwright server."""
    return url.startswith("http") or "/devtools/" in url or "/cdp" in url


async def _connect(playwright: Playwright, url: str) -> Browser:
    try:
        if is_cdp_url(url):
            return await playwright.chromium.connect_over_cdp(url, timeout=15_000)
        return await playwright.chromium.connect(url, timeout=15_000)
    except PlaywrightError:
        raise SurefootError(f"No browser responds at {get_origin(url)}. Start it, or omit --browser.") from None
