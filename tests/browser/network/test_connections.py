"""A write reaches the server once, whatever happens to its connection. The server's count is the ground truth."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from uuid import uuid4

import pytest
from playwright.async_api import async_playwright

from surefoot.browser.network.interceptor import POSSIBLY_RESENT
from tests.browser.network.conftest import start_client
from tests.kit.remote_browser import start_playwright_server

SENDERS = {
    "fetch": "url => { fetch(url, {method: 'POST', body: 'a'}).catch(() => {}) }",
    "xhr": "url => { const xhr = new XMLHttpRequest(); xhr.open('DELETE', url); xhr.send() }",
    "form": """url => {
      document.body.innerHTML = `<form method=post action=${url} target=result></form><iframe name=result></iframe>`;
      document.forms[0].submit() }""",
    "worker": """url => { new Worker(URL.createObjectURL(
      new Blob([`fetch('${location.origin}${url}', {method: 'POST'}).catch(() => {})`]))) }""",
}
OPEN_CONNECTIONS = """async () => {
  window.events = new EventSource('/events');
  window.streamErrorCount = 0;
  events.onerror = () => streamErrorCount++;
  await new Promise(resolve => events.onmessage = resolve);
  await Promise.all([1, 2, 3].map(index => fetch(`/slow?delay=1${index}`).then(response => response.text())));
}"""
parametrize_protocol = pytest.mark.parametrize("protocol", ["http1", "http2"])


@contextmanager
def start_debuggable_browser(browser_path, profile_directory):
    """Yield the CDP endpoint of a browser that Surefoot did not launch."""
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-port=0"]
    command = [browser_path, *flags, f"--user-data-dir={profile_directory}", "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(line.split()[-1] for line in process.stderr if line.startswith("DevTools listening"))
        finally:
            process.terminate()
            process.communicate()


async def send_write(client, origin, path, sender="fetch"):
    """Send a write from a page with idle connections and an open stream. Return (response, server's write count)."""
    await client.page.goto(origin)
    await client.page.evaluate(OPEN_CONNECTIONS)
    write_id = uuid4().hex
    await client.page.evaluate(SENDERS[sender], f"{path}?id={write_id}")
    return await client.get_response(), await client.get_write_count(write_id)


@parametrize_protocol
@pytest.mark.parametrize("sender", SENDERS)
@pytest.mark.parametrize("path", ["/drop", "/redirect"])
async def test_write_is_sent_once_when_connection_drops(client, origins, protocol, sender, path):
    response, write_count = await send_write(client, origins[protocol], path, sender)
    assert write_count == 1 and response.error
    assert await client.page.evaluate("streamErrorCount") == 0


@parametrize_protocol
async def test_write_is_sent_once_when_status_is_408(client, origins, protocol):
    response, write_count = await send_write(client, origins[protocol], "/timeout")
    assert (response.status, write_count) == (408, 1)


@parametrize_protocol
async def test_write_does_not_use_preconnected_socket(client, origins, protocol):
    origin, write_id = origins[protocol], uuid4().hex
    await client.page.goto(origins["http1" if protocol == "http2" else "http2"])
    await client.browser.interceptor.can_prevent_resends()
    await client.page.evaluate("url => { document.head.innerHTML = `<link rel=preconnect href=${url}>` }", origin)
    await client.page.evaluate("fetch('/slow?delay=100')")
    await client.page.evaluate(SENDERS["form"], f"{origin}/drop?id={write_id}")
    assert (await client.get_response()).error
    assert await client.get_write_count(write_id) == 1


@parametrize_protocol
async def test_concurrent_writes_are_sent_once_and_abort_no_reads(client, origins, protocol):
    await client.page.goto(origins[protocol])
    write_ids = [uuid4().hex for _ in range(8)]
    await client.page.evaluate(
        """async writeIds => {
          let isWriting = true;
          const poll = async delay => { while (isWriting) await (await fetch(`/slow?delay=${delay}`)).text() };
          const polls = [0, 1, 20].map(poll);
          await Promise.allSettled(writeIds.map(id => fetch(`/timeout?id=${id}`, {method: 'POST'})));
          isWriting = false;
          await Promise.all(polls);
        }""",
        write_ids,
    )
    assert [(await client.get_response()).status for _ in write_ids] == [408] * 8
    assert [await client.get_write_count(write_id) for write_id in write_ids] == [1] * 8


async def test_writes_are_sent_once_while_images_load(client, origins):
    await client.page.goto(origins["http1"])
    (await client.browser.get_current_tab()).reset_events()  # as at the start of each action
    await client.page.evaluate("fetch('/')")
    write_ids = [uuid4().hex for _ in range(8)]
    await client.page.evaluate(
        """async writeIds => {
          let imageCount = 0, isWriting = true;
          const loadImage = () => {
            if (isWriting) Object.assign(new Image(), {onerror: loadImage, src: `/slow?delay=2&index=${imageCount++}`});
          };
          for (let index = 0; index < 3; index++) loadImage();
          for (const id of writeIds) await fetch(`/timeout?id=${id}`, {method: 'POST'});
          isWriting = false;
        }""",
        write_ids,
    )
    assert [(await client.get_response()).status for _ in write_ids] == [408] * 8
    assert [await client.get_write_count(write_id) for write_id in write_ids] == [1] * 8


async def test_write_keeps_websocket_open_and_adds_no_tab(client, site):
    await client.page.goto(site.serve_page("<h1>Chat</h1>", probe=False))
    echo = await client.page.evaluate("""async () => {
      const socket = new WebSocket('/ws');
      await new Promise(resolve => socket.onopen = resolve);
      await fetch('/messages', {method: 'POST'});
      socket.send('still open');
      return new Promise(resolve => socket.onmessage = socket.onclose = event => resolve(event.data));
    }""")
    await client.get_response()
    assert echo == "still open" and len(client.browser.tabs) == len(client.page.context.pages) == 1


@parametrize_protocol
@pytest.mark.parametrize("sender", ["fetch", "worker"])
async def test_body_of_unknown_length_is_reported(client, origins, protocol, sender):
    response, _ = await send_write(client, origins[protocol], "/chunked", sender)
    assert json.loads(response.body) == {"saved": False}


async def test_body_is_reported_when_page_navigates_at_once(client, origins):
    await client.page.goto(origins["http1"])
    await client.page.evaluate("() => { fetch('/chunked', {method: 'POST'}).then(() => location = '/next') }")
    assert json.loads((await client.get_response()).body) == {"saved": False}
    await client.page.wait_for_url("**/next")


async def test_json_stream_reaches_page_before_it_ends(client, origins):
    await client.page.goto(origins["http1"])
    first_chunk = await client.page.evaluate("""async () => {
      const response = await fetch('/stream', {method: 'POST', signal: AbortSignal.timeout(10000)});
      return new TextDecoder().decode((await response.body.getReader().read()).value);
    }""")
    response = await client.get_response()
    assert (first_chunk, response.status, response.is_body_incomplete) == ('{"saved":', 200, True)


async def test_write_is_sent_once_on_playwright_server(home, origins, browser_path, monkeypatch):
    monkeypatch.setenv("SUREFOOT_BROWSER_PATH", str(browser_path))
    with start_playwright_server() as remote:
        async with start_client(home, origins, browser=remote.url) as client:
            assert [(await send_write(client, origin, "/drop"))[1] for origin in origins.values()] == [1, 1]


async def test_write_is_sent_once_on_attached_browser_and_profile_is_unchanged(home, tmp_path, origins, browser_path):
    with start_debuggable_browser(browser_path, tmp_path) as endpoint:
        async with start_client(home, origins, browser=endpoint) as client:
            assert [(await send_write(client, origin, "/drop"))[1] for origin in origins.values()] == [1, 1]
    assert "ca_platform_integration" not in (tmp_path / "Default/Preferences").read_text()


async def test_write_is_sent_once_beside_a_stream_of_the_users_own_tab(
    home, tmp_path, origins, browser_path, monkeypatch
):
    monkeypatch.setenv("CHROME_USER_DATA_DIR", str(tmp_path))
    with start_debuggable_browser(browser_path, tmp_path) as endpoint:
        async with async_playwright() as playwright, start_client(home, origins, browser="chrome") as client:
            user_page = await (await playwright.chromium.connect_over_cdp(endpoint)).contexts[0].new_page()
            for origin in origins.values():
                await user_page.goto(origin)
                await user_page.evaluate(OPEN_CONNECTIONS)
                assert (await send_write(client, origin, "/drop"))[1] == 1
                response, write_count = await send_write(client, origin, "/accept")
                assert (response.status, write_count, await user_page.evaluate("streamErrorCount")) == (200, 1, 0)
    preferences = json.loads((tmp_path / "Default/Preferences").read_text())
    assert preferences["certificates"] == {"ca_platform_integration_enabled": True}


@pytest.mark.skipif(not shutil.which("chromium-headless-shell"), reason="chromium-headless-shell is not installed")
async def test_headless_shell_reports_resend_that_it_cannot_prevent(home, origins):
    async with start_client(home, origins, browser_path="chromium-headless-shell") as client:
        assert not await client.browser.interceptor.can_prevent_resends()
        assert len(client.page.context.pages) == 1
        for sender in SENDERS:
            response, write_count = await send_write(client, origins["http1"], "/drop-first", sender)
            assert (response.error, write_count) == (POSSIBLY_RESENT, 2)
            assert (await send_write(client, origins["http1"], "/timeout", sender))[0].error == POSSIBLY_RESENT
        # A trace can miss a request's start, and one attempt then cannot be shown. Most are.
        for path in ("/accept", "/see-other"):
            responses = [(await send_write(client, origins["http1"], path, sender))[0] for sender in SENDERS]
            outcomes = [response.error or response.status for response in responses]
            assert set(outcomes) <= {200, POSSIBLY_RESENT} and outcomes.count(200) > len(SENDERS) / 2
