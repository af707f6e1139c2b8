"""The request type and the response builders for route handlers."""

import json
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import parse_qsl, quote

from aiohttp import web

HELPER_SCRIPT = Path(__file__).with_name("page.js").read_text()
PROBE_SCRIPT = Path(__file__).with_name("probe.js").read_text()

DROP_CONNECTION = object()
"""Return this from a handler to close the connection without a response."""


@dataclass(frozen=True)
class Request:
    """An entry in a site's request log. A WebSocket message has the method `WS`."""

    method: str
    path: str
    query: dict
    body: str
    cookies: dict
    headers: dict

    @property
    def form(self):
        return dict(parse_qsl(self.body, keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)

    def matches(self, route):
        """Return whether the request matches `route`, which is `/path` or `METHOD /path` with `*` as a wildcard."""
        method, _, path = route.rpartition(" ")
        return method in ("", self.method) and fnmatchcase(self.path, path)


def build_html_response(body, *, status=200, probe=True, cookies=None):
    """Return an HTML document with `body`, the helpers of page.js and, if `probe` is true, probe.js."""
    page = f'<!doctype html><meta charset="utf-8"><script>{HELPER_SCRIPT}{PROBE_SCRIPT if probe else ""}</script>{body}'
    return _set_cookies(web.Response(text=page, status=status, content_type="text/html"), cookies)


def build_status_response(code, data=None):
    return web.json_response(data or {}, status=code)


def build_redirect(location, *, status=303, cookies=None):
    return _set_cookies(web.Response(status=status, headers={"Location": location}), cookies)


def build_download(name, content):
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    body = content.encode() if isinstance(content, str) else content
    return web.Response(body=body, headers={"Content-Disposition": disposition})


def convert_to_response(handler_result):
    if isinstance(handler_result, str):
        return build_html_response(handler_result)
    if isinstance(handler_result, dict | list):
        return web.json_response(handler_result)
    return handler_result


def _set_cookies(response, cookies):
    for name, value in (cookies or {}).items():
        response.set_cookie(name, value)
    return response
