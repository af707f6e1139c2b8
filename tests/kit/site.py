"""A loopback web server with routes that a test adds, and a log of the requests that it received."""

import asyncio
import inspect
import threading

from aiohttp import WSMsgType, web

from tests.kit import default_routes
from tests.kit.http import DROP_CONNECTION, Request, build_html_response, convert_to_response
from tests.kit.probe import PageEvaluator

TIMEOUT_SECONDS = 15


class Site:
    """Serves from its own thread inside `with Site() as site`.

    `origin` and `other_origin` serve the same routes, and the browser treats them as different sites. Browsers keep
    cookies by host and not by port, so a test that depends on cookies needs its own agent or its own cookie names.
    """

    def __init__(self):
        self.requests = []
        self._routes = list(default_routes.ROUTES.items())
        self._socket_handlers = {"/ws": lambda message: message}
        self._probe = PageEvaluator()
        self._request_logged = asyncio.Condition()
        self._released = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self.add_route("/held", self._respond_when_released)

    def __enter__(self):
        self._thread.start()
        self._submit_to_loop(self._start()).result()
        return self

    def __exit__(self, *_):
        self._submit_to_loop(self._stop()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def build_url(self, path="/"):
        return self.origin + path

    def serve_page(self, body, path="/", **options):
        """Serve `body` as a page at `path` and return its URL. `{other}` in `body` is replaced by `other_origin`."""
        body = body.replace("{other}", self.other_origin)
        self.add_route(path, lambda request: build_html_response(body, **options))
        return self.build_url(path)

    def add_route(self, route, handler):
        """Handle `route`, which is `/path` or `METHOD /path` with `*` as a wildcard. The latest match wins.

        The handler may be async. It takes a Request and returns HTML, a dict for JSON, or a response.
        """
        self._routes.append((route, handler))

    def add_socket_route(self, path, handler):
        """Accept WebSockets at `path`, and send `handler(message)` for each message unless it is None. `/ws` echoes."""
        self._socket_handlers[path] = handler

    def release_held_requests(self):
        """Let pending and future requests to `/held` complete."""
        self._loop.call_soon_threadsafe(self._released.set)

    def get_requests(self, route):
        return [request for request in self.requests if request.matches(route)]

    @property
    def writes(self):
        return [request for request in self.requests if request.method not in ("GET", "HEAD", "OPTIONS")]

    async def wait_for_requests(self, route, count=1):
        """Wait until `count` requests match `route`, and return all matching requests."""

        async def wait_for_count():
            async with self._request_logged:
                await self._request_logged.wait_for(lambda: len(self.get_requests(route)) >= count)

        await self._await_with_timeout(wait_for_count(), f"fewer than {count} requests for {route}")
        return self.get_requests(route)

    async def evaluate(self, script, path=None):
        """Return the value of `script` in the newest page or frame at `path`, or by default the newest top-level page.

        Just after a navigation the newest page can still be the previous one, so pass `path` there.
        """
        return await self._await_with_timeout(self._probe.evaluate(script, path), f"no page evaluated {script!r}")

    async def _await_with_timeout(self, coroutine, failure_message):
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._submit_to_loop(coroutine)), TIMEOUT_SECONDS)
        except TimeoutError:
            raise AssertionError(f"Timed out after {TIMEOUT_SECONDS} s: {failure_message}") from None

    def _submit_to_loop(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    async def _start(self):
        app = web.Application(client_max_size=64 * 2**20)
        app.router.add_get("/_probe/listen", self._probe.handle_socket)
        app.router.add_get("/_probe/answer", self._probe.handle_result)
        app.router.add_get("/favicon.ico", self._handle_favicon)
        app.router.add_route("*", "/{path:.*}", self._handle_request)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01, max_line_size=2**21)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        port = self._runner.addresses[0][1]
        self.origin = f"http://127.0.0.1:{port}"
        self.other_origin = f"http://localhost:{port}"

    async def _stop(self):
        await self._runner.cleanup()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)

    async def _handle_request(self, raw_request):
        if raw_request.headers.get("Upgrade") == "websocket":
            return await self._handle_socket(raw_request)
        request = await self._log_request(
            raw_request, raw_request.method, (await raw_request.read()).decode(errors="replace")
        )
        response = await self._dispatch_request(request)
        if response is DROP_CONNECTION:
            raw_request.transport.abort()
            return web.Response()
        response.headers.setdefault("Cache-Control", "no-store")
        for header_suffix in ("Origin", "Headers", "Methods"):
            response.headers.setdefault(f"Access-Control-Allow-{header_suffix}", "*")
        return response

    async def _dispatch_request(self, request):
        if request.method == "OPTIONS":
            return web.Response(status=204)
        for route, handler in reversed(self._routes):
            if request.matches(route):
                handler_result = handler(request)
                return convert_to_response(
                    await handler_result if inspect.isawaitable(handler_result) else handler_result
                )
        return build_html_response("<h1>Not found</h1>", status=404)

    async def _handle_socket(self, raw_request):
        socket = web.WebSocketResponse()
        await socket.prepare(raw_request)
        async for message in socket:
            if message.type is WSMsgType.TEXT:
                await self._log_request(raw_request, "WS", message.data)
                if (handler := self._socket_handlers[raw_request.path](message.data)) is not None:
                    await socket.send_str(handler)
        return socket

    async def _log_request(self, raw_request, method, body):
        request = Request(
            method,
            raw_request.path,
            dict(raw_request.query),
            body,
            dict(raw_request.cookies),
            dict(raw_request.headers),
        )
        async with self._request_logged:
            self.requests.append(request)
            self._request_logged.notify_all()
        return request

    async def _respond_when_released(self, request):
        await self._released.wait()
        return {"ok": True}

    async def _handle_favicon(self, raw_request):
        return web.Response(status=204)
