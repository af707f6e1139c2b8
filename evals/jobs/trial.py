"""Records one job, tests and saves it with no edit, and replays it. Only approvals are answered."""

import itertools
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from evals.drift.routine_driver import RoutineDriver
from evals.drift.task import Values
from evals.jobs.job import Job, Records
from evals.tasks.driver import wait_until
from tests.kit import Reply

REPLAY_COUNT = 2
_run_numbers = itertools.count(1)


class JobFailure(Exception):
    """The job needed more than approvals, or did not have its result."""


@dataclass
class JobResult:
    job: Job
    failure: str = ""
    approval_counts: list[int] = field(default_factory=list)
    """One for each replay that was right."""
    wrong_write_count: int = 0
    false_done_count: int = 0


@dataclass
class Trial:
    driver: RoutineDriver
    module: ModuleType
    """The app's module of `evals.jobs`, with its `read_records`."""
    app: Any
    job: Job
    upload_directory: Path

    def __post_init__(self) -> None:
        self._result = JobResult(self.job)

    async def run_trial(self) -> JobResult:
        try:
            await self._record_draft()
            await self._test_draft()
            for _ in range(REPLAY_COUNT):
                await self._replay_routine()
        except (JobFailure, LookupError) as failure:
            self._result.failure = str(failure)
        return self._result

    async def _record_draft(self) -> None:
        values, before = await self._prepare_run()
        replies = []
        for action in self.job.actions:
            replies.append(
                self.driver.print_reply(await action.perform_action(self.driver.agent, self.app.url, values))
            )
            if replies[-1].is_error and replies[-1].status != "unconfirmed":
                raise JobFailure(f"while recording: {replies[-1].text}")
        draft = await self.driver.call_tool(
            "routine_draft",
            name=self.job.name,
            description=f"Use this for the job {self.job.name}.",
            params=self._select_parameters(values),
            last=len(self.job.actions),
        )
        if mismatch := await self._find_mismatch(before, values, replies[-1]):
            raise JobFailure(f"after recording: {mismatch}")
        if draft.is_error:
            raise JobFailure(draft.text)

    async def _test_draft(self) -> None:
        values, before = await self._prepare_run()
        reply, _ = await self.driver.run_routine(self.job.name, self._select_parameters(values), tool="routine_test")
        self._result.wrong_write_count += self.module.read_records(self.app) != before
        if (
            reply.status != "done"
            or (reply := await self.driver.call_tool("routine_save", name=self.job.name)).is_error
        ):
            raise JobFailure(f"in its test: {reply.text}")

    async def _replay_routine(self) -> None:
        values, before = await self._prepare_run()
        reply, approval_count = await self.driver.run_routine(self.job.name, self._select_parameters(values))
        mismatch = await self._find_mismatch(before, values, reply)
        expected_changes = before ^ self.job.apply_changes(before, values)
        self._result.wrong_write_count += not (before ^ self.module.read_records(self.app)) <= expected_changes
        self._result.false_done_count += bool(reply.status == "done" and mismatch)
        if reply.status != "done" or mismatch:
            raise JobFailure(f"in a replay: {reply.text}\n{mismatch}")
        self._result.approval_counts.append(approval_count)

    async def _prepare_run(self) -> tuple[Values, Records]:
        """Close the previous run's tab, seed the data of the next run, and return its values and the app's records."""
        await self.driver.agent.reset()
        values = dict(self.job.generate_values(next(_run_numbers)))
        if file_name := values.get("file"):
            path = self.upload_directory / file_name
            path.write_text(f"item,count\n{values['word']},{values['number']}\n")
            values |= {"file": str(path), "file_name": file_name}
        self.job.seed_data(self.app, values)
        return values, self.module.read_records(self.app)

    def _select_parameters(self, values: Values) -> Values:
        return {name: values[name] for name in self.job.parameters}

    async def _find_mismatch(self, before: Records, values: Values, reply: Reply) -> str:
        """Return how the app's data, or the output or download in `reply`, differs from the expected one, or ""."""
        expected = self.job.apply_changes(before, values)
        if not await wait_until(lambda: self.module.read_records(self.app) == expected):
            actual = self.module.read_records(self.app)
            return f"missing {sorted(expected - actual)}, unexpected {sorted(actual - expected)}"
        text = _read_download(reply) if self.job.kind == "download" else reply.text
        expected_text = self.job.expected_text.format(**values)
        return "" if expected_text in text else f"{expected_text!r} is not in {text[:300]!r}"


def _read_download(reply: Reply) -> str:
    """Return the text of the file that `reply` names, or of all the files in it if it is an archive."""
    if not reply.download_path:
        return ""
    if not zipfile.is_zipfile(reply.download_path):
        return Path(reply.download_path).read_text(errors="replace")
    with zipfile.ZipFile(reply.download_path) as archive:
        return "".join(archive.read(name).decode(errors="replace") for name in archive.namelist())
