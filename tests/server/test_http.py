"""`serve --http`: authentication and isolation of clients."""

import re
import subprocess
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import BearerAuth

from tests.kit import LEGACY_PROTOCOL, MODERN_PROTOCOL, Agent
from tests.kit.agent import build_server_environment
from tests.kit.command import SUREFOOT_COMMAND, run_surefoot

INITIALIZE_REQUEST = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    command = [*SUREFOOT_COMMAND, "serve", "--headless", "--http", "0"]
    with subprocess.Popen(command, env=build_server_environment(home), stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127.0.0.1:\d+/mcp", process.stderr.readline())[0]
            assert (home / "http-token").stat().st_mode & 0o077 == 0
            yield url, (home / "http-token").read_text()
        finally:
            process.terminate()


@asynccontextmanager
async def connect_agent(url, token, protocol_version):
    async with Client(url, auth=BearerAuth(token), mode=protocol_version) as client:
        yield Agent(client, None, None)


@pytest.mark.parametrize(
    ("headers", "expected_status"),
    [
        ({}, 200),
        ({"authorization": ""}, 401),
        ({"authorization": "Bearer wrong"}, 401),
        ({"origin": "https://example.com"}, 403),
        ({"host": "example.com"}, 421),
    ],
)
def test_request_requires_token_and_local_origin(server, headers, expected_status):
    url, token = server
    default_headers = {"authorization": f"Bearer {token}", "accept": "application/json, text/event-stream"}
    assert (
        httpx2.post(url, json=INITIALIZE_REQUEST, headers=default_headers | headers, trust_env=False).status_code
        == expected_status
    )


@pytest.mark.parametrize("protocol_version", [LEGACY_PROTOCOL, MODERN_PROTOCOL])
async def test_clients_have_separate_tabs(server, site, protocol_version):
    async with (
        connect_agent(*server, protocol_version) as first_agent,
        connect_agent(*server, protocol_version) as second_agent,
    ):
        page = await first_agent.open_url(
            site.serve_page("""<button onclick="hit(); say('Saved')">Save</button>""", path="/one")
        )
        await second_agent.open_url(site.serve_page("<h1>Two</h1>", path="/two"))
        assert (await second_agent.click(page.find_ref("button", "Save"))).is_error
        assert "/one" not in await second_agent.call_tool_or_fail("tabs")
        assert (await first_agent.click(page.find_ref("button", "Save"))).status == "landed"
        assert await site.evaluate("hits", path="/one") == ["hit"]


async def test_named_client_keeps_its_tab_after_reconnecting(server, site):
    url, token = server
    async with connect_agent(f"{url}?client=nightly", token, MODERN_PROTOCOL) as agent:
        await agent.open_url(site.serve_page("<h1>Kept</h1>"))
    async with connect_agent(f"{url}?client=nightly", token, MODERN_PROTOCOL) as agent:
        assert (await agent.take_snapshot()).find_lines("heading", "Kept")


def test_error_names_port_that_is_in_use(server, home):
    port = httpx2.URL(server[0]).port
    result = run_surefoot("serve", "--http", port, home=home)
    assert (result.returncode, f"Port {port}" in result.stderr) == (2, True)
