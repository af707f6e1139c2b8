"""Collects an action's effects outside its document: writes, navigations, new tabs, downloads and alerts."""

import time
from contextlib import suppress
from functools import partial
from typing import Protocol

from surefoot.actions.model import Action, Evidence
from surefoot.actions.writes.action_context import ActionContext
from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.browser.errors import PageGone, PageInterrupted
from surefoot.browser.network.interceptor import Request
from surefoot.browser.probe_types import Message
from surefoot.browser.tab import Frame, Navigation, Tab
from surefoot.core.records import Page

WRITE_TIMEOUT = 10.0
SOCKET_TIMEOUT = 3.0
LOAD_TIMEOUT = 25.0


class AttemptState(Protocol):
    """The part of an attempt that the collector reads. A handler can replace `tab`, `frame` and `action`."""

    browser: Browser
    tab: Tab
    frame: Frame | None
    action: Action
    context: ActionContext
    evidence: Evidence
    skip_timers: bool


class BrowserEventCollector:
    def __init__(self, attempt: AttemptState) -> None:
        self._attempt = attempt
        self._browser = browser = attempt.browser
        self._initial_documents = dict(browser.interceptor.documents)
        self._alert_offset = len(browser.alerts)
        self._download_offset = len(browser.downloads)
        self._refusal_offset = len(browser.interceptor.refused_origins)
        browser.new_tabs.clear()
        attempt.tab.reset_events()

    def consume_notifications(self) -> None:
        """Remove the events that are now in the evidence from the browser's pending notifications."""
        alert_offset, download_offset, refusal_offset = self._alert_offset, self._download_offset, self._refusal_offset
        evidence = self._attempt.evidence
        del self._browser.alerts[alert_offset : alert_offset + len(evidence.alerts)]
        del self._browser.downloads[download_offset : download_offset + len(evidence.downloads)]
        del self._browser.interceptor.refused_origins[refusal_offset : refusal_offset + len(evidence.refused_sites)]

    def list_navigations(self, *, pending: bool = False) -> list[Navigation]:
        """Return the navigations that the action may have caused, which excludes an advertisement's reloads."""
        own_frame_ids = (self._attempt.tab.main_frame_id, self._attempt.frame and self._attempt.frame.id)
        navigations = [
            navigation
            for navigation in self._attempt.tab.navigations.values()
            if navigation.frame_id in own_frame_ids or navigation.is_from_input
        ]
        return [navigation for navigation in navigations if navigation.is_pending or not pending]

    async def wait_for_events(self, start_time: float) -> bool:
        """Wait for writes, navigations, new tabs and downloads. Return whether any was pending."""
        browser, tab = self._browser, self._attempt.tab

        def compute_deadline() -> float:
            """Return the monotonic time at which the last pending event times out."""
            if tab.dialog or not browser.is_running:
                return 0
            timeouts = [0.0]
            for write in self._attempt.context.writes:
                if write.state == "pending":
                    is_frame_detached = any(
                        sent_write is write and not frame.is_alive
                        for sent_write, frame, _ in self._attempt.context.senders
                    )
                    timeouts.append(SOCKET_TIMEOUT if write.method == "WS" or is_frame_detached else WRITE_TIMEOUT)
            timeouts += [SOCKET_TIMEOUT for write in self._attempt.context.queued_writes if write.state == "pending"]
            has_pending_write = WRITE_TIMEOUT in timeouts
            downloads = browser.downloads[self._download_offset :]
            for navigation in [] if tab.is_closed else self.list_navigations(pending=True):
                timeouts.append(
                    (WRITE_TIMEOUT if has_pending_write else LOAD_TIMEOUT)
                    if navigation.has_started
                    else navigation.request_time + 0.5 - start_time
                )
            if tab.popup_count and not (
                browser.new_tabs or downloads or browser.interceptor.refused_origins[self._refusal_offset :]
            ):
                timeouts.append(WRITE_TIMEOUT)
            if self._is_download_expected() and not downloads:
                timeouts.append(2)
            if browser.attaching_tab_count or browser.interceptor.undecided_count:
                timeouts.append(WRITE_TIMEOUT)
            return start_time + (LOAD_TIMEOUT if any(not download.is_done for download in downloads) else max(timeouts))

        def has_deadline_changed(deadline: float) -> bool:
            return compute_deadline() != deadline

        has_waited = False
        while (deadline := compute_deadline()) > time.monotonic():
            has_waited = True
            await browser.notifier.wait_until(partial(has_deadline_changed, deadline), deadline - time.monotonic())
        return has_waited

    def _get_new_document(self, frame_id: str) -> Request | None:
        request = self._browser.interceptor.documents.get(frame_id)
        return request if request is not self._initial_documents.get(frame_id) else None

    def _is_download_expected(self) -> bool:
        """Return whether a download is about to start: a navigation got a response, but no document."""
        for navigation in self.list_navigations():
            request = (
                navigation.has_ended and not navigation.is_committed and self._get_new_document(navigation.frame_id)
            )
            if request and request.response and request.response.status == 200:
                return True
        return self._attempt.tab.download_count > len(self._browser.downloads) - self._download_offset

    async def collect_events(self) -> None:
        """Add the events to the evidence. If the browser crashed meanwhile, its replacement's blank page is ignored."""
        crash_count, evidence = len(self._browser.lost_components), self._attempt.evidence
        await self._collect_events()
        if self._attempt.tab.is_closed and not evidence.has_closed_tab:  # it closed while its page was being read
            await self._collect_events()
        if len(self._browser.lost_components) > crash_count:
            evidence.page_failure, evidence.page_after, evidence.has_closed_tab = "crashed", evidence.page_before, False

    async def _collect_events(self) -> None:
        browser, tab, evidence = self._browser, self._attempt.tab, self._attempt.evidence
        evidence.alerts = browser.alerts[self._alert_offset :]
        evidence.downloads = browser.downloads[self._download_offset :]
        evidence.refused_sites = browser.interceptor.refused_origins[self._refusal_offset :]
        evidence.has_file_chooser = tab.file_chooser is not None
        evidence.has_closed_tab = tab.is_closed
        if tab.has_crashed or not browser.is_running:
            evidence.page_failure = "crashed"
            return
        for write in self._attempt.context.writes:
            if write.method == "WS" and write.state == "pending":
                write.state, write.reason = "unknown", "nothing came back"
        navigations = sorted(self.list_navigations(), key=lambda navigation: navigation.frame_id != tab.main_frame_id)
        loaded_frame_id = next((navigation.frame_id for navigation in navigations if navigation.is_committed), "")
        evidence.document_request = next(
            filter(None, (self._get_new_document(navigation.frame_id) for navigation in navigations)), None
        )
        if opened_tabs := [
            new_tab
            for new_tab in browser.new_tabs
            if not new_tab.is_closed and (new_tab.opener is tab or tab.popup_count)
        ]:
            if opened_tabs[-1].page.url in ("", "about:blank") and evidence.downloads:
                await opened_tabs[-1].close()
            else:
                await browser.switch_tab(tab := opened_tabs[-1])
                browser.new_tabs.remove(tab)
                evidence.opened_tab, loaded_frame_id = tab.name, tab.main_frame_id
                evidence.document_request = self._get_new_document(tab.main_frame_id) or evidence.document_request
        elif tab.is_closed:
            tab = await browser.get_current_tab()
        if self.list_navigations(pending=True) and tab is self._attempt.tab and not tab.dialog:
            if not any(write.state == "pending" for write in self._attempt.context.writes):
                await tab.send("Page.stopLoading")
            evidence.page_after = evidence.page_before
        else:
            await self._read_page(tab, loaded_frame_id)
        if tab.dialog:
            evidence.dialog = (tab.dialog.type, tab.dialog.message)
        evidence.alerts = browser.alerts[self._alert_offset :]

    async def _read_page(self, tab: Tab, loaded_frame_id: str) -> None:
        """Read the new document in the frame `loaded_frame_id`, and follow its client-side redirects."""
        evidence = self._attempt.evidence
        if loaded_frame_id:
            evidence.has_loaded, evidence.changes, evidence.actual_value = True, [], None
        try:
            for _ in range(5 if loaded_frame_id else 0):
                with suppress(PageGone):
                    await self._browser.notifier.wait_until(
                        lambda: loaded_frame_id in tab.frames or tab.dialog or tab.is_closed, 2
                    )
                    frame = tab.frames.get(loaded_frame_id) or await tab.get_main_frame()
                    report = await frame.probe.with_timeout(LOAD_TIMEOUT / 2).wait_for_load(
                        skips_content=self._attempt.skip_timers, next_query=self._attempt.action.next_query
                    )
                    evidence.messages = [Message(**message) for message in report["messages"]]
                    evidence.control_captions = report["captions"]
                    page = Page(**report["page"])
                    evidence.page_after = (
                        page if frame.is_main else (await queries.read_page(self._browser)).merge_frame_state(page)
                    )
                    if frame.is_alive and not (tab is self._attempt.tab and self.list_navigations(pending=True)):
                        break
                await self.wait_for_events(time.monotonic() - LOAD_TIMEOUT + WRITE_TIMEOUT * 2)
            if evidence.kind == "navigate" and not (loaded_frame_id or tab.dialog):
                with suppress(PageGone):  # a route in the same document fetches its data as a new page does
                    probe = (await tab.get_main_frame()).probe.with_timeout(LOAD_TIMEOUT / 2)
                    await probe.wait_for_load(skips_content=self._attempt.skip_timers, next_query=None)
                evidence.page_after = Page()
            if not evidence.page_after.url or tab is not self._attempt.tab and not loaded_frame_id:
                evidence.page_after = await queries.read_page(self._browser)
        except PageInterrupted:
            evidence.page_after = (
                evidence.page_before.model_copy(update={"url": tab.url}) if not loaded_frame_id else Page(url=tab.url)
            )
        if tab.failed_url:
            evidence.page_after = Page(url=tab.failed_url)
