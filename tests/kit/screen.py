"""A virtual X display, with mouse and keyboard input that simulates the user."""

import asyncio
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import pytest

CENTER_SCRIPT = "(({{x, y, width, height}}) => [x + width / 2, y + height / 2])(({element}).getBoundingClientRect())"


class Screen:
    def __init__(self, display):
        self.env = {"DISPLAY": display}
        self._viewport_origin = None

    async def run_xdotool(self, *arguments):
        process = await asyncio.create_subprocess_exec("xdotool", *map(str, arguments), env=os.environ | self.env)
        assert await process.wait() == 0

    async def answer_window(self, title_pattern, *keys):
        """Wait for the window, and press `keys` in it. It ignores keys until it has handled the focus event."""
        search = ["search", "--sync", "--onlyvisible", "--name", title_pattern]
        async with asyncio.timeout(30):
            while True:
                with suppress(AssertionError):  # the search fails if another window is destroyed during it
                    await self.run_xdotool(
                        *search, "mousemove", "--window", "%1", 5, 300, "windowfocus", "--sync", "%1"
                    )
                    break
        await self.run_xdotool("key", "--delay", 50, *["shift"] * 20, *keys)

    async def click(self, site, selector, path=None, *, press=True):
        await self._click(site, f"$({selector!r})", path, press=press)

    async def hand_back(self, site, path=None):
        """Click the Hand back button by its viewport position, since it is in a closed shadow root."""
        await wait_until(site, "!!$('surefoot-banner')", path)
        button_expression = (
            "{getBoundingClientRect: () => ({x: innerWidth - 85, y: innerHeight - 42, width: 0, height: 0})}"
        )
        await self._click(site, button_expression, path)

    async def _click(self, site, element, path, *, press=True):
        x, y = await site.evaluate(CENTER_SCRIPT.format(element=element), path)
        self._viewport_origin = self._viewport_origin or await self._find_viewport_origin(site, path)
        await self.run_xdotool(
            "mousemove",
            round(self._viewport_origin[0] + x),
            round(self._viewport_origin[1] + y),
            *(["click", 1] if press else []),
        )
        if not press:
            await wait_until(site, f"({element}).matches(':hover')", path)

    async def _find_viewport_origin(self, site, path):
        """Return the screen coordinates of the viewport's top left corner."""
        await site.evaluate("window.pointer = null; onmousemove = (e) => (pointer = [e.clientX, e.clientY]); 0", path)
        for attempt in range(500):  # Retry until the window is mapped and the page reports the pointer position.
            await self.run_xdotool("mousemove", 600 + attempt % 2, 500)
            if pointer := await site.evaluate("pointer", path):
                return 600 - pointer[0], 500 - pointer[1]
        raise AssertionError(f"The page at path={path!r} received no mousemove event in 500 attempts")


async def wait_until(site, condition, path=None):
    async with asyncio.timeout(20):
        while not await site.evaluate(condition, path):
            await asyncio.sleep(0.02)


@contextmanager
def start_virtual_screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield Screen(f":{server.stdout.readline().strip()}")
        finally:
            server.terminate()
