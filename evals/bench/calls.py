"""Times single calls against the peers: start-up, the tool list, a click, a fill and a large snapshot."""

import json
from contextlib import AsyncExitStack, ExitStack
from functools import partial

import psutil

from evals.bench import contenders, order
from evals.bench.contenders import CONTENDER_TYPES, Baseline, Contender
from evals.bench.timing import format_spread, measure_time, print_comparison, run_interleaved


async def measure_startup(site: str) -> None:
    list_times: dict[str, list[float]] = {contender_type.name: [] for contender_type in (*CONTENDER_TYPES, Baseline)}
    sizes: dict[str, list[float]] = {}

    async def time_first_page(contender_type: type[Contender], _: int) -> float:
        with ExitStack() as stack:
            server = contender_type.build_server_parameters(stack, fastest=True)
            async with AsyncExitStack() as server_stack:
                with measure_time() as total_timer:
                    with measure_time() as list_timer:
                        contender = await server_stack.enter_async_context(
                            contenders.connect_contender(server, contender_type)
                        )
                        tools = (await contender.client.list_tools()).tools
                    await contender.open_url(f"{site}/counter")
                    await contender.load_refs()
                contender.find_ref("button", "Count")
        list_times[contender_type.name].append(list_timer.ms)
        serialized_tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
        sizes[contender_type.name] = [len(json.dumps(serialized_tools, separators=(",", ":"), ensure_ascii=False))]
        return total_timer.ms

    print_comparison(
        "start to first page",
        await run_interleaved(
            {
                contender_type.name: partial(time_first_page, contender_type)
                for contender_type in (*CONTENDER_TYPES, Baseline)
            },
            5,
        ),
        1,
    )
    print("start to the tool list, target 1,500 ms")
    for name, samples in list_times.items():
        print(f"  {name:<22}{format_spread(samples[1:])} ms")
    del sizes[Baseline.name]
    print_comparison("tool list", sizes, 0.5, "playwright-mcp", "characters")


async def measure_actions(site: str) -> None:
    async def time_click(contender: Contender, _: int) -> float:
        ref = contender.find_ref("button", "Count")
        with measure_time() as timer:
            await contender.click(ref)
        assert not contender.has_failed, contender.last_reply
        return timer.ms

    async def time_fill(contender: Contender, number: int) -> float:
        with measure_time() as timer:
            await contender.fill(("textbox", "Note", f"Note number {number}"))
        assert not contender.has_failed, contender.last_reply
        return timer.ms

    async def time_navigation(contender: Contender, number: int) -> float:
        """Time navigation plus the first snapshot, since Surefoot's `navigate` includes one."""
        with measure_time() as timer:
            await contender.open_url(f"{site}/counter?rows=2000&visit={number}")
            await contender.load_refs()
        assert "Open" in contender.last_snapshot, contender.last_snapshot[:500]
        return timer.ms

    async def time_snapshot(contender: Contender, number: int, *, find: bool = False) -> float:
        await contender.open_url(f"{site}/counter?rows=2000&round={number}")
        with measure_time() as timer:
            await (contender.find_text("Order 01999") if find else contender.take_snapshot())
        assert "Open" in contender.last_reply, contender.last_reply[:500]
        return timer.ms

    async with AsyncExitStack() as stack:
        all_contenders = [
            await stack.enter_async_context(contenders.start_contender(contender_type))
            for contender_type in (*CONTENDER_TYPES, Baseline)
        ]
        plain_page = await stack.enter_async_context(order.open_plain_page())
        for contender in all_contenders:
            await contender.open_url(f"{site}/counter")
            await contender.load_refs()
        await plain_page.goto(f"{site}/counter")

        async def time_plain_click(_: int) -> float:
            with measure_time() as timer:
                await plain_page.get_by_role("button", name="Count").click()
            return timer.ms

        click_times = await run_interleaved(
            {contender.name: partial(time_click, contender) for contender in all_contenders}
            | {"plain": time_plain_click},
            40,
            3,
        )
        script_times = click_times.pop("plain")
        print_comparison("verified click", click_times, 0.5)
        print(f"  {'plain script, no MCP':<22}{format_spread(script_times)} ms")
        print_comparison(
            "verified fill",
            await run_interleaved(
                {contender.name: partial(time_fill, contender) for contender in all_contenders}, 40, 3
            ),
            0.5,
        )
        print(format_memory_usage())
        all_contenders.pop()
        print_comparison(
            "open 2,000 rows",
            await run_interleaved(
                {contender.name: partial(time_navigation, contender) for contender in all_contenders}, 3
            ),
            0.5,
        )
        for name, find in (("snapshot of 2,000 rows", False), ("find in 2,000 rows", True)):
            print_comparison(
                name,
                await run_interleaved(
                    {contender.name: partial(time_snapshot, contender, find=find) for contender in all_contenders}, 3
                ),
                0.5,
            )


def format_memory_usage() -> str:
    [server] = [process for process in psutil.Process().children() if "surefoot.cli" in process.cmdline()]
    server_memory, driver_memory = (process.memory_full_info() for process in (server, *server.children()))
    sizes = f"server {server_memory.rss / 1e6:.0f} MB resident; Playwright's driver {driver_memory.rss / 1e6:.0f} MB"
    return f"memory without the browser, target 150 MB: {sizes} ({driver_memory.uss / 1e6:.0f} MB of its own)"
