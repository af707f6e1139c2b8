"""A reverse proxy on loopback that injects scripts and write faults into an app, and logs the forwarded writes.

The browser's Host header is passed on, so the app's origin checks and redirects work unchanged. Nothing may be
cached, so that a new upstream or script shows on the next load: take timings without the proxy.
"""

import asyncio
import base64
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import aiohttp
from aiohttp import WSMsgType, web
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from evals.apps.loopback import serve_application
from evals.apps.process import HOST

READ_METHODS = {"GET", "HEAD", "OPTIONS"}
HOP_BY_HOP_HEADERS = "connection|keep-alive|transfer-encoding|upgrade|content-length|sec-websocket-.*"
STRIPPED_REQUEST_HEADERS = re.compile(
    f"{HOP_BY_HOP_HEADERS}|accept-encoding|if-none-match|if-modified-since", re.IGNORECASE
)
STRIPPED_RESPONSE_HEADERS = re.compile(f"{HOP_BY_HOP_HEADERS}|content-encoding|cache-control|expires", re.IGNORECASE)
# Ahead of every script and any <meta> policy, but after the doctype, or the page would fall into quirks mode.
PAGE_START = re.compile(
    rb"(\xef\xbb\xbf)?(\s|<!--.*?-->|<!doctype[^>]*>|<html\b[^>]*>|<head\b[^>]*>)*", re.IGNORECASE | re.DOTALL
)

REPORT_PATH_PREFIX = "/drift/"
"""An injected script reports by a GET below this path, since the write guard would drop a POST."""

Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse[bool]


@dataclass(frozen=True)
class Write:
    method: str
    """`WS` for a WebSocket message from the browser."""
    path: str
    """With its query, percent-encoded as sent."""
    body: bytes


@dataclass(frozen=True)
class Fault:
    pattern: str
    body: bytes
    status: int | None
    should_deliver: bool
    text: str = "Server error"

    def matches_write(self, write: Write) -> bool:
        return bool(re.search(self.pattern, f"{write.method} {write.path}")) and self.body in write.body


class Proxy:
    """Patterns are regular expressions, searched in `METHOD /path?query`; `body` must occur in the write's body."""

    url: str
    _client: aiohttp.ClientSession

    def __init__(self, upstream: str) -> None:
        self.writes: list[Write] = []
        """The writes that were forwarded."""
        self.faulted_writes: list[Write] = []
        """The writes that matched a fault. Chromium resends a dropped request, so one can appear several times."""
        self.cacheable_path_prefix: str | None = None
        """The prefix of the paths that the browser may cache, such as `/static/`."""
        self.failing_read_pattern: str | None = None
        """Matching reads get status 500."""
        self.outage: tuple[int, str] | None = None
        """The status and the HTML with which every request is answered."""
        self.delay_seconds = 0.0
        """How long each of the app's responses is held."""
        self.request_count = 0
        self._script: str | None = None
        self._request_faults: list[Fault] = []
        self._message_faults: list[Fault] = []
        self.set_upstream(upstream)

    def set_upstream(self, upstream: str) -> None:
        """Send new requests to `upstream`. Open WebSockets stay connected to the previous one."""
        if URL(upstream).host != HOST:
            raise ValueError(f"The upstream must be on {HOST}, not {upstream}")
        self._upstream = str(URL(upstream).origin())

    def get_proxied_url(self, url: str) -> str:
        """Return the URL on this proxy for an app's `url`."""
        return f"{self.url}{URL(url).relative()}"

    def inject_script(self, script: str | None) -> None:
        """Run `script` first in every page and frame served from now on. Their CSP header is removed."""
        self._script = script

    def fail_writes(
        self,
        pattern: str = "",
        *,
        body: bytes = b"",
        status: int = 500,
        deliver: bool = False,
        text: str = "Server error",
    ) -> None:
        """Respond to matching HTTP writes with `status` and `text`. With `deliver`, the app executes them first."""
        self._request_faults.append(Fault(pattern, body, status, deliver, text))

    def drop_writes(self, pattern: str = "", *, body: bytes = b"", deliver: bool = False) -> None:
        """Close the connection of matching HTTP writes with no response. With `deliver`, the app executes them first.

        It then also executes Chromium's own resends, so use `fail_writes` to count a client's repeats.
        """
        self._request_faults.append(Fault(pattern, body, None, deliver))

    def drop_messages(self, pattern: str = "", *, body: bytes = b"") -> None:
        """Discard matching WebSocket messages from the browser. The socket stays open."""
        self._message_faults.append(Fault(pattern, body, None, should_deliver=False))

    def reset(self) -> None:
        """Remove the script and the faults, and clear both logs."""
        self._script = self.failing_read_pattern = self.outage = None
        self.delay_seconds = self.request_count = 0
        self._request_faults, self._message_faults, self.writes, self.faulted_writes = [], [], [], []

    def create_application(self) -> web.Application:
        application = web.Application(client_max_size=2**28)
        application.cleanup_ctx.append(self._open_client)
        application.router.add_route("*", "/{path:.*}", self._handle_request)
        return application

    async def _open_client(self, _: web.Application) -> AsyncIterator[None]:
        # A connection per request: on a reused one that has gone stale, aiohttp would repeat a PUT or DELETE.
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(force_close=True, limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            skip_auto_headers=("Accept-Encoding", "Content-Type"),
        ) as self._client:
            yield

    async def _handle_request(self, request: web.Request) -> web.StreamResponse:
        self.request_count += 1
        if self.outage:
            return web.Response(status=self.outage[0], text=self.outage[1], content_type="text/html")
        try:
            if request.headers.get("Upgrade", "").lower() == "websocket":
                return await self._tunnel_websocket(request)
            return await self._forward_request(request)
        except aiohttp.WSServerHandshakeError as error:
            return web.Response(status=error.status)
        except aiohttp.ClientError, ConnectionError:
            return _close_connection(request)

    def _get_upstream_url(self, request: web.Request) -> URL:
        return URL(self._upstream + request.rel_url.raw_path_qs, encoded=True)

    def _record_write(self, write: Write, faults: list[Fault]) -> Fault | None:
        """Log `write`, and return the first of `faults` that matches it."""
        fault = next((fault for fault in faults if fault.matches_write(write)), None)
        if fault:
            self.faulted_writes.append(write)
        if not fault or fault.should_deliver:
            self.writes.append(write)
        return fault

    async def _forward_request(self, request: web.Request) -> web.StreamResponse:
        body = await request.read()
        fault = None
        if request.method not in READ_METHODS or request.path.startswith(REPORT_PATH_PREFIX):
            fault = self._record_write(Write(request.method, request.raw_path, body), self._request_faults)
        elif self.failing_read_pattern and re.search(self.failing_read_pattern, f"{request.method} {request.raw_path}"):
            return web.Response(status=500, text="Server error")
        if not fault or fault.should_deliver:
            headers = _strip_headers(STRIPPED_REQUEST_HEADERS, request.headers)
            async with self._client.request(
                request.method,
                self._get_upstream_url(request),
                headers=headers,
                data=body or None,
                allow_redirects=False,
            ) as upstream_response:
                await asyncio.sleep(self.delay_seconds)
                if not fault:
                    return await self._relay_response(request, upstream_response)
                await upstream_response.read()
        return web.Response(status=fault.status, text=fault.text) if fault.status else _close_connection(request)

    async def _relay_response(
        self, request: web.Request, upstream_response: aiohttp.ClientResponse
    ) -> web.StreamResponse:
        headers = _strip_headers(STRIPPED_RESPONSE_HEADERS, upstream_response.headers)
        headers["Cache-Control"] = (
            "max-age=3600"
            if self.cacheable_path_prefix and request.path.startswith(self.cacheable_path_prefix)
            else "no-store"
        )
        if (script := self._script) and _is_page(request, upstream_response):
            headers.popall("Content-Security-Policy", None)
            return web.Response(
                status=upstream_response.status,
                headers=headers,
                body=_insert_script(await upstream_response.read(), script),
            )
        response = web.StreamResponse(status=upstream_response.status, headers=headers)
        await response.prepare(request)
        async for chunk in upstream_response.content.iter_any():
            await response.write(chunk)
        return response

    async def _tunnel_websocket(self, request: web.Request) -> web.StreamResponse:
        protocols = re.findall(r"[^,\s]+", request.headers.get("Sec-WebSocket-Protocol", ""))
        headers = _strip_headers(STRIPPED_REQUEST_HEADERS, request.headers)

        def should_forward(data: bytes) -> bool:
            return self._record_write(Write("WS", request.raw_path, data), self._message_faults) is None

        async with self._client.ws_connect(
            self._get_upstream_url(request), headers=headers, protocols=protocols, max_msg_size=0
        ) as app_socket:
            browser_socket = web.WebSocketResponse(
                protocols=[app_socket.protocol] if app_socket.protocol else [], max_msg_size=0
            )
            # Streamlit 1.22 sets its XSRF cookie in the handshake, which aiohttp has no public way to read.
            for cookie in app_socket._response.headers.getall("Set-Cookie", ()):
                browser_socket.headers.add("Set-Cookie", cookie)
            await browser_socket.prepare(request)
            await asyncio.gather(
                _forward_messages(browser_socket, app_socket, should_forward),
                _forward_messages(app_socket, browser_socket, lambda _: True),
            )
        return browser_socket


async def _forward_messages(source: Socket, sink: Socket, should_forward: Callable[[bytes], bool]) -> None:
    with suppress(ConnectionError):
        async for message in source:
            if message.type is WSMsgType.TEXT and should_forward(message.data.encode()):
                await sink.send_str(message.data)
            elif message.type is WSMsgType.BINARY and should_forward(message.data):
                await sink.send_bytes(message.data)
    await sink.close()


def _strip_headers(names: re.Pattern[str], headers: MultiMapping[str]) -> CIMultiDict[str]:
    return CIMultiDict((name, value) for name, value in headers.items() if not names.fullmatch(name))


def _is_page(request: web.Request, upstream_response: aiohttp.ClientResponse) -> bool:
    is_document = request.headers.get("Sec-Fetch-Dest", "document") in ("document", "iframe", "frame")
    return is_document and upstream_response.content_type == "text/html"


def _insert_script(page: bytes, script: str) -> bytes:
    """Insert `script` as a data URL, which is unaffected by the page's encoding and by any `</script>` in it."""
    tag = b'<script src="data:text/javascript;charset=utf-8;base64,%s"></script>' % base64.b64encode(script.encode())
    return PAGE_START.sub(lambda match: match[0] + tag, page, count=1)


def _close_connection(request: web.Request) -> web.Response:
    if request.transport:
        request.transport.close()
    return web.Response(status=502)  # aiohttp requires a response, which is never sent


@contextmanager
def start_proxy(upstream: str, port: int | None = None) -> Iterator[Proxy]:
    proxy = Proxy(upstream)
    with serve_application(proxy.create_application(), port) as proxy.url:
        yield proxy
