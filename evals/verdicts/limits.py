"""Measures the time to report a failure, the reply length, and how call time grows with the page size."""

from statistics import median

from evals.verdicts.verdict_statistics import VerdictStatistics
from tests.actions.test_action_cases import find_target_refs, perform_action
from tests.cases import no_effect, not_editable, unreachable
from tests.kit import Agent, Reply, Site
from tests.kit.agent import CALL_TIMEOUT_SECONDS

MAX_FAILURE_SECONDS = 1.5
SMALL_ROW_COUNT, LARGE_ROW_COUNT = 2_000, 20_000
NOISE_FACTOR = 1.25
"""Timings vary, so growth must be linear only within this factor."""


def render_table(row_count: int) -> str:
    cells = "<tr><td>Order {0}</td><td>Customer {0}</td><td><input aria-label=Note></td><td><button>Ship</button></tr>"
    script = "if (event.target.localName === 'button') event.target.closest('tr').cells[1].append(' shipped')"
    return f"""<table onclick="{script}">{"".join(cells.format(number + 1) for number in range(row_count))}</table>"""


async def measure_failure_times(agent: Agent, statistics: VerdictStatistics) -> None:
    times: dict[str, list[float]] = {"blocked": [], "no_effect": []}
    for case in (*unreachable.CASES, *not_editable.CASES, *no_effect.CASES):
        if case.setup_actions or case.after_lookup or case.is_slow or not case.verdicts <= times.keys():
            continue
        with Site() as site:
            await agent.open_url(case.serve(site))
            reply = await perform_action(agent, site, None, case.action, await find_target_refs(agent, case.action))
        statistics.failed_replies.append(reply)
        times.get(reply.status, []).append(reply.seconds)
        if reply.seconds > MAX_FAILURE_SECONDS:
            statistics.record_miss(f"{case.id} took {reply.seconds:.2f} s")
    for verdict, seconds in times.items():
        print(f"{verdict}: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s, over {len(seconds)} pages")


async def measure_clicks(agent: Agent, statistics: VerdictStatistics, site: Site) -> None:
    page = await agent.open_url(
        site.serve_page("""<button onclick="out.textContent++">Add</button><p id="out">0</p>""")
    )
    statistics.successful_replies += [await agent.click(page.find_ref("button", "Add")) for _ in range(50)]
    if await site.evaluate("out.textContent") != "50":
        statistics.record_miss("the page did not count 50 clicks")


async def run_table_calls(agent: Agent, site: Site, row_count: int) -> dict[str, Reply]:
    last_row = f"Order {row_count}"
    replies = {
        "navigate": await agent.open_url(site.serve_page(render_table(row_count))),
        "snapshot": await agent.take_snapshot(),
    }
    find_reply = replies["find"] = await agent.take_snapshot(find=last_row)
    replies["fill"] = await agent.fill({find_reply.find_ref("textbox", "Note", last_row): "Fragile"})
    replies["click"] = await agent.click(find_reply.find_ref("button", "Ship", last_row))
    return replies | {"read": await agent.call_tool_or_fail("read")}


async def measure_growth(agent: Agent, statistics: VerdictStatistics, site: Site) -> None:
    rounds = {
        row_count: [await run_table_calls(agent, site, row_count) for _ in range(3)]
        for row_count in (SMALL_ROW_COUNT, LARGE_ROW_COUNT)
    }
    for call in rounds[SMALL_ROW_COUNT][0]:
        small_seconds, large_seconds = (
            median(replies[call].seconds for replies in rounds[row_count]) for row_count in rounds
        )
        print(
            f"{call}: {small_seconds:.2f} s on {SMALL_ROW_COUNT:,} rows, "
            f"{large_seconds:.2f} s on {LARGE_ROW_COUNT:,} ({large_seconds / small_seconds:.1f} times)"
        )
        if large_seconds > min(
            CALL_TIMEOUT_SECONDS, small_seconds * LARGE_ROW_COUNT / SMALL_ROW_COUNT * NOISE_FACTOR
        ) or any(replies[call].is_error for replies in rounds[LARGE_ROW_COUNT]):
            statistics.record_miss(f"{call} on {LARGE_ROW_COUNT:,} rows")


async def run_eval(agent: Agent, statistics: VerdictStatistics) -> None:
    await measure_failure_times(agent, statistics)
    with Site() as site:
        await measure_clicks(agent, statistics, site)
        await measure_growth(agent, statistics, site)
        await statistics.finish_run(agent)
