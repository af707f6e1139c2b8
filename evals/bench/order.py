"""Times a ten-step task on five pages: performed manually, replayed, and in scripts with no verification."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

import httpx2
from playwright.async_api import Page, async_playwright

from evals.apps import peers
from evals.bench import contenders
from evals.bench.bare_tab import BareTab, open_bare_tab
from evals.bench.contenders import CONTENDER_TYPES, Contender
from evals.bench.timing import (
    BASELINE_LABEL,
    SUREFOOT_LABEL,
    TimedRound,
    measure_time,
    print_comparison,
    run_interleaved,
)


@asynccontextmanager
async def open_plain_page() -> AsyncIterator[Page]:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=peers.find_chromium())
        yield await browser.new_page(viewport={"width": 1280, "height": 720})


async def order_manually(contender: Contender, site: str, recipient: str) -> None:
    await contender.open_url(site)
    for fields, role, name in [
        ([], "link", "Toner"),
        ([("textbox", "Quantity", "12"), ("combobox", "Colour", "Cyan")], "button", "Add to order"),
        ([("textbox", "Recipient", recipient), ("textbox", "Street", "Mill Lane")], "button", "Continue"),
        ([("checkbox", "I accept the terms", "true")], "button", "Place order"),
    ]:
        await contender.load_refs()
        await contender.submit_form(fields, contender.find_ref(role, name))
    await contender.load_refs()
    assert "Thank you" in contender.last_snapshot, contender.last_snapshot


async def order_with_script(page: Page, site: str, recipient: str) -> None:
    await page.goto(site)
    await page.get_by_role("link", name="Toner").click()
    await page.get_by_label("Quantity").fill("12")
    await page.get_by_label("Colour").select_option("Cyan")
    await page.get_by_role("button", name="Add to order").click()
    await page.get_by_label("Recipient").fill(recipient)
    await page.get_by_label("Street").fill("Mill Lane")
    await page.get_by_role("button", name="Continue").click()
    await page.get_by_label("I accept the terms").check()
    await page.get_by_role("button", name="Place order").click()
    await page.wait_for_url("**/thanks")


async def order_with_bare_tab(tab: BareTab, site: str, recipient: str) -> None:
    await tab.open_url(site)
    await tab.click_element("[href$=Toner]")
    await tab.fill_field("[name=quantity]", "12")
    await tab.select_option("[name=colour]", "Cyan")
    await tab.click_element("button")
    await tab.fill_field("[name=recipient]", recipient)
    await tab.fill_field("[name=street]", "Mill Lane")
    await tab.click_element("button")
    await tab.click_element("[name=terms]", loads_page=False)
    await tab.click_element("button")


def build_recorder_flow(site: str, recipient: str) -> dict[str, object]:
    def build_step(step_type: str, selector: str, **extra_fields: object) -> dict[str, object]:
        return {
            "type": step_type,
            "selectors": [[selector]],
            **({"offsetX": 5, "offsetY": 5} if step_type == "click" else {}),
            **extra_fields,
        }

    navigation_assertion = {"assertedEvents": [{"type": "navigation"}]}
    steps = [
        {"type": "navigate", "url": site, **navigation_assertion},
        build_step("click", 'aria/Toner[role="link"]', **navigation_assertion),
        build_step("change", "[name=quantity]", value="12"),
        build_step("change", "[name=colour]", value="Cyan"),
        build_step("click", "aria/Add to order", **navigation_assertion),
        build_step("change", "[name=recipient]", value=recipient),
        build_step("change", "[name=street]", value="Mill Lane"),
        build_step("click", "aria/Continue", **navigation_assertion),
        build_step("click", "[name=terms]"),
        build_step("click", "aria/Place order", **navigation_assertion),
    ]
    return {"title": "Order", "steps": steps}


async def save_routine(surefoot: Contender, params: Mapping[str, str], name: str = "timed") -> None:
    """Draft, test and save a routine from the preceding manual actions."""
    await surefoot.call_tool(
        "routine_draft", name=name, description="The task that the benchmark times.", params=params
    )
    for tool in ("routine_test", "routine_save"):
        await surefoot.call_tool(tool, name=name)
        assert re.match("done|saved", surefoot.last_reply), surefoot.last_reply


async def replay_routine(surefoot: Contender, params: Mapping[str, str], name: str = "timed") -> None:
    paused = re.match(
        r"paused run=(\w+) reason=approval", await surefoot.call_tool("routine_replay", name=name, params=params)
    )
    assert paused, surefoot.last_reply
    assert (await surefoot.call_tool("routine_approve", run=paused[1], all=True)).startswith("done"), (
        surefoot.last_reply
    )


async def measure_order_task(site: str) -> None:
    def with_order_check(label: str, time_round: TimedRound) -> TimedRound:
        async def run_round(number: int) -> float:
            elapsed_ms = await time_round(number)
            expected = {"item": "Toner", "quantity": "12", "colour": "Cyan", "recipient": f"{label} {number}"}
            orders = httpx2.get(f"{site}/orders", trust_env=False).json()
            assert orders.count(expected | {"street": "Mill Lane", "terms": "on"}) == 1, orders[-1:]
            return elapsed_ms

        return run_round

    async def time_manual(contender: Contender, number: int) -> float:
        contender.reply_character_count = 0
        with measure_time() as timer:
            await order_manually(contender, site, f"{contender.name} {number}")
        return timer.ms

    async def time_replay(number: int) -> float:
        surefoot.reply_character_count = 0
        with measure_time() as timer:
            await replay_routine(surefoot, {"recipient": f"replay {number}"})
        return timer.ms

    async def time_script(number: int) -> float:
        with measure_time() as timer:
            await order_with_script(page, site, f"plain {number}")
        return timer.ms

    async def time_bare_tab(number: int) -> float:
        with measure_time() as timer:
            await order_with_bare_tab(bare_tab, site, f"bare {number}")
        return timer.ms

    async def time_puppeteer(number: int) -> float:
        assert replayer.stdin and replayer.stdout
        replayer.stdin.write(json.dumps(build_recorder_flow(site, f"puppeteer {number}")).encode() + b"\n")
        return float(json.loads(await replayer.stdout.readline())["ms"])

    async with AsyncExitStack() as stack:
        all_contenders = [
            await stack.enter_async_context(contenders.start_contender(contender_type))
            for contender_type in CONTENDER_TYPES
        ]
        rounds = {
            contender.name: with_order_check(contender.name, partial(time_manual, contender))
            for contender in all_contenders
        }
        print_comparison("ten steps by hand", await run_interleaved(rounds, 3), 0.5)
        print_comparison(
            "read for them",
            {contender.name: [contender.reply_character_count] for contender in all_contenders},
            0.5,
            "playwright-mcp",
            "characters",
        )
    async with AsyncExitStack() as stack:
        surefoot, page = (
            await stack.enter_async_context(contenders.start_contender(CONTENDER_TYPES[0])),
            await stack.enter_async_context(open_plain_page()),
        )
        bare_tab = await stack.enter_async_context(open_bare_tab())
        peer, pipe = stack.enter_context(peers.prepare_peer("puppeteer-replay")), asyncio.subprocess.PIPE
        replayer = await asyncio.create_subprocess_exec(*peer.command, env=peer.env, stdin=pipe, stdout=pipe)
        stack.push_async_callback(replayer.communicate, b"")
        await order_manually(surefoot, site, "Front desk")
        await save_routine(surefoot, {"recipient": "Front desk"})
        rounds = {
            SUREFOOT_LABEL: with_order_check("replay", time_replay),
            "plain script": with_order_check("plain", time_script),
            BASELINE_LABEL: with_order_check("bare", time_bare_tab),
        }
        rounds["@puppeteer/replay"] = with_order_check("puppeteer", time_puppeteer)
        print_comparison("ten steps replayed", await run_interleaved(rounds, 15), 0.7, "plain script")
        print(f"read for a replay, target 900: {surefoot.reply_character_count} characters in two calls")
