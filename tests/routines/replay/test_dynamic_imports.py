"""Attribution of a write when the script that a click imports loads after the click has returned."""

import asyncio
import threading

import pytest
from aiohttp import web

from tests.kit.routines import RoutineClient

PANEL_PAGE = """<h1>Panel</h1><button onclick="say('shown'); {}">Show</button><script>{}</script>"""
LOADERS = {
    "import": "import('/chunk.js')",
    "tag": """new Promise((resolve) => {
      window.loaded = resolve;
      document.head.append(Object.assign(document.createElement('script'), { src: '/chunk.js' }));
    })""",
}


def serve_delayed_script(site, path):
    """Serve a script at `path` only after the returned event is set."""
    release_event = threading.Event()

    async def send_script(_):
        await asyncio.to_thread(release_event.wait, 20)
        return web.Response(text="window.loaded?.()", content_type="text/javascript")

    site.add_route(path, send_script)
    return release_event


async def record_show_click(agent, site, on_click, on_load=""):
    routine = await RoutineClient.start_recording(agent, site.serve_page(PANEL_PAGE.format(on_click, on_load)))
    await routine.click("Show")
    await agent.take_snapshot()  # Signals to the page scripts that the click has ended.
    return routine


@pytest.mark.parametrize("loader", LOADERS)
async def test_write_after_import_by_click_is_attributed_to_click(agent, site, loader):
    chunk_release = serve_delayed_script(site, "/chunk.js")
    routine = await record_show_click(agent, site, f"{LOADERS[loader]}.then(() => post('/ok'))")
    chunk_release.set()
    await site.wait_for_requests("/ok")
    assert "[commit: POST /ok]" in await routine.create_draft()


async def test_poll_with_unknown_cause_is_not_attributed_to_click(agent, site):
    chunk_release = serve_delayed_script(site, "/chunk.js")
    poll_script = "var paused = false; post('/ok');"
    poll_script += "setInterval(() => navigator.locks.request('poll', () => paused || post('/ok')), 100)"
    url = site.serve_page(PANEL_PAGE.format("import('/chunk.js')", poll_script))
    routine = await RoutineClient.start_recording(agent, url)
    await site.wait_for_requests("/ok", len(site.get_requests("/ok")) + 3)
    # A request of unknown cause that falls within the click cannot always be told from the click's own write.
    await site.evaluate("navigator.locks.request('poll', () => paused = true)")
    await routine.click("Show")
    await agent.take_snapshot()
    await site.evaluate("paused = false")
    chunk_release.set()
    await site.wait_for_requests("/ok", len(site.get_requests("/ok")) + 4)
    assert "commit" not in await routine.create_draft()


async def test_write_after_import_by_page_is_not_attributed_to_click(agent, site):
    chunk_release, page_script_release = serve_delayed_script(site, "/chunk.js"), serve_delayed_script(site, "/own.js")
    load_script = "onload = () => import('/own.js').then(() => post('/ok'))"
    routine = await record_show_click(agent, site, "import('/chunk.js').then(() => fetch('/ran'))", load_script)
    chunk_release.set()
    await site.wait_for_requests("/ran")
    page_script_release.set()
    await site.wait_for_requests("/ok")
    assert "commit" not in await routine.create_draft()
