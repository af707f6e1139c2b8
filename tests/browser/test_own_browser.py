"""`--browser chrome`, on a headed Chromium with a profile whose other tabs are in use."""

import asyncio
import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from aiohttp import web

from surefoot.browser.executable import find_browser
from surefoot.core import settings
from tests.kit import build_download, build_html_response
from tests.kit.command import run_surefoot
from tests.kit.http import DROP_CONNECTION
from tests.kit.notes_app import NotesApp
from tests.kit.processes import find_server_process
from tests.kit.routines import RoutineClient

CACHEABLE_HEADERS = {"Content-Type": "text/html", "Cache-Control": "max-age=60"}
COOKIE = "own-profile-cookie"
USER_PAGE = """<h1>Private mail</h1>
  <script>setInterval(() => fetch('/beat', {method: 'POST', body: 'Unapproved'}), 300)</script>"""

CHAINED_WRITES_PAGE = """<h1>Letters</h1><button onclick="post('/letters').then((response) => response.json())
  .then((letter) => post('/shares', letter)).then(() => say('Shared'))">Create</button>"""


@contextmanager
def start_own_browser(directory, screen, url):
    (directory / "Default").mkdir(parents=True)
    (directory / "Default/Preferences").write_text(
        json.dumps({"download": {"default_directory": str(directory / "own")}})
    )
    command = [find_browser(settings.load_settings()), f"--user-data-dir={directory}", "--remote-debugging-port=0"]
    command += ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    command += ["--password-store=basic", *(["--no-sandbox"] if os.geteuid() == 0 else []), url]
    with subprocess.Popen(command, env=os.environ | screen.env, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def list_tab_urls(directory):
    port = (directory / "DevToolsActivePort").read_text().split()[0]
    targets = httpx2.get(f"http://127.0.0.1:{port}/json/list", trust_env=False).json()
    return [target["url"] for target in targets if target["type"] == "page"]


async def wait_until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.05)


@pytest.fixture
async def profile_directory(tmp_path, screen, site):
    site.add_route("/mail", lambda _: build_html_response(USER_PAGE, cookies={"session": COOKIE}))
    site.add_route("POST /beat", lambda _: {})
    with start_own_browser(directory := tmp_path / "profile", screen, site.build_url("/mail")) as process:
        await site.wait_for_requests("POST /beat")
        yield directory
        assert process.poll() is None


async def test_own_browser_is_guarded_in_its_own_tabs_only(start_agent, site, home, profile_directory):
    app, env = NotesApp(site), {"CHROME_USER_DATA_DIR": str(profile_directory)}
    site.add_route("/file", lambda _: build_download("report.csv", "a,b\n"))
    links = "<h1>Links</h1><a href=/file>Export</a> <a href=/notes target=_blank>Notes</a>"
    async with start_agent(args=["--browser", "chrome"], env=env, headless=False) as agent:
        page = await agent.open_url(site.serve_page(links, path="/links"))
        assert site.get_requests("/links")[0].cookies == {"session": COOKIE}
        assert Path((await agent.click(page.find_ref("link", "Export"))).download_path).read_text() == "a,b\n"
        assert "opened tab" in await agent.click(page.find_ref("link", "Notes"))
        assert len(await agent.list_tab_ids()) == 2 and "mail" not in await agent.call_tool("tabs")
        site.add_route("/cached", lambda _: web.Response(text="<h1>Cached</h1>", headers=CACHEABLE_HEADERS))
        for path in ("/cached", "/links"):
            await agent.open_url(site.build_url(path))
        assert 'heading "Cached"' in await agent.open_url("back")

        site.add_route("POST /letters", lambda _: {"address": f"/letters/{40 + len(site.get_requests('/letters'))}"})
        site.add_route("POST /shares", lambda _: {})
        routine = await RoutineClient.start_recording(agent, site.serve_page(CHAINED_WRITES_PAGE, path="/compose"))
        await routine.click("Create")
        await (await routine.draft_and_save()).replay_and_approve()
        assert [request.json["address"] for request in site.get_requests("/shares")] == ["/letters/41", "/letters/42"]

        routine = await app.record_routine(agent)
        app.extra = """<script>$('input').oninput = () => post('/draft', {text: $('input').value});
          onpagehide = () => $('input').value && navigator.sendBeacon('/draft', 'x')</script>"""
        paused = await routine.replay(title="Unapproved")
        await site.wait_for_requests("POST /beat", len(site.get_requests("POST /beat")) + 2)
        await site.evaluate("Object.assign(document.createElement('a'), {href: '/file'}).click()", "/mail")
        await wait_until((profile_directory / "own/report.csv").exists)
        await agent.open_url(site.build_url("/links"))
        assert paused.reason == "unexpected_write" and not site.get_requests("/draft")

        app.extra = ""
        await routine.replay_and_approve(title="Sent")
        app.build_response = lambda: DROP_CONNECTION
        assert (await routine.approve(await routine.replay(title="Once"))).reason == "unconfirmed"

    assert app.saved == ["Sent", "Once"] and list_tab_urls(profile_directory) == [site.build_url("/mail")]
    assert not list(home.glob("sign-in/*.json"))
    assert not [path for path in home.rglob("*") if path.is_file() and COOKIE.encode() in path.read_bytes()]
    assert "has remote debugging on" in run_surefoot("doctor", home=home, env=env).stdout


async def test_kill_closes_the_own_tabs_and_releases_no_held_write(start_agent, site, home, profile_directory):
    page = """<h1>Letter</h1><label>Text <input></label>
      <button onclick="post('/ok').then(() => say('Sent'))">Send</button>
      <script>onpagehide = () => $('input').value == 'Unapproved' && navigator.sendBeacon('/draft', 'x')</script>"""
    async with start_agent(args=["--browser", "chrome"], env={"CHROME_USER_DATA_DIR": str(profile_directory)}) as agent:
        routine = await RoutineClient.start_recording(agent, site.serve_page(page))
        await routine.fill("Text", "Hello")
        await routine.click("Send")
        await routine.draft_and_save(text="Hello")
        assert (await routine.replay(text="Unapproved")).reason == "approval"

        server = find_server_process(home)
        server.suspend()
        await site.wait_for_requests("POST /beat", len(site.get_requests("POST /beat")) + 2)
        server.kill()
        await wait_until(lambda: list_tab_urls(profile_directory) == [site.build_url("/mail")])

    await site.wait_for_requests("POST /beat", len(site.get_requests("POST /beat")) + 2)
    assert not site.get_requests("/draft") and len(site.get_requests("POST /ok")) == 1


async def test_browser_without_remote_debugging_gets_the_setup_steps(start_agent, tmp_path):
    (tmp_path / "DevToolsActivePort").write_text("not a port")
    async with start_agent(args=["--browser", "Chrome"], env={"CHROME_USER_DATA_DIR": str(tmp_path)}) as agent:
        assert "chrome://inspect/#remote-debugging" in await agent.call_tool("navigate", url="http://127.0.0.1:9/")
