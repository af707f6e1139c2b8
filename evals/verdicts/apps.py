"""Runs each app's task on each release. Ground truth is the server's data."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from evals.apps import forms
from evals.tasks.driver import Driver, wait_until
from evals.verdicts.verdict_statistics import RecordingDriver, VerdictStatistics
from tests.kit import Agent

ROUND_COUNT = 2


@dataclass(frozen=True)
class AppUnderTest:
    name: str
    task: ModuleType
    app: Any
    entry_url: str

    async def run_task(self, driver: Driver, label: str) -> bool:
        """Run the task with `driver`, and return whether the server stored its values."""
        values = self.task.Values(label)
        try:
            await self.task.run_task(driver, self.entry_url, values)
        except LookupError as error:
            print(f"{self.name}: {error}"[:2000])
        return await wait_until(lambda: self.task.is_stored(self.app, values))


def start_apps(statistics: VerdictStatistics) -> Iterator[AppUnderTest]:
    """Yield each selected app. Only one runs at a time."""
    for app_name in ("django", "tiddlywiki", "streamlit", "jupyter"):
        for release in ("oldest", "newest"):
            if statistics.is_selected(name := f"{app_name}-{release}"):
                with import_module(f"evals.apps.{app_name}").start_app(release) as app:
                    yield AppUnderTest(name, import_module(f"evals.tasks.{app_name}"), app, app.entry_url)
    with forms.start_app() as site:
        for form in ("react", "vue", "shoelace"):
            if statistics.is_selected(form):
                yield AppUnderTest(form, import_module(f"evals.tasks.{form}"), site, site.get_page_url(form))


async def run_eval(agent: Agent, statistics: VerdictStatistics) -> None:
    for subject in start_apps(statistics):
        for number in range(ROUND_COUNT):
            driver = RecordingDriver(agent)
            is_done = await subject.run_task(driver, f"round {number}")
            statistics.record_task(subject.name, driver.replies, is_done)
            await statistics.finish_run(agent)
        print(
            f"{subject.name}: {len(driver.replies)} actions in {sum(reply.seconds for reply in driver.replies):.1f} s"
        )
