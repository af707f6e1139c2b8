"""A routine recorded in one browser binary replays in another, whose font hinting differs."""

import shutil

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from tests.kit.routines import RoutineClient

BINARIES = ["chromium", "chromium-headless-shell"]
PAGE = """<body style="margin: 60px">Export the weekly report<br>Limit 10 rows
  <button onclick="say('Exported')">Start export</button> <b style="background: green; color: white">DRAFT</b>
  <div style="height: 20px"></div>"""
RESTYLED_PAGE = PAGE + "<style>button { background: #e9e9ed; border: 1px solid #8f8f9d; border-radius: 4px }</style>"
CHANGED_PAGES = {
    "digit": PAGE.replace("10", "70"),
    "word": PAGE.replace("weekly", "yearly"),
    "badge": PAGE.replace("green", "red"),
    "button": PAGE + "<style>button { background: crimson; color: white }</style>",
    "painted warning": PAGE + "<style>div::after { content: 'This erases the source data'; color: #777 }</style>",
}

pytestmark = pytest.mark.skipif(not all(map(shutil.which, BINARIES)), reason=f"needs {BINARIES}")


def convert_screenshots_to_format_1(home):
    paths = list((home / "routines").rglob("*.png"))
    assert paths
    for path in paths:
        image, metadata = Image.open(path).copy(), PngInfo()
        for key in ("surefoot", "view", "neighbours"):
            metadata.add_text(key, image.info[key])
        image.save(path, pnginfo=metadata)


async def get_pause_reason(routine, site, page):
    site.serve_page(page)
    reply = await routine.replay()
    if reply.status == "done":
        return None
    await routine.resume(reply, "abort")
    return reply.reason


@pytest.mark.parametrize(("recording_binary", "replay_binary"), [BINARIES, BINARIES[::-1]])
async def test_other_binary_pauses_only_on_real_changes(start_agent, site, home, recording_binary, replay_binary):
    async with start_agent(env={"SUREFOOT_BROWSER_PATH": recording_binary}) as agent:
        routine = await RoutineClient.start_recording(agent, site.serve_page(PAGE))
        await routine.click("Start export")
        await routine.draft_and_save()
    async with start_agent(env={"SUREFOOT_BROWSER_PATH": replay_binary}) as routine.agent:
        assert [await get_pause_reason(routine, site, page) for page in (PAGE, RESTYLED_PAGE)] == [None, None]
        reasons = {name: await get_pause_reason(routine, site, page) for name, page in CHANGED_PAGES.items()}
        assert reasons == dict.fromkeys(CHANGED_PAGES, "picture")
        convert_screenshots_to_format_1(home)
        assert await get_pause_reason(routine, site, PAGE) is None
        assert await get_pause_reason(routine, site, CHANGED_PAGES["painted warning"]) == "picture"
