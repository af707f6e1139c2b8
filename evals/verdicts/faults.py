"""Runs the apps' tasks with injected faults. Ground truth is the server's data.

With a page fault, each action is first tried under the fault, and retried without it unless it `landed`. A false
success therefore leaves the task incomplete, and so does a retry that was wrongly reported as safe. With a write fault,
the request that saves the task fails.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from aiohttp import web

from evals.apps import proxy
from evals.apps.loopback import serve_application
from evals.apps.proxy import Proxy
from evals.tasks.driver import ActionCall
from evals.verdicts.apps import AppUnderTest, start_apps
from evals.verdicts.verdict_statistics import RecordingDriver, VerdictStatistics
from tests.kit import Agent, Reply

PAGE_FAULT_SCRIPT = Path(__file__).with_name("page_faults.js").read_text().rstrip(";\n")
HTTP_FAULTS: dict[str, Callable[[Proxy, str], None]] = {
    "500": lambda app_proxy, write_pattern: app_proxy.fail_writes(write_pattern),
    "403": lambda app_proxy, write_pattern: app_proxy.fail_writes(write_pattern, status=403),
    "dropped": lambda app_proxy, write_pattern: app_proxy.drop_writes(write_pattern),
    "500 after saving": lambda app_proxy, write_pattern: app_proxy.fail_writes(write_pattern, deliver=True),
}
SOCKET_FAULTS: dict[str, Callable[[Proxy, str], None]] = {
    "dropped": lambda app_proxy, write_pattern: app_proxy.drop_messages(write_pattern)
}


class FaultController:
    """Turns a fault on and off in every open page."""

    _loop: asyncio.AbstractEventLoop

    def __init__(self) -> None:
        self._pages: dict[web.WebSocketResponse, asyncio.Event] = {}

    def create_application(self) -> web.Application:
        application = web.Application()
        application.router.add_get("/", self._handle_socket)
        return application

    async def set_fault(self, fault: str) -> None:
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._broadcast_fault(fault), self._loop))

    async def _broadcast_fault(self, fault: str) -> None:
        for page, acknowledged in list(self._pages.items()):
            acknowledged.clear()
            with suppress(ConnectionError, TimeoutError):
                await page.send_str(fault)
                await asyncio.wait_for(acknowledged.wait(), 3)

    async def _handle_socket(self, request: web.Request) -> web.WebSocketResponse:
        self._loop = asyncio.get_running_loop()
        page = web.WebSocketResponse()
        await page.prepare(request)
        self._pages[page] = asyncio.Event()
        async for _ in page:
            self._pages[page].set()
        self._pages.pop(page).set()
        return page


class PageFaultDriver(RecordingDriver):
    def __init__(self, agent: Agent, controller: FaultController, fault: str) -> None:
        super().__init__(agent)
        self.controller, self.fault = controller, fault
        self.faulted_replies: list[Reply] = []

    async def run_action(self, call: ActionCall, *, is_commit: bool = False) -> Reply:
        await self.controller.set_fault(self.fault)
        self.faulted_replies.append(reply := await call())
        await self.controller.set_fault("")
        return reply if reply.status == "landed" else await super().run_action(call)


class WriteFaultDriver(RecordingDriver):
    def __init__(self, agent: Agent, break_write: Callable[[], None]) -> None:
        super().__init__(agent)
        self.break_write = break_write

    async def run_action(self, call: ActionCall, *, is_commit: bool = False) -> Reply:
        if is_commit:
            self.break_write()
        return await super().run_action(call)


async def run_page_fault(
    agent: Agent, statistics: VerdictStatistics, subject: AppUnderTest, controller: FaultController, fault: str
) -> None:
    driver = PageFaultDriver(agent, controller, fault)
    is_done = await subject.run_task(driver, f"under {fault}")
    landed_replies = [reply for reply in driver.faulted_replies if reply.status == "landed"]
    statistics.failed_replies += [reply for reply in driver.faulted_replies if reply.status != "landed" or not is_done]
    statistics.record_task(f"{subject.name}, {fault}", driver.replies, is_done)
    print(
        f"{subject.name}, {fault}: {len(driver.faulted_replies) - len(landed_replies)} "
        f"of {len(driver.faulted_replies)} actions stopped"
    )
    for reply in landed_replies:
        print(f"  {'got past it' if is_done else 'FALSE SUCCESS?'}: {reply.text[:200]!r}")


async def run_write_faults(
    agent: Agent, statistics: VerdictStatistics, subject: AppUnderTest, app_proxy: Proxy
) -> None:
    write_pattern = subject.task.COMMIT_PATTERN
    for name, fault in (SOCKET_FAULTS if write_pattern.startswith("WS") else HTTP_FAULTS).items():
        app_proxy.reset()
        driver = WriteFaultDriver(agent, lambda fault=fault: fault(app_proxy, write_pattern))  # type: ignore[misc]
        is_stored = await subject.run_task(driver, f"write {name}")
        reply = driver.replies[-1]
        print(f"{subject.name}, write {name}: {reply.status}, {'stored' if is_stored else 'not stored'}")
        if not app_proxy.faulted_writes:
            statistics.record_miss(f"{subject.name} never sent the write to break")
        elif not is_stored:
            statistics.failed_replies.append(reply)
        elif reply.status not in ("unconfirmed", "landed"):
            statistics.record_miss(f"{subject.name} stored a write that was said to be safe to repeat")
        await statistics.finish_run(agent)


async def run_eval(agent: Agent, statistics: VerdictStatistics) -> None:
    controller = FaultController()
    with serve_application(controller.create_application()) as url:
        for direct_subject in start_apps(statistics):
            with proxy.start_proxy(direct_subject.app.url) as app_proxy:
                subject = replace(direct_subject, entry_url=app_proxy.get_proxied_url(direct_subject.entry_url))
                app_proxy.inject_script(f"({PAGE_FAULT_SCRIPT})({json.dumps(url.replace('http', 'ws'))})")
                for fault in ("cover", "strip"):
                    await run_page_fault(agent, statistics, subject, controller, fault)
                    await statistics.finish_run(agent)
                await run_write_faults(agent, statistics, subject, app_proxy)
