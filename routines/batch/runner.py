"""Runs a routine once for each row, on one or more browsers. `ask` receives one pause at a time."""

import asyncio
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from filelock import FileLock, Timeout

from surefoot.actions.executor import ActionExecutor
from surefoot.core.errors import SurefootError
from surefoot.core.storage.run_log import RunLock
from surefoot.core.text import truncate_text
from surefoot.routines.batch import progress
from surefoot.routines.batch.row_policy import RowListener
from surefoot.routines.batch.row_reader import Row
from surefoot.routines.events import Answer, Ask, BatchPosition, LoopSummary, Pause, Progress, Result
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.runner import DEFAULT_MAX_RECORD_COUNT, Runner, load_callees
from surefoot.routines.schema import bindings, validation
from surefoot.routines.schema.routine import Routine
from surefoot.routines.storage import run_keys
from surefoot.routines.storage.routine_store import RoutineStore

RowStatus = Literal["done", "skipped", "refused", "unconfirmed", "paused", "failed", "not run"]
RepeatPolicy = Literal["ask", "skip", "send"]
MAX_CONSECUTIVE_FAILURE_COUNT = 5
"""The batch stops after this many consecutive rows fail, since the cause is then unlikely to be their data."""
_MAX_ATTEMPT_COUNT = 3
_PREVIEW_ROW_COUNT = 5


@dataclass
class RowResult:
    row: Row
    status: RowStatus = "not run"
    run_id: str = ""
    is_from_earlier_start: bool = False
    """The row ended in an earlier start of this batch."""
    is_repeat: bool = False
    """The row was skipped because the same values were sent before."""
    pause: Pause | None = None
    """The pause at which the row's run ended."""
    error: str = ""
    committed: list[int] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    downloads: list[str] = field(default_factory=list)
    attempt_count: int = 0
    list_paths: dict[str, str] = field(default_factory=dict)
    """The file of each list that the row returned."""
    loops: list[LoopSummary] = field(default_factory=list)


class BatchRunner:
    is_test = False

    def __init__(
        self,
        executors: Sequence[ActionExecutor],
        store: RoutineStore,
        routine: Routine,
        rows: Sequence[Row],
        ask: Ask | None,
        *,
        source: str = "",
        approved: bool = False,
        again: bool = False,
        repeats: RepeatPolicy = "ask",
        match_viewport: bool = False,
        max_records: int = DEFAULT_MAX_RECORD_COUNT,
        key: str | None = None,
    ) -> None:
        """Raise SurefootError if a row's parameters are invalid.

        `source` identifies the file that `rows` came from. If `ask` is None, a row ends at its first pause.
        With an idempotency `key`, each row is sent once for that key, whatever other keys have sent.
        """
        validation.validate_routine(routine)
        self._callees, self._max_record_count = load_callees(store, routine), max_records
        for row in rows:
            try:
                bindings.resolve_parameters(routine, row.values)
            except SurefootError as error:
                raise SurefootError(f"No row was run. Row {row.number}: {error}") from None
        self.routine = routine
        self.row_results = [RowResult(row) for row in rows]
        self._row_keys = {} if key is None else progress.compute_row_keys(run_keys.validate_key(key), rows)
        if key is not None:
            source, repeats = f"{source}\n{key.strip()}", "send"
        self._source_hash = bindings.compute_parameter_hash({"routine": routine.name, "source": source})
        self.id = store.journal.open_stream(
            "batch", routine=routine.name, version=routine.version, parameter_hash=self._source_hash
        )
        self._run_lock = RunLock(store.journal, self.id)
        self.result = Result(run=self.id, routine=routine.name, total_count=len(rows))
        self.history = progress.Progress(self.id, again)
        self.stop_reason: Literal["", "asked", "pause", "stuck"] = ""
        """Why no more rows start: the caller asked, a pause applies to all rows, or too many in sequence failed."""
        self.worker_errors: list[str] = []
        """The error of each worker that could not start its browser."""
        self.paused_row: tuple[ActionExecutor, Runner] | None = None
        self.on_start: Callable[[], None] = lambda: None
        self.on_row: Callable[[RowResult], None] = lambda _: None
        self._executors, self._store, self._ask = executors, store, ask
        self._approves_all, self.repeat_policy, self._match_viewport = approved, repeats, match_viewport
        self._queue: deque[RowResult] = deque()
        self._parameter_locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._pause_lock = asyncio.Lock()
        self._first_row_done = asyncio.Event()
        self._failure_count = 0
        self._is_pause_requested = False

    @property
    def completed_count(self) -> int:
        """The number of rows that have ended."""
        return self.result.completed_count

    @property
    def progress(self) -> Progress:
        return Progress(self.completed_count, self.result.total_count)

    def build_screenshot_comparison(self, pause: Pause) -> bytes | None:
        return self.paused_row[1].build_screenshot_comparison(pause) if self.paused_row else None

    def request_stop(self) -> None:
        """Start no more rows. Those in progress still finish."""
        self.stop_reason = self.stop_reason or "asked"

    def pause_after_current_row(self) -> None:
        """Withdraw the approval for all rows, so that the next row pauses before its first commit, or at its start."""
        self._approves_all = False
        self._is_pause_requested = not any(
            step.needs_approval for routine in (self.routine, *self._callees.values()) for step in routine.steps
        )

    async def run(self) -> Result:
        start_time, result = time.monotonic(), self.result
        result.state = "aborted"  # remains if the task is cancelled
        try:
            with FileLock(self._store.directory / f".{self._source_hash}.lock", timeout=0):
                self._load_progress()
                await self._run_workers()
            is_finished = all(row_result.status in ("done", "skipped") for row_result in self.row_results)
            result.state = "done" if is_finished else "aborted" if self.stop_reason == "asked" else "failed"
        except Timeout:
            result.state, result.error = "failed", "This batch is already running elsewhere. Wait for it, or stop it."
        except SurefootError as error:
            result.state, result.error = "failed", str(error)
        finally:
            result.seconds = round(time.monotonic() - start_time, 3)
            self._close_stream()
        return result

    def _close_stream(self) -> None:
        statuses = Counter(row_result.status for row_result in self.row_results)
        is_waiting = not self._ask and self.stop_reason != "asked" and (statuses["paused"] or statuses["unconfirmed"])
        refused_count = sum(loop.counts.get("refused", 0) for part in self.row_results for loop in part.loops)
        details = {"row_counts": statuses, "error": self.result.error, "refused_count": refused_count}
        try:
            self._store.journal.close_stream(self.id, "paused" if is_waiting else self.result.state, details)
        finally:
            self._run_lock.release()

    def _load_progress(self) -> None:
        journal, rows = self._store.journal, [row_result.row for row_result in self.row_results]
        self.history = progress.load_progress(
            journal, journal.get_stream(self.id), rows, again=self.history.is_restarted
        )
        if self.history.is_restarted and self.repeat_policy == "ask":
            self.repeat_policy = "send"
        for row_result in self.row_results:
            if run := self.history.settled_runs.get(row_result.row.number):
                row_result.status = "done" if run.state == "done" else "skipped"
                row_result.run_id = run.id
                row_result.is_from_earlier_start = True
                row_result.outputs = run.details.get("outputs", {})
                row_result.list_paths = run.details.get("lists", {})
                row_result.downloads = run.details.get("downloads", [])
                row_result.is_repeat = row_result.status == "skipped"
            elif row_result.row.error:
                row_result.status = (
                    "unconfirmed" if row_result.row.number in self.history.in_doubt_row_numbers else "failed"
                )
                row_result.error = row_result.row.error
            else:
                self._queue.append(row_result)
        self.result.completed_count = len(self.row_results) - len(self._queue)
        self.on_start()

    async def _run_workers(self) -> None:
        """A row that lost its browser may be requeued after the other workers have exited."""
        executors = list(self._executors)
        while executors and self._queue and not self.stop_reason:
            workers = [
                asyncio.create_task(self._run_worker(executor, is_leader=executor is executors[0]))
                for executor in executors
            ]
            try:
                liveness = await asyncio.gather(*workers)
            finally:
                for worker in workers:
                    worker.cancel()
                await asyncio.wait(workers)
            executors = [executor for executor, is_alive in zip(executors, liveness, strict=True) if is_alive]
        if not executors:
            raise SurefootError(self.worker_errors.pop())

    async def _run_worker(self, executor: ActionExecutor, *, is_leader: bool) -> bool:
        """Run queued rows. Return False if the browser cannot be started.

        The leader runs the first row alone, so that the other workers start signed in and approved.
        """
        if not is_leader:
            await self._first_row_done.wait()
        try:
            while self._queue and not self.stop_reason:
                try:
                    await executor.browser.get_current_tab()
                except SurefootError as error:
                    self.worker_errors.append(str(error))
                    return False
                if self._queue and not self.stop_reason:
                    await self._process_row(executor, self._queue.popleft())
            return True
        finally:
            self._first_row_done.set()

    async def _process_row(self, executor: ActionExecutor, row_result: RowResult) -> None:
        browser, tabs = executor.browser, executor.browser.tabs
        # Concurrent rows with equal values would each find the other's commit in doubt.
        async with self._parameter_locks[bindings.compute_parameter_hash(row_result.row.values)]:
            result = await self._run_row(executor, row_result)
        if row_result.status == "not run":
            self._queue.appendleft(row_result)
            return
        self._adopt_saved_version(result)
        self.result.completed_count += 1
        self.on_row(row_result)
        if row_result.status in ("done", "refused"):
            self._failure_count = 0
        elif row_result.status != "skipped" and not (row_result.pause and _is_about_earlier_run(row_result.pause)):
            self._failure_count += 1
        if self._failure_count >= MAX_CONSECUTIVE_FAILURE_COUNT and self._queue:
            self.stop_reason = self.stop_reason or "stuck"
        if self._queue and not self.stop_reason and browser.is_running:
            await asyncio.gather(*(tab.close() for tab in browser.tabs if tab not in tabs))
            for notifications in (browser.new_tabs, browser.downloads):
                notifications.clear()
            if row_result.status == "done" and not self._first_row_done.is_set():
                await asyncio.wait([browser.notifier.start_task(browser.save_sign_ins())])
                self._first_row_done.set()

    async def _run_row(self, executor: ActionExecutor, row_result: RowResult) -> Result:
        """Run one row. Its status stays `not run` if it is to be requeued."""
        routine, is_approved, is_aborted = self.routine, self._approves_all, False
        start_count = executor.browser.start_count

        async def is_browser_lost() -> bool:
            if not await executor.browser.is_responsive():
                await executor.browser.close()
            return not executor.browser.is_running or executor.browser.start_count > start_count

        async def ask(pause: Pause) -> Answer:
            nonlocal is_approved, is_aborted
            async with self._pause_lock:
                is_outdated = self.routine is not routine and pause.reason in ("page", "element", "picture")
                if await is_browser_lost() or (is_outdated and not runner.has_unsettled_commit()):
                    return Answer("abort")
                if self._approves_all and not is_approved and "retry" in pause.answers and pause.reason == "approval":
                    is_approved = True  # approval for all rows was given while this row waited
                    runner.approve_all()
                    return Answer("retry")
                answer = await self._answer_pause(executor, runner, pause)
                is_approved |= answer.word == "approve" and answer.all
            row_result.pause = pause if answer.word in ("skip", "abort") else None
            is_aborted = answer.word == "abort"
            return answer

        listener = RowListener(
            routine=routine,
            journal=executor.journal,
            redact=executor.vault.redact,
            get_batch_row=lambda: self._describe_position(row_result.row),
            previous_commit=self.history.repeated_commits.get(row_result.row.number)
            if self.repeat_policy != "send"
            else None,
            starts_paused=self._is_pause_requested,
        )
        runner = Runner(
            *(executor, self._store, routine, row_result.row.values, ask),
            policy=listener.build_policy(),
            approved=self._approves_all,
            batch=self.history.batch_id,
            max_records=self._max_record_count,
            callees=self._callees,
            match_viewport=self._match_viewport,
            key=self._row_keys.get(row_result.row.number),
            is_unattended=not self._ask,
        )
        self._is_pause_requested = False
        progress.record_source_job(self._store.journal, runner.id, row_result.row)
        row_result.run_id, row_result.pause, row_result.attempt_count = runner.id, None, row_result.attempt_count + 1
        try:
            result = await runner.run()
        except asyncio.CancelledError:
            row_result.status = "unconfirmed" if runner.has_unsettled_commit() else "not run"
            raise
        self._adopt_callees(runner, result)
        row_result.outputs, row_result.list_paths = (
            result.text_outputs,
            {name: part.path for name, part in result.lists.items()},
        )
        row_result.loops = result.loops
        row_result.downloads = result.downloads
        row_result.committed = result.committed
        row_result.error, row_result.is_repeat = result.error, listener.is_skipped_as_repeat
        is_lost = result.state != "done" and await is_browser_lost()
        if result.state == "done":
            row_result.status = "done"
        elif row_result.pause and row_result.pause.reason == "rejected":
            row_result.status = "refused"
        elif result.state == "skipped" and not runner.has_unsettled_commit():
            row_result.status = "skipped"
        elif runner.has_unsettled_commit():
            row_result.status = "unconfirmed"
            row_result.error = "Its browser went away." if is_lost else row_result.error
        elif is_aborted:
            row_result.status = "paused"
        elif row_result.attempt_count == _MAX_ATTEMPT_COUNT or (result.state == "failed" and not is_lost):
            row_result.status = "failed"
            row_result.error = row_result.error or "Its browser went away each time that it was tried."
        return result

    async def _answer_pause(self, executor: ActionExecutor, runner: Runner, pause: Pause) -> Answer:
        is_repeat = bool(pause.row and pause.row.is_repeat)
        if pause.reason == "rejected" or (is_repeat and self.repeat_policy == "skip"):
            return Answer("skip")
        if not self._ask or self.stop_reason:
            if (
                pause.reason in ("approval", "signed_out", "account")
                and not is_repeat
                and not (self._approves_all and pause.approval)
            ):
                self.stop_reason = self.stop_reason or "pause"
            return Answer("abort", is_unattended=not self._ask)
        self.paused_row = (executor, runner)
        # `surefoot approve` reads the pause from the batch's own stream.
        answer = await EventSink(executor.journal, executor.vault, self.id).emit_pause(pause, self._ask)
        if answer.word == "abort":
            self.request_stop()
        self._approves_all |= answer.word == "approve" and answer.all and not is_repeat
        if answer.word == "skip" and answer.all:
            self.repeat_policy = "skip"
        return answer

    def _describe_position(self, row: Row) -> BatchPosition:
        next_rows = islice(self._queue, _PREVIEW_ROW_COUNT if not self._approves_all else 0)
        previews = [
            {name: truncate_text(text, 60) for name, text in islice(queued.row.values.items(), 8)}
            for queued in next_rows
        ]
        return BatchPosition(number=row.number, remaining_count=len(self._queue), next_rows=previews)

    def _adopt_callees(self, runner: Runner, result: Result) -> None:
        """Later rows call the versions that this row has saved."""
        saved_names = {result.saved_else, *(call.routine for call in result.calls if call.saved_version)}
        self._callees |= {name: callee for name, callee in runner.callees.items() if name in saved_names}
        self._approves_all &= not result.saved_else

    def _adopt_saved_version(self, result: Result) -> None:
        """Later rows run the version that this row saved. Steps that were added by hand were never approved."""
        self.result.viewport_mismatch = self.result.viewport_mismatch or result.viewport_mismatch
        if result.saved_version:
            self.routine = self._store.load(result.routine, result.saved_version)
            self.result.saved_version = result.saved_version
            self._approves_all &= not result.is_finished_by_hand


def _is_about_earlier_run(pause: Pause) -> bool:
    return bool(pause.earlier_commit or (pause.row and pause.row.is_repeat))
