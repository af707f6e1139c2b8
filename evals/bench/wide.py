"""Every tool and command, on a small input and on inputs that are large in one way each."""

import re
import statistics
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from evals.apps.process import create_temp_directory
from evals.bench.timing import measure_time
from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
from surefoot.routines.storage.routine_store import RoutineStore
from tests.kit import Agent, Reply, start_agent
from tests.kit.command import run_surefoot

PAGE_QUERIES = ["", "fields=50", "frames=30", "hz=1", "rows=2000", "rows=20000"]


async def measure_median_ms(call: Callable[[int], Awaitable[Reply]], round_count: int = 5) -> float:
    replies = [await call(number) for number in range(round_count)]
    assert not any(reply.is_error for reply in replies), replies
    return 1000 * statistics.median(reply.seconds for reply in replies)


async def time_page_tools(agent: Agent, url: str) -> dict[str, float]:
    times = {"navigate": await measure_median_ms(lambda _: agent.open_url(url), 3)}
    page = await agent.take_snapshot()
    button_ref, fields = page.find_ref("button", "Count"), [line.ref for line in page.find_lines("textbox")]
    calls: dict[str, Callable[[int], Awaitable[Reply]]] = {
        "snapshot": lambda _: agent.take_snapshot(),
        "find": lambda _: agent.take_snapshot(find="Count"),
        "picture": lambda _: agent.take_snapshot(picture=True),
        "read": lambda _: agent.call_tool("read"),
        "tabs": lambda _: agent.call_tool("tabs"),
        "click": lambda _: agent.click(button_ref),
        "fill all": lambda number: agent.fill(dict.fromkeys(fields, f"Text {number}")),
        "press": lambda _: agent.act("press", button_ref, "Enter"),
    }
    return times | {name: await measure_median_ms(call) for name, call in calls.items()}


async def time_routine_tools(agent: Agent, site: str, name: str) -> dict[str, float]:
    page = await agent.open_url(f"{site}/counter")
    await agent.fill({page.find_ref("textbox", "Note"): "A note"})
    await agent.click(page.find_ref("button", "Count"))
    times = {"navigate": await measure_median_ms(lambda _: agent.open_url(f"{site}/thanks"))}
    calls = {
        "routine_draft": {"description": "Count once, with a note.", "last": 8},
        "routine_edit": {"edits": [{"op": "remove", "steps": [4, 5, 6, 7, 8]}]},
        "routine_test": {},
        "routine_save": {},
    }
    for tool, arguments in calls.items():
        times[tool] = 1000 * (await agent.call_tool_or_fail(tool, name=name, **arguments)).seconds
    times["routine_replay"] = await measure_median_ms(lambda _: agent.call_tool("routine_replay", name=name))
    return times | {"routine_list": await measure_median_ms(lambda _: agent.call_tool("routine_list"))}


def time_commands(home: Path) -> dict[str, float]:
    times = {}
    for line in [
        "list",
        "show first",
        "lint",
        f"export first {home}/exported.json",
        "run first --headless",
        f"report last -o {home}/report.html",
        f"trajectory save last {home}/fixture.json",
        f"trajectory check {home}/fixture.json --max-steps 9",
    ]:
        with measure_time() as timer:
            result = run_surefoot(*line.split(), home=home)
        assert result.returncode == 0, result.stdout + result.stderr
        times[re.sub(r" (?!save|check).*", "", line)] = timer.ms
    for name in ("exported.json", "fixture.json"):
        (home / name).unlink()
    return times


def populate_home(home: Path, routine_count: int = 1000, step_count: int = 100_000) -> None:
    """Add routines and journaled steps, copied from the existing ones."""
    store = RoutineStore(Settings(home=home), journal := Journal(home))
    routine, entries = store.load("first"), journal.list_entries(journal.get_stream("last").id)
    for number in range(routine_count):
        store.save_routine(routine.copy_with(name=f"copy-{number}"))
    with journal.transaction():
        for _ in range(step_count // len(entries)):
            list(map(partial(journal.append_entry, stream := journal.open_stream("run", routine="first")), entries))
            journal.close_stream(stream, "done", {})
    journal.close()


def print_table(columns: dict[str, dict[str, float]]) -> None:
    print(f"{'ms':<30}" + "".join(f"{name:>12}" for name in columns))
    for row in next(iter(columns.values())):
        print(f"{row:<30}" + "".join(f"{column[row]:>12,.0f}" for column in columns.values()), flush=True)


async def measure_input_sizes(site: str) -> None:
    with create_temp_directory("home") as home:
        async with start_agent(home) as agent:
            print_table(
                {query or "small": await time_page_tools(agent, f"{site}/counter?{query}") for query in PAGE_QUERIES}
            )
            small_times = await time_routine_tools(agent, site, "first") | time_commands(home)
        populate_home(home)
        async with start_agent(home) as agent:
            print_table(
                {"small": small_times, "crowded": await time_routine_tools(agent, site, "second") | time_commands(home)}
            )
