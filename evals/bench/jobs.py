"""Times whole jobs against plain Playwright scripts: an extraction, a loop and a batch."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import Page

from evals.apps.process import create_temp_directory
from evals.bench.bare_tab import open_bare_tab
from evals.bench.order import open_plain_page
from evals.bench.timing import BASELINE_LABEL, SUREFOOT_LABEL, measure_time, print_comparison, run_interleaved
from evals.programs.scale import wait_for_run
from tests.kit import Agent, Site, start_agent
from tests.kit.batch_apps import TicketsApp
from tests.kit.billing_app import BillingApp, build_invoice
from tests.kit.routines import extract_list

PLAIN_LABEL = "plain script"
RECORD_COUNT = 100


@asynccontextmanager
async def start_contenders() -> AsyncIterator[tuple[Site, Agent, Page]]:
    with Site() as site, create_temp_directory("home") as home:
        async with start_agent(home) as agent, open_plain_page() as page:
            yield site, agent, page


async def extract_with_locators(page: Page, url: str) -> list[list[str]]:
    """One locator call reads a row."""
    await page.goto(url)
    rows = []
    while True:
        rows += [await row.get_by_role("cell").all_inner_texts() for row in await page.locator("tbody tr").all()]
        if not await (link := page.get_by_role("link", name="Next")).count():
            return rows
        await link.click()
        await page.wait_for_load_state()


async def measure_extraction(_: str) -> None:
    async def time_surefoot(_: int) -> float:
        with measure_time() as timer:
            await agent.open_url(url)
            reply = await extract_list(agent, "table", next=("link", "Next"))
        assert [list(record.values()) for record in reply.records] == expected_rows
        return timer.ms

    async def time_script(_: int) -> float:
        with measure_time() as timer:
            rows = await extract_with_locators(page, url)
        assert rows == expected_rows
        return timer.ms

    async with start_contenders() as (site, agent, page):
        app, url = BillingApp(site, invoice_count=1000, page_size=20), site.build_url("/invoices")
        expected_rows = [[*invoice.values(), "Open"] for invoice in app.invoices]
        samples = await run_interleaved({SUREFOOT_LABEL: time_surefoot, PLAIN_LABEL: time_script}, 2, 0)
        print_comparison("1,000 records from 50 pages", samples, 0.5)


async def measure_loop(_: str) -> None:
    """Both contenders open each record from its page of the list."""

    async def time_surefoot(_: int) -> float:
        app.reminded_numbers.clear()
        with measure_time() as timer:
            pause = await routine.replay()
            await wait_for_run(agent, await agent.call_tool("routine_approve", run=pause.run_id, all=True))
        assert app.reminded_numbers == app.list_numbers("Overdue")
        return timer.ms

    async def time_script(_: int) -> float:
        app.reminded_numbers.clear()
        with measure_time() as timer:
            for index, (number, *_) in enumerate(await extract_with_locators(page, site.build_url("/invoices"))):
                await page.goto(site.build_url(f"/invoices?page={index // app.page_size + 1}"))
                await page.get_by_role("row", name=number).get_by_role("link", name="Open").click()
                await page.get_by_role("button", name="Send reminder").click()
                await page.get_by_role("heading", name="Reminder sent").wait_for()
        assert app.reminded_numbers == app.list_numbers("Overdue")
        return timer.ms

    async def time_bare_tab(_: int) -> float:
        app.reminded_numbers.clear()
        with measure_time() as timer:
            for index, number in enumerate(app.list_numbers("Overdue")):
                await bare_tab.open_url(site.build_url(f"/invoices?page={index // app.page_size + 1}"))
                await bare_tab.click_element(f"[href$={number}]")
                await bare_tab.click_element("button")
        assert app.reminded_numbers == app.list_numbers("Overdue")
        return timer.ms

    async with start_contenders() as (site, agent, page), open_bare_tab() as bare_tab:
        routine = await (app := BillingApp(site)).record_reminders(agent)
        app.invoices[:], app.page_size = (build_invoice(100 + index, "Overdue") for index in range(RECORD_COUNT)), 25
        rounds = {SUREFOOT_LABEL: time_surefoot, PLAIN_LABEL: time_script, BASELINE_LABEL: time_bare_tab}
        samples = await run_interleaved(rounds, 1, 0)
        print_comparison("a loop over 100 records", samples, 0.7)


async def measure_batch(_: str) -> None:
    titles = [f"row {number}" for number in range(RECORD_COUNT)]

    async def time_surefoot(_: int) -> float:
        app.reset()
        with measure_time() as timer:
            pause = await agent.call_tool("routine_replay", name=app.name, rows=[{"title": title} for title in titles])
            await wait_for_run(agent, await agent.call_tool("routine_approve", run=pause.run_id, all=True))
        assert app.saved == titles, pause
        return timer.ms

    async def time_script(_: int) -> float:
        app.reset()
        with measure_time() as timer:
            for title in titles:
                await page.goto(site.build_url("/tickets/new"))
                await page.get_by_label("Title").fill(title)
                await page.get_by_role("button", name="Save").click()
                await page.get_by_label("Number").input_value()
        assert app.saved == titles
        return timer.ms

    async def time_bare_tab(_: int) -> float:
        app.reset()
        with measure_time() as timer:
            for title in titles:
                await bare_tab.open_url(site.build_url("/tickets/new"))
                await bare_tab.fill_field("[name=title]", title)
                await bare_tab.click_element("button")
        assert app.saved == titles
        return timer.ms

    async with start_contenders() as (site, agent, page), open_bare_tab() as bare_tab:
        await (app := TicketsApp(site)).record_routine(agent)
        rounds = {SUREFOOT_LABEL: time_surefoot, PLAIN_LABEL: time_script, BASELINE_LABEL: time_bare_tab}
        samples = await run_interleaved(rounds, 1, 0)
        print_comparison("a batch of 100 rows", samples, 0.7)
