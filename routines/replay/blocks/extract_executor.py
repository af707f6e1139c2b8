"""Performs an `extract` step."""

from collections.abc import Callable
from dataclasses import dataclass, field

from surefoot.actions.executor import UNJOURNALED, ActionExecutor
from surefoot.browser import list_queries
from surefoot.core.errors import SurefootError
from surefoot.core.list_locators import NextControl
from surefoot.core.records import Verdict
from surefoot.routines.events import Acted, Answer, AnswerKind
from surefoot.routines.extraction.extractor import ExtractionResult, create_replay_reader, extract_list
from surefoot.routines.extraction.reader import ListReader
from surefoot.routines.matching.step_checks import CheckResult
from surefoot.routines.replay.attempt import StepAttempt
from surefoot.routines.replay.check_resolution import CheckResolver
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.records.lists import ExtractedList, ListStore
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.replay.sign_in import SignInHandler
from surefoot.routines.replay.state import Advance, Restart, Retry, Transition
from surefoot.routines.replay.step_repair import StepRepairs
from surefoot.routines.replay.unexpected_writes import UnexpectedWriteHandler


@dataclass(kw_only=True)
class ExtractExecutor:
    cursor: Cursor
    action_executor: ActionExecutor
    run_id: str
    check_resolver: CheckResolver
    pauses: PauseHandler
    events: EventSink
    sign_in: SignInHandler
    unexpected_writes: UnexpectedWriteHandler
    baseline: RunBaseline
    repairs: StepRepairs
    lists: ListStore
    get_scope: Callable[[], str]
    reader: ListReader | None = field(default=None, init=False)
    """The reader of the extraction in progress."""
    _chosen_controls: dict[str, NextControl] = field(default_factory=dict, init=False)
    """By step id, the next control that the caller has chosen. It is saved once it has led to the list's end."""

    async def execute_step(self) -> Transition:
        step = self.cursor.step
        assert step.extraction and step.output_name
        attempt = StepAttempt(step, step)
        check = await self.check_resolver.resolve_checks(attempt)
        if not isinstance(check, CheckResult):
            return check
        if control := self._chosen_controls.get(step.id):
            step = step.copy_with(extraction=step.extraction.model_copy(update={"next_control": control}))
        sources = self.baseline.get_sources(step)
        reader = self.reader = create_replay_reader(self.action_executor, step, sources, UNJOURNALED)
        try:
            result = await extract_list(reader, self.cursor.step.output_name or "", self.run_id)
        finally:
            self.reader = None
        number, problem = self.cursor.step_index + 1, result.problem
        summary = f"records={len(result.records)} pages={result.page_count}" + (problem and f"; {problem}")
        seconds = result.entry.duration_seconds
        is_incomplete = bool(problem) and not reader.is_limited
        verdict: Verdict = "unconfirmed" if is_incomplete else "landed"
        self.events.emit_event(Acted(number=number, verdict=verdict, reason=summary, duration_seconds=seconds))
        if is_incomplete and (transition := await self._resolve_problem(reader, result)):
            return transition
        self.repairs.repair_checks(attempt, step, check)
        if result.entry.observation and step.id not in self.baseline.steps and not is_incomplete:
            self.baseline.adopt_observation(step, result.entry.observation)
        self.sign_in.record_progress(step)
        sources = list(reader.activity.sources.values())
        extracted = ExtractedList(result.records, step, sources, check.page.url, self.get_scope(), self.cursor.route)
        self.lists.add_list(result.entry.output_name or "", extracted, problem)
        return Advance()

    async def _resolve_problem(self, reader: ListReader, result: ExtractionResult) -> Transition | None:
        """Return None if the caller accepts the records that were read."""
        if result.entry.page_after.credential_prompt:
            return await self.sign_in.recover_session(result.entry.page_after)
        if transition := await self.sign_in.probe_session(result.entry.page_after):
            return transition
        if transition := await self.unexpected_writes.handle_load_writes():
            return transition
        answers: list[AnswerKind] = ["retry", "accept", "by_hand"]
        detail = (
            f"{result.problem.partition('; pass ')[0]}; accept goes on with the {len(result.records):,} that were read"
        )
        if not reader.is_layout_changed and reader.page_number == 1:
            answers, detail = ["ref", *answers], f"{detail}, and a ref names the control for the next page"
        while True:
            answer = await self.pauses.pause_run("incomplete", answers, detail=detail)
            if not isinstance(answer, Answer):
                return answer
            if answer.word != "ref":
                return None if answer.word == "accept" else Restart()
            try:
                control = await list_queries.describe_next_control(
                    self.action_executor.browser, reader.extraction, answer.ref
                )
            except SurefootError as error:
                detail = str(error)
                continue
            self._chosen_controls[self.cursor.step.id] = control
            return Retry()
