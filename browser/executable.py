"""Locates the Chromium executable."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings

_COMMANDS = ["google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser"]
_MAC_APPLICATIONS = ["Google Chrome", "Microsoft Edge", "Chromium"]
_WINDOWS_PATHS = ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"]
_PLAYWRIGHT_PATTERNS = ["chrome-*/chrome", "chrome-*/chrome.exe", "chrome-*/*.app/Contents/MacOS/*"]


def find_browser(settings: Settings) -> Path:
    """Return `settings.browser_path`, else an installed Chrome, Edge or Chromium, else Playwright's download."""
    if settings.browser_path:
        if path := shutil.which(settings.browser_path.expanduser()):
            return Path(path)
        raise SurefootError(
            f"SUREFOOT_BROWSER_PATH is {settings.browser_path}, which is not an executable. Fix or unset it."
        )
    for candidate in _iterate_candidates():
        if path := shutil.which(candidate):
            return Path(path)
    raise SurefootError(
        f"No browser was found. Install Chrome, Edge or Chromium, or run `{sys.executable} -m playwright install "
        "chromium`, or set SUREFOOT_BROWSER_PATH."
    )


def _iterate_candidates() -> Iterator[str | Path]:
    """Yield no headless shell: it lacks the `chrome://` pages that prevent the resend of a write."""
    yield from _COMMANDS
    for directory in (Path("/Applications"), Path.home() / "Applications"):
        yield from (directory / f"{name}.app/Contents/MacOS/{name}" for name in _MAC_APPLICATIONS)
    if sys.platform == "win32":  # some MCP clients pass on only a few variables
        drive = Path(os.environ.get("SYSTEMDRIVE", "C:") + "/")
        program_directories = [Path(os.environ.get("PROGRAMFILES", drive / "Program Files"))]
        program_directories += [drive / "Program Files (x86)", platformdirs.user_data_path()]
        yield from (directory / path for path in _WINDOWS_PATHS for directory in program_directories)
    configured_directory = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    download_directory = (
        Path(configured_directory)
        if configured_directory
        else platformdirs.user_cache_path("ms-playwright", appauthor=False, opinion=False)
    )
    for pattern in _PLAYWRIGHT_PATTERNS:
        yield from sorted(download_directory.glob(f"chromium-*/{pattern}"), reverse=True)
