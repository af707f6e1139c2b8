"""Saves the sign-in state of one browser context, and loads what other processes have saved.

The browser reports each change to local storage and IndexedDB, so nothing is polled, and an item that did not change
in this browser is never written.
"""

import asyncio
import json
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.auth import selection
from surefoot.browser.auth.origin_storage import PageRouter, run_at_origin, run_in_frame
from surefoot.browser.errors import PageInterrupted
from surefoot.browser.notifier import Notifier
from surefoot.browser.tab import Tab
from surefoot.core import log
from surefoot.core.storage.auth_state import AuthStateStore, Changes, ItemKey, Items, serialize_cookies
from surefoot.core.urls import get_origin

DATABASE_SAVE_DELAY_SECONDS = 0.5
"""Outside a sign-in, writes to IndexedDB are read in one batch after this delay."""


class AuthSynchronizer:
    def __init__(
        self,
        store: AuthStateStore,
        context: BrowserContext,
        pages: PageRouter,
        notifier: Notifier,
        get_tabs: Callable[[], list[Tab]],
    ) -> None:
        self.warnings: list[str] = []
        """Errors that no reply has reported yet."""
        self.save_errors: list[str] = []
        """Why the latest save left changes unsaved."""
        self.is_login_session = False
        """Whether all input counts as a sign-in, as under `surefoot login`."""
        self._store = store
        self._context = context
        self._pages = pages
        self._notifier = notifier
        self._get_tabs = get_tabs
        self._lock = asyncio.Lock()
        self._is_save_scheduled = False
        self._save_timer: asyncio.TimerHandle | None = None
        self._has_sign_in_input = False
        self._has_unsaved_sign_in = False
        self._observed_items: Items = {}
        """The latest known value of each storage item in the browser, whether it is sign-in state or not."""
        self._unsaved_keys: dict[ItemKey, bool] = {}
        """The storage items that changed since the last save, and whether each did so during a sign-in."""
        self._dirty_databases: dict[tuple[str, str], bool] = {}
        """The same for each (origin, database name) whose records have not been read since."""
        self._sent_credentials: deque[str] = deque(maxlen=20)
        self._reported_errors: set[str] = set()

    async def watch_tab(self, tab: Tab) -> None:
        for event in ("ItemAdded", "ItemUpdated", "ItemRemoved", "ItemsCleared"):
            tab.session.on(f"DOMStorage.domStorage{event}", self._on_local_storage_change)
        tab.session.on("Storage.indexedDBContentUpdated", self._on_database_change)
        tab.session.on("Storage.indexedDBListUpdated", self._on_database_list_change)
        tracked_origins: set[str] = set()

        def on_navigated(frame: Mapping[str, Any]) -> None:
            url = frame["url"] + frame.get("urlFragment", "")
            if "parentId" in frame or not url.startswith("http"):
                return
            if selection.is_sign_in_callback(url):
                self._has_sign_in_input = self._has_unsaved_sign_in = True
            if (site := get_origin(url)) not in tracked_origins:
                tracked_origins.add(site)
                self._notifier.start_task(tab.session.send("Storage.trackIndexedDBForOrigin", {"origin": site}))

        tab.session.on("Page.frameNavigated", lambda event: on_navigated(event["frame"]))
        on_navigated({"url": tab.url})
        await tab.session.send("DOMStorage.enable")

    def handle_message(self, message: dict[str, Any]) -> None:
        if message["t"] == "signInInput":
            self._has_sign_in_input = message["isSignIn"]
            self._has_unsaved_sign_in |= message["isSignIn"]

    def observe_request_headers(self, headers: Mapping[str, str]) -> None:
        """A storage item whose value authenticates a request is sign-in state, whatever its name."""
        for credential in selection.extract_credentials(headers):
            if credential not in self._sent_credentials:
                self._sent_credentials.append(credential)
                for key, value in self._observed_items.items():
                    if credential in value and key not in self._store.synced_items:
                        self._unsaved_keys.setdefault(key, False)
                        self.schedule_save()

    def schedule_save(self) -> None:
        if not self._is_save_scheduled:
            self._is_save_scheduled = True
            self._notifier.start_task(self.save_state())

    async def save_state(self) -> None:
        async with self._lock:
            await self._save_changes()

    async def scan_local_storage(self, tab: Tab) -> None:
        """Find the items that a tab stored before `watch_tab`, or whose events are still in transit."""
        if frame := tab.frames.get(tab.main_frame_id):
            with suppress(PageInterrupted):
                for site, values in (await frame.probe.with_timeout(1).read_local_storage()).items():
                    for name, value in values.items():
                        self._record_change(ItemKey("local_storage", site, name), value, self._is_signing_in())

    async def load_state(self) -> None:
        """Apply what other processes have saved or deleted. With no such change, it only lists the files."""
        self._has_sign_in_input = False
        if not self._store.has_external_changes():
            return
        async with self._lock:
            if self._get_tabs():
                await self._save_changes()
            changes = await asyncio.to_thread(self._store.load_changes)
            self._report_errors()
            cookies = _group_by_scope({key: value for key, value in changes.items() if key.kind == "cookie"})
            await asyncio.gather(*map(self._apply_cookies, cookies.values()))
            await self._apply_storage({key: value for key, value in changes.items() if key.kind != "cookie"})

    def has_external_changes(self) -> bool:
        return self._store.has_external_changes()

    def cancel_timer(self) -> None:
        if self._save_timer:
            self._save_timer.cancel()
            self._save_timer = None

    def _is_signing_in(self) -> bool:
        return self.is_login_session or self._has_sign_in_input

    def _on_local_storage_change(self, event: dict[str, Any]) -> None:
        site = event["storageId"].get("securityOrigin", "")
        if not event["storageId"]["isLocalStorage"] or not site.startswith("http"):
            return
        if "key" in event:
            keys = [ItemKey("local_storage", site, event["key"])]
        else:
            keys = [key for key in self._observed_items if key[:2] == ("local_storage", site)]
        for key in keys:
            self._record_change(key, event.get("newValue"), self._is_signing_in())
            if key in self._unsaved_keys and self._should_save(key, self._unsaved_keys[key]):
                self.schedule_save()

    def _on_database_change(self, event: dict[str, Any]) -> None:
        database = (get_origin(event["origin"]), event["databaseName"])
        self._dirty_databases[database] = self._dirty_databases.get(database, False) or self._is_signing_in()
        if self._is_signing_in():
            self.schedule_save()
        elif not self._save_timer:
            self._save_timer = asyncio.get_running_loop().call_later(DATABASE_SAVE_DELAY_SECONDS, self.schedule_save)

    def _on_database_list_change(self, event: dict[str, Any]) -> None:
        """A sign-out may delete a whole database."""
        for key in list(self._store.synced_items):
            if key[:2] == ("indexed_db", get_origin(event["origin"])):
                self._on_database_change({"origin": key.scope, "databaseName": _get_database_name(key)})

    def _record_change(self, key: ItemKey, value: str | None, is_signing_in: bool) -> None:
        if value is not None and len(value) > selection.MAX_VALUE_LENGTH:
            return
        if self._observed_items.get(key) != value:
            self._unsaved_keys[key] = self._unsaved_keys.get(key, False) or is_signing_in
            self._set_observed_value(key, value)

    def _set_observed_value(self, key: ItemKey, value: str | None) -> None:
        if value is None:
            self._observed_items.pop(key, None)
        else:
            self._observed_items[key] = value

    def _should_save(self, key: ItemKey, changed_in_sign_in: bool) -> bool:
        if key in self._store.synced_items:
            return True
        value = self._observed_items.get(key)
        if value is None or key == _get_schema_key(key):
            return False
        return selection.is_sign_in_item(
            key.name, value, changed_in_sign_in=changed_in_sign_in, sent_credentials=self._sent_credentials
        )

    async def _save_changes(self) -> None:
        self._is_save_scheduled = False
        self.cancel_timer()
        await self._read_dirty_databases()
        cookies = None
        with suppress(PlaywrightError):  # the storage items are saved even if the browser has closed
            cookies = serialize_cookies(await self._context.cookies())
        unsaved_keys, self._unsaved_keys = self._unsaved_keys, {}
        keys = {key for key, changed_in_sign_in in unsaved_keys.items() if self._should_save(key, changed_in_sign_in)}
        sign_in_keys = {key for key in keys if unsaved_keys[key]}
        keys |= {schema_key for key in keys if (schema_key := _get_schema_key(key))}
        changes: Changes = {key: self._observed_items.get(key) for key in keys}
        if cookies is not None:
            changes |= dict.fromkeys(key for key in self._store.synced_items if key.kind == "cookie") | cookies
            if self._has_unsaved_sign_in or self.is_login_session:
                sign_in_keys |= cookies.keys()
            self._has_unsaved_sign_in = self._has_sign_in_input
        await asyncio.to_thread(self._store.save_changes, changes, sign_in_keys)
        failed_keys = {key for key, value in changes.items() if self._store.synced_items.get(key) != value}
        self.save_errors = sorted({self._store.errors[self._store.get_path(key)] for key in failed_keys})
        for key in keys & failed_keys:
            self._unsaved_keys.setdefault(key, key in sign_in_keys)
        self._report_errors()

    async def _read_dirty_databases(self) -> None:
        dirty_databases, self._dirty_databases = self._dirty_databases, {}
        for (site, name), changed_in_sign_in in dirty_databases.items():
            known_keys = [
                key
                for key in self._observed_items
                if key[:2] == ("indexed_db", site) and _get_database_name(key) == name
            ]
            request = {
                "operation": "readDatabase",
                "name": name,
                "trackedNames": [key.name for key in known_keys if key in self._store.synced_items],
                "keyPattern": selection.CREDENTIAL_NAME.pattern,
                "maxValueLength": selection.MAX_VALUE_LENGTH,
            }
            try:
                pairs = await self._run_operation(site, request)
            except PlaywrightError, PageInterrupted, TimeoutError:
                self._dirty_databases[site, name] = self._dirty_databases.get((site, name)) or changed_in_sign_in
                continue
            items = {ItemKey("indexed_db", site, item_name): value for item_name, value in pairs}
            for key in {*known_keys, *items}:
                self._record_change(key, items.get(key), changed_in_sign_in)

    async def _run_operation(self, site: str, request: dict[str, Any]) -> Any:
        for tab in self._get_tabs():
            if (
                get_origin(tab.url) == site
                and not (tab.dialog or tab.is_unresponsive)
                and (frame := tab.frames.get(tab.main_frame_id))
            ):
                with suppress(PlaywrightError, PageInterrupted):  # the document may unload meanwhile
                    return await run_in_frame(frame, request)
        async with self._pages.open_temporary_page() as page:
            return await run_at_origin(page, site, request)

    async def _apply_cookies(self, changes: Changes) -> None:
        cookies = []
        for key, value in changes.items():
            cookie = json.loads(value or self._store.synced_items[key])
            cookies.append(cookie if value and not 0 < cookie["expires"] < time.time() else cookie | {"expires": 1})
        with suppress(PlaywrightError):
            await self._context.add_cookies(cast(Any, cookies))
            self._store.mark_synced(changes)

    async def _apply_storage(self, changes: Changes) -> None:
        if not changes:
            return
        with suppress(PlaywrightError):
            async with self._pages.open_temporary_page() as page:
                for site, site_changes in _group_by_scope(changes).items():
                    with suppress(PlaywrightError, TimeoutError):
                        await run_at_origin(page, site, self._build_write_request(site_changes))
                        self._store.mark_synced(site_changes)
                        for key, value in site_changes.items():
                            self._set_observed_value(key, value)
        for key, value in changes.items():
            if self._store.synced_items.get(key) != value:
                self._store.schedule_reload(key)

    def _build_write_request(self, changes: Changes) -> dict[str, Any]:
        """Each record comes with its schema, since its database may not exist in this browser."""
        schemas = {key: self._store.synced_items.get(key) for key in filter(None, map(_get_schema_key, changes))}
        items = (schemas | changes).items()
        return {
            "operation": "writeItems",
            "localItems": [[key.name, value] for key, value in items if key.kind == "local_storage"],
            "databaseItems": [[key.name, value] for key, value in items if key.kind == "indexed_db"],
        }

    def _report_errors(self) -> None:
        for message in set(self._store.errors.values()) - self._reported_errors:
            self._reported_errors.add(message)
            self.warnings.append(message)
            log.log_event("warning", "sign-in state is unavailable", cause=message)


def _group_by_scope(changes: Changes) -> dict[str, Changes]:
    groups: dict[str, Changes] = defaultdict(dict)
    for key, value in changes.items():
        groups[key.scope][key] = value
    return groups


def _get_database_name(key: ItemKey) -> str:
    return str(json.loads(key.name)[0])


def _get_schema_key(key: ItemKey) -> ItemKey | None:
    """Return the key of the schema that an IndexedDB item belongs to."""
    if key.kind != "indexed_db":
        return None
    return key._replace(name=json.dumps([_get_database_name(key)], ensure_ascii=False))
