"""Jupyter Notebook on an empty directory. Ground truth is the files in that directory."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

from evals.apps import Release
from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server

RELEASES: dict[Release, str] = {"oldest": "6.5.7", "newest": "7.6.5"}
TOKEN = "local-only"
FLAGS: dict[Release, tuple[str, ...]] = {
    "oldest": (f"--NotebookApp.token={TOKEN}",),
    "newest": (
        f"--IdentityProvider.token={TOKEN}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ),
}
STATE_VARIABLES = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")


@dataclass(frozen=True)
class Cell:
    source: str
    output: str


@dataclass(frozen=True)
class Jupyter:
    url: str
    work_directory: Path
    token: str = TOKEN

    @property
    def entry_url(self) -> str:
        """A URL that signs in. Without the token, `/tree` redirects to a page that takes it as the password."""
        return f"{self.url}/tree?token={self.token}"

    def list_files(self) -> list[str]:
        """Return the paths under `work_directory`, except hidden ones such as checkpoints."""
        paths = (path.relative_to(self.work_directory) for path in self.work_directory.rglob("*"))
        return sorted(path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts))

    def stop_kernels(self) -> None:
        with httpx2.Client(base_url=self.url, params={"token": self.token}, trust_env=False) as client:
            for session in client.get("/api/sessions").json():
                client.delete(f"/api/sessions/{session['id']}").raise_for_status()

    def read_cells(self, notebook: str = "Untitled.ipynb") -> list[Cell]:
        """Return the cells of `notebook` as last saved."""
        return [
            Cell("".join(cell["source"]), "".join(_get_output_text(output) for output in cell.get("outputs", [])))
            for cell in json.loads((self.work_directory / notebook).read_text())["cells"]
        ]


def _get_output_text(output: dict[str, Any]) -> str:
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))


def install_app(release: Release) -> Path:
    return install_python_env("notebook", RELEASES[release])


@contextmanager
def start_app(release: Release = "newest", port: int | None = None) -> Iterator[Jupyter]:
    bin_directory = install_app(release) / "bin"
    port = find_free_port(port)
    with create_temp_directory("jupyter") as directory:
        app = Jupyter(f"http://{HOST}:{port}", directory / "work")
        app.work_directory.mkdir()
        env = {name: str(directory / name.lower()) for name in STATE_VARIABLES}
        env["PATH"] = f"{bin_directory}{os.pathsep}{os.environ['PATH']}"
        server_options = (f"--ip={HOST}", f"--port={port}", "--port-retries=0", f"--notebook-dir={app.work_directory}")
        command = (bin_directory / "jupyter-notebook", "--no-browser", "--allow-root", *server_options, *FLAGS[release])
        with run_server(command, cwd=directory, env=env, ready_url=f"{app.url}/api/status?token={TOKEN}"):
            yield app
