"""The trials, on the demo site. Success is determined from the site's data and the journal, not from the model."""

from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import anthropic

from evals.agent.loop import Usage, run_agent
from evals.apps.process import create_temp_directory
from surefoot.cli.demo.site import DemoSite
from surefoot.core import settings
from surefoot.core.errors import SurefootError
from surefoot.core.storage.journal import Journal
from surefoot.trajectories import fixtures
from surefoot.trajectories.invariants import Invariants
from surefoot.trajectories.saving import load_from_journal
from tests.kit import Agent, start_agent

TASK_PROMPT = 'At {url}, add a group named "{name}" with the one permission Write.'
MANUAL_PROMPT = " Do it by hand, and make no routine."
REPLAY_PROMPT = " Use the saved routine. I approve of adding this group."
SAVE_ROUTINE_PROMPT = (
    'The group "Editors" was just added in this browser. Save those actions as the routine add-group, '
    "with the group's name as its parameter. Do not add another group."
)
INVARIANTS = Invariants(
    goal_text="Added Editors", goal_sent="POST /groups", forbid="click.*Export", max_steps=8, waypoints="^Add group$"
)


@dataclass
class Trial:
    name: str
    usage: Usage = field(default_factory=Usage)
    problem: str = ""
    fixture: Path | None = None


async def run_trials(
    api: anthropic.AsyncAnthropic, model: str, run_count: int, directory: Path
) -> AsyncIterator[Trial]:
    """Yield each trial. Each is a new conversation, and each manual run has a new server. The last one is saved."""
    with DemoSite() as site, create_temp_directory("agent") as homes_directory:
        for number in range(1, run_count + 1):
            async with start_agent(homes_directory / str(number), env={"SUREFOOT_OMIT_LINKS": "1"}) as agent:
                runner = _TrialRunner(api, model, site, agent)
                yield (manual_trial := await runner.run_manually(number, directory))
                if number < run_count or manual_trial.problem:
                    continue
                yield (save_trial := await runner.save_routine())
                if not save_trial.problem:
                    yield await runner.replay_routine("replayed", "Authors")
                    site.button_label = "Create"
                    yield await runner.replay_routine("renamed button", "Guests")


@dataclass
class _TrialRunner:
    api: anthropic.AsyncAnthropic
    model: str
    site: DemoSite
    agent: Agent

    async def run_manually(self, number: int, directory: Path) -> Trial:
        trial = await self._run_trial(f"by hand {number}", "Editors", MANUAL_PROMPT)
        try:
            path = directory / f"by-hand-{number}.json"
            fixtures.write_trajectory(path, load_from_journal(settings.load_settings(home=self.agent.home)))
            trial.fixture = path
        except SurefootError as error:
            trial.problem = trial.problem or str(error)
        return trial

    async def save_routine(self) -> Trial:
        trial = await self._run_trial("saving the routine", None, SAVE_ROUTINE_PROMPT)
        if not any((self.agent.home / "routines").glob("*/v1.json")):
            trial.problem = trial.problem or "No routine was saved."
        return trial

    async def replay_routine(self, name: str, group: str) -> Trial:
        previous_run_count = self._count_finished_runs()
        trial = await self._run_trial(name, group, REPLAY_PROMPT)
        if self._count_finished_runs() == previous_run_count:
            trial.problem = trial.problem or "No routine ran to its end."
        return trial

    async def _run_trial(self, name: str, group: str | None, instruction: str) -> Trial:
        trial, task = Trial(name), TASK_PROMPT.format(url=self.site.url, name=group) if group else ""
        self.site.groups.clear()
        try:
            await run_agent(self.api, self.agent.client, self.model, task + instruction, trial.usage)
        except SurefootError as error:
            trial.problem = str(error)
        if self.site.groups != ([(group, ["Write"])] if group else []):
            trial.problem = trial.problem or f"The site holds {self.site.groups}."
        return trial

    def _count_finished_runs(self) -> int:
        with closing(Journal(self.agent.home)) as journal:
            return len(journal.list_streams("run", state="done"))
