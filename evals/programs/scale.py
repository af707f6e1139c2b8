"""Measures the time, CPU time and memory of long extractions and loops, and what a loop costs an agent."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evals.apps.process import create_temp_directory
from tests.kit import Agent, Reply, Site, start_agent
from tests.kit.billing_app import BillingApp, build_invoice
from tests.kit.processes import find_server_process
from tests.kit.routines import extract_list

EXTRACTION_SIZES = (1000, 10_000)
LOOP_SIZES = (100, 1000)
JOB_SIZE = 50
PAGE_SIZE = 100


@asynccontextmanager
async def start_billing_app() -> AsyncIterator[tuple[Agent, BillingApp]]:
    with Site() as site, create_temp_directory("home") as home:
        async with start_agent(home) as agent:
            yield agent, BillingApp(site)


@asynccontextmanager
async def measure_cost(agent: Agent, label: str, record_count: int) -> AsyncIterator[None]:
    """Print the cost for each record, and the peak memory of the server and of its child processes."""
    server = find_server_process(agent.home)
    cpu_seconds: dict[int, float] = {}
    peak_bytes = [0, 0]

    def take_sample() -> None:
        processes = [server, *server.children(recursive=True)]
        samples = [process.as_dict(["pid", "cpu_times", "memory_info"]) for process in processes]
        cpu_seconds.update((sample["pid"], sum(sample["cpu_times"][:2])) for sample in samples)
        server_bytes, *child_bytes = (sample["memory_info"].rss for sample in samples)
        peak_bytes[:] = max(peak_bytes[0], server_bytes), max(peak_bytes[1], sum(child_bytes))

    async def sample_periodically() -> None:
        while True:
            await asyncio.sleep(2)
            take_sample()

    take_sample()
    start_time, start_cpu_seconds = time.monotonic(), sum(cpu_seconds.values())
    sampler = asyncio.create_task(sample_periodically())
    yield
    sampler.cancel()
    take_sample()
    wall_milliseconds = 1000 * (time.monotonic() - start_time) / record_count
    cpu_milliseconds = 1000 * (sum(cpu_seconds.values()) - start_cpu_seconds) / record_count
    print(
        f"{label} of {record_count:,}: {wall_milliseconds:.1f} ms and {cpu_milliseconds:.1f} ms of CPU a record, "
        f"server {peak_bytes[0] >> 20} MB, browser and driver {peak_bytes[1] >> 20} MB"
    )


async def wait_for_run(agent: Agent, reply: Reply) -> Reply:
    while reply.status == "running":
        reply = await agent.call_tool("routine_resume", run=reply.run_id)
    return reply


async def measure_extraction(record_count: int) -> bool:
    async with start_billing_app() as (agent, app):
        app.invoices[:], app.page_size = map(build_invoice, range(record_count)), PAGE_SIZE
        await agent.open_url(app.site.build_url("/invoices"))
        async with measure_cost(agent, "extraction", record_count):
            reply = await extract_list(agent, "table", next=("link", "Next"))
        return "complete=true" in reply and reply.records == [invoice | {"Action": "Open"} for invoice in app.invoices]


async def measure_loop(record_count: int) -> bool:
    async with start_billing_app() as (agent, app):
        routine = await app.record_reminders(agent)
        app.invoices[:] = (build_invoice(100 + index, "Overdue") for index in range(record_count))
        app.page_size = PAGE_SIZE // 4
        async with measure_cost(agent, "loop", record_count):
            pause = await routine.replay()
            reply = await wait_for_run(agent, await agent.call_tool("routine_approve", run=pause.run_id, all=True))
        replies = [pause.text, reply.text]
        print(f"  the two replies, apart from waiting, have {sum(map(len, replies)):,} characters")
        return reply.status == "done" and app.reminded_numbers == app.list_numbers("Overdue")


async def measure_refusal() -> bool:
    async with start_billing_app() as (agent, app):
        page = await agent.open_url(app.site.build_url("/invoices"))
        start_time = time.monotonic()
        reply = await agent.call_tool("extract", ref=page.find_ref("table"), limit=100_001)
        print(f"refusal in {1000 * (time.monotonic() - start_time):.0f} ms: {reply.text}")
        return bool(reply.is_error)


async def run_extraction_scale(share: float) -> bool:
    results = [await measure_extraction(round(size * share)) for size in EXTRACTION_SIZES]
    return all([*results, await measure_refusal()])


async def run_loop_scale(share: float) -> bool:
    return all([await measure_loop(round(size * share)) for size in (JOB_SIZE, *LOOP_SIZES)])
