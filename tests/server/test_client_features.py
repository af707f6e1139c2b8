"""What a client gets besides the browser's tools: routines as tools, prompts, links and annotations."""

import json

import pytest
from mcp.shared.exceptions import MCPError

from surefoot.core.list_locators import Extraction, FieldLocator
from surefoot.routines.schema.routine import Parameter, Routine, Step
from surefoot.tools.routine_tools import describe_tool
from tests.kit import LEGACY_PROTOCOL, MODERN_PROTOCOL, build_download
from tests.kit.command import run_surefoot
from tests.kit.routines import RoutineClient

EXPENSE_FORM = """<h1>Expense</h1><form method=post action=/expenses><p><label>Day <input name=day></label>
  <p><label>Amount <input name=amount></label><p style=margin-top:60px><button>{caption}</button></form>"""
NOISY_CANVAS = """<canvas width=1280 height=720></canvas><script>
  const context = $('canvas').getContext('2d'), image = context.createImageData(1280, 720);
  image.data.set(image.data.map((_, index) => index % 4 == 3 ? 255 : 256 * Math.random()));
  context.putImageData(image, 0, 0);
  </script>"""


@pytest.mark.parametrize("protocol_version", [LEGACY_PROTOCOL, MODERN_PROTOCOL])
async def test_routine_is_a_typed_tool_without_the_browser(agent, site, start_agent, protocol_version):
    site.add_route("POST /expenses", lambda _: "<h1>Expense filed</h1><label>Number <input readonly value=A-7></label>")
    routine = await RoutineClient.start_recording(agent, site.serve_page(EXPENSE_FORM.format(caption="Submit")))
    await routine.fill("Day", "24.03.2027")
    await routine.fill("Amount", "12,50")
    await routine.click("Submit")
    await agent.call_tool_or_fail("read", ref=await agent.find_ref("textbox", "Number"), name="number")
    await routine.draft_and_save(day="24.03.2027", amount="12,50")
    site.serve_page(EXPENSE_FORM.format(caption="Submit expense"))

    async with start_agent(
        home=agent.home, args=["--routines", routine.name], protocol_version=protocol_version
    ) as client:
        tool, *others = (await client.client.list_tools()).tools
        assert [other.name for other in others] == ["routine_resume", "routine_approve", "ask_user"]
        assert tool.input_schema["properties"]["day"]["format"] == "date"
        assert tool.input_schema["required"] == ["day", "amount"] and tool.annotations.destructive_hint
        assert "There is no tool" in await client.call_tool("navigate", url=site.origin)
        assert "Missing parameter amount" in await client.call_tool(routine.name, day="2027-04-01")
        assert "takes one value" in await client.call_tool(routine.name, day=["2027-04-01"], amount=1)
        assert "routine_replay" not in await client.call_tool("routine_resume", run="r1")

        paused = await client.call_tool(routine.name, day="2027-04-01", amount=1250.5)
        assert paused.structured["answers"] == ["ref", "retry", "abort"] and paused.structured["text"] == paused.text
        await client.call_tool("routine_resume", run=paused.run_id, ref=paused.find_ref("button", "Submit expense"))
        result = (await client.call_tool("routine_approve", run=paused.run_id)).structured

    assert (result["state"], result["outputs"]) == ("done", {"number": "A-7"})
    assert [request.form for request in site.writes[1:]] == [{"day": "01.04.2027", "amount": "1250,50"}]


def test_tool_schema_names_upload_paths_and_the_fields_of_a_list():
    extraction = Extraction.model_construct(fields=[FieldLocator.model_construct(name="title")])
    steps = [
        Step(id="a", action="upload", value="{{scan}}"),
        Step.model_construct(id="b", action="extract", output_name="letters", extraction=extraction),
    ]
    routine = Routine(name="file", description="", site="", viewport=(1, 1), params={"scan": Parameter()}, steps=steps)

    tool = describe_tool(routine, {})

    scan = tool.input_schema["properties"]["scan"]
    assert [option["type"] for option in scan["anyOf"]] == ["string", "array"] and "path" in scan["description"]
    letters = tool.output_schema["properties"]["outputs"]["properties"]["letters"]
    assert letters["items"]["properties"] == {"title": {"type": "string"}}


def test_server_does_not_start_without_its_routines(home):
    assert "no saved routine missing" in run_surefoot("serve", "--routines", "missing", home=home).stderr
    assert "names no routine" in run_surefoot("serve", "--routines", "", home=home).stderr
    assert run_surefoot("--version", home=home).stdout.startswith("surefoot 0.")


async def test_routine_is_a_prompt_and_its_files_and_report_are_links(agent, site):
    site.add_route("/small", lambda _: build_download("stock.csv", "bolt,4\n"))
    site.add_route("/large", lambda _: build_download("scan.bin", bytes(range(256)) * 4000))
    url = site.serve_page("<h1>Stock</h1><label>Item <input></label><a href=/small>Export</a> <a href=/large>Scan</a>")
    routine = await RoutineClient.start_recording(agent, url)
    await routine.fill("Item", "Bolt")
    await routine.click("Export", "link")
    await routine.draft_and_save(item="Bolt")

    [prompt] = [prompt for prompt in (await agent.client.list_prompts()).prompts if prompt.name == routine.name]
    [message] = (await agent.client.get_prompt(routine.name, {"item": 'A "nut"'})).messages
    assert [argument.name for argument in prompt.arguments] == ["item"] and json.dumps(
        'A "nut"'
    ) in message.content.text

    links = (await routine.replay(item="Nut")).links
    download, report = [(await agent.client.read_resource(link.uri)).contents[0].text for link in links]
    assert download == "bolt,4\n" and routine.name in report
    [large_link] = (await routine.click("Scan", "link")).links
    for uri, problem in ((large_link.uri, "too many"), ((agent.home / "journal.sqlite").as_uri(), "not a resource")):
        with pytest.raises(MCPError, match=problem):
            await agent.client.read_resource(uri)


async def test_screenshot_fits_in_one_result(agent, site):
    await agent.open_url(site.serve_page(NOISY_CANVAS))

    [image] = (await agent.take_snapshot(picture=True)).images

    assert 100_000 < len(image) * 4 / 3 < 900_000


async def test_read_lists_console_errors_and_failed_requests_without_secrets(agent, site):
    page = """<label>Password <input type=password></label>
      <button onclick="console.error('Bad login', {typed: $('input').value});
      fetch('/missing?token=' + $('input').value).then(() => say('Tried')); undefinedName">Check</button>"""
    snapshot = await agent.open_url(site.serve_page(page))
    await agent.fill({snapshot.find_ref("textbox", "Password"): "console-hunter-22"})
    await agent.click(snapshot.find_ref("button", "Check"))

    reply = await agent.call_tool("read", errors=True)

    assert 'console "Bad login {typed: [secret]}"' in reply and "undefinedName is not defined" in reply
    assert f"request {site.origin}/missing 404" in reply and "hunter" not in reply
    await agent.open_url("reload")
    assert "no console errors" in await agent.call_tool("read", errors=True)
