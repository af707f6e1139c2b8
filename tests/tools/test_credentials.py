"""Card numbers, API keys and URL passwords are sent to the site, and appear in no reply or file."""

import base64
import io

from aiohttp import web
from PIL import Image

from tests.kit import build_redirect
from tests.kit.command import run_surefoot
from tests.kit.http import DROP_CONNECTION
from tests.kit.routines import RoutineClient


def find_leaks(agent, *values):
    """Return each (location, value) for which a reply, the log or a file in the home contains the value."""
    contents = {"replies": "".join(reply.text for *_, reply in agent.transcript).encode(), "log": agent.log.encode()}
    contents |= {path.name: path.read_bytes() for path in agent.home.rglob("*") if path.is_file()}
    return [(name, value) for name, content in contents.items() for value in values if value.encode() in content]


async def test_key_is_read_and_typed_after_resuming_a_commit_in_another_process(start_agent, site, home):
    keys = [f"{number}c1f9e7a3b8d42c6a0e4f1b7d9c3a5e8" for number in range(10)]
    issued_keys = iter(keys)
    site.add_route(
        "/key", lambda _: f"<h1>Access</h1><label>API key <input readonly value={next(issued_keys)}></label>"
    )
    site.serve_page("<h1>Enable</h1><form method=post action=/enable><button>Submit</button></form>", path="/start")
    site.add_route("POST /enable", lambda _: build_redirect("/hook"))
    site.serve_page(
        "<h1>Hook</h1><form method=post><label>Value <input name=v></label><p><button>Save</button></form>", "/hook"
    )
    site.add_route("POST /hook", lambda _: build_redirect("/thanks"))

    async with start_agent() as agent:
        routine = await RoutineClient.start_recording(agent, site.build_url("/key"))
        await agent.call_tool_or_fail("read", ref=await agent.find_ref("textbox", "API key"), name="key")
        await agent.open_url(site.build_url("/start"))
        await routine.click("Submit")
        await routine.fill("Value", "{{key}}")
        await routine.click("Save")
        await routine.draft_and_save()
        site.add_route("POST /enable", lambda _: DROP_CONNECTION)
        await routine.resume(await routine.approve(await routine.replay()), "abort")
        assert find_leaks(agent, *keys) == []

    async with start_agent() as agent:
        routine.agent = agent
        done = await routine.approve(await routine.resume(await routine.replay(), "happened"))
        assert done.status == "done", done
        run_surefoot("report", done.run_id, "-o", home / "report.html", home=home).check_returncode()
        assert find_leaks(agent, *keys) == []
    assert site.get_requests("POST /hook")[-1].form["v"] == keys[len(site.get_requests("/key")) - 1]


async def test_url_password_becomes_a_named_secret(start_agent, site):
    password = "elm@grove/41"
    expected_header = "Basic " + base64.b64encode(f"ida:{password}".encode()).decode()

    def serve_page(request):
        if request.headers.get("Authorization") != expected_header:
            return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="staff"'})
        return f"<h1>{request.path}</h1><a href=/staff/rota>Rota</a><script>fetch('/ok?from={request.path}')</script>"

    site.add_route("/staff/*", serve_page)
    async with start_agent() as agent:
        refused = await agent.call_tool("navigate", url=site.build_url("/staff/home").replace("//", "//ida:ida@"))
        assert (refused.is_error, "401" in refused) == (True, True), refused
        routine = await RoutineClient.start_recording(
            agent, site.build_url("/staff/home").replace("//", "//ida:elm%40grove%2F41@")
        )
        assert (await site.wait_for_requests("/ok"))[0].query == {"from": "/staff/home"}
        await routine.click("Rota", "link")
        assert "surefoot secret set 127_0_0_1_PASSWORD_2" in await routine.create_draft()
        await routine.test_and_save()
        await agent.call_tool("navigate", url="ida:elm%40grove%2F41@staff.invalid")
        assert find_leaks(agent, "grove") == []

    async with start_agent(env={"SUREFOOT_SECRET_127_0_0_1_PASSWORD_2": f"{site.origin} {password}"}) as agent:
        routine.agent = agent
        assert (await routine.replay()).status == "done"
        other_url = site.other_origin.replace("//", "//ida:{{secret:127_0_0_1_PASSWORD_2}}@")
        assert f"is for {site.origin}" in await agent.call_tool("navigate", url=other_url)
        assert find_leaks(agent, "grove") == []


async def test_masked_text_is_written_back_unchanged_and_masked_in_screenshot(agent, site):
    key = "glpat-" + "7Hq2LmX4vB7nTc1RwY8k"
    field = f"<textarea aria-label=Config style='background: red; width: 400px'>key={key}</textarea>"
    page = await agent.open_url(site.serve_page(field))
    line = page.find_line("textbox", "Config")

    assert (await agent.fill({line.ref: line.value + " debug=1"})).status == "landed"

    assert await site.evaluate("$('textarea').value") == f"key={key} debug=1"
    [png] = (await agent.take_snapshot(picture=True)).images
    assert (255, 0, 0) not in {color for _, color in Image.open(io.BytesIO(png)).convert("RGB").getcolors(100_000)}
    assert find_leaks(agent, key) == []


async def test_card_number_parameter_is_sent_and_approval_shows_last_digits(agent, site, tmp_path):
    cards = ["4000056655665556", "5200 8282 8282 8210", "378282246310005"]
    form = "<form method=post action=/pay><label>Card <input name=card></label><p style='margin-top: 60px'>"
    site.serve_page(f"<h1>Checkout</h1>{form}<button>Pay</button></form>", path="/checkout")
    site.add_route("POST /pay", lambda request: f"<h1>Charged {request.form['card']}</h1><a href=/checkout>Finish</a>")
    routine = await RoutineClient.start_recording(agent, site.build_url("/checkout"))
    await routine.fill("Card", cards[0])
    await routine.click("Pay")
    await routine.click("Finish", "link")
    await routine.create_draft(card=cards[0])
    assert find_leaks(agent, *cards) == []
    await routine.test_and_save()

    paused = await routine.replay(card=cards[1])
    assert "[card-ending-8210]" in paused
    assert (await routine.approve(paused)).status == "done"
    (tmp_path / "cards.csv").write_text(f"card\n{cards[2]}\n")
    run_surefoot("run", routine.name, "--rows", tmp_path / "cards.csv", "--yes", "--headless", home=agent.home)

    assert [request.form["card"] for request in site.get_requests("POST /pay")] == cards
    assert "[card-ending-0005]" in (tmp_path / "cards.results.csv").read_text()
    assert find_leaks(agent, *cards) == []
