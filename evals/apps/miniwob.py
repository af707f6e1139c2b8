"""The MiniWoB++ task pages. Ground truth is the reward that the page itself computes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from aiohttp import web

from evals.apps import Release
from evals.apps.cache import install_python_env
from evals.apps.loopback import serve_application

VERSION = "1.1.0"
EPISODE_SCRIPT = Path(__file__).with_name("miniwob_episode.js")


@dataclass
class Episode:
    """One seeded run of a task. It starts when `url` is opened."""

    url: str
    _reward: float | None = None
    _ended: threading.Event = field(default_factory=threading.Event)

    def record_reward(self, reward: float) -> None:
        if not self._ended.is_set():
            self._reward = reward
            self._ended.set()

    def wait_for_reward(self, timeout: float = 1) -> float | None:
        """Return 1 for success, -1 for failure (a few tasks give partial rewards), or None after `timeout` seconds."""
        self._ended.wait(timeout)
        return self._reward


@dataclass
class MiniWoB:
    pages_directory: Path
    url: str = ""
    _episodes: dict[str, Episode] = field(default_factory=dict)

    @property
    def entry_url(self) -> str:
        return f"{self.url}/miniwob/click-button.html"

    def create_episode(self, task: str, seed: int = 1) -> Episode:
        key = uuid4().hex[:8]
        self._episodes[key] = Episode(f"{self.url}/miniwob/{task}.html?seed={seed}&episode={key}")
        return self._episodes[key]

    def create_application(self) -> web.Application:
        application = web.Application()
        application.router.add_get("/core/core.js", self._serve_core_script)
        application.router.add_get("/reward", self._handle_reward)
        application.router.add_static("/", self.pages_directory)
        return application

    async def _serve_core_script(self, _: web.Request) -> web.Response:
        source = f"{(self.pages_directory / 'core/core.js').read_text()}\n;{EPISODE_SCRIPT.read_text()}"
        return web.Response(text=source, content_type="text/javascript")

    async def _handle_reward(self, request: web.Request) -> web.Response:
        if episode := self._episodes.get(request.query["episode"]):
            episode.record_reward(float(request.query["reward"]))
        return web.Response(status=204, headers={"Cache-Control": "no-store"})


def install_app() -> Path:
    return next(install_python_env("miniwob", VERSION, "--no-deps").glob("lib/*/site-packages/miniwob/html"))


@contextmanager
def start_app(release: Release = "newest", port: int | None = None) -> Iterator[MiniWoB]:
    """`release` is ignored, since there is only one."""
    app = MiniWoB(install_app())
    with serve_application(app.create_application(), port) as app.url:
        yield app
