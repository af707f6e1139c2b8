"""Runs a routine: connects the interpreter to a browser, a store and the caller who answers pauses.

    result = await Runner(actor, store, routine, {"name": "Editors"}, ask).run()

`ask` receives each `Pause`, and returns an `Answer` with one of the words that the pause lists.
"""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress

from surefoot.actions.executor import ActionExecutor
from surefoot.core.errors import SurefootError
from surefoot.core.storage import run_log
from surefoot.core.storage.commit_log import CommitLog
from surefoot.routines.events import Answer, Ask, Event, Pause, Progress, Result, events_of
from surefoot.routines.matching.image_diff import join_screenshots
from surefoot.routines.matching.viewport import is_similar_viewport
from surefoot.routines.replay.activation import Activation, RunContext
from surefoot.routines.replay.commits.approval import ApprovalScope
from surefoot.routines.replay.commits.protocol import RunCommits
from surefoot.routines.replay.evidence import EvidenceRecorder
from surefoot.routines.replay.records.lists import ListOutputs
from surefoot.routines.replay.run_policy import ReplayPolicy
from surefoot.routines.replay.sign_in_attempts import SignInAttempts
from surefoot.routines.replay.upload_check import validate_upload_paths
from surefoot.routines.schema import bindings, calls, validation
from surefoot.routines.schema.routine import Routine
from surefoot.routines.storage import list_files, run_keys
from surefoot.routines.storage.routine_store import RoutineStore

DEFAULT_MAX_RECORD_COUNT = 100
_PLAIN_REPLAY = ReplayPolicy()


class Runner:
    """One run of a routine, and of the routines that it calls."""

    def __init__(
        self,
        actor: ActionExecutor,
        store: RoutineStore,
        routine: Routine,
        given: Mapping[str, str | Sequence[str]],
        ask: Ask,
        *,
        match_viewport: bool = False,
        approved: bool = False,
        max_records: int = DEFAULT_MAX_RECORD_COUNT,
        batch: str | None = None,
        on_event: Callable[[Event], None] | None = None,
        policy: ReplayPolicy = _PLAIN_REPLAY,
        callees: Mapping[str, Routine] | None = None,
        key: str | None = None,
        is_unattended: bool = False,
    ) -> None:
        """Raise SurefootError if the parameters in `given` are invalid, or a called routine cannot be used.

        `approved` covers every commit that is as recorded, in loops of up to `max_records` records. `batch` is the id
        of the batch that the run is a row of. `callees` are the versions to call, by default the latest. Runs with
        one `key` are one job. With `is_unattended`, an agent can resume the run after it has paused or been killed.
        """
        if not policy.is_test:
            validation.validate_routine(routine)
        callees = dict(load_callees(store, routine) if callees is None else callees)
        arguments = {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in given.items()
        }
        parameters, redact = bindings.resolve_parameters(routine, arguments), actor.vault.redact
        self._key = "" if key is None else run_keys.validate_key(key)
        if self._key:
            parameters = run_keys.resolve_key_parameters(store, routine.name, self._key, arguments, parameters)
        needs_values = self._key or is_unattended
        self._ciphertext = run_log.encrypt_parameters(store.settings, parameters) if needs_values else ""
        parameter_hash = bindings.compute_parameter_hash(parameters)
        self.id = store.journal.open_stream(
            "test" if policy.is_test else "run",
            routine=routine.name,
            version=routine.version,
            parameter_hash=parameter_hash,
            batch=batch,
            details={"params": {name: redact(value) for name, value in parameters.items()}}
            | ({"callees": {name: callee.version for name, callee in callees.items()}} if callees else {}),
        )
        self._journal, self._run_lock = store.journal, run_log.RunLock(store.journal, self.id)
        if needs_values:
            run_log.set_details(
                store.journal, self.id, key=self._key, ciphertext=self._ciphertext, is_unattended=is_unattended
            )
        self._ask, self._stream_state = ask, ""
        self.routine = routine
        self.result = Result(run=self.id, routine=routine.name, total_count=len(routine.steps))
        self._action_executor, self._policy, self._match_viewport = actor, policy, match_viewport
        self._max_record_count = max_records
        self._context = RunContext(
            action_executor=actor,
            store=store,
            ask=self._request_answer,
            policy=policy,
            result=self.result,
            approval_scope=ApprovalScope(covers_all=approved, max_record_count=max_records if approved else 0),
            commits=RunCommits(CommitLog(store.journal, routine.name, parameter_hash, self.id, self._key)),
            list_outputs=ListOutputs(store.settings),
            callees=callees,
            listeners=[on_event] if on_event else [],
            is_batch_row=bool(batch),
            evidence=EvidenceRecorder(actor, self.id),
            sign_in_attempts=SignInAttempts(actor),
        )
        self._root = Activation(self._context, routine, parameters)
        self.variables = self._root.variables

    @property
    def is_test(self) -> bool:
        return self._policy.is_test

    @property
    def completed_count(self) -> int:
        """The number of steps before the current one."""
        return self._root.cursor.step_index

    @property
    def progress(self) -> Progress:
        """The records of the outermost loop or of the extraction in progress, or else the steps."""
        if loop := next(iter(self._context.approval_scope.loops), None):
            return Progress(loop.started_count - bool(loop.current), loop.record_count, f"records of {loop.source}")
        if reader := self._get_innermost_activation().reader:
            return reader.progress
        return Progress(self.completed_count, self.result.total_count)

    @property
    def repaired_routine(self) -> Routine:
        return self._root.repairs.routine

    @property
    def callees(self) -> Mapping[str, Routine]:
        """The routines that the run can call, with the repairs that it has made."""
        return self._context.callees

    def has_unsettled_commit(self) -> bool:
        """Return whether a run with these parameters has sent a commit, or may have, without finishing."""
        return self._root.commits.has_unsettled_commit()

    def approve_all(self) -> None:
        """Approve every remaining commit that is as recorded, as `approved` does."""
        scope = self._context.approval_scope
        scope.covers_all, scope.max_record_count = True, self._max_record_count

    def build_screenshot_comparison(self, pause: Pause) -> bytes | None:
        """Return the recorded screenshot beside the actual one, if `pause` is about their difference."""
        actual_name = pause.checked and pause.checked.screenshot_id
        if not actual_name or not (pause.reason == "picture" or (pause.approval and pause.approval.is_restyled)):
            return None
        recorded = self._get_innermost_activation().checker.load_recorded_screenshots(pause.step)[:1]
        return join_screenshots([*recorded, self._action_executor.journal.get_screenshot(actual_name) or b""])

    async def run(self) -> Result:
        start_time, result = time.monotonic(), self.result
        result.state = "aborted"  # remains if the task is cancelled
        try:
            if not (self.is_test or self._claim_job()):
                return result
            if not (self.is_test or self.has_unsettled_commit()):
                validate_upload_paths(self.routine, self.variables, self._action_executor.browser.settings)
            await self._check_viewport()
            ending = await self._root.execute_routine()
            if ending == "done" and self._policy.on_success:
                self._policy.on_success(self.repaired_routine, result, self.completed_count)
            result.state = ending
        except SurefootError as error:
            result.state, result.error = "failed", str(error)
            result.evidence_id = await self._context.evidence.capture_failure()
        finally:
            result.seconds = round(time.monotonic() - start_time, 3)
            try:
                with suppress(SurefootError):  # closing the run reports a journal error
                    self._context.sign_in_attempts.end_attempt()
                with self._journal.transaction() if self._policy.on_close else nullcontext():
                    self._close_run()
            finally:
                self._run_lock.release()
        return result

    def _claim_job(self) -> bool:
        """Return False, with the result set, if the same job is in progress or its key is done."""
        result, journal = self.result, self._journal
        if other_id := run_log.activate_run(journal, self.id):
            result.state, self._stream_state = "failed", "refused"
            result.error = f"It was refused, because run {other_id} of the same job is still in progress."
            return False
        if self._key and (use := run_log.find_key_use(journal, result.routine, self._key)) and use.is_done:
            result.state, result.earlier_run = "done", use.run_id
            return False
        if self._key:
            run_log.record_key_use(journal, result.routine, self._key, self.id, self._ciphertext)
        return True

    async def _request_answer(self, pause: Pause) -> Answer:
        """A paused run holds up no other. The commit log keeps two runs from sending the same commit."""
        self._context.sign_in_attempts.end_attempt()
        run_log.set_details(self._journal, self.id, is_active=False)
        answer = await self._ask(pause)
        if answer.is_unattended:
            self._stream_state = "paused"
        elif answer.word != "abort":
            run_log.set_details(self._journal, self.id, is_active=not self.is_test)
            if self._key and (use := run_log.find_key_use(self._journal, self.routine.name, self._key)) and use.is_done:
                raise SurefootError(f"Run {use.run_id} has completed the key meanwhile, so nothing more was sent.")
        return answer

    def _get_innermost_activation(self) -> Activation:
        return self._context.activations[-1] if self._context.activations else self._root

    async def _check_viewport(self) -> None:
        browser, recorded = self._action_executor.browser, self.routine.viewport
        if self._match_viewport and browser.viewport != recorded:
            await browser.resize_viewport(recorded)
        if not is_similar_viewport(recorded, browser.viewport):
            self._root.checker.compares_screenshots, self.result.viewport_mismatch = False, (recorded, browser.viewport)

    def _close_run(self) -> None:
        result, root, tab = self.result, self._root, self._action_executor.browser.current_tab
        root.close()
        result.url, result.outputs = tab.url if tab else "", dict(root.cursor.outputs)
        try:
            self._context.list_outputs.write_outputs(result)
            if result.earlier_run:
                self._copy_earlier_outputs()
            elif result.state == "done" and not self.is_test:
                root.commits.settle_commits()
            root.events.emit_event(result)
            details = {"helped": self._context.has_needed_help, "refused_count": result.refused_count or None}
            self._journal.close_stream(self.id, self._stream_state or result.state, details)
        except SurefootError as error:
            result.state, result.error = "failed", result.error or str(error)
        if self._policy.on_close:
            self._policy.on_close(result)

    def _copy_earlier_outputs(self) -> None:
        """A retry returns what the run that completed its key did, while the journal has it."""
        result = self.result
        for earlier in events_of(self._journal, result.earlier_run, last_count=1):
            if isinstance(earlier, Result):
                result.lists, result.downloads = earlier.lists, earlier.downloads
                lists = {name: list_files.read_records(summary.path) for name, summary in earlier.lists.items()}
                result.outputs = {**earlier.outputs, **lists}


def load_callees(store: RoutineStore, routine: Routine) -> dict[str, Routine]:
    """Return the latest version of each routine that `routine` can reach. Raise SurefootError if one is unusable."""
    callees = calls.load_callees(routine, store.load_callee)
    calls.validate_signatures(routine, callees)
    for callee in callees.values():
        validation.validate_routine(callee)
    return callees
