"""Times a replay on each real app against a plain Playwright script, and measures the page scripts' overhead.

The plain script waits for the same results: the writes that the routine recorded, and the last page change for them.
Where that is more than the final save, a `lean` script that waits only for the save is timed too. The floor is
the plain script in Surefoot's browser, with a screenshot before each button.
"""

import re
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from functools import partial
from importlib import import_module
from typing import Any
from urllib.parse import unquote

from playwright.async_api import Locator, Page, Response

from evals.apps import django, jupyter, streamlit, tiddlywiki
from evals.bench import contenders, order
from evals.bench.bare_tab import open_bare_tab
from evals.bench.timing import BASELINE_LABEL, SUREFOOT_LABEL, measure_time, print_comparison, run_interleaved
from evals.tasks.driver import Driver, wait_until
from surefoot.browser import page_scripts
from tests.kit import Agent

type ButtonPress = Callable[[Locator], Awaitable[None]]


def expect_write_response(page: Page, write_pattern: str, *, skip: bool = False) -> AbstractAsyncContextManager[object]:
    """Wait for the response to a write whose method and URL match `write_pattern`."""

    def matches_write(response: Response) -> bool:
        return bool(re.match(write_pattern, f"{response.request.method} {unquote(response.url)}"))

    return nullcontext() if skip else page.expect_response(matches_write)


async def run_django_script(page: Page, entry_url: str, press: ButtonPress, values: Any) -> None:
    await page.goto(entry_url)
    if "login" in page.url:
        await page.get_by_label("Username").fill(django.USERNAME)
        await page.get_by_label("Password").fill(django.PASSWORD)
        await page.get_by_role("button", name="Log in").click()
    await page.get_by_role("link", name="Groups").click()
    await page.get_by_role("link", name="Add group").click()
    await page.get_by_label("Name:").fill(values.name)
    await page.locator("#id_permissions_input").fill(f"Can {values.verb} user")
    await page.keyboard.press("End")  # the filter listens for keys
    await press(page.get_by_role("button", name="Choose all"))
    await press(page.get_by_role("button", name="Save", exact=True))
    await page.get_by_text("was added successfully").wait_for()


async def run_tiddlywiki_script(
    page: Page, entry_url: str, press: ButtonPress, values: Any, *, lean: bool = False
) -> None:
    async with expect_write_response(page, "PUT .*StoryList", skip=lean):
        await page.goto(entry_url)
    async with (
        expect_write_response(page, "PUT .*Draft of", skip=lean),
        expect_write_response(page, "PUT .*StoryList", skip=lean),
    ):
        await press(page.get_by_role("button", name="new tiddler").first)
    async with expect_write_response(page, "PUT .*Draft of", skip=lean):
        await page.locator(".tc-titlebar.tc-edit-texteditor").fill(values.name)
    await page.get_by_placeholder("tag name").fill(values.tag)
    async with expect_write_response(page, "PUT .*Draft of", skip=lean):
        await press(page.get_by_role("button", name="add", exact=True).first)
    await page.frame_locator("iframe.tc-edit-texteditor-body").locator("textarea").fill(values.text)
    async with (
        expect_write_response(page, f"PUT .*{values.name}"),
        expect_write_response(page, "DELETE .*Draft of", skip=lean),
    ):
        await press(page.get_by_role("button", name="Confirm changes to this tiddler"))
    if not lean:
        await page.wait_for_function("!document.querySelector('.tc-tiddler-edit-frame')")


async def run_jupyter_script(
    page: Page, entry_url: str, press: ButtonPress, values: Any, *, lean: bool = False
) -> None:
    await page.goto(entry_url)
    await page.get_by_role("menuitem", name="New", exact=True).click()
    async with page.expect_popup() as popup:
        await press(page.get_by_role("menuitem", name="Python 3"))
    notebook = await popup.value
    await notebook.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').wait_for(state="attached")
    await notebook.locator(".jp-CodeCell .cm-content").fill(values.code)
    await press(notebook.get_by_role("button", name="Run this cell and advance"))
    await notebook.get_by_text(values.output).wait_for()
    async with (
        expect_write_response(notebook, "PUT "),
        expect_write_response(notebook, "POST .*/checkpoints", skip=lean),
    ):
        await press(notebook.get_by_role("button", name="Save and create checkpoint"))
    if not lean:
        await notebook.wait_for_function("document.querySelector('.jp-NotebookCheckpoint').textContent.includes('now')")


async def run_streamlit_script(page: Page, entry_url: str, press: ButtonPress, values: Any) -> None:
    await page.goto(entry_url)
    await page.get_by_label("Title").fill(values.name)
    await page.get_by_label("Details").fill(values.details)
    await page.get_by_role("combobox").click()
    await page.get_by_role("option", name=values.priority).click()
    await page.get_by_text("Notify me").click()
    await press(page.get_by_role("button", name="Submit ticket"))
    await page.get_by_text(f"Ticket filed: {values.name}").wait_for()


SCRIPTS: dict[str, tuple[Any, Callable[..., Awaitable[None]]]] = {
    "django": (django, run_django_script),
    "tiddlywiki": (tiddlywiki, run_tiddlywiki_script),
    "jupyter": (jupyter, run_jupyter_script),
    "streamlit": (streamlit, run_streamlit_script),
}


async def measure_replay(name: str, _: str) -> None:
    app_module, script = SCRIPTS[name]
    task = import_module(f"evals.tasks.{name}")

    async def time_round(label: str, run_once: Callable[[Any], Awaitable[None]], number: int) -> float:
        values = task.Values(f"{label} round {'abcdefghijklmnop'[number]}")
        with measure_time() as timer:
            await run_once(values)
        assert await wait_until(lambda: task.is_stored(app, values)), values
        await clean_up()
        return timer.ms

    async def clean_up() -> None:
        while len(tabs := await agent.list_tab_ids()) > 1:
            await agent.call_tool_or_fail("tabs", action="close", tab=tabs[-1])
        if name == "jupyter":  # its page and kernels would keep running during the other's rounds
            await agent.call_tool_or_fail("navigate", url=f"{app.url}/api")
            for first_page in (page, bare_tab.page):
                await first_page.goto(f"{app.url}/api")
                for other_page in first_page.context.pages[1:]:
                    await other_page.close()
            app.stop_kernels()

    async with AsyncExitStack() as stack:
        app = stack.enter_context(app_module.start_app("newest"))
        surefoot = await stack.enter_async_context(contenders.start_contender(contenders.Surefoot))
        page, agent = await stack.enter_async_context(order.open_plain_page()), Agent(surefoot.client, None, None)
        bare_tab = await stack.enter_async_context(open_bare_tab())
        await task.run_task(Driver(agent), app.entry_url, task.Values("Signed in"))
        await clean_up()
        await surefoot.call_tool(
            "routine_draft", name="first-visit", description="Leaves the sign-in out of the next draft."
        )
        await task.run_task(Driver(agent), app.entry_url.partition("?")[0], task.Values("Recorded once"))
        await order.save_routine(surefoot, {"name": "Recorded once"})
        rounds = {
            SUREFOOT_LABEL: partial(
                time_round, "replay", lambda values: order.replay_routine(surefoot, {"name": values.name})
            ),
            "plain script": partial(time_round, "plain", partial(script, page, app.entry_url, Locator.click)),
            BASELINE_LABEL: partial(
                time_round, "bare", partial(script, bare_tab.page, app.entry_url, bare_tab.press_button)
            ),
        }
        if name in ("tiddlywiki", "jupyter"):
            rounds["lean script"] = partial(
                time_round, "lean", partial(script, page, app.entry_url, Locator.click, lean=True)
            )
        print_comparison(f"replay on {name}", await run_interleaved(rounds, 9), 1, "plain script")


async def measure_hook_overhead(_: str) -> None:
    """Load Jupyter, the heaviest app, with and without the two page scripts."""
    ready_expression = "[...document.querySelectorAll('[role=menuitem]')].some((item) => item.textContent === 'New')"

    async def time_load(page: Page, name: str, _: int) -> float:
        with measure_time() as timer:
            await page.goto(app.entry_url)
            await page.wait_for_function(ready_expression)  # polls on each frame; a locator polls only twice a second
        metrics = (await sessions[name].send("Performance.getMetrics"))["metrics"]  # cumulative since the page load
        metrics_by_name[name].append({metric_entry["name"]: 1000 * metric_entry["value"] for metric_entry in metrics})
        await page.goto("about:blank")
        return timer.ms

    async with AsyncExitStack() as stack:
        app = stack.enter_context(jupyter.start_app("newest"))
        pages = {
            name: await stack.enter_async_context(order.open_plain_page()) for name in (SUREFOOT_LABEL, "no hooks")
        }
        sessions = {name: await page.context.new_cdp_session(page) for name, page in pages.items()}
        metrics_by_name: dict[str, list[dict[str, float]]] = {name: [] for name in pages}
        await pages[SUREFOOT_LABEL].add_init_script(page_scripts.build_hooks_script("bench"))
        await sessions[SUREFOOT_LABEL].send("Page.enable")
        probe = {"source": page_scripts.build_probe_script("bench"), "worldName": "surefoot"}
        await sessions[SUREFOOT_LABEL].send("Page.addScriptToEvaluateOnNewDocument", probe)
        for session in sessions.values():
            await session.send("Performance.enable", {"timeDomain": "threadTicks"})
        load_times = await run_interleaved(
            {name: partial(time_load, page, name) for name, page in pages.items()}, 60, 2
        )
        print_comparison("Jupyter's load with hooks", load_times, 1.05)
        for measure, metric in (("its script time", "ScriptDuration"), ("its main thread's time", "TaskDuration")):
            print_comparison(
                measure,
                {name: [sample[metric] for sample in samples[2:]] for name, samples in metrics_by_name.items()},
                1.05,
            )
