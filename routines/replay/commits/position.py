"""Where in a run a commit is made, and what another run needs in order to continue after it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from surefoot.core.storage.commit_log import CommitDetails
from surefoot.routines.replay.active_loop import ActiveLoop
from surefoot.routines.replay.commits.history import format_record_scope
from surefoot.routines.replay.interpreter import Cursor


@dataclass(kw_only=True)
class CommitPosition:
    cursor: Cursor
    loops: Sequence[ActiveLoop]
    """The run's loops, including those of the callers."""
    get_commit_indexes: Callable[[], set[int]]
    save_lists: Callable[[str], str]
    """Stores the lists that were extracted in the given scope, and returns the file's name, or "" if there are none."""
    base_scope: str = ""
    """The scope of the call that this routine runs in."""
    finishable_scope: str = ""
    """The scope of the callers' record, if they have no commit left for it after this call."""

    @property
    def scope(self) -> str:
        scope = self.base_scope
        for iteration in self.cursor.iterations:
            scope = format_record_scope(scope, iteration.block_id, iteration.key)
        return scope

    def find_finished_scope(self, step_index: int) -> str:
        """Return the scope of the innermost record if no step after `step_index` can commit for it, or else ""."""
        end_index = self.cursor.body_indexes.stop
        if any(step_index < index < end_index for index in self.get_commit_indexes()):
            return ""
        return self.scope if self.cursor.iterations else self.finishable_scope

    def describe_commit(self, details: CommitDetails) -> None:
        """Add the position to `details`."""
        step_index = self.cursor.program.find_step_index(details.step_id) or 0
        details.scope, details.finished_scope = self.scope, self.find_finished_scope(step_index)
        details.records = {loop.block_id: loop.build_commit_record() for loop in self.loops if loop.current}
        details.list_file = "" if details.finished_scope else self.save_lists(self.scope)
