"""Replay optimizations skip work without hiding a change."""

import asyncio
import io
import json
import threading

import pytest
from aiohttp import web
from PIL import Image

from tests.kit import build_status_response
from tests.kit.routines import RoutineClient

SEND_PAGE = """<style>#mark { display: inline-block; width: 70px; height: 24px }</style><h1>Tasks</h1>
  <p style="margin-top: 90px"><button onclick="{}">Send</button> <span id=mark></span>"""


def build_page(script, extra_html=""):
    return SEND_PAGE.replace("{}", script) + extra_html


async def save_send_routine(agent, site, script, extra_html=""):
    routine = await RoutineClient.start_recording(agent, site.serve_page(build_page(script, extra_html)))
    await routine.click("Send")
    return await routine.draft_and_save()


def load_last_effect(routine):
    return json.loads((routine.agent.home / "routines" / routine.name / "v1.json").read_text())["steps"][-1]["effect"]


@pytest.mark.parametrize(
    "change_script",
    [
        "mark.style.background = 'red'",
        "[...document.styleSheets].at(-1).insertRule('#mark { background: red }')",
        "void mark.animate({ background: ['red', 'red'] }, { duration: 1, fill: 'forwards' })",
    ],
)
async def test_style_change_during_approval_pause_fails_screenshot_check(agent, site, change_script):
    routine = await save_send_routine(agent, site, "post('/ok')")
    site.requests.clear()
    paused = await routine.replay()
    await site.evaluate(change_script)
    assert (await routine.approve(paused)).reason == "picture" and site.writes == []


async def test_image_loaded_during_approval_pause_fails_screenshot_check(agent, site):
    Image.new("RGB", (70, 24), "red").save(red_png := io.BytesIO(), "png")
    checkbox_html = (
        "<label><input type=checkbox> Urgent</label><style>:has(:checked) #mark { background: url(/red) }</style>"
    )
    site.add_route("/red", lambda _: build_status_response(404))
    routine = await RoutineClient.start_recording(agent, site.serve_page(build_page("post('/ok')", checkbox_html)))
    await routine.fill("Urgent", True, "checkbox")
    await routine.click("Send")
    await routine.draft_and_save()
    site.requests.clear()
    release_event = threading.Event()

    async def send_delayed_image(_):
        await asyncio.to_thread(release_event.wait, 20)
        return web.Response(body=red_png.getvalue(), content_type="image/png")

    site.add_route("/red", send_delayed_image)
    paused = await routine.replay()
    release_event.set()
    for _ in range(200):  # Poll with screenshots, because an evaluated script would count as a page change.
        screenshot = Image.open(io.BytesIO((await agent.call_tool("snapshot", picture=True)).images[0])).convert("RGB")
        if (255, 0, 0) in [color for _, color in screenshot.getcolors(100_000)]:
            break
    assert (await routine.approve(paused)).reason == "picture" and site.writes == []


async def test_error_after_minimum_spinner_duration_is_detected(agent, site):
    site.add_route("/job", lambda _: {"stage": 1})
    promise_script = "Promise.all([post('/job').then(r => r.json()), new Promise(done => setTimeout(done, 400))])"
    routine = await save_send_routine(
        agent, site, promise_script + ".then(([job]) => job.stage > 1 && say('Not saved', 'alert'))"
    )
    site.add_route("/job", lambda _: {"stage": 7})
    assert (await routine.approve(await routine.replay())).reason == "unconfirmed"


TOAST_SCRIPT = "post('/ok').then(() => { const note = say('Saved'); setTimeout(() => note.remove(), 1200); MORE })"


async def test_recorded_toast_timer_does_not_exempt_other_timer(agent, site):
    routine = await save_send_routine(agent, site, TOAST_SCRIPT.replace("MORE", ""))
    assert load_last_effect(routine)["toast_delay"] == 1.2
    site.serve_page(build_page(TOAST_SCRIPT.replace("MORE", "setTimeout(() => post('/publish'), 1200)")))
    assert (await routine.approve(await routine.replay())).status == "paused" and not site.get_requests("/publish")


async def test_timer_without_recorded_effect_is_still_awaited(agent, site):
    site.add_route("/job", lambda _: {"stage": 1})
    timer_script = "say('Saved'); setTimeout(() => job.stage > 1 && post('/publish'), 1200)"
    routine = await save_send_routine(
        agent, site, f"post('/job').then(r => r.json()).then(job => {{ {timer_script} }})"
    )
    site.add_route("/job", lambda _: {"stage": 7})
    assert (await routine.approve(await routine.replay())).status == "paused" and not site.get_requests("/publish")


async def test_immediate_draft_includes_write_of_trailing_timer(agent, site):
    site.add_route("/publish", lambda _: build_status_response(200))
    routine = await save_send_routine(agent, site, "post('/ok'); setTimeout(() => post('/publish'), 1200)")
    site.requests.clear()
    await routine.replay_and_approve()
    assert [write.path for write in site.writes] == ["/ok", "/publish"]


@pytest.mark.parametrize("rule_accessor", ["", ".cssRules[0]"])
async def test_class_change_is_effect_only_after_matching_css_rule_is_inserted(agent, site, rule_accessor):
    await agent.open_url(site.serve_page(build_page("mark.classList.toggle('lit')", "<style>@media screen {}</style>")))
    button = await agent.find_ref("button", "Send")
    assert (await agent.click(button)).status == "no_effect"
    await site.evaluate(f"[...document.styleSheets].at(-1){rule_accessor}.insertRule('.lit {{ background: gold }}')")
    assert (await agent.click(button)).status == "landed"


@pytest.mark.parametrize("delay_expression", ["new Promise(done => setTimeout(done, 100))", "import(`/part?${n}`)"])
async def test_input_waits_until_slow_app_has_started(agent, site, delay_expression):
    async def send_module(_):
        await asyncio.sleep(0.1)
        return web.Response(text="export {}", content_type="text/javascript")

    site.add_route("/part", send_module)
    slow_start_page = f"""<h1>Tasks</h1><p id=bar></p><p id=parts></p><script>(async () => {{
      await new Promise(done => setTimeout(done, 700));
      for (let n = 0; n < 8; n++) await new Promise(done => setTimeout(done));
      bar.innerHTML = '<a href="#" id=more>More</a>';
      for (let n = 0; n < 3; n++) {{ await {delay_expression}; parts.append(document.createElement('span')) }}
      more.onclick = () => {{ hit(); say('Three tasks') }}; parts.append('Ready') }})()</script>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(slow_start_page))
    await routine.act("wait", value="Ready")
    await routine.click("More", "link")
    await routine.create_draft()
    await routine.edit_draft("remove", [2])
    await routine.test_and_save()
    assert (await routine.replay()).status == "done"
    assert await site.evaluate("hits") == ["hit"]


async def test_click_is_not_dispatched_when_url_changes_after_page_check(agent, site):
    link = """<h1>Tasks</h1><a href=# onclick="hit(); say('Three tasks'); return false">More</a>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(link))
    await routine.click("More", "link")
    await routine.draft_and_save()
    site.serve_page(
        f"{link}<script>document.links[0].onmousemove = () => history.replaceState(null, '', '/other')</script>"
    )
    assert (await routine.replay()).reason == "page"
    assert await site.evaluate("hits") == []
