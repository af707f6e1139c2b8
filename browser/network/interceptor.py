"""Intercepts every document request and every possible write before it leaves the browser.

It uses the browser's own session, where it also sees workers and redirects and leaves the HTTP cache on.
"""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.network.connections import ConnectionPool
from surefoot.browser.network.resend_detector import ResendDetector
from surefoot.browser.notifier import Notifier
from surefoot.browser.playwright_internals import Session
from surefoot.browser.response_bodies import MAX_BODY_BYTES, decode_body, read_retained_body, retaining_sessions
from surefoot.browser.tab import Tab
from surefoot.core.urls import get_origin

READ_METHODS = ("GET", "HEAD", "OPTIONS")
POSSIBLY_RESENT = "PossiblyResent"
"""The `Response.error` of a request that the browser resent, or cannot be shown to have sent once."""
MAX_GET_BODY_BYTES = 100_000
REPORT_TIMEOUT_SECONDS = 15
_INTERCEPTED_RESOURCE_TYPES = ("Document", "XHR", "Fetch", "Ping", "Other")
InterceptDecision = Literal["pass", "follow", "once", "drop"]
"""`follow` also reports the response. `once` does too, and keeps Chromium from sending it again."""


@dataclass
class Response:
    url: str
    """After any redirects."""
    status: int = 0
    error: str = ""
    """Why there was no response."""
    first_status: int = 0
    """The status of the request itself, where it was redirected."""
    content_type: str = ""
    body: str = ""
    is_body_incomplete: bool = False
    """The body was still streaming after a timeout, or was too large, so `body` is empty."""


@dataclass
class Request:
    method: str
    url: str
    frame_id: str
    is_document: bool
    is_ping: bool
    content_type: str
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)
    """By lower-case name."""
    response: Response | None = None
    first_status: int = 0
    on_response: Callable[[Response], None] = field(default=lambda _: None)
    read_body: bool = False
    """Set by the rule. Fills `Response.body` for a followed GET with a JSON or text response of small, known length."""
    on_hold: Callable[[], None] = field(default=lambda: None)
    """Called by the guard before a long wait, so that the request no longer counts as undecided. Idempotent."""
    send_once: bool = False
    """Set by the interceptor when the ruling is `once`."""
    is_traced: bool = False
    """A resend of the current hop may not have been prevented, so the resend detector tracks it."""
    resend_checks: list[asyncio.Task[bool]] = field(default_factory=list)
    """For each traced hop, whether it was sent once."""

    @property
    def cookie_header(self) -> str:
        return self.headers.get("cookie", "")


class RequestInterceptor:
    def __init__(
        self, notifier: Notifier, allowed: list[str], rule: Callable[[Request], Awaitable[InterceptDecision]]
    ) -> None:
        self.documents: dict[str, Request] = {}
        """The latest document request of each frame."""
        self.refused_origins: list[str] = []
        """The origins that were not opened, because they are not allowed."""
        self._notifier = notifier
        self._allowed_origins = allowed
        self._decide_request = rule
        self._followed: dict[str, Request] = {}
        self._undecided_ids: set[str] = set()
        self._unreported_ids: set[str] = set()
        """The requests that were sent once, and whose response the page has before `Request.on_response` does."""
        self._reservation_count = 0
        self._subresource_count = 0
        self._is_tracking_subresources = False
        self._patterns: list[dict[str, str]] = []
        self._session: Session

    @property
    def undecided_count(self) -> int:
        """The number of possible writes that the rule has neither decided nor put on hold."""
        return len(self._undecided_ids)

    async def attach_session(
        self, session: Session, list_tabs: Callable[[], list[Tab]], *, is_own_profile: bool = False
    ) -> None:
        """With `is_own_profile`, the user's tabs share the connection pool, and their requests are never paused."""
        self._session, self._list_tabs, self._is_own_profile = session, list_tabs, is_own_profile
        self._patterns = []
        self._connections = ConnectionPool(session, self._notifier)
        self._resend_detector = ResendDetector(session, self._notifier)
        session.on("Fetch.requestPaused", self._on_request_paused)
        await self._update_patterns()

    def track_subresources(self) -> None:
        """Pause subresources too, until the next page load, because the next input may start some beside a write."""
        if not self._is_tracking_subresources:
            self._is_tracking_subresources = True
            self._notifier.start_task(self._update_patterns())

    async def _update_patterns(self) -> None:
        """A write could reuse the connection of a subresource, but pausing all of them would slow each page load."""
        patterns = [{"resourceType": resource_type} for resource_type in _INTERCEPTED_RESOURCE_TYPES]
        patterns = [{}] if self._reservation_count or self._is_tracking_subresources else patterns
        if patterns != self._patterns:  # each change makes the browser replace the loaders of every frame
            self._patterns = patterns
            await self._session.send("Fetch.enable", {"patterns": patterns})

    async def can_prevent_resends(self) -> bool:
        """Return whether this browser supports the ruling `once`. It needs an open tab."""
        self._open_reset_pages()
        return await self._connections.reset_connections()

    async def wait_for_response_reports(self) -> None:
        """Wait until each write's response that a page already has is reported. Its next write may depend on it."""
        request_ids = self._unreported_ids.copy()
        await self._notifier.wait_until(lambda: request_ids.isdisjoint(self._unreported_ids), REPORT_TIMEOUT_SECONDS)

    def allows_url(self, url: str) -> bool:
        return not self._allowed_origins or get_origin(url) in self._allowed_origins

    def _on_request_paused(self, event: dict[str, Any]) -> None:
        is_response = "responseStatusCode" in event or "responseErrorReason" in event
        if not self._is_tracking_subresources:
            self._subresource_count += event["resourceType"] not in _INTERCEPTED_RESOURCE_TYPES
        elif is_response and event["resourceType"] == "Document" and self._is_main_frame(event["frameId"]):
            self._is_tracking_subresources = False
            self._notifier.start_task(self._update_patterns())
        if not is_response and event["request"]["method"] not in READ_METHODS:
            self._undecided_ids.add(event["requestId"])
        self._notifier.start_task(self._on_response(event) if is_response else self._on_request(event))

    async def _on_request(self, event: dict[str, Any]) -> None:
        request_data, request_id = event["request"], event["requestId"]
        is_document = event["resourceType"] == "Document"
        is_ruled = event["resourceType"] in _INTERCEPTED_RESOURCE_TYPES and request_data["method"] not in (
            "HEAD",
            "OPTIONS",
        )
        request = self._followed.pop(event.get("redirectedRequestId", ""), None)
        decision: InterceptDecision = "follow" if request else "pass"
        try:
            if is_document and request_data["url"].startswith("http") and not self.allows_url(request_data["url"]):
                self.refused_origins.append(get_origin(request_data["url"]))
                decision = "drop"
            elif not request and is_ruled:
                request = _build_request(event)
                request.on_hold = partial(self._mark_held, request_id)
                decision = await self._decide_request(request)
                request.send_once = decision == "once"
        finally:
            self._undecided_ids.discard(request_id)
        if request and is_document:
            self.documents[request.frame_id] = request
        if decision == "drop":
            if request:
                self._finish_request(request, Response(request_data["url"], error="Dropped"))
            await self._session.send("Fetch.failRequest", {"requestId": request_id, "errorReason": "Aborted"})
            return
        if request and (decision != "pass" or is_document):
            self._follow_request(event, request)
        self._notifier.notify_waiters()
        self._open_reset_pages()
        # A 307 or 308 repeats the method. The GET after any other redirect only loads the result.
        if request and request.send_once and request_data["method"] == request.method:
            await self._continue_once(event, request)
        else:
            await self._connections.admit_request(request_id, request_data["url"], is_document=is_document)
            await self._continue_request(request_id)

    async def _continue_once(self, event: dict[str, Any], request: Request) -> None:
        request_id, url = event["requestId"], event["request"]["url"]
        subresource_count = self._subresource_count
        self._reservation_count += 1
        self._notifier.start_task(self._update_patterns())  # not awaited, so that later requests queue behind this one
        try:
            async with self._connections.reserve_connection(request_id, url) as is_new_connection:
                # A request that was not paused may still be connecting: an earlier subresource, or a user's tab's.
                if not is_new_connection or self._subresource_count != subresource_count or self._is_own_profile:
                    request.is_traced = True
                    await self._resend_detector.track_request(request_id)
                    await self._connections.reset_connections()
                await self._continue_request(request_id)
        finally:
            self._reservation_count -= 1
        await self._update_patterns()

    async def _continue_request(self, request_id: str) -> None:
        try:
            await self._session.send("Fetch.continueRequest", {"requestId": request_id, "interceptResponse": True})
        except PlaywrightError:  # the page has cancelled the request, or is gone
            self._connections.mark_answered(request_id)
            if request := self._followed.pop(request_id, None):
                self._finish_request(request, Response(request.url, error="Aborted"))

    def _mark_held(self, request_id: str) -> None:
        self._undecided_ids.discard(request_id)
        self._notifier.notify_waiters()

    def _open_reset_pages(self) -> None:
        if tabs := self._list_tabs():
            self._connections.open_pages(tabs[0].context_id)

    def _is_main_frame(self, frame_id: str) -> bool:
        return any(tab.main_frame_id == frame_id for tab in self._list_tabs())

    def _find_session(self, frame_id: str) -> Session | None:
        """Return None for the request of a shared or service worker, which belongs to no frame."""
        return next((tab.frames[frame_id].session for tab in self._list_tabs() if frame_id in tab.frames), None)

    async def _on_response(self, event: dict[str, Any]) -> None:
        self._connections.mark_answered(event["requestId"])
        headers = event.get("responseHeaders", [])
        status = event.get("responseStatusCode", 0)
        request = self._followed.get(event["requestId"])
        if request and request.is_traced:
            check = self._resend_detector.is_sent_once(event["requestId"], request.method, event["request"]["url"])
            request.resend_checks.append(self._notifier.start_task(check))
            request.is_traced = False
        if not request or _note_redirect(request, status, headers):
            await self._continue_response(event, request)
            return
        del self._followed[event["requestId"]]
        response = Response(event["request"]["url"], status, event.get("responseErrorReason", ""))
        response.content_type = _get_header(headers, "content-type")
        content_length = _get_header(headers, "content-length")
        stream_session = None
        if _should_read_body(request, response, content_length):
            session = self._find_session(request.frame_id)
            if not content_length and not request.is_document and session in retaining_sessions:
                stream_session = session
            else:
                with suppress(PlaywrightError):
                    reply = await self._session.send("Fetch.getResponseBody", {"requestId": event["requestId"]})
                    response.body = decode_body(reply)
        if not stream_session and not request.resend_checks:
            self._finish_request(request, response)
            await self._continue_response(event, request)
            return
        if request.send_once:
            self._unreported_ids.add(event["requestId"])
        try:
            await self._continue_response(event, request)
            if stream_session:
                body = await read_retained_body(stream_session, event.get("networkId", ""))
                response.body, response.is_body_incomplete = body or "", body is None
            if not all(await asyncio.gather(*request.resend_checks)):
                response = Response(response.url, error=POSSIBLY_RESENT)
        finally:
            self._unreported_ids.discard(event["requestId"])
        self._finish_request(request, response)

    async def _continue_response(self, event: dict[str, Any], request: Request | None) -> None:
        key = {"requestId": event["requestId"]}
        with suppress(PlaywrightError):  # the page has cancelled the request, or is gone
            if request and (headers := _build_download_headers(request, event.get("responseHeaders", []))):
                status = {"responseCode": event["responseStatusCode"], "responsePhrase": "OK"}
                await self._session.send("Fetch.continueResponse", {**key, **status, "responseHeaders": headers})
            else:
                await self._session.send("Fetch.continueRequest", key)

    def _follow_request(self, event: dict[str, Any], request: Request) -> None:
        self._followed[event["requestId"]] = request
        for table in (self._followed, self.documents):  # a request that the page abandons ends with no event
            if len(table) > 500:
                del table[next(iter(table))]

    def _finish_request(self, request: Request, response: Response) -> None:
        response.first_status = request.first_status or response.status
        request.response = response
        request.on_response(response)
        self._notifier.notify_waiters()


def _build_request(event: dict[str, Any]) -> Request:
    request_data = event["request"]
    headers = [{"name": name, "value": value} for name, value in request_data["headers"].items()]
    return Request(
        method=request_data["method"],
        url=request_data["url"],
        frame_id=event.get("frameId", ""),
        is_document=event["resourceType"] == "Document",
        is_ping=event["resourceType"] in ("Ping", "CSPViolationReport"),
        content_type=_get_header(headers, "content-type"),
        body=b"".join(base64.b64decode(part.get("bytes", "")) for part in request_data.get("postDataEntries", [])),
        headers={name.lower(): value for name, value in request_data["headers"].items()},
    )


def _get_header(headers: list[dict[str, str]], name: str) -> str:
    return next((header["value"].lower() for header in headers if header["name"].lower() == name), "")


def _note_redirect(request: Request, status: int, headers: list[dict[str, str]]) -> bool:
    if redirected := status in (301, 302, 303, 307, 308) and bool(_get_header(headers, "location")):
        request.first_status = request.first_status or status
    return redirected


def _should_read_body(request: Request, response: Response, length: str) -> bool:
    """Return whether the body may describe the result of `request`. `length` is the Content-Length header."""
    if response.error or response.status == 204 or (length.isdigit() and not 0 < int(length) <= MAX_BODY_BYTES):
        return False
    if request.method in READ_METHODS and not (
        request.read_body and not request.is_document and length.isdigit() and int(length) <= MAX_GET_BODY_BYTES
    ):
        return False
    kind = response.content_type.partition(";")[0].strip()
    if kind.endswith(("/json", "+json")):
        return True
    return not request.is_document and kind.startswith("text/") and (bool(length) or response.status >= 400)


def _build_download_headers(request: Request, headers: list[dict[str, str]]) -> list[dict[str, str]] | None:
    """Return the headers that make the browser download a PDF, instead of showing it in a viewer with no page."""
    if not request.is_document or not _get_header(headers, "content-type").startswith("application/pdf"):
        return None
    others = [header for header in headers if header["name"].lower() != "content-disposition"]
    disposition = next((header["value"] for header in headers if header not in others), "")
    return [*others, {"name": "Content-Disposition", "value": "attachment;" + disposition.partition(";")[2]}]
