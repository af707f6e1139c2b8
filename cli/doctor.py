"""`surefoot doctor`."""

import os
import shlex
import sys
import tempfile
from contextlib import closing
from pathlib import Path
lazy import asyncio

import typer
lazy import keyring.errors

from surefoot.core.errors import SurefootError
lazy from surefoot.browser.browser import Browser
lazy from surefoot.browser.executable import find_browser
lazy from surefoot.browser.network.interceptor import InterceptDecision
lazy from surefoot.browser.own_browser import discovery
lazy from surefoot.core import settings
lazy from surefoot.core.settings import Settings
lazy from surefoot.core.storage.journal import Journal
lazy from surefoot.core.storage.vault import SECRET_VARIABLE_PREFIX, Vault
lazy from surefoot.core.text import format_count

app = typer.Typer()

Diagnosis = tuple[str, str]
"""The status (`ok`, `note` or `problem`), and a message that includes the fix."""


@app.command()
def doctor() -> None:
    """Check the browser, the home and the keyring, and say how to fix each."""
    loaded_settings = settings.load_settings()
    statuses = []
    for name, check in {
        "browser": _check_browser,
        "chrome": _check_own_browser,
        "window": _check_display,
        "home": _check_home,
        "keyring": _check_keyring,
    }.items():
        try:
            status, message = check(loaded_settings)
        except SurefootError as error:
            status, message = "problem", str(error)
        print(f"{name:8} {status:8} {message}", flush=True)
        statuses.append(status)
    raise typer.Exit(1 if "problem" in statuses else 0)


def _check_browser(settings: Settings) -> Diagnosis:
    if settings.uses_own_browser:
        settings = settings.model_copy(update={"browser": None})  # a launched browser still shows the prompts
    path = None if settings.browser else find_browser(settings)
    with tempfile.TemporaryDirectory() as home:
        can_prevent_resends = asyncio.run(
            _probe_browser(settings.model_copy(update={"home": Path(home), "headless": True, "browser_path": path}))
        )
    browser_name = path or "The browser at SUREFOOT_BROWSER"
    if not can_prevent_resends:
        return "problem", (
            f"{browser_name} opens a tab, but may send a write twice when a connection drops. Such a write is "
            "reported as unconfirmed. Use a full Chrome or Chromium, not a headless shell, in which "
            "chrome://certificate-manager can switch the use of the system's certificates and has it on."
        )
    return "ok", f"{browser_name} opens a tab."


async def _probe_browser(settings: Settings) -> bool:
    """Open a tab, and return whether the browser can prevent the resend of a write."""

    async def drop_request(_: object) -> InterceptDecision:
        return "drop"

    browser = Browser(settings, Vault(settings), drop_request)
    try:
        await browser.get_current_tab()
        return await browser.interceptor.can_prevent_resends()
    finally:
        await browser.close()


def _check_own_browser(settings: Settings) -> Diagnosis:
    """It opens no debugging session, since the browser would ask the user to allow that."""
    name = settings.browser if settings.browser and settings.uses_own_browser else "chrome"
    try:
        discovery.find_endpoint(name)
    except SurefootError:
        message = f"To work in your own {name.title()}, use --browser {name}. {discovery.format_setup_advice(name)}"
        return "problem" if settings.uses_own_browser else "note", message
    return "ok", f"Your own {name.title()} has remote debugging on, for --browser {name}."


def _check_display(settings: Settings) -> Diagnosis:
    if settings.headless:
        return "ok", "None is needed, because SUREFOOT_HEADLESS is set."
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return "note", "There is no display. Use --headless or SUREFOOT_HEADLESS=1; `login` and `record` need one."
    return "ok", "There is a display."


def _check_home(settings: Settings) -> Diagnosis:
    try:
        home = settings.ensure_directory()
        with tempfile.TemporaryFile(dir=home, buffering=0) as file:
            file.write(b"test")
        with closing(Journal(home)) as journal:
            journal.get_latest_entry_id()
    except OSError as error:
        return "problem", (
            f"{settings.home} cannot be written ({error.strerror}). Fix that, or set SUREFOOT_HOME to another folder."
        )
    if os.name == "posix" and home.stat().st_mode & 0o077:
        return "problem", f"{home} holds sign-ins and is open to other users. Run `chmod 700 {shlex.quote(str(home))}`."
    return "ok", str(home)


def _check_keyring(settings: Settings) -> Diagnosis:
    vault = Vault(settings)
    stored_names = (
        [name for name in vault.list_secret_sites() if not vault.is_from_environment(name)]
        if settings.home.expanduser().is_dir()
        else []
    )
    try:
        keyring.get_password("surefoot", "doctor")
    except keyring.errors.KeyringError as error:
        return "problem" if stored_names else "note", (
            f"It is not available ({type(error).__name__}). Unlock it or install one, such as GNOME Keyring, "
            f'or give each secret as {SECRET_VARIABLE_PREFIX}NAME="https://example.com VALUE".'
        )
    return "ok", f"{keyring.get_keyring().name}, with {format_count(len(stored_names), 'secret')}"
