"""The policy of a batch row's run: it asks before it repeats an earlier commit, and it stores its outputs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from surefoot.core.masking import mask_data
from surefoot.core.storage import run_log
from surefoot.core.storage.commit_log import Commit
from surefoot.core.storage.journal import Journal
from surefoot.routines.events import Approval, BatchPosition, Result
from surefoot.routines.replay.commits.approval import ApprovalScope
from surefoot.routines.replay.commits.protocol import summarize_commit
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.run_policy import ReplayPolicy
from surefoot.routines.replay.state import Stop, Transition
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Routine


@dataclass(kw_only=True)
class RowListener:
    routine: Routine
    journal: Journal
    redact: Callable[[str], str]
    get_batch_row: Callable[[], BatchPosition]
    previous_commit: Commit | None
    """An earlier commit with the row's values, if the caller is to be asked before it is repeated."""
    starts_paused: bool
    """The call that was waiting for the batch was cancelled, so this row waits for an answer first."""
    is_skipped_as_repeat: bool = field(default=False, init=False)

    def build_policy(self) -> ReplayPolicy:
        return ReplayPolicy(get_batch_row=self.get_batch_row, on_start=self._confirm_start, on_close=self._store_result)

    async def _confirm_start(self, pauses: PauseHandler, approval_scope: ApprovalScope) -> Transition | None:
        if self.starts_paused:
            detail = "the call was cancelled; retry continues the batch"
            if transition := await pauses.pause_until_answered("cancelled", ["retry"], detail=detail):
                return transition
        if not self.previous_commit:
            return None
        commit_indexes = (index for index, step in enumerate(self.routine.steps) if commit_rules.is_commit(step))
        transition = await pauses.pause_until_answered(
            "approval",
            ["approve"],
            step_index=next(commit_indexes, 0),
            approval=Approval(site=self.routine.site, earlier_commit=summarize_commit(self.previous_commit)),
            row=self.get_batch_row().model_copy(update={"is_repeat": True, "next_rows": []}),
        )
        self.is_skipped_as_repeat = isinstance(transition, Stop) and transition.ending == "skipped"
        if not transition:
            approval_scope.covers_all = True
        return transition

    def _store_result(self, result: Result) -> None:
        """This is atomic with the settling of the row's commits, so a crash leaves the row either done or in doubt."""
        outputs = {name: self.redact(text) for name, text in result.text_outputs.items()}
        details = {"outputs": outputs, "downloads": result.downloads, "left_out": self.is_skipped_as_repeat}
        details["lists"] = {name: summary.path for name, summary in result.lists.items()}
        run_log.set_details(self.journal, result.run, **mask_data(details))
