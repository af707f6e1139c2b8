"""The run card: who can approve in a client with MCP Apps, and how it works in the Inspector's web mode."""

import asyncio
import base64
import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import pytest
from playwright.async_api import async_playwright, expect

from evals.apps.cache import install_node_modules
from evals.apps.process import find_free_port
from surefoot.browser.executable import find_browser
from surefoot.core import settings
from tests.kit import LEGACY_PROTOCOL, MODERN_PROTOCOL
from tests.kit.agent import APPS_EXTENSION
from tests.kit.billing_app import BillingApp
from tests.kit.http_server import start_relayed_server
from tests.kit.notes_app import NotesApp
from tests.kit.routines import RoutineClient

INSPECTOR_TOKEN = "inspector-token"
MARKUP = "<img src=x onerror=\"document.title = 'injected'\"><b>Bold</b>"


@pytest.mark.parametrize("protocol_version", [LEGACY_PROTOCOL, MODERN_PROTOCOL])
async def test_only_the_card_approves_in_a_client_with_cards(tickets_app, start_agent, protocol_version):
    options = {
        "extensions": [APPS_EXTENSION],
        "protocol_version": protocol_version,
        "env": {"SUREFOOT_PATIENCE": "0.3"},
    }
    async with start_agent(**options) as agent:
        tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
        assert tools["card_answer"].meta == {"ui": {"visibility": ["app"]}}
        [document] = (await agent.client.read_resource(tools["routine_replay"].meta["ui"]["resourceUri"])).contents
        key, routine = re.search(r'CARD_KEY = "(\w+)"', document.text)[1], RoutineClient(agent, tickets_app.name)

        paused = await agent.call_tool("routine_replay", name=routine.name, params={"title": "Printer"})
        while paused.status == "running":
            paused = await routine.resume(paused)
        assert "the person has not approved" in await routine.approve(paused, all=True)
        answer = {"run": paused.run_id, "answer": "approve"}
        assert "Only the card" in await agent.call_tool("card_answer", key="guess", question=1, **answer)
        assert "no longer open" in await agent.call_tool("card_answer", key=key, question=2, **answer)
        assert tickets_app.saved == []

        await agent.call_tool_or_fail("card_answer", key=key, question=1, **answer)
        assert (await routine.approve(paused)).status == "done" and tickets_app.saved == ["Printer"]


@asynccontextmanager
async def open_inspector(server_url, directory):
    """Yield a function that calls `routine_replay` in the Inspector, and returns the page and the card's frame."""
    program = install_node_modules("inspector", {"@modelcontextprotocol/inspector": "2.19.0"}) / ".bin/mcp-inspector"
    ports = {name: str(find_free_port()) for name in ("CLIENT_PORT", "MCP_SANDBOX_PORT", "MCP_APP_ORIGIN_PORT")}
    env = {"HOME": str(directory), "HOST": "127.0.0.1", "MCP_AUTO_OPEN_ENABLED": "false", **ports}
    env |= {"MCP_INSPECTOR_API_TOKEN": INSPECTOR_TOKEN, "MCP_INSPECTOR_SECRET_STORE": "memory"}
    inspector = await asyncio.create_subprocess_exec(
        program, "--web", env=os.environ | env, stdout=subprocess.PIPE, start_new_session=True
    )
    try:
        while (line := await inspector.stdout.readline()) and ports["CLIENT_PORT"].encode() not in line:
            pass
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=find_browser(settings.load_settings()))

            async def open_card(color_scheme, **arguments):
                page = await browser.new_page(color_scheme=color_scheme, viewport={"width": 1200, "height": 1300})
                query = {"serverUrl": server_url, "transport": "http", "openApp": "routine_replay"}
                query |= dict.fromkeys(("autoConnect", "autoOpen", "MCP_INSPECTOR_API_TOKEN"), INSPECTOR_TOKEN)
                query["appArgs"] = base64.urlsafe_b64encode(json.dumps(arguments).encode())
                await page.goto(f"http://127.0.0.1:{ports['CLIENT_PORT']}/?{urlencode(query)}")
                await page.wait_for_selector("[data-app-status=ready]")
                return page, page.frame_locator("iframe").frame_locator("iframe")

            yield open_card
    finally:
        os.killpg(inspector.pid, signal.SIGTERM)
        await inspector.wait()


@pytest.mark.skipif(not shutil.which("npm"), reason="The Inspector needs Node.js.")
async def test_card_shows_a_run_and_takes_its_answer_from_the_keyboard(agent, site, tmp_path):
    notes_app, billing_app = NotesApp(site), BillingApp(site)
    notes_app.button += (
        "<input type=hidden name=audience value=staff><p><label>Copy <input name=copy value=None></label>"
    )
    note, reminders = await notes_app.record_routine(agent), await billing_app.record_reminders(agent)
    notes_app.button = notes_app.button.replace("staff", "everyone")
    expect.set_options(timeout=30_000)

    async def answer_by_keyboard(page, card, caption):
        await expect(card.locator("#answers:not(.arming)")).to_be_visible()
        await card.get_by_role("status").focus()
        for _ in range(5):
            await page.keyboard.press("Tab")
            if await card.locator(":focus").inner_text() == caption:
                return await page.keyboard.press("Enter")
        raise AssertionError(f"Tab does not reach {caption!r}")

    async def read_background(page, card, name):
        await expect(card.get_by_role("img", name="The page")).to_have_js_property("width", 1280)
        await page.screenshot(path=tmp_path / f"{name}.png")
        color = await card.locator("main").evaluate("(card) => getComputedStyle(card).backgroundColor")
        return int(re.search(r"\d+", color)[0])

    async with start_relayed_server(agent.home) as url, open_inspector(url, tmp_path) as open_card:
        page, card = await open_card("light", name=note.name, params={"title": MARKUP})
        await expect(card.locator("#values")).to_contain_text(MARKUP)
        await expect(card.locator("#differences")).to_contain_text(re.compile("staff.*everyone"))
        await expect(card.locator("#site")).to_have_text(site.origin)
        assert await read_background(page, card, "approval") > 200 and not await card.locator("td *").count()
        await answer_by_keyboard(page, card, "Decline")
        await expect(card.get_by_role("status")).to_have_text("Stopped")
        await page.close()

        page, card = await open_card("dark", name=reminders.name)
        await expect(card.locator("#records li")).to_have_count(4)
        assert await read_background(page, card, "loop") < 60 and not billing_app.reminded_numbers
        await answer_by_keyboard(page, card, "Approve all 4")
        await expect(card.get_by_role("progressbar")).to_be_visible()
        await expect(card.get_by_role("status")).to_have_text("Done")
        await page.close()

        notes_app.button = "<button>Keep</button> <button type=button>Discard</button>"
        page, card = await open_card("light", name=note.name, params={"title": "Later"})
        await expect(card.locator("#candidates")).to_contain_text('button "Keep"')
        await read_background(page, card, "handoff")
        assert await card.locator("#marks span").count() >= 2 and not await card.get_by_role("button").count()

    assert notes_app.saved == [] and billing_app.reminded_numbers == billing_app.list_numbers("Overdue")
