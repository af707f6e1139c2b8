"""Runs one site's job as a scheduler would, with a key and one retry, and resumes it as the next agent would."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from evals.drift.routine_driver import RoutineDriver
from evals.drift.task import generate_name
from evals.unattended.schedule import EXPECTED_CAUSES, Fault
from evals.unattended.sites import Site
from tests.kit import start_agent
from tests.kit.agent import build_server_environment
from tests.kit.command import SUREFOOT_COMMAND

MAINTENANCE_PAGE = "<!doctype html><title>Maintenance</title><h1>Down for maintenance</h1><p>We will be back soon."
SLOW_RESPONSE_SECONDS = 3
MAX_HANDOFF_COUNT = 10


@dataclass
class Scheduler:
    site: Site
    home: Path
    env: dict[str, str]
    notifications: list[str]
    """Those that have arrived since the day began."""
    titles: list[str] = field(default_factory=list)
    """Every title that was asked for."""
    handoff_steps: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def routine_name(self) -> str:
        return f"{self.site.name}-daily"

    async def record_routines(self) -> None:
        """The sign-in and the job are separate routines."""
        self.titles.append("Recorded entry")
        async with start_agent(self.home, env=self.env) as agent:
            for name, actions, values in (
                (f"{self.site.name}-sign-in", self.site.sign_in_actions, {}),
                (self.routine_name, self.site.job_actions, {"title": self.titles[0]}),
            ):
                for action in actions:
                    reply = await action.perform_action(agent, self.site.proxy.url, values)
                    assert not reply.is_error, reply.text
                description = f"Use this for {name}."
                await agent.call_tool_or_fail(
                    "routine_draft", name=name, description=description, params=values, last=len(actions)
                )
                reply, _ = await RoutineDriver(agent, prints_replies=False).run_routine(
                    name, dict.fromkeys(values, "Tested entry"), tool="routine_test"
                )
                assert reply.status == "done", reply.text
                await agent.call_tool_or_fail("routine_save", name=name)

    async def run_day(self, day: int, fault: Fault) -> str:
        """Return `done`, `retried`, `resumed` or `missed`. A fault ends before the retry, except for an upgrade."""
        fault = "none" if fault == "upgrade" and not self.site.upgrade_app else fault
        self.titles.append(title := f"Entry {generate_name(day)}")
        self.notifications.clear()
        outputs = [await self._run_with_fault(day, title, fault)]
        if outputs[0][0]:
            outputs.append(await self._run_command(day, title))
        is_done, message = outputs[-1][0] == 0, "\n".join(self.notifications)
        needs_agent = fault in ("upgrade", "killed_in_commit")
        if needs_agent:
            is_done = await self._resume_as_agent(title)
        cause = EXPECTED_CAUSES.get(fault)
        is_reported = bool(re.search(cause, message)) if cause else not message
        is_stored = title in self.site.read_titles()
        if not (is_reported and is_done and is_stored):
            self.problems.append(f"day {day}, {fault}: stored={is_stored}, {outputs}, notified {message!r}")
            return "missed"
        return "resumed" if needs_agent else "retried" if outputs[1:] else "done"

    async def _run_with_fault(self, day: int, title: str, fault: Fault) -> tuple[int, str]:
        proxy = self.site.proxy
        proxy.reset()
        kill_condition: Callable[[], object] | None = None
        match fault:
            case "expired":
                self.site.expire_sessions()
            case "maintenance" | "notice":
                proxy.outage = (503 if fault == "maintenance" else 200, MAINTENANCE_PAGE)
            case "slow":
                proxy.delay_seconds = SLOW_RESPONSE_SECONDS
            case "upgrade" if self.site.upgrade_app:
                self.site.upgrade_app()
            case "killed_early":
                proxy.delay_seconds, kill_condition = 0.5, lambda: proxy.request_count
            case "killed_in_commit":
                proxy.delay_seconds, kill_condition = 0.5, lambda: title in self.site.read_titles()
        try:
            return await self._run_command(day, title, kill_condition)
        finally:
            proxy.reset()

    async def _run_command(
        self, day: int, title: str, kill_condition: Callable[[], object] | None = None
    ) -> tuple[int, str]:
        process = await asyncio.create_subprocess_exec(
            *(*SUREFOOT_COMMAND, "run", self.routine_name, "--param", f"title={title}", "--key", f"day-{day}"),
            *("--yes", "--headless"),
            env=build_server_environment(self.home, self.env),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        while kill_condition and process.returncode is None:
            if kill_condition():
                process.kill()
                break
            await asyncio.sleep(0.02)
        output, _ = await process.communicate()
        return await process.wait(), output.decode()[-1500:]

    async def _resume_as_agent(self, title: str) -> bool:
        """Resume the run that `routine_list` names. Choose the first candidate, and accept any other change."""
        async with start_agent(self.home, env=self.env) as agent:
            driver = RoutineDriver(agent, prints_replies=False)
            listing = await agent.call_tool("routine_list")
            if not (match := re.search(rf"waiting run=(\w+) {self.routine_name}", listing.text)):
                return False
            reply = await driver.call_tool("routine_resume", run=match[1])
            while reply.status == "paused" and len(self.handoff_steps) < MAX_HANDOFF_COUNT:
                if reply.reason == "approval":
                    reply = await driver.call_tool("routine_approve", run=reply.run_id)
                    continue
                if reply.reason == "unconfirmed":
                    action = "happened" if title in self.site.read_titles() else "not_happened"
                    reply = await driver.call_tool("routine_resume", run=reply.run_id, action=action)
                    continue
                self.handoff_steps.append(f"{reply.text.splitlines()[1]} ({reply.reason})")
                refs = re.findall(r"\[ref=(\w+)\]", reply.text) if reply.reason == "element" else []
                answer = {"ref": refs[0]} if refs else {"action": "accept"}
                reply = await driver.call_tool("routine_resume", run=reply.run_id, **answer)
            if reply.status != "done":
                self.problems.append(f"the resumed run ended with {reply.text}")
            return bool(reply.status == "done")
