"""Navigation to a URL, through the history, and between tabs."""

import re
import time
from contextlib import nullcontext
from urllib.parse import unquote

from surefoot.actions.attempt import Attempt
from surefoot.actions.evidence.browser_events import LOAD_TIMEOUT
from surefoot.actions.handlers.fill import InputValue
from surefoot.browser import input
from surefoot.browser.auth.http_auth import respond_to_challenges
from surefoot.browser.tab import Navigation
from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.masking import unmask_text
from surefoot.core.storage.vault import Vault
from surefoot.core.urls import format_url, get_origin, remove_userinfo, validate_url

HISTORY_OFFSETS = {"back": -1, "forward": 1, "reload": 0}
_URL_WITH_USERINFO = re.compile(r"https?://(?P<username>[^/?#:]*)(?::(?P<password>[^/?#]*))?@.*", re.I | re.S)


def parse_destination(value: str) -> str:
    """Return the history command or the validated URL that `value` names."""
    return command if (command := value.strip().lower()) in HISTORY_OFFSETS else validate_url(unmask_text(value))


def _extract_credentials(url: str, input_value: InputValue, vault: Vault) -> tuple[str, str] | None:
    """Return the user name and password in `url`, with the value of a password that is `{{secret:NAME}}`.

    A literal password becomes a named secret, as one that is typed into a password field does.
    """
    if not (match := _URL_WITH_USERINFO.fullmatch(url)):
        return None
    public_url, username, password = remove_userinfo(url), unquote(match["username"]), match["password"] or ""
    if templates.list_secret_names(password) and templates.list_secret_names(input_value.template or ""):
        return username, vault.expand_secrets(password, public_url)
    if password := unquote(password):
        prefix, suffix = url[: match.start("password")], url[match.end("password") :]
        secret = vault.capture_secret(password, public_url, "password", is_public=password in prefix + suffix)
        input_value.template = templates.escape(prefix) + secret + templates.escape(suffix)
    return username, password


async def navigate_tab(attempt: Attempt, input_value: InputValue) -> None:
    url = parse_destination(input_value.display_text)
    credentials = _extract_credentials(url, input_value, attempt.browser.vault)
    url = remove_userinfo(url)
    async with respond_to_challenges(attempt.tab, url, *credentials) if credentials else nullcontext():
        await _load_destination(attempt, url)


def _needs_reload(attempt: Attempt, url: str) -> bool:
    """The browser loads nothing for the tab's own URL if that has a fragment. A reload would repeat a POST."""
    document = attempt.browser.interceptor.documents.get(attempt.tab.main_frame_id)
    return "#" in url and url == attempt.tab.url and bool(document and document.method == "GET")


async def _load_destination(attempt: Attempt, destination: str) -> None:
    browser, tab = attempt.browser, attempt.tab
    if destination not in HISTORY_OFFSETS and not browser.interceptor.allows_url(destination):
        browser.interceptor.refused_origins.append(get_origin(destination))
        return
    await tab.close_dialog(accept=False)
    await browser.load_sign_ins()
    command: tuple[str, dict[str, object]] = ("Page.navigate", {"url": destination})
    if destination == "reload" or _needs_reload(attempt, destination):
        command = ("Page.reload", {})
    elif destination in HISTORY_OFFSETS:
        history = await tab.send("Page.getNavigationHistory")
        index = history["currentIndex"] + HISTORY_OFFSETS[destination]
        if 0 <= index < len(history["entries"]) and history["entries"][index]["url"].startswith("http"):
            command = ("Page.navigateToHistoryEntry", {"entryId": history["entries"][index]["id"]})
        elif destination == "back" and tab.replaced_tab_url:
            command, tab.replaced_tab_url = ("Page.navigate", {"url": tab.replaced_tab_url}), ""
        else:
            raise SurefootError(f"There is no page to go {destination} to from {format_url(tab.url)}. Give a URL.")
    if tab.pointer_position:
        browser.notifier.start_task(input.move_pointer(tab, (-1, -1)))  # so that it hovers over nothing on the new page
    tab.navigations = {
        tab.main_frame_id: Navigation(tab.main_frame_id, time.monotonic(), is_from_input=True, has_started=True)
    }
    navigation_task = browser.notifier.start_task(tab.session.send(*command))
    attempt.is_dispatched = attempt.evidence.is_satisfied = True
    if destination not in HISTORY_OFFSETS:
        await browser.notifier.wait_until(lambda: navigation_task.done() or tab.dialog or tab.is_closed, LOAD_TIMEOUT)
        if not navigation_task.done() and not tab.dialog:
            await tab.send("Page.stopLoading")
        elif navigation_task.done() and navigation_task.exception():
            raise SurefootError(f"The browser cannot open {format_url(destination)}. Check the URL.")
        elif navigation_task.done() and (error := navigation_task.result().get("errorText")) and "ABORTED" not in error:
            attempt.evidence.load_error = error.removeprefix("net::")


async def run_tab_command(attempt: Attempt, input_value: InputValue) -> None:
    browser = attempt.browser
    command = re.fullmatch(r"open|(switch|close):(\d+)", input_value.display_text)
    if not command or (command[2] and int(command[2]) >= len(browser.tabs)):
        raise SurefootError("There is no such tab. List them with tabs.")
    if not command[1]:
        await browser.open_tab()
    elif command[1] == "switch":
        await browser.switch_tab(browser.tabs[int(command[2])])
    else:
        await browser.tabs[int(command[2])].close()
    attempt.tab = await browser.get_current_tab()
    attempt.tab.reset_events()
    attempt.evidence.is_satisfied = True
