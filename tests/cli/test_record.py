"""`surefoot record`, with a real mouse and keyboard."""

import asyncio
import json
from contextlib import asynccontextmanager

from tests.kit import build_redirect
from tests.kit.agent import build_server_environment
from tests.kit.command import SUREFOOT_COMMAND
from tests.kit.routines import DESCRIPTION
from tests.kit.screen import wait_until
from tests.kit.tasks import list_differences

HOME_PAGE = """<style>nav div { display: none; position: absolute } nav:hover div { display: block }</style>
<h1>Orders</h1><button id="dead">Help</button>
<nav style="width: 200px"><a id="menu" href="#">Create</a><div><a id="new" href="/new">New order</a></div></nav>"""
ORDER_FORM = """<h1>New order</h1><form method="post" action="/orders">
<p><label>Customer <input name="customer"></label>
<p><label>Note <input name="note" onchange="post('/ok')"></label>
<p><label>Speed <select name="speed"><option>Slow<option>Fast</select></label>
<p><label id="gift"><input type="checkbox" name="gift"> Gift</label>
<p><button onclick="return confirm('Order now?')">Absenden</button></form>"""


@asynccontextmanager
async def start_recorder(screen, home, url, *params):
    options = ["--name", "by-hand", "--description", DESCRIPTION, *(f"--param={param}" for param in params)]
    process = await asyncio.create_subprocess_exec(
        *SUREFOOT_COMMAND,
        "record",
        url,
        *options,
        env=build_server_environment(home, screen.env),
        stdin=asyncio.subprocess.DEVNULL,
    )
    try:
        yield
        assert await asyncio.wait_for(process.wait(), 40) == 0
    finally:
        if process.returncode is None:
            process.terminate()


def load_saved_steps(home):
    return json.loads((home / "routines/by-hand/v1.json").read_text())["steps"]


async def press_key_until(screen, key, is_done):
    """Press `key` until `is_done()`. A page cannot detect a native dialog, which ignores keys just after it opens."""
    async with asyncio.timeout(20):
        while not is_done():
            await screen.run_xdotool("key", key)
            await asyncio.sleep(0.3)


async def test_manually_recorded_task_replays_with_other_parameters(start_agent, screen, site, home):
    site.serve_page(ORDER_FORM, path="/new")
    site.serve_page("<h1>Thank you</h1>", path="/done")
    site.add_route("POST /orders", lambda request: build_redirect("/done"))
    async with start_recorder(screen, home, site.serve_page(HOME_PAGE, path="/start"), "customer=Northwind"):
        await wait_until(site, "!!$('surefoot-banner')", "/start")
        for selector in ("#dead", "#menu", "#new"):
            await screen.click(site, selector, "/start", press=selector != "#menu")
        await screen.click(site, "[name=customer]", "/new")
        await screen.run_xdotool("type", "Northwinx\bd\tring twice\tF")
        await screen.click(site, "#gift", "/new")
        await screen.click(site, "button", "/new")
        await screen.run_xdotool("mousemove", 640, 150)
        await press_key_until(screen, "Return", lambda: site.get_requests("POST /orders"))
        await screen.hand_back(site, "/done")

    steps = load_saved_steps(home)
    assert [(step["action"], step.get("value"), step.get("needs_approval", False)) for step in steps[1:]] == [
        ("hover", None, False),
        ("click", None, False),
        ("fill", "{{customer}}", False),
        ("fill", "ring twice", True),
        ("fill", "Fast", False),
        ("fill", "true", False),
        ("click", None, True),
        ("dialog", "accept", True),
    ]
    async with start_agent() as agent:
        paused = await agent.call_tool("routine_replay", name="by-hand", params={"customer": "Contoso"})
        assert "no baseline" not in paused and list_differences(paused) == []
        assert (await agent.call_tool("routine_approve", run=paused.run_id, all=True)).status == "done"
    assert [request.form for request in site.get_requests("POST /orders")] == [
        {"customer": name, "note": "ring twice", "speed": "Fast", "gift": "on"} for name in ("Northwind", "Contoso")
    ]


async def test_typed_password_is_saved_as_named_secret(screen, site, home):
    form = """<h1>Sign in</h1><form method="post" action="/session"><input name="user" aria-label="User">
    <input name="password" type="password" aria-label="Password"><button>Sign in</button></form>"""
    site.add_route("POST /session", lambda request: build_redirect("/inside"))
    site.serve_page("<h1>Inside</h1>", path="/inside")
    async with start_recorder(screen, home, site.serve_page(form, path="/door")):
        await wait_until(site, "!!$('surefoot-banner')", "/door")
        await screen.click(site, "input", "/door")
        await screen.run_xdotool("type", "clerk\tcanary-by-hand\n")
        await screen.hand_back(site, "/inside")

    assert [(step["value"], step["is_sign_in"]) for step in load_saved_steps(home)[1:]] == [
        ("clerk", True),
        ("{{secret:127_0_0_1_PASSWORD}}", True),
        ("Enter", True),
    ]
    assert [path for path in home.rglob("*") if path.is_file() and b"canary-by-hand" in path.read_bytes()] == []
