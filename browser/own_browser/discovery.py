"""Finds the debugging endpoint of the user's running browser."""

import os
import socket
import sys
from pathlib import Path

import platformdirs

from surefoot.core.errors import SurefootError

_DIRECTORY_NAMES = {
    "chrome": {"linux": "google-chrome", "darwin": "Google/Chrome", "win32": "Google/Chrome/User Data"},
    "edge": {"linux": "microsoft-edge", "darwin": "Microsoft Edge", "win32": "Microsoft/Edge/User Data"},
    "chromium": {"linux": "chromium", "darwin": "Chromium", "win32": "Chromium/User Data"},
}
_HOST = "127.0.0.1"


def format_setup_advice(name: str) -> str:
    page_url = f"{'edge' if name == 'edge' else 'chrome'}://inspect/#remote-debugging"
    return f"Start it, open {page_url}, and switch remote debugging on. It then asks you to allow each connection."


def list_user_data_directories(name: str) -> list[Path]:
    """`chrome` also finds Chromium. CHROME_USER_DATA_DIR names another directory, as it does for Chrome on Linux."""
    if directory := os.environ.get("CHROME_USER_DATA_DIR"):
        return [Path(directory)]
    platform = sys.platform if sys.platform in ("darwin", "win32") else "linux"
    linux_root = Path(os.environ.get("CHROME_CONFIG_HOME") or platformdirs.user_config_path())
    root = linux_root if platform == "linux" else platformdirs.user_data_path()
    return [root / _DIRECTORY_NAMES[key][platform] for key in ([name, "chromium"] if name == "chrome" else [name])]


def find_endpoint(name: str) -> str:
    """Return the WebSocket URL of the browser `name`. Its port file stays after it exits, so the port is tested."""
    for directory in list_user_data_directories(name):
        try:
            port, _, path = (directory / "DevToolsActivePort").read_text().strip().partition("\n")
            socket.create_connection((_HOST, int(port)), timeout=2).close()
        except OSError, ValueError, OverflowError:
            continue
        return f"ws://{_HOST}:{int(port)}{path.strip() or '/devtools/browser'}"
    raise SurefootError(f"{name.title()} is not running with remote debugging on. {format_setup_advice(name)}")
