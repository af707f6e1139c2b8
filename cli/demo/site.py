"""The demo's site: a list of groups and a form that adds one, on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Self
from urllib.parse import parse_qs

import jinja2

_PAGE_TEMPLATE = jinja2.Template((files(__package__) / "groups.html").read_text(), autoescape=True)


class DemoSite(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/groups"
        self.groups: list[tuple[str, list[str]]] = []
        self.button_label = "Save"
        self.has_overlay = False

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: DemoSite

    def do_GET(self) -> None:
        page = _PAGE_TEMPLATE.render(site=self.server, adding=self.path == "/groups/new", added="?added" in self.path)
        self._send_head(200, "Content-Type", "text/html")
        self.wfile.write(page.encode())

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.groups.append((form["name"][0], form.get("permission", [])))
        self._send_head(303, "Location", "/groups?added")

    def log_message(self, *_: object) -> None:
        pass

    def _send_head(self, status: int, header: str, value: str) -> None:
        self.send_response(status)
        self.send_header(header, value)
        self.end_headers()
