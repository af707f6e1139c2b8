"""Times tools and commands at their usual size and at ten times that."""

import re
import time
from collections.abc import Awaitable
from pathlib import Path

from evals.apps.process import create_temp_directory
from evals.bench import wide
from evals.bench.timing import measure_time
from evals.programs.scale import wait_for_run
from surefoot.tools.card.tools import CARD_URI
from tests.kit import Agent, Reply, Site, start_agent
from tests.kit.agent import APPS_EXTENSION
from tests.kit.billing_app import BillingApp, build_invoice
from tests.kit.command import run_surefoot
from tests.kit.routines import RoutineClient, extract_list

FACTOR = 10
LISTBOX_SCRIPT = """<script>
const [box, list] = [$('[role=combobox]'), $('[role=listbox]')];
box.onclick = () => { list.hidden = !list.hidden; box.ariaExpanded = !list.hidden };
list.onclick = event => { box.textContent = event.target.textContent; box.click() };
</script>"""


async def time_reply(call: Awaitable[Reply], expected_text: str) -> float:
    with measure_time() as timer:
        reply = await call
    assert expected_text in reply, reply
    return timer.ms


async def time_widgets(agent: Agent, site: Site, scale: int) -> dict[str, float]:
    labels = [f"Town {index}" for index in range(200 * scale)]
    select = f"<label>Town <select>{''.join(f'<option>{label}' for label in labels)}</select></label>"
    listbox = f"""<div role=combobox aria-label=Town aria-expanded=false aria-controls=towns tabindex=0>None</div>
      <div role=listbox id=towns hidden style="max-height: 200px; overflow: auto">
      {"".join(f"<div role=option>{label}</div>" for label in labels)}</div>{LISTBOX_SCRIPT}"""
    times = {}
    for name, html in (("select", select), ("listbox", listbox)):
        ref = (await agent.open_url(site.serve_page(html))).find_ref("combobox", "Town")
        times[f"fill: {name}, 200 options"] = await time_reply(agent.fill({ref: labels[-1]}), f'holds "{labels[-1]}"')
    script = f"<script>for (let index = 0; index < {100 * scale}; index++) console.error('Failure', index)</script>"
    await agent.open_url(site.serve_page(f"<h1>Errors</h1>{script}"))
    return times | {"read: 100 errors": await time_reply(agent.call_tool("read", errors=True), "Failure")}


async def time_commit(agent: Agent, site: Site, scale: int) -> dict[str, float]:
    fields = "".join(f"<p><label>Field {n} <input name=field{n} value='Value {n}'></label>" for n in range(30 * scale))
    rows = "".join(f"<tr><td>Line {index}<td>{index}.50" for index in range(100 * scale))
    form = f"""<h1>Claim</h1><form method=post action=/claims><label>Title <input name=title></label>
      <button>Send</button>{fields}<table>{rows}</table></form>"""
    site.serve_page("<h1>Claim sent</h1>", path="/claims")
    routine = await RoutineClient.start_recording(agent, site.serve_page(form, path="/claim"))
    await routine.fill("Title", "Taxi")
    await routine.click("Send")
    with measure_time() as timer:
        await routine.draft_and_save(title="Taxi")
    replay_ms = await time_reply(routine.replay_and_approve(title="Hotel"), "done")
    return {"save: 30 fields, 100 rows": timer.ms, "replay: the same": replay_ms}


async def time_long_routine(agent: Agent, site: Site, scale: int) -> dict[str, float]:
    site.serve_page("<h1>Part</h1><label>Note <input></label> <a href=next>Next</a>", path="/parts/*")
    routine = await RoutineClient.start_recording(agent, site.build_url("/parts/first"))
    for _ in range(14 * scale):
        await routine.fill("Note", "Checked today")
        await routine.click("Next", "link")
    draft_ms = await time_reply(routine.create_draft(note="Checked today"), "steps")
    return {"draft: 28 steps": draft_ms, "its test": await time_reply(routine.test_draft(), "passed")}


async def time_lists(agent: Agent, site: Site, scale: int) -> dict[str, float]:
    routine = await (app := BillingApp(site)).record_reminders(agent)
    app.invoices[:], app.page_size = (build_invoice(100 + index, "Overdue") for index in range(500 * scale)), 100
    await agent.open_url(site.build_url("/invoices"))
    extraction_ms = await time_reply(extract_list(agent, "table", next=("link", "Next")), "complete=true")
    times = {"extract: 500 records": extraction_ms}
    async with start_agent(agent.home, extensions=[APPS_EXTENSION]) as card_agent:
        await card_agent.open_url(site.build_url("/invoices"))
        with measure_time() as timer:
            pause = await wait_for_run(card_agent, await card_agent.call_tool("routine_replay", name=routine.name))
        assert f"of {500 * scale:,}" in pause, pause
        [card] = (await card_agent.client.read_resource(CARD_URI)).contents
        state = card_agent.call_tool("card_state", key=re.search(r'CARD_KEY = "(\w+)"', card.text)[1], run=pause.run_id)
        return times | {"approval: 500 records": timer.ms, "its card": await time_reply(state, "Send reminder")}


async def time_home(home: Path, scale: int) -> dict[str, float]:
    """The home gets 100 routines and 10,000 journaled steps for each unit of `scale`."""
    wide.populate_home(home, routine_count=100 * scale, step_count=10_000 * scale)
    times = {}
    for line in ("runs", "runs --json --limit 100000", "run first --headless --key today", "delete copy-99"):
        with measure_time() as timer:
            result = run_surefoot(*line.split(), home=home)
        assert result.returncode == 0, result.stdout + result.stderr
        times[re.sub(r" (first|copy-99|--headless|today|--limit \d+)", "", line)] = timer.ms
    async with start_agent(home) as agent:
        with measure_time() as timer:
            assert (await agent.client.list_prompts()).prompts
        times["prompts/list"] = timer.ms
        times["routine_list"] = await time_reply(agent.call_tool("routine_list"), "copy-")
    start_time, names = time.perf_counter(), ",".join(f"copy-{index}" for index in range(9 * scale))
    async with start_agent(home, args=["--routines", names]) as agent:
        assert len((await agent.client.list_tools()).tools) >= 9 * scale
        return times | {"serve: 9 routines": 1000 * (time.perf_counter() - start_time)}


async def measure_growth(shop_url: str) -> None:
    columns: dict[str, dict[str, float]] = {}
    for name, scale in (("usual", 1), ("ten times", FACTOR)):
        times = columns[name] = {}
        with Site() as site, create_temp_directory("home") as home:
            async with start_agent(home) as agent:
                for time_group in (time_widgets, time_commit, time_long_routine, time_lists):
                    times |= await time_group(agent, site, scale)
                await wide.time_routine_tools(agent, shop_url, "first")
            times |= await time_home(home, scale)
    wide.print_table(columns)
    too_slow = [name for name, usual_ms in columns["usual"].items() if columns["ten times"][name] > FACTOR * usual_ms]
    print(f"over {FACTOR} times, MISSED: {', '.join(too_slow)}" if too_slow else f"none is over {FACTOR} times")
