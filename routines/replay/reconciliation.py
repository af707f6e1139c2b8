"""Resolves commits whose outcome is unknown. Only the caller can say whether one happened."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from surefoot.core.errors import SurefootError
from surefoot.core.records import Write
from surefoot.core.storage.commit_log import Commit
from surefoot.core.text import quote
from surefoot.core.urls import get_origin
from surefoot.routines.events import Answer, PauseReason
from surefoot.routines.replay.commits.approval import ApprovalScope
from surefoot.routines.replay.commits.protocol import CommitIntent, CommitProtocol, summarize_commit
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.state import SkipThrough, Transition
from surefoot.routines.schema import url_patterns
from surefoot.routines.schema.routine import Step


@dataclass(kw_only=True)
class Reconciler:
    cursor: Cursor
    commits: CommitProtocol
    pauses: PauseHandler
    approval_scope: ApprovalScope
    sites: Sequence[str]
    get_page_url: Callable[[], str]
    base_scope: str = ""
    continues_earlier_runs: bool = False
    restore_lists: Callable[[str], None] = lambda _: None

    async def reconcile_earlier_runs(self) -> Transition | None:
        """Take over the commits of unfinished runs with these parameters, and skip what they did in the current scope.

        The caller is asked about the latest one, unless it is known to be done, and is for a record of a loop or for
        the job that this run was started to continue.
        """
        while commits := self.commits.list_in_doubt_commits():
            latest = next((commit for commit in reversed(commits) if commit.state != "done"), commits[-1])
            step_index = self._find_step_index(latest)
            is_continued = latest.details.records or self.continues_earlier_runs or self.commits.has_own_key(latest)
            if latest.state != "done" or not is_continued or step_index is None:
                answer = await self.pauses.pause_run(
                    "unconfirmed",
                    ["happened", "not_happened"],
                    step_index=step_index,
                    earlier_commit=summarize_commit(latest),
                    detail="; ".join(f"for {quote(record.label, 120)}" for record in latest.details.records.values()),
                )
                if not isinstance(answer, Answer):
                    return answer
                if answer.word == "not_happened":
                    self.approval_scope.covers_all = False
                    self.commits.discard_commit(latest)
                    continue
            self.commits.adopt_commits(commits)
            if step_index is None:
                self.commits.settle_commits()
                raise SurefootError(
                    f"The commit of run {latest.run_id} is no longer among the routine's steps. "
                    "Finish the task by hand."
                )
        return self.skip_earlier_commit()

    def skip_earlier_commit(self) -> SkipThrough | None:
        """Continue after the latest commit that an unfinished run made directly in the current scope, if any."""
        commit = self.commits.history.find_latest_commit(self.commits.scope)
        step_index = self.cursor.program.find_step_index(commit.details.step_id) if commit else None
        if not commit or step_index is None or step_index < self.cursor.checkpoint_index:
            return None
        if commit.details.list_file:
            self.restore_lists(commit.details.list_file)
        variables = {**self.cursor.variables, **commit.details.outputs}
        # Without a response, the browser never reached the commit's destination.
        url = None if commit.state == "done" else _get_destination(self.cursor.steps[step_index], variables)
        return self._skip_through(step_index, url or commit.details.url, commit.details.outputs)

    def _find_step_index(self, commit: Commit) -> int | None:
        """Return the index of the commit's step or of the call that made it, or None if the blocks have changed."""
        program, loop_ids = self.cursor.program, []
        for segment in commit.details.scope.removeprefix(self.base_scope).split("/")[:-1]:
            node_id, is_loop, _ = segment.partition(":")
            if not is_loop:
                return program.find_step_index(node_id)
            loop_ids.append(node_id)
        step_index = program.find_step_index(commit.details.step_id)
        return step_index if step_index is not None and program.list_loop_ids(step_index) == loop_ids else None

    async def ask_whether_happened(
        self, intent: CommitIntent | None, detail: str, dropped_writes: Sequence[Write] = ()
    ) -> bool | Transition:
        """Return whether the current step took effect, or a transition if the pause has ended or moved the run."""
        reason: PauseReason = "unexpected_write" if dropped_writes else "unconfirmed"
        if intent and intent.state != "unknown":
            self.commits.record_outcome(intent, "unknown")
        answer = await self.pauses.pause_run(
            reason, ["happened", "not_happened"], detail=detail, dropped_writes=list(dropped_writes)
        )
        if not isinstance(answer, Answer):
            return answer
        if intent:
            self.commits.record_outcome(intent, "done" if answer.word == "happened" else "not_done")
        if answer.word == "happened":
            return True
        self.approval_scope.covers_all = False
        return await self.pauses.reconcile_manual_commits() or False

    def skip_current_step(self) -> SkipThrough:
        """Continue at the recorded destination of the current step, which happened without taking the browser there."""
        return self._skip_through(self.cursor.step_index, _get_destination(self.cursor.step, self.cursor.variables), {})

    def _skip_through(self, step_index: int, url: str | None, outputs: Mapping[str, str]) -> SkipThrough:
        """A stored URL is opened only on the routine's own sites."""
        next_step = self.cursor.find_step(step_index + 1) if step_index + 1 in self.cursor.body_indexes else None
        opens_url = bool(url and next_step and next_step.action != "navigate" and get_origin(url) in self.sites)
        path = self.cursor.program.get_step_path(step_index)
        return SkipThrough(path, url or self.get_page_url(), opens_url, frozendict(outputs))


def _get_destination(step: Step, variables: Mapping[str, str]) -> str | None:
    return url_patterns.resolve_url(step.effect.destination_url, variables) if step.effect.destination_url else None
