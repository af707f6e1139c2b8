"""Starts the proxy process, and connects Playwright to it."""

import asyncio
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from playwright.async_api import Browser, Playwright
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.own_browser import discovery
from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings

CONSENT_TIMEOUT = 35
"""The seconds that the user has to allow the connection."""
EXIT_TIMEOUT = 5


class OwnBrowserConnection:
    """The proxy is outside Surefoot's process group, so that it can close Surefoot's tabs after a kill."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._process: asyncio.subprocess.Process | None = None

    async def connect(self, playwright: Playwright) -> Browser:
        name, (width, height) = self._settings.browser or "", self._settings.viewport
        endpoint = discovery.find_endpoint(name)
        creation_flags = 0
        if sys.platform == "win32":
            creation_flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        process = self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", f"{__package__}.proxy", str(width), str(height)),
            cwd=Path(__file__).parents[3],  # a bundle's package is not installed
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=creation_flags,
        )
        assert process.stdin and process.stdout
        process.stdin.write(f"{endpoint}\n".encode())
        try:
            proxy_url = (await asyncio.wait_for(process.stdout.readline(), CONSENT_TIMEOUT)).decode().strip()
            browser = await playwright.chromium.connect_over_cdp(proxy_url, is_local=True, timeout=15_000)
            await browser.contexts[0].add_init_script((files(__package__) / "isolate_tab.js").read_text())
        except TimeoutError, PlaywrightError:
            await self.close()
            raise SurefootError(
                f"{name.title()} did not accept the connection. Try again, and click Allow when it asks."
            ) from None
        return browser

    async def close(self) -> None:
        """Wait until the proxy has closed Surefoot's tabs."""
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            await asyncio.wait([asyncio.create_task(process.wait())], timeout=EXIT_TIMEOUT)
