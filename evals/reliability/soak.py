"""Runs 10,000 actions and 1,000 replays in one server, and measures its memory."""

import time

import psutil

from evals.apps.process import create_temp_directory
from tests.kit import Agent, Site, start_agent
from tests.kit.notes_app import NotesApp
from tests.kit.processes import find_server_process

ROUND_COUNT = 1000
"""Each round is ten actions and a replay. The first fifth is the warm-up."""
PAGE = """<button onclick="out.textContent++">Count</button><span id=out>0</span><input aria-label="Note">"""


def measure_memory_mb(server: psutil.Process) -> dict[str, float]:
    """Return the resident megabytes of the server, the driver and the browser."""
    [driver] = server.children()
    parts = {"server": [server], "driver": [driver], "browser": driver.children(recursive=True)}
    return {name: sum(process.memory_info().rss for process in processes) / 1e6 for name, processes in parts.items()}


async def run_ten_actions(agent: Agent, url: str, number: int) -> None:
    page = await agent.open_url(url)
    for index in range(9):
        field_values = {page.find_ref("textbox", "Note"): f"Note {number} {index}"}
        reply = await (agent.fill(field_values) if index % 2 else agent.click(page.find_ref("button", "Count")))
        assert reply.status == "landed", reply


async def run_soak(share: float) -> bool:
    round_count, start_time = round(ROUND_COUNT * share), time.monotonic()
    samples = []
    with Site() as site, create_temp_directory("home") as home:
        async with start_agent(home) as agent:
            notes, url = NotesApp(site), site.serve_page(PAGE, path="/count", probe=False)
            routine = await notes.record_routine(agent)
            for number in range(1, round_count + 1):
                await run_ten_actions(agent, url, number)
                await routine.replay_and_approve(title=f"Soak {number}")
                assert notes.saved == [f"Soak {number}"]
                for log in (notes.saved, agent.transcript, site.requests):
                    log.clear()
                if number % (round_count // 10) == 0:
                    samples.append(measure_memory_mb(find_server_process(home)))
                    print(f"{number:>5}", *(f"{name} {size:.0f} MB" for name, size in samples[-1].items()), flush=True)
        home_size_mb = sum(path.stat().st_size for path in home.rglob("*")) / 1e6
    warm_sample, last_sample = samples[1], samples[-1]
    growth = {name: last_sample[name] / warm_sample[name] - 1 for name in warm_sample} | {
        "all": sum(last_sample.values()) / sum(warm_sample.values()) - 1
    }
    print(
        f"{10 * round_count:,} actions and {round_count:,} replays in {time.monotonic() - start_time:.0f} s; "
        f"home {home_size_mb:.0f} MB"
    )
    print("growth after warm-up, target 10%:", ", ".join(f"{name} {ratio:+.1%}" for name, ratio in growth.items()))
    return growth["server"] < 0.1 and growth["all"] < 0.1
