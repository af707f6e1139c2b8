"""Kills the server at seeded moments of a 50-record loop, and repeats the call until the loop ends.

A question about a commit in doubt is answered from the site's data.
"""

import asyncio
import itertools
import random
import re
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from mcp.shared.exceptions import MCPError

from evals.apps.process import create_temp_directory
from tests.kit import Agent, Request, Site, start_agent
from tests.kit.billing_app import BillingApp, build_invoice
from tests.kit.processes import find_server_process, wait_for_exit

KILL_COUNT = 200
RECORD_COUNT = 50
MAX_RECORDS_BETWEEN_KILLS = 4


class KillTrial:
    def __init__(self, site: Site, home: Path, kill_count: int) -> None:
        self.app = BillingApp(site, page_size=20)
        self.home = home
        self.remaining_kill_count = kill_count
        self.counts = Counter[str]()
        self.routine_name = ""
        self.is_loop_finished = False
        self._generator = random.Random(kill_count)
        self._start_seconds = self._record_seconds = 0.0
        site.add_route("POST /reminders", self._send_reminder)

    async def record_routine(self) -> None:
        """Save the routine, and time its start and its records."""
        async with start_agent(self.home) as agent:
            self.app.invoices[:] = map(build_invoice, range(24))
            routine = await self.app.record_reminders(agent)
            start_time = time.monotonic()
            pause = await routine.replay()
            approval_time = time.monotonic()
            await routine.approve(pause, all=True)
        self.routine_name = routine.name
        self._start_seconds = approval_time - start_time
        self._record_seconds = (time.monotonic() - approval_time) / len(self.app.reminded_numbers)

    async def run_loop(self, first_index: int) -> None:
        """Run one loop over new invoices to its end, and compare the reminders with the list."""
        self.app.invoices[:] = (build_invoice(first_index + index, "Overdue") for index in range(RECORD_COUNT))
        self.app.reminded_numbers.clear()
        self.is_loop_finished = False
        while not self.is_loop_finished:
            async with start_agent(self.home) as agent:
                await self._run_attempt(agent)
        reminder_counts = Counter(self.app.reminded_numbers)
        self.counts["loops"] += 1
        self.counts["DOUBLED records"] += sum(count > 1 for count in reminder_counts.values())
        self.counts["LOST records"] += sum(not reminder_counts[number] for number in self.app.list_numbers("Overdue"))

    async def _send_reminder(self, request: Request) -> object:
        response = self.app.send_reminder(request)
        await asyncio.sleep(0.05)  # so that many kills occur between a write and its response
        return response

    async def _run_attempt(self, agent: Agent) -> None:
        """Call the routine, and kill the server at a random moment unless the loop ends first."""
        await agent.open_url(self.app.site.build_url("/sent"))
        server = find_server_process(self.home)
        process_tree = [server, *server.children(recursive=True)]
        call = asyncio.create_task(self._call_routine(agent))
        if self.remaining_kill_count:
            delay = asyncio.create_task(self._wait_for_random_moment())
            await asyncio.wait([call, delay], return_when=asyncio.FIRST_COMPLETED)
            delay.cancel()
        if call.done() or not self.remaining_kill_count:
            if unexpected_reply := await call:
                raise AssertionError(f"The loop stopped without a kill:\n{unexpected_reply}")
            return
        server.kill()
        self.remaining_kill_count -= 1
        self.counts["kills"] += 1
        with suppress(MCPError):
            await call
        await wait_for_exit(process_tree)

    async def _wait_for_random_moment(self) -> None:
        record_count = self._generator.randint(0, MAX_RECORDS_BETWEEN_KILLS)
        delay = self._generator.uniform(0, self._record_seconds if record_count else 1.2 * self._start_seconds)
        expected_count = len(self.app.reminded_numbers) + record_count
        while len(self.app.reminded_numbers) < expected_count:
            await asyncio.sleep(0.005)
        await asyncio.sleep(delay)

    async def _call_routine(self, agent: Agent) -> str:
        """Answer the run's pauses, and return the text of a reply that has no answer, or ""."""
        reply = await agent.call_tool("routine_replay", name=self.routine_name)
        is_approved = False
        while True:
            if reply.status == "running":
                reply = await agent.call_tool("routine_resume", run=reply.run_id)
            elif reply.reason == "approval" and "were sent before" in reply:
                self.counts["loops that had ended unseen, and said so"] += 1
                self.is_loop_finished = True
                await agent.call_tool("routine_resume", run=reply.run_id, action="abort")
                return ""
            elif reply.reason == "approval" and not is_approved:
                is_approved = True
                reply = await agent.call_tool("routine_approve", run=reply.run_id, all=True)
            elif reply.reason == "unconfirmed" and not is_approved:
                has_happened = re.findall(r"INV-\d+", reply.text)[0] in self.app.reminded_numbers
                answer = "happened" if has_happened else "not_happened"
                self.counts[f"questions answered {answer}"] += 1
                reply = await agent.call_tool("routine_resume", run=reply.run_id, action=answer)
            else:
                self.is_loop_finished = reply.status == "done"
                return "" if self.is_loop_finished else str(reply.text)


async def run_kills(share: float) -> bool:
    with Site() as site, create_temp_directory("home") as home:
        trial = KillTrial(site, home, round(KILL_COUNT * share))
        await trial.record_routine()
        first_indexes = itertools.count(100, RECORD_COUNT)
        while trial.remaining_kill_count:
            await trial.run_loop(next(first_indexes))
            print(", ".join(f"{count} {label}" for label, count in sorted(trial.counts.items())))
    return not (trial.counts["DOUBLED records"] or trial.counts["LOST records"])
