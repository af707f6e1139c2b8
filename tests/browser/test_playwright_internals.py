"""Contract tests for each use of Playwright's private API and driver bundle. Run them first after an upgrade."""

import asyncio

import pytest
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import async_playwright

from surefoot.browser import playwright_internals
from surefoot.browser.executable import find_browser
from surefoot.browser.playwright_internals import Session
from surefoot.core import settings


@pytest.fixture(scope="module")
async def page():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser(settings.load_settings()))
        yield await browser.new_page()
        await browser.close()


@pytest.fixture
async def session(page):
    return Session(await page.context.new_cdp_session(page))


async def test_session_send_returns_the_cdp_result(session):
    assert (await session.send("Runtime.evaluate", {"expression": "6 * 7"}))["result"]["value"] == 42


async def test_session_send_raises_playwright_error_for_a_cdp_error(session):
    with pytest.raises(PlaywrightError):
        await session.send("Runtime.noSuchMethod")


async def test_session_on_passes_the_event_parameters_to_the_listener(session):
    events = asyncio.Queue()
    session.on("Runtime.bindingCalled", events.put_nowait)
    await session.send("Runtime.enable")
    await session.send("Runtime.addBinding", {"name": "sendPayload"})
    await session.send("Runtime.evaluate", {"expression": "sendPayload('text')"})
    assert (await asyncio.wait_for(events.get(), 10))["payload"] == "text"


def test_disabled_features_are_read_from_the_driver():
    assert {"PaintHolding", "HttpsUpgrades"} < set(playwright_internals.list_disabled_features())


async def test_aria_functions_return_the_types_that_the_probe_declares(page):
    await page.set_content("""
        <label>Terms <input type=checkbox checked disabled aria-describedby=hint aria-invalid=true
            aria-errormessage=error></label><p id=hint>Required</p><p id=error>Expired</p>""")
    results = await page.evaluate(f"""() => {{
        {playwright_internals.read_aria_source()}
        const {{ beginAriaCaches, endAriaCaches, ...functions }} = loadAria();
        beginAriaCaches();
        const input = document.querySelector("input");
        const entries = Object.entries(functions).map(([name, call]) => [name, call(input, false) ?? null]);
        endAriaCaches();
        return Object.fromEntries(entries.map(([name, result]) => [name, result?.text ?? result]));
    }}""")
    assert results == {
        "getAriaRole": "checkbox",
        "getElementAccessibleNameText": "Terms",
        "getElementAccessibleDescription": "Required",
        "getElementAccessibleErrorMessage": "Expired",
        "isElementHiddenForAria": False,
        "isElementInert": False,
        "getAriaChecked": True,
        "getAriaSelected": False,
        "getAriaPressed": False,
        "getAriaExpanded": None,
        "getAriaDisabled": True,
        "getReadonly": False,
    }
