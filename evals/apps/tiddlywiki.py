"""TiddlyWiki's own server with an empty wiki. Ground truth is its HTTP API."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx2

from evals.apps import Release
from evals.apps.cache import install_node_modules, run_command
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server

RELEASES: dict[Release, str] = {"oldest": "5.1.23", "newest": "5.4.1"}


@dataclass(frozen=True)
class TiddlyWiki:
    url: str

    @property
    def entry_url(self) -> str:
        return f"{self.url}/"

    def list_titles(self, *, include_drafts: bool = False) -> list[str]:
        """Return the stored titles, except system tiddlers. A save arrives a few tenths of a second after its click."""
        tiddlers = httpx2.get(f"{self.url}/recipes/default/tiddlers.json", trust_env=False).raise_for_status().json()
        titles = (tiddler["title"] for tiddler in tiddlers if include_drafts or "draft.of" not in tiddler)
        return sorted(title for title in titles if not title.startswith("$:/"))

    def read_tiddler(self, title: str) -> dict[str, Any] | None:
        """Return the fields (`text`, `tags` and so on) of the tiddler `title`, or None if it does not exist."""
        response = httpx2.get(self._get_tiddler_url(title), trust_env=False)
        return None if response.status_code == 404 else dict(response.raise_for_status().json())

    def put_tiddler(self, title: str, text: str, **fields: str) -> None:
        """Seed a tiddler. A page that is already open shows it after a reload."""
        body = {"title": title, "text": text, **fields}
        headers = {"X-Requested-With": "TiddlyWiki"}
        httpx2.put(self._get_tiddler_url(title), json=body, headers=headers, trust_env=False).raise_for_status()

    def delete_tiddler(self, title: str) -> None:
        url = self._get_tiddler_url(title).replace("/recipes/", "/bags/")
        httpx2.delete(url, headers={"X-Requested-With": "TiddlyWiki"}, trust_env=False).raise_for_status()

    def _get_tiddler_url(self, title: str) -> str:
        return f"{self.url}/recipes/default/tiddlers/{quote(title, safe='')}"


def install_app(release: Release) -> Path:
    version = RELEASES[release]
    return install_node_modules(f"tiddlywiki-{version}", {"tiddlywiki": version}) / "tiddlywiki"


@contextmanager
def start_app(release: Release = "newest", port: int | None = None) -> Iterator[TiddlyWiki]:
    program = ("node", install_app(release) / "tiddlywiki.js", "wiki")
    port = find_free_port(port)
    app = TiddlyWiki(f"http://{HOST}:{port}")
    with create_temp_directory("tiddlywiki") as directory:
        run_command(*program, "--init", "server", cwd=directory)
        with run_server(
            (*program, "--listen", f"host={HOST}", f"port={port}"), cwd=directory, ready_url=f"{app.url}/status"
        ):
            yield app
