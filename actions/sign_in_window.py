"""Lets the user sign in by hand, in a browser window of its own. The stored sign-in state carries the result."""

from collections.abc import Callable

from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import Action
from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault

DEFAULT_MESSAGE = "Sign in, then hand the window back."
_SAVE_INTERVAL = 2


async def wait_for_sign_in(
    settings: Settings,
    journal: Journal,
    url: str,
    message: str = DEFAULT_MESSAGE,
    on_open: Callable[[], None] = lambda: None,
) -> None:
    """Open `url`, and return when the user has handed the window back or closed it."""
    executor = ActionExecutor(settings.model_copy(update={"headless": False}), Vault(settings), journal)
    try:
        await executor.browser.get_current_tab()
        if auth := executor.browser.auth:
            auth.is_login_session = True
        result = await executor.execute_action(Action("navigate", value=templates.escape(url)))
        if result.evidence.load_error:
            raise SurefootError(f"{result.entry.reason}. Check the URL.")
        on_open()
        while not await executor.hand_to_user(message, _SAVE_INTERVAL):
            await executor.browser.save_sign_ins()  # the user may close the window instead
        if auth and auth.save_errors:
            raise SurefootError("\n".join(["The sign-in was not saved.", *auth.save_errors]))
    finally:
        await executor.close()
