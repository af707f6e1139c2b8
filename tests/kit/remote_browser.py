"""A Playwright server on loopback, as a remote browser that can be killed."""

import json
import subprocess
import sys
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

import psutil

from surefoot.browser.executable import find_browser
from surefoot.core import settings


class PlaywrightServer:
    def __init__(self, process, url):
        self.url = url
        self._process = process

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            server = psutil.Process(self._process.pid)
            for process in [server, *server.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


@contextmanager
def start_playwright_server():
    """Run a Playwright server with the local browser. It accepts a client's `executablePath` only with `--unsafe`."""
    command = [sys.executable, "-m", "playwright", "run-server", "--host", "127.0.0.1", "--port", "0", "--unsafe"]
    options = json.dumps({"executablePath": str(find_browser(settings.load_settings(headless=True)))})
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        remote = PlaywrightServer(process, "")
        try:
            remote.url = process.stdout.readline().split()[-1] + "?" + urlencode({"launch-options": options})
            yield remote
        finally:
            remote.kill()
