"""Observes a session's live actions, so that any range of them can become a draft."""

import time
from collections import deque
from collections.abc import Mapping

from surefoot.actions import locator
from surefoot.actions.evidence.messages import list_late_messages
from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import ActionResult
from surefoot.browser import queries
from surefoot.core import templates
from surefoot.core.observations import Observation
from surefoot.core.records import JournalEntry, Target
from surefoot.routines.matching.element_screenshot import LiveScreenshotRecorder
from surefoot.routines.recording import trailing_timers
from surefoot.routines.recording.deferred_writes import wait_for_deferred_writes
from surefoot.routines.recording.step_builder import StepBuilder, filter_recordable_entries

MAX_OBSERVATION_COUNT = 400


class ActionHistory:
    def __init__(self, executor: ActionExecutor) -> None:
        self._executor = executor
        self._screenshot_recorder = LiveScreenshotRecorder(executor)
        self._task_start_id = self._latest_entry_id = 0
        self._last_action: tuple[ActionResult, float, int] | None = None
        self._observations: deque[Observation | None] = deque(maxlen=MAX_OBSERVATION_COUNT)
        """One for each of the latest journaled actions."""
        self._document_actions: deque[tuple[ActionResult, float]] = deque(maxlen=10)
        executor.observers.append(self._on_action)
        executor.capture_screenshot = self._screenshot_recorder.capture_screenshot

    async def wait_for_last_action(self) -> None:
        """Wait for the timers and deferred writes of the last action."""
        if self._last_action and self._last_action[0] is self._executor.last_result:
            await trailing_timers.wait_for_trailing_timers(self._executor, *self._last_action)
            await wait_for_deferred_writes(self._executor, list(self._document_actions))

    def list_entries(self, last: int | None = None) -> list[JournalEntry]:
        """Return the `last` recordable actions, or else all since the task began."""
        if not last:
            return filter_recordable_entries(self._read_entries(self._task_start_id))
        read_count = min(last, 1000)
        while True:
            entries = self._read_entries(0, read_count := 2 * read_count)
            if len(recordable_entries := filter_recordable_entries(entries)) >= last or len(entries) < read_count:
                return recordable_entries[-last:]

    def _read_entries(self, after: int, last_count: int = -1) -> list[JournalEntry]:
        entries = self._executor.journal.list_entries(self._executor.stream_id, after, last_count)
        for entry, observation in zip(reversed(entries), reversed(self._observations), strict=False):
            entry.observation = observation
        return entries

    async def build_target(self, ref: str, values: Mapping[str, str]) -> Target:
        """Return the element `ref` as a step would record it, with placeholders for the parameter `values`."""
        [target] = await queries.describe_elements(self._executor.browser, [ref])
        if not target:
            raise queries.build_stale_ref_error(ref)
        target.discriminator = await locator.find_discriminator(self._executor.browser, ref, target)
        entry = self._executor.vault.redact_record(JournalEntry(action="click", verdict="landed", target=target))
        return StepBuilder([entry], values, is_bound=True).build_steps()[0].targets[0]

    def begin_task(self) -> None:
        self._task_start_id, self._last_action = self._latest_entry_id, None
        self._screenshot_recorder.reset()
        self._document_actions.clear()
        self._executor.guard.inputs.clear_inputs()

    def _on_action(self, result: ActionResult) -> None:
        self._latest_entry_id = result.entry_id or self._latest_entry_id
        self._screenshot_recorder.observe_action(result)
        if result.entry_id:
            self._record_job_result(result)
            self._observations.append(result.entry.observation)
        if result.evidence.has_loaded:
            self._document_actions.clear()
        if result is self._executor.last_result:
            self._document_actions.append((result, time.monotonic()))
            self._last_action = (result, time.monotonic(), len(result.evidence.writes))
        if (target := result.entry.target) and target.field_kind == "code":
            for name in templates.list_secret_names(result.entry.value or ""):
                self._executor.vault.discard_captured_secret(name)  # a one-time code is never typed twice

    def _record_job_result(self, result: ActionResult) -> None:
        """Record the final message of a queued job, which is first observed by the following action."""
        previous, end_time = self._document_actions[-1] if self._document_actions else (None, 0)
        observation = previous and previous.entry.observation
        if not previous or not observation or not any(write.status == 202 for write in previous.evidence.writes):
            return
        page = result.entry.page_after if result.entry.action == "wait" else result.entry.page_before
        if page.url == previous.entry.page_after.url and (
            messages := list_late_messages(previous.entry.page_after, page)
        ):
            observation.messages, observation.job_seconds = messages, time.monotonic() - end_time
