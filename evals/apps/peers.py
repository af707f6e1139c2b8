"""Other browser tools, pinned, and configured to run headless on the system's Chromium with telemetry off."""

import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mcp import StdioServerParameters

from evals.apps.cache import install_node_modules, run_command
from evals.apps.process import create_temp_directory

PeerName = Literal["playwright-mcp", "chrome-devtools-mcp", "agent-browser", "puppeteer-replay"]

PACKAGES = {
    "@playwright/mcp": "0.0.88",
    "chrome-devtools-mcp": "1.17.0",
    "agent-browser": "0.45.0",
    "@puppeteer/replay": "3.1.3",
    "puppeteer-core": "26.3.0",
}
NO_TELEMETRY_ENV = {
    "AGENT_BROWSER_NO_VERSION_CHECK": "1",
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
    "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
    "DO_NOT_TRACK": "1",
    "NO_UPDATE_NOTIFIER": "1",
}
REPLAY_SCRIPT = Path(__file__).with_name("puppeteer_replay.cjs")


@dataclass(frozen=True)
class Peer:
    """The command that runs a peer. `cwd` is also its home directory, so all of its files are written there."""

    command: tuple[str, ...]
    env: dict[str, str]
    cwd: Path

    def build_server_parameters(self, *arguments: str) -> StdioServerParameters:
        """For `mcp.Client`. agent-browser serves MCP with the argument `mcp`; the two MCP servers need none."""
        program, *options = self.command
        return StdioServerParameters(command=program, args=[*options, *arguments], env=self.env, cwd=self.cwd)


def install_peers() -> Path:
    return install_node_modules("peers", PACKAGES)


def find_chromium() -> str:
    """Return the browser executable, which is the same for every benchmarked tool."""
    for name in (os.environ.get("SUREFOOT_BROWSER_PATH", ""), "chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    raise RuntimeError("The peers need chromium or google-chrome on PATH.")


@contextmanager
def prepare_peer(name: PeerName) -> Iterator[Peer]:
    """Yield the peer without starting it, so that the caller can time the start.

    Close agent-browser's daemon on exit.
    """
    modules = install_peers()
    with create_temp_directory("peer") as home:
        env = {
            **NO_TELEMETRY_ENV,
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "NODE_PATH": str(modules),
            "AGENT_BROWSER_EXECUTABLE_PATH": find_chromium(),
            "AGENT_BROWSER_ARGS": ",".join(_get_browser_flags()),
            "AGENT_BROWSER_SOCKET_DIR": str(home),
            "AGENT_BROWSER_SESSION": home.name,
        }
        peer = Peer(tuple(map(str, COMMAND_BUILDERS[name](modules))), env, home)
        try:
            yield peer
        finally:
            if name == "agent-browser":
                run_command(*peer.command, "close", cwd=home, env=env)


def _get_browser_flags() -> list[str]:
    """Chromium does not start as root with its sandbox on."""
    return ["--no-sandbox"] if os.geteuid() == 0 else []


def _build_playwright_mcp_command(modules: Path) -> list[str | Path]:
    options = ("--headless", "--isolated", "--viewport-size=1280x720", f"--executable-path={find_chromium()}")
    return ["node", modules / ".bin/playwright-mcp", *options, *_get_browser_flags()]


def _build_chrome_devtools_mcp_command(modules: Path) -> list[str | Path]:
    options = ("--headless", "--isolated", "--viewport=1280x720", f"--executablePath={find_chromium()}")
    no_telemetry_options = ("--no-usage-statistics", "--no-performance-crux")
    flags = (f"--chromeArg={flag}" for flag in _get_browser_flags())
    return ["node", modules / ".bin/chrome-devtools-mcp", *options, *no_telemetry_options, *flags]


def _build_agent_browser_command(modules: Path) -> list[str | Path]:
    """Use the native executable, as a global install does.

    The `.bin` wrapper would add Node's start-up to each command.
    """
    machine = "x64" if platform.machine() == "x86_64" else "arm64"
    return [modules / f"agent-browser/bin/agent-browser-{sys.platform}-{machine}"]


def _build_puppeteer_replay_command(modules: Path) -> list[str | Path]:
    return ["node", REPLAY_SCRIPT, find_chromium(), *_get_browser_flags()]


COMMAND_BUILDERS: dict[PeerName, Callable[[Path], list[str | Path]]] = {
    "playwright-mcp": _build_playwright_mcp_command,
    "chrome-devtools-mcp": _build_chrome_devtools_mcp_command,
    "agent-browser": _build_agent_browser_command,
    "puppeteer-replay": _build_puppeteer_replay_command,
}
