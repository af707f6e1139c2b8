"""The checks of a step against its baseline, which complement its page, element and screenshot checks."""

from dataclasses import dataclass, field

from surefoot.actions.executor import ActionExecutor
from surefoot.actions.writes.request_fields import Provenance
from surefoot.browser import queries
from surefoot.core.observations import PageContext
from surefoot.core.text import quote
from surefoot.routines.matching.data_check import find_list_change
from surefoot.routines.matching.step_checks import CheckResult, StepChecker
from surefoot.routines.replay.attempt import StepAttempt
from surefoot.routines.replay.data_wait import wait_for_data
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Step

_MAX_READ_TEXT_LENGTH = 2000


@dataclass(kw_only=True)
class ContextChecker:
    cursor: Cursor
    action_executor: ActionExecutor
    checker: StepChecker
    baseline: RunBaseline
    _latest_context: tuple[PageContext, Provenance | None] = field(default_factory=lambda: (PageContext(), None))
    """The context of the latest step that had one. It stands for the context of a dialog that the step opens."""

    async def find_missing_data(self, attempt: StepAttempt) -> str:
        """Wait for the data of a read, a pick or a commit. Return what did not arrive, or ""."""
        step = attempt.step
        needs_data = step.action == "read" or step.list_end or commit_rules.is_commit(step)
        if attempt.overrides.is_context_accepted or not needs_data or step.action == "dialog":
            return ""
        return await wait_for_data(self.action_executor, self.baseline.get_sources(step), is_read=step.action == "read")

    async def check_context(self, attempt: StepAttempt, check: CheckResult) -> str:
        """Read the step's context into `check`, if the step needs one. Return why the step must not run, or ""."""
        step, next_step = attempt.step, self.cursor.next_step
        if step.action == "dialog":
            check.context, check.provenance = self._latest_context
            return ""
        opens_dialog = next_step and next_step.action == "dialog"
        is_compared = (
            step.action == "read"
            or step.list_end
            or step.needs_approval
            or commit_rules.is_commit(step)
            or opens_dialog
        )
        if not is_compared or step.action in ("navigate", "tab", "wait"):
            return ""
        ref, read_text = check.element.ref if check.element else "", None
        needs_new_baseline = attempt.overrides.is_context_accepted or step.id not in self.baseline.steps
        if step.action == "read" and needs_new_baseline:
            read_text, _, _ = await queries.read_text(self.action_executor.browser, ref, _MAX_READ_TEXT_LENGTH)
        self._latest_context = await self.action_executor.read_context(ref, read_text)
        check.context, check.provenance = self._latest_context
        if attempt.overrides.is_context_accepted:
            return ""
        return self._find_unfinished_request(step, check) or self._find_list_change(step, check)

    def _find_unfinished_request(self, step: Step, check: CheckResult) -> str:
        """If the baseline does not name the source of a value, any request that the recording lacked may be it."""
        recorded = self.baseline.steps.get(step.id)
        lacks_values = not recorded and any(
            check.page.filled_field_count < page.filled_field_count for page in step.pages[:1]
        )
        if not (step.action == "read" or step.list_end or lacks_values):
            return ""
        if any(source.supplies_value for source in self.baseline.get_sources(step)):
            return ""
        ignores_pending = recorded and "pending" in recorded.varying_keys
        if not ignores_pending and (paths := self.checker.list_unusual_requests(check.page)):
            return f"the page's request for {quote(paths[0], 100)} has not been answered"
        failed = [] if recorded else [source.name for source in check.context.sources if not source.succeeded]
        return f"the page's request for {quote(failed[0], 100)} failed" if failed else ""

    def _find_list_change(self, step: Step, check: CheckResult) -> str:
        """A row that is identified by its text does not depend on the list's order."""
        is_positional_read = step.action == "read" and not (
            step.target and (step.target.row or step.list_variable_names())
        )
        if not (step.list_end or is_positional_read):
            return ""
        recorded = self.baseline.steps.get(step.id)
        recorded_list = recorded.observation.context.list_state if recorded else None
        return find_list_change(recorded_list, check.context.list_state, step.list_end)
