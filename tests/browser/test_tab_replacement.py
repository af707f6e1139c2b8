"""Replacement of a tab after many page loads."""

from surefoot.actions.model import Action
from surefoot.cli.browser_session import open_executor
from surefoot.core import settings


async def test_tab_is_replaced_after_many_loads_unless_it_has_session_storage(site, home):
    async with open_executor(settings.load_settings(home=home, headless=True)) as executor:
        for script, is_tab_kept in (("", False), ("sessionStorage.token = 1", True)):
            await executor.execute_action(
                Action("navigate", value=site.serve_page(f"<h1>Page</h1><script>{script}</script>"))
            )
            [original_tab] = executor.browser.tabs
            original_tab.load_count = 10_000
            await executor.execute_action(Action("navigate", value=site.build_url("/thanks")))
            assert [(tab.name, tab is original_tab) for tab in executor.browser.tabs] == [
                (original_tab.name, is_tab_kept)
            ]
            assert (
                await executor.execute_action(Action("navigate", value="back"))
            ).entry.page_after.url == site.build_url("/")
