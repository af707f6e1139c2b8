"""Evaluates scripts in a test page through a channel that does not pass through the server under test."""

import asyncio
import itertools
import json

from aiohttp import web


class PageEvaluator:
    """The site's side of probe.js. It runs on the site's event loop."""

    def __init__(self):
        self._pages_by_socket = {}  # socket: (path, is_top_level), oldest first
        self._page_opened = asyncio.Condition()
        self._pending_results = {}
        self._request_ids = itertools.count()

    async def handle_socket(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        async with self._page_opened:
            self._pages_by_socket[socket] = (request.query["path"], request.query["top"] == "true")
            self._page_opened.notify_all()
        try:
            await socket.receive()
        finally:
            del self._pages_by_socket[socket]
        return socket

    async def handle_result(self, request):
        future = self._pending_results.pop(request.query["id"], None)
        if future and not future.done():
            future.set_result(json.loads(request.query["result"]))
        return web.Response(status=204, headers={"Cache-Control": "no-store"})

    async def evaluate(self, script, path):
        """Return the value of `script` in the newest page at `path`, or in the newest top-level page."""
        async with self._page_opened:
            [*_, socket] = await self._page_opened.wait_for(lambda: self._list_sockets(path))
        request_id = str(next(self._request_ids))
        future = self._pending_results[request_id] = asyncio.get_running_loop().create_future()
        await socket.send_json({"id": request_id, "script": script})
        result = await future
        if "error" in result:
            raise RuntimeError(f"{script!r} failed in the page: {result['error']}")
        return result.get("value")

    def _list_sockets(self, path):
        return [
            socket
            for socket, (page_path, is_top_level) in self._pages_by_socket.items()
            if (page_path == path if path else is_top_level)
        ]
