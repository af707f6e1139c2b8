"""The tool that asks the user to sign in, or to store a secret."""

from mcp.types import CallToolResult

from surefoot.core.errors import SurefootError
from surefoot.core.storage import sign_in_log
from surefoot.core.storage.vault import SECRET_VARIABLE_PREFIX, normalize_secret_name
from surefoot.core.text import quote, truncate_text
from surefoot.core.urls import get_origin
from surefoot.tools.definition import NON_DESTRUCTIVE, Tool, build_reply
from surefoot.tools.session import Session, current_session
lazy from surefoot.actions.sign_in_window import wait_for_sign_in
lazy from surefoot.browser.prompt.window import Prompt, show_prompt
lazy from surefoot.tools import replies

HAND_BACK_TIMEOUT = 35


async def ask_user(message: str, secret: str = "") -> CallToolResult:
    """Give the window to the person for a sign-in, a code or a captcha. secret: instead they store that NAME for this
    site, unseen by you. Call again to keep waiting."""
    session, message = current_session.get(), truncate_text(message, 300)
    if secret:
        return await _ask_for_secret(session, normalize_secret_name(secret), message)
    executor = session.executor
    if not executor.browser.user_control.has_window:
        return await _ask_in_new_window(session, message)
    if not await executor.hand_to_user(message, HAND_BACK_TIMEOUT):
        return _build_waiting_reply()
    page_lines = (
        []
        if session.offered_routines
        else await replies.read_page_lines(executor, replies.MAX_ARRIVAL_SNAPSHOT_CHARACTERS)
    )
    return build_reply("the person handed the window back", *page_lines)


async def _ask_in_new_window(session: Session, message: str) -> CallToolResult:
    """The session's browser has no window, so the user signs in with another."""

    async def sign_in() -> None:
        url = _get_page_url(session)
        await session.executor.browser.save_sign_ins()
        await wait_for_sign_in(session.settings.model_copy(update={"browser": None}), session.journal, url, message)

    if not await session.windows.wait_for_window("sign-in", sign_in, HAND_BACK_TIMEOUT):
        return _build_waiting_reply()
    return build_reply("the person has finished in a window of their own", "next: navigate again, or retry the run")


async def _ask_for_secret(session: Session, name: str, message: str) -> CallToolResult:
    vault = session.vault
    if vault.is_from_environment(name):
        raise SurefootError(
            f"The secret {name} comes from {SECRET_VARIABLE_PREFIX}{name}, so it must be changed there."
        )

    async def store_secret() -> str | None:
        captured, old_site = vault.get_captured_secret(name), vault.list_secret_sites().get(name)
        site = captured.site if captured else old_site or get_origin(_get_page_url(session))
        lines = [
            f"Surefoot types it only on {site}. It is kept in your system's keyring, and the agent never sees it.",
            f"It replaces the stored {name}." if old_site else "",
            f"The agent says: {quote(message)}",
        ]
        prompt = Prompt(
            title=f"Store a secret for {site}",
            text="\n\n".join(filter(None, lines)),
            secret_label=name,
            secret=captured.value if captured else "",
            confirm_label="Store",
            cancel_label="Cancel",
        )
        if not (value := await show_prompt(session.settings, prompt)):
            return None
        vault.store_secret(name, site, value)
        sign_in_log.clear_secret(session.journal, name)
        return site

    if not (task := await session.windows.wait_for_window(f"secret {name}", store_secret, HAND_BACK_TIMEOUT)):
        return _build_waiting_reply()
    if not (site := task.result()):
        return build_reply(f"the person did not store {name}", is_error=True)
    return build_reply(f"stored {name} for {site}: use {{{{secret:{name}}}}}, or {{{{totp:{name}}}}} for a TOTP seed")


def _get_page_url(session: Session) -> str:
    tab = session.executor.browser.current_tab
    if not tab or not tab.url.startswith("http"):
        raise SurefootError("No site is open. Navigate to its sign-in page, then call ask_user again.")
    return tab.url


def _build_waiting_reply() -> CallToolResult:
    return build_reply("waiting: the person still has the window", "next: call ask_user again")


TOOLS = [Tool(ask_user, "Ask the user", NON_DESTRUCTIVE)]
