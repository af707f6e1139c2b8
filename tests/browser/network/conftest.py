"""Fixtures for a browser that sends writes to local HTTP/1.1 and HTTP/2 servers."""

import asyncio
import base64
import hashlib
import shlex
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from surefoot.browser.browser import Browser
from surefoot.browser.executable import find_browser
from surefoot.core.settings import Settings
from surefoot.core.storage.vault import Vault


class Client:
    """A browser that applies the `once` decision to every write and queues the interceptor's responses."""

    def __init__(self, settings, origins):
        self._count_origin = origins["http1"]
        self.responses = asyncio.Queue()
        self.browser = Browser(settings, Vault(settings), self.decide_request)
        self.page = None

    async def decide_request(self, request):
        if request.method == "GET":
            return "pass"
        request.on_response = self.responses.put_nowait
        return "once"

    async def get_response(self):
        return await asyncio.wait_for(self.responses.get(), 15)

    async def get_write_count(self, write_id):
        return int(await (await self.page.request.get(f"{self._count_origin}/count?id={write_id}")).text())


@asynccontextmanager
async def start_client(home, origins, **options):
    client = Client(Settings(home=home, headless=True, **options), origins)
    try:
        client.page = (await client.browser.get_current_tab()).page
        yield client
    finally:
        await client.browser.close()


@pytest.fixture(scope="package")
def tls_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=127.0.0.1"
    subprocess.run(command.split(), cwd=directory, check=True, capture_output=True)
    return directory


@pytest.fixture(scope="package")
def origins(tls_directory):
    """The origins of server.cjs, by protocol."""
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    command = ["node", Path(__file__).with_name("server.cjs"), "key.pem", "certificate.pem"]
    with subprocess.Popen(command, cwd=tls_directory, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield dict(zip(["http1", "http2"], process.stdout.readline().split(), strict=True))
        finally:
            process.kill()


@pytest.fixture(scope="package")
def browser_path(tls_directory):
    """A launcher for the default browser that trusts the server's key."""
    command = "openssl pkey -in key.pem -pubout -outform der"
    public_key = subprocess.check_output(command.split(), cwd=tls_directory)
    flag = "--ignore-certificate-errors-spki-list=" + base64.b64encode(hashlib.sha256(public_key).digest()).decode()
    launcher = tls_directory / "browser"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(str(find_browser(Settings())))} {flag} "$@"\n')
    launcher.chmod(0o755)
    return launcher


@pytest.fixture(scope="package")
async def client(tmp_path_factory, origins, browser_path):
    async with start_client(tmp_path_factory.mktemp("home"), origins, browser_path=browser_path) as client:
        yield client
