"""Opens the prompt window, and waits for its answer."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.resources import files

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import async_playwright

from surefoot.browser.launch import launch_browser
from surefoot.core.settings import Settings

_VIEWPORT = (720, 520)


@dataclass(frozen=True, kw_only=True)
class Prompt:
    title: str
    text: str
    confirm_label: str
    cancel_label: str
    secret_label: str = ""
    """The label of a password field, if the prompt has one."""
    secret: str = field(default="", repr=False)
    """That field's initial value."""


async def show_prompt(settings: Settings, prompt: Prompt) -> str | None:
    """Return the text of the password field, which may be "", or None if the user cancels or closes the window."""
    window_settings = settings.model_copy(update={"browser": None, "headless": False, "viewport": _VIEWPORT})
    async with async_playwright() as playwright:
        browser = await launch_browser(playwright, window_settings)
        try:
            with suppress(PlaywrightError):
                page = await browser.new_page(no_viewport=True, color_scheme="null")
                await page.set_content((files(__package__) / "prompt.html").read_text())
                answer: str | None = await page.evaluate((files(__package__) / "prompt.js").read_text(), asdict(prompt))
                return answer
        finally:
            await browser.close()
    return None
