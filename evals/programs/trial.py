"""Demonstrates a case once, applies the draft's hint, and replays it on other data. Only one approval is answered."""

import itertools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, cast

from evals.apps.proxy import start_proxy
from evals.drift.task import TaskAction, Values, generate_name
from evals.jobs.job import Records
from evals.programs.cases import Actions, Case, Extract, ExtractionCase, LoopCase, UpsertCase
from evals.programs.scale import wait_for_run
from tests.kit import Agent, Reply
from tests.kit.routines import RoutineClient

_name_numbers = itertools.count(10)


class TrialFailure(AssertionError):
    """The case needed more than one approval, or the app's data is not as expected."""


@dataclass
class Trial:
    agent: Agent
    apps: Mapping[str, Any]
    app_name: str

    @property
    def app(self) -> Any:
        return self.apps[self.app_name]

    async def run_case(self, case: Case) -> str:
        """Return a summary of what was right, or raise TrialFailure."""
        match case:
            case ExtractionCase():
                return await self._run_extraction(case)
            case LoopCase():
                return await self._run_loop(case)
            case UpsertCase():
                return await self._run_upsert(case)
        raise TypeError(case)

    async def _run_extraction(self, case: ExtractionCase) -> str:
        values, _ = self._seed_data(case)
        expected_records = case.read_expected_records(self.app, values)
        with start_proxy(self.app.url) as proxy:
            routine, reply = await self._record_actions(case.actions, proxy.url, values)
            _require("complete=true" in reply, reply)
            _require_equal_records(reply.records, expected_records)
            await routine.create_draft()
            test_reply = await routine.test_draft()
            _require(test_reply.status == "done", test_reply)
            _require_equal_records(test_reply.records, expected_records)
            summary = f"{len(expected_records)} records on {reply.get_field('pages')} pages, live and in a replay"
            if not case.failing_request:
                return summary
            proxy.failing_read_pattern = case.failing_request
            pause = await routine.test_draft()
            _require(pause.reason == "incomplete", pause)
            await routine.resume(pause, "abort")
            reply = await self._perform_actions(case.actions, proxy.url, values)
            _require("complete=false" in reply, reply)
            return f"{summary}; incomplete after a failed request"

    async def _run_loop(self, case: LoopCase) -> str:
        values, _ = self._seed_data(case)
        has_list = any(isinstance(action, Extract) for action in case.actions)
        routine, _ = await self._record_actions(case.actions, self.app.url, values)
        if case.target_app:
            await self._perform_actions(case.target_actions, self.apps[case.target_app].url, values)
        draft = await routine.create_draft(**case.select_params(values))
        if has_list:
            edit = _find_hinted_edit(draft, "for_each") | {"where": case.where}
        else:
            numbers = [int(number) for number in re.findall(r"^(\d+)\. ", draft.text, re.M)]
            edit = {"op": "for_each", "steps": numbers, "value": "name"}
        await routine.apply_edits(edit)
        values, names = self._seed_data(case)
        params = case.select_params(values) | ({} if has_list else {"name": names})
        await self._test_and_save(routine, params)
        added, removed = (
            {text.format(**{**values, "name": name}) for text in texts for name in names}
            for texts in (case.added, case.removed)
        )
        await self._replay_with_one_approval(routine, params, added, removed)
        return f"{len(names)} of {case.record_count} records, one approval"

    async def _run_upsert(self, case: UpsertCase) -> str:
        values, _ = self._seed_data(case)
        creation, _ = await self._record_actions(case.creation_actions, self.app.url, new_values := _generate_values())
        await creation.create_draft(**case.select_params(new_values))
        await self._test_and_save(creation, case.select_params(_generate_values()))
        routine, _ = await self._record_actions(case.actions, self.app.url, values)
        edit = _find_hinted_edit(await routine.create_draft(**case.select_params(values)), "if")
        await routine.apply_edits(edit, {"op": "else", "steps": edit["steps"][:1], "value": creation.name})
        await self._test_and_save(routine, case.select_params(self._seed_data(case)[0]))
        values, _ = self._seed_data(case)
        await self._replay_with_one_approval(
            routine, case.select_params(values), {case.updated.format(**values)}, {case.original.format(**values)}
        )
        values = _generate_values()
        await self._replay_with_one_approval(
            routine, case.select_params(values), {case.created.format(**values)}, set()
        )
        return "updated one record and created another, one approval each"

    def _seed_data(self, case: Case) -> tuple[Values, list[str]]:
        """Seed new records, and return the values for the actions and the names of the selected records."""
        all_names = sorted(_generate_name() for _ in range(case.record_count))
        flags = {name: index % case.stride == 1 for index, name in enumerate(all_names)}
        names = [name for name, is_selected in flags.items() if is_selected]
        values = {**_generate_values(), "name": names[0]}
        case.seed_data(self.app, values, flags)
        return values, names

    async def _record_actions(self, actions: Actions, site: str, values: Values) -> tuple[RoutineClient, Reply]:
        """Return the client for a draft of `actions`, the first of which opens a URL, and the last reply."""
        await self.agent.reset()  # a test leaves its form unsaved
        routine = await RoutineClient.start_recording(self.agent, f"{site}{cast(TaskAction, actions[0]).value}")
        return routine, await self._perform_actions(actions[1:], site, values)

    async def _perform_actions(self, actions: Actions, site: str, values: Values) -> Reply:
        for action in actions:
            reply = await action.perform_action(self.agent, site, values)
            _require(reply.status in ("landed", "extracted"), reply)
        return reply

    async def _test_and_save(self, routine: RoutineClient, params: Mapping[str, object]) -> None:
        before = self._read_records()
        reply = await routine.test_draft(**params)
        _require(reply.status == "done" and self._read_records() == before, reply)
        await self.agent.call_tool_or_fail("routine_save", name=routine.name)

    async def _replay_with_one_approval(
        self, routine: RoutineClient, params: Mapping[str, object], added: Records, removed: Records
    ) -> None:
        before = self._read_records()
        pause = await routine.replay(**params)
        _require(pause.reason == "approval" and self._read_records() == before and removed <= before, pause)
        reply = await wait_for_run(self.agent, await routine.approve(pause, all=True))
        difference = self._read_records() ^ ((before - removed) | added)
        _require(reply.status == "done" and not difference, f"{reply}\nunexpected or missing: {difference}")

    def _read_records(self) -> Records:
        return {
            record
            for name, app in self.apps.items()
            for record in import_module(f"evals.jobs.{name}").read_records(app)
        }


def _generate_name() -> str:
    return generate_name(next(_name_numbers)).lower()


def _generate_values() -> Values:
    return {"word": _generate_name(), "name": _generate_name(), "number": str(300 + next(_name_numbers))}


def _find_hinted_edit(draft: Reply, operation: str) -> dict[str, Any]:
    match = re.search(rf'^hint: .*(\{{"op": "{operation}".*)$', draft.text, re.M)
    if not match:
        raise TrialFailure(f"no hint for {operation} in {draft}")
    return dict(json.loads(match[1]))


def _require_equal_records(actual: Any, expected: Any) -> None:
    differences = [pair for pair in itertools.zip_longest(actual, expected) if pair[0] != pair[1]]
    _require(not differences, f"{len(differences)} records differ, as (actual, expected): {differences[:2]}")


def _require(condition: bool, evidence: object) -> None:
    if not condition:
        raise TrialFailure(str(evidence))
