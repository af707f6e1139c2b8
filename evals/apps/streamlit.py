"""Streamlit running `streamlit_site/app.py`. Ground truth is the file that its submit branches append to."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evals.apps import Release
from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server

RELEASES: dict[Release, tuple[str, ...]] = {"oldest": ("1.22.0", "--exclude-newer=2023-06-01"), "newest": ("1.67.0",)}
LAUNCHERS: dict[Release, tuple[str, ...]] = {
    # 1.22.0 looks for a newer release on one start in ten and has no setting for it.
    "oldest": ("-c", "import streamlit.version as v, streamlit.web.cli as c; v.CHECK_PYPI_PROBABILITY = 0; c.main()"),
    "newest": ("-m", "streamlit"),
}
FLAGS = ("--server.headless=true", "--browser.gatherUsageStats=false", "--server.fileWatcherType=none")
SCRIPT = Path(__file__).with_name("streamlit_site") / "app.py"


@dataclass(frozen=True)
class Streamlit:
    url: str
    directory: Path

    @property
    def entry_url(self) -> str:
        return f"{self.url}/"

    def read_submissions(self) -> list[dict[str, Any]]:
        """Return every accepted form, oldest first. `task` is `ticket`, `order` or `expense`."""
        path = self.directory / "submissions.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def install_app(release: Release) -> Path:
    return install_python_env("streamlit", *RELEASES[release])


@contextmanager
def start_app(release: Release = "newest", port: int | None = None) -> Iterator[Streamlit]:
    python = install_app(release) / "bin/python"
    port = find_free_port(port)
    with create_temp_directory("streamlit") as directory:
        app = Streamlit(f"http://{HOST}:{port}", directory)
        server_options = (f"--server.address={HOST}", f"--server.port={port}")
        command = (python, *LAUNCHERS[release], "run", SCRIPT, *server_options, *FLAGS)
        with run_server(command, cwd=directory, env={"HOME": str(directory)}, ready_url=f"{app.url}/_stcore/health"):
            yield app
