"""One session's browser: started on first use, signed in from stored state, and restarted if it exits."""

import asyncio
import os
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser as PlaywrightBrowser
from playwright.async_api import BrowserContext, Dialog, Page, Playwright, async_playwright
from playwright.async_api import Download as PlaywrightDownload
from playwright.async_api import Error as PlaywrightError

from surefoot.browser import page_scripts
from surefoot.browser.auth.origin_storage import PageRouter
from surefoot.browser.auth.synchronizer import AuthSynchronizer
from surefoot.browser.errors import PageGone, PageInterrupted
from surefoot.browser.launch import launch_browser
from surefoot.browser.network import downloads
from surefoot.browser.network.downloads import Download
from surefoot.browser.network.interceptor import InterceptDecision, Request, RequestInterceptor
from surefoot.browser.notifier import Notifier
from surefoot.browser.own_browser.connection import OwnBrowserConnection
from surefoot.browser.playwright_internals import Session
from surefoot.browser.refs import RefRegistry
from surefoot.browser.tab import Frame, Tab
from surefoot.browser.user_control import UserControl
from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.auth_state import AuthStateStore
from surefoot.core.storage.vault import Vault
from surefoot.core.urls import get_origin

MAX_ALERT_COUNT = 10
MAX_LOAD_COUNT = 200


class Browser:
    def __init__(
        self, settings: Settings, vault: Vault, decide_request: Callable[[Request], Awaitable[InterceptDecision]]
    ) -> None:
        self.settings = settings
        self.vault = vault
        self.viewport = settings.viewport
        self.is_headless = settings.headless and not settings.browser
        """Whether Surefoot launched it, with no window."""
        self.notifier = Notifier()
        self.refs = RefRegistry()
        self.interceptor = RequestInterceptor(self.notifier, settings.allow_sites, self._on_request)
        has_window = settings.uses_own_browser or not (settings.headless or settings.browser)
        self.user_control = UserControl(self.notifier, lambda: self.tabs, has_window=has_window)
        self.message_listeners: list[Callable[[Frame, dict[str, Any]], None]] = [self.user_control.on_message]
        self.probe_script = ""
        self.current_tab: Tab | None = None
        self.attaching_tab_count = 0
        """The number of new tabs that are not attached yet."""
        self.start_count = 0
        self.auth: AuthSynchronizer | None = None
        """None while the browser is not started, and for the user's own, which keeps its sign-ins itself."""
        # Events that no reply has reported yet:
        self.alerts: list[str] = []
        self.downloads: list[Download] = []
        self.new_tabs: list[Tab] = []
        self.lost_components: list[str] = []
        """`tab` or `browser`, for each one that crashed or was closed externally."""
        self._tabs: dict[Page, Tab] = {}
        self._created_tab_count = 0
        self._playwright: Playwright | None = None
        self._browser: PlaywrightBrowser | None = None
        self._own_connection = OwnBrowserConnection(settings) if settings.uses_own_browser else None
        self._context: BrowserContext
        self._session: Session
        self._decide_request = decide_request
        self._start_lock = asyncio.Lock()
        self._launch_task: asyncio.Task[PlaywrightBrowser] | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._browser and self._browser.is_connected())

    @property
    def tabs(self) -> list[Tab]:
        return [tab for tab in self._tabs.values() if not tab.is_closed and tab.main_frame_id]

    def warm_up(self) -> None:
        """Start the browser ahead of its first use, with no window. That use reports any error."""
        if self._playwright or self._launch_task or self._start_lock.locked() or self.settings.browser:
            return
        self._launch_task = self.notifier.start_task(self._launch_browser())
        if self.is_headless:
            self.notifier.start_task(self._open_first_tab())

    async def _open_first_tab(self) -> None:
        with suppress(SurefootError):
            await self.get_current_tab()

    async def get_current_tab(self) -> Tab:
        """Return the current tab. A closed one is replaced by its opener, by the newest tab, or by a new tab."""
        if self.current_tab and not self.current_tab.is_closed:
            return self.current_tab
        try:
            return await self._select_next_tab()
        except PageGone:  # an exiting browser's tabs close shortly before its disconnect event
            await self.notifier.wait_until(lambda: not self.is_running, 3)
            return await self._select_next_tab()

    async def _select_next_tab(self) -> Tab:
        async with self._start_lock:
            closed_tab, self.current_tab = self.current_tab, None
            if closed_tab and closed_tab.has_crashed and self.is_running:
                self.lost_components.append("tab")
                await closed_tab.close()
            if not self.is_running:
                await self._start_browser()
            opener = closed_tab and closed_tab.opener
            self.current_tab = (
                opener if opener in self.tabs else self.tabs[-1] if self.tabs else await self._create_tab()
            )
            assert self.current_tab
            return self.current_tab

    async def is_responsive(self) -> bool:
        """Test the connection with a round trip, since a remote browser's disconnect event can arrive late."""
        with suppress(PlaywrightError, TimeoutError):
            return self.is_running and bool(await asyncio.wait_for(self._session.send("Browser.getVersion"), 20))
        return False

    async def open_tab(self) -> Tab:
        if not self.is_running:
            return await self.get_current_tab()
        self.current_tab = await self._create_tab()
        return self.current_tab

    async def prepare_tab(self, url: str) -> Tab:
        """Return the tab in which to open `url`. A frozen or overused tab is replaced by a new one with its name."""
        old_tab = await self.get_current_tab()
        if not (old_tab.is_unresponsive and not old_tab.is_navigating or await self._is_overused(old_tab, url)):
            return old_tab
        tab = await self.open_tab()
        tab.name, tab.replaced_tab_url = old_tab.name, old_tab.url
        ordered_tabs = [tab if other is old_tab else other for other in self._tabs.values()]
        self._tabs = {other.page: other for other in ordered_tabs}
        self.notifier.start_task(old_tab.close())
        return tab

    async def _is_overused(self, tab: Tab, url: str) -> bool:
        """Playwright keeps a record of every navigation until its tab closes, so a tab is replaced after many."""
        if tab.load_count < MAX_LOAD_COUNT or tab.opener or tab.dialog or get_origin(url) != get_origin(tab.url):
            return False
        with suppress(PageInterrupted):
            return not await (await tab.get_main_frame()).probe.has_session_storage()
        return False

    async def switch_tab(self, tab: Tab) -> None:
        self.current_tab = tab
        if self.user_control.has_window:
            self.notifier.start_task(tab.page.bring_to_front())

    async def resize_viewport(self, viewport: tuple[int, int]) -> None:
        self.viewport = viewport
        await asyncio.gather(*(tab.run_interruptible(tab.apply_viewport(), 10) for tab in self.tabs))

    def track_subresources(self) -> None:
        self.interceptor.track_subresources()

    def on_message(self, frame: Frame, message: dict[str, Any]) -> None:
        if self.auth:
            self.auth.handle_message(message)
        for listener in self.message_listeners:
            listener(frame, message)

    async def load_sign_ins(self) -> None:
        if self.auth:
            await self.auth.load_state()

    def schedule_auth_save(self) -> None:
        if self.auth:
            self.auth.schedule_save()

    async def save_sign_ins(self) -> None:
        if self.auth:
            await asyncio.gather(*map(self.auth.scan_local_storage, self.tabs))
            await self.auth.save_state()

    async def _on_request(self, request: Request) -> InterceptDecision:
        if self.auth:
            self.auth.observe_request_headers(request.headers)
        return await self._decide_request(request)

    async def close(self) -> None:
        with suppress(PlaywrightError, OSError, TimeoutError):
            await asyncio.wait_for(self.save_sign_ins(), 3)
        if self.auth:
            self.auth.cancel_timer()
        self.notifier.cancel_tasks()
        with suppress(PlaywrightError, TimeoutError):
            if self._browser:
                await asyncio.wait_for(self._browser.close(), 5)
        if self._own_connection:
            await self._own_connection.close()
        if self._playwright:
            await self._playwright.stop()
        self._browser = self._playwright = self.current_tab = self.auth = self._launch_task = None

    async def _start_browser(self) -> None:
        if self._browser:
            self.lost_components.append("browser")
            self.user_control.banner_message = None
            await self.close()
        channel = secrets.token_hex(12)
        probe_script = asyncio.create_task(
            asyncio.to_thread(page_scripts.build_probe_script, channel, has_window=self.user_control.has_window)
        )
        connection, launch_task, self._launch_task = self._own_connection, self._launch_task, None
        if not (launch_task and (browser := await launch_task).is_connected()):
            browser = await self._launch_browser()
        browser.on("disconnected", lambda _: self.notifier.notify_waiters())
        self._tabs.clear()
        try:
            await self._open_context(browser)
            session, _, self.probe_script = await asyncio.gather(
                browser.new_browser_cdp_session(),
                self._context.add_init_script(
                    page_scripts.build_hooks_script(channel, is_own_browser=bool(connection))
                ),
                probe_script,
            )
            self._session = Session(session)
            await self.interceptor.attach_session(self._session, lambda: self.tabs, is_own_profile=bool(connection))
        except PlaywrightError:
            await browser.close()
            raise SurefootError("The browser closed during startup. Try again.") from None
        self._context.on("dialog", self._on_dialog)
        self._browser = browser
        self.start_count += 1

    async def _launch_browser(self) -> PlaywrightBrowser:
        os.environ.setdefault("NODE_OPTIONS", "--max-semi-space-size=4")  # saves 50 MB of the driver's heap
        self._playwright = self._playwright or await async_playwright().start()
        if self._own_connection:
            return await self._own_connection.connect(self._playwright)
        return await launch_browser(self._playwright, self.settings)

    async def _open_context(self, browser: PlaywrightBrowser) -> None:
        if self._own_connection:
            self._context = browser.contexts[0]
            self._context.on("page", self._on_page)
            return
        self._context = await browser.new_context(no_viewport=True, permissions=["clipboard-write"])
        page_router, store = PageRouter(self._context, self._on_page), AuthStateStore(self.settings)
        self.auth = AuthSynchronizer(store, self._context, page_router, self.notifier, lambda: self.tabs)
        await self.auth.load_state()

    async def _create_tab(self) -> Tab:
        try:
            page = await self._context.new_page()
        except PlaywrightError:
            raise PageGone from None
        await self.notifier.wait_until(lambda: not self.attaching_tab_count, 20)
        if (tab := self._tabs.get(page)) not in self.new_tabs or not tab:
            raise PageGone
        self.new_tabs.remove(tab)
        return tab

    def _on_page(self, page: Page) -> None:
        self._created_tab_count += 1
        tab = self._tabs[page] = Tab(self, page, f"t{self._created_tab_count}")
        page.on("download", self._on_download)
        page.on("close", lambda _: self._on_close(page))
        self.attaching_tab_count += 1
        self.notifier.start_task(self._register_tab(tab))

    async def _register_tab(self, tab: Tab) -> None:
        try:
            opener = await tab.page.opener()
            tab.opener = self._tabs.get(opener) if opener else None
            attach_task = self.notifier.start_task(self._attach_tab(tab))
            await self.notifier.wait_until(lambda: attach_task.done() or tab.dialog, 10)
            self.new_tabs.append(tab)
        finally:
            self.attaching_tab_count -= 1

    async def _attach_tab(self, tab: Tab) -> None:
        await tab.attach_session()
        if self.auth:
            await self.auth.watch_tab(tab)

    def _on_close(self, page: Page) -> None:
        self._tabs.pop(page, None)
        if not self._tabs and self.user_control.has_control:
            self.user_control.set_control_message(None)

    def _on_dialog(self, dialog: Dialog) -> None:
        tab = self._tabs.get(dialog.page) if dialog.page else None
        if tab and (dialog.type != "alert" or self.user_control.has_control):
            tab.dialog = dialog
        else:
            if len(self.alerts) < MAX_ALERT_COUNT:
                self.alerts.append(dialog.message)
            self.notifier.start_task(dialog.dismiss())
        self.notifier.notify_waiters()

    def _on_download(self, source: PlaywrightDownload) -> None:
        directory = self.settings.downloads or self.settings.ensure_directory("downloads")
        download = Download(
            downloads.reserve_path(directory.expanduser(), self.vault.redact(source.suggested_filename))
        )
        self.downloads.append(download)
        self.notifier.start_task(downloads.save_download(source, download))
        self.notifier.notify_waiters()
