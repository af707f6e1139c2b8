"""Times the slow corners: long forms, large pages, the first page, and commands that need no browser."""

import asyncio
import re
import statistics
import subprocess
import sys
from contextlib import AsyncExitStack
from functools import partial

from evals.apps.process import create_temp_directory
from evals.bench import contenders, wide
from evals.bench.bare_tab import open_bare_tab
from evals.bench.contenders import CONTENDER_TYPES, Contender, Surefoot
from evals.bench.order import open_plain_page
from evals.bench.timing import BASELINE_LABEL, SUREFOOT_LABEL, measure_time, print_comparison, run_interleaved
from tests.kit import Agent, start_agent
from tests.kit.agent import build_server_environment
from tests.kit.command import SUREFOOT_COMMAND

THINKING_SECONDS = 2


async def measure_form_fill(site: str) -> None:
    async def time_contender(contender: Contender, number: int) -> float:
        await contender.open_url(f"{site}/counter?fields=50")
        await contender.take_snapshot()
        with measure_time() as timer:
            await contender.fill(*(("textbox", f"Field {index}", f"Text {number}") for index in range(50)))
        assert not contender.has_failed, contender.last_reply
        return timer.ms

    async def time_script(number: int) -> float:
        await page.goto(f"{site}/counter?fields=50")
        with measure_time() as timer:
            for index in range(50):
                await page.get_by_label(f"Field {index}", exact=True).fill(f"Text {number}")
        return timer.ms

    async def time_bare_tab(number: int, field_count: int = 50) -> float:
        await bare_tab.open_url(f"{site}/counter?fields={field_count}")
        with measure_time() as timer:
            for index in range(field_count):
                await bare_tab.fill_field(f"label:nth-of-type({index + 2}) input", f"Text {number}")
        return timer.ms

    async def time_long_form(number: int) -> float:
        agent = Agent(all_contenders[0].client, None, None)
        await agent.open_url(f"{site}/counter?fields=500")
        snapshots = [await agent.take_snapshot()]
        while cursor := snapshots[-1].get_field("cursor"):
            snapshots.append(await agent.take_snapshot(cursor=cursor))
        refs = [line.ref for snapshot in snapshots for line in snapshot.find_lines("textbox")][1:]
        assert len(refs) == 500
        with measure_time() as timer:
            while refs:  # a call that runs out of time lists the rest
                reply = await agent.fill(dict.fromkeys(refs, f"Text {number}"))
                assert not reply.is_error, reply
                refs = re.findall(r"e\d+", reply.text.partition("not filled:")[2])
        return timer.ms

    async with AsyncExitStack() as stack:
        all_contenders = [await stack.enter_async_context(contenders.start_contender(kind)) for kind in CONTENDER_TYPES]
        page = await stack.enter_async_context(open_plain_page())
        rounds = {contender.name: partial(time_contender, contender) for contender in all_contenders}
        bare_tab = await stack.enter_async_context(open_bare_tab())
        rounds[BASELINE_LABEL] = time_bare_tab
        samples = await run_interleaved(rounds | {"plain script": time_script}, 3)
        print_comparison("50 fields, against a script", samples, 0.5, "plain script")
        print_comparison("50 fields", {name: samples[name] for name in rounds}, 0.5)
        long_samples = {SUREFOOT_LABEL: [await time_long_form(0)], "50 fields": samples[SUREFOOT_LABEL]}
        print_comparison("500 fields", long_samples, 11)
        bare_ratio = await time_bare_tab(0, 500) / statistics.median(samples[BASELINE_LABEL])
        print(f"  {BASELINE_LABEL}: {bare_ratio:.1f}x its own 50 fields")


async def measure_large_pages(site: str) -> None:
    async def time_surefoot(url: str, _: int) -> float:
        await surefoot.open_url(f"{site}/thanks")
        with measure_time() as timer:
            await surefoot.open_url(url)
        assert not surefoot.has_failed, surefoot.last_reply
        return timer.ms

    async def time_bare_load(url: str, _: int) -> float:
        await page.goto(f"{site}/thanks")
        with measure_time() as timer:
            await page.goto(url)
        await page.evaluate("new Promise(requestAnimationFrame)")  # its layout must not run in the other's round
        return timer.ms

    async def time_bare_tab(url: str, _: int) -> float:
        await tab.open_url(f"{site}/thanks")
        with measure_time() as timer:
            await tab.open_url(url)
        await tab.open_url(f"{site}/thanks")
        return timer.ms

    async with contenders.start_contender(Surefoot) as surefoot, open_plain_page() as page, open_bare_tab() as tab:
        for name, query in (("open 30 frames", "frames=30"), ("open 20,000 rows", "rows=20000")):
            url = f"{site}/counter?{query}"
            rounds = {SUREFOOT_LABEL: partial(time_surefoot, url), "bare load": partial(time_bare_load, url)}
            rounds[BASELINE_LABEL] = partial(time_bare_tab, url)
            print_comparison(name, await run_interleaved(rounds, 3), 1.3)


async def measure_first_page(site: str) -> None:
    async def time_first_page(contender_type: type[Contender], _: int) -> float:
        async with contenders.start_contender(contender_type) as contender:
            await (contender.call_tool("routine_list") if contender_type is Surefoot else contender.client.list_tools())
            await asyncio.sleep(THINKING_SECONDS)
            with measure_time() as timer:
                await contender.open_url(f"{site}/counter")
                await contender.load_refs()
            contender.find_ref("button", "Count")
        return timer.ms

    rounds = {kind.name: partial(time_first_page, kind) for kind in CONTENDER_TYPES}
    print_comparison("the first page, 2 s after the first call", await run_interleaved(rounds, 3, 0), 0.5)


async def measure_commands(site: str) -> None:
    async def time_command(command: list[str], _: int) -> float:
        with measure_time() as timer:
            subprocess.run(command, env=build_server_environment(home), cwd=home, capture_output=True, check=True)
        return timer.ms

    with create_temp_directory("home") as home:
        async with start_agent(home) as agent:
            await wide.time_routine_tools(agent, site, "first")
        for line in ("list", "runs", "show first", "lint", "export first -", "report last"):
            rounds = {
                SUREFOOT_LABEL: partial(time_command, [*SUREFOOT_COMMAND, *line.split()]),
                "importing pydantic": partial(time_command, [sys.executable, "-c", "from pydantic import BaseModel"]),
            }
            print_comparison(f"surefoot {line.split()[0]}", await run_interleaved(rounds, 5), 3)
