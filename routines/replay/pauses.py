"""Pauses a run, and accounts for what the agent or the user did in the browser meanwhile."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Unpack

from surefoot.core.records import JournalEntry
from surefoot.routines.events import Answer, AnswerKind, PauseReason, Skipped
from surefoot.routines.replay.commits.protocol import CommitProtocol
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.manual_actions import ManualActionTracker
from surefoot.routines.replay.prompter import PauseFields, Prompter
from surefoot.routines.replay.state import EndIteration, Retry, SkipThrough, Stop, Transition
from surefoot.routines.schema import commit_rules


@dataclass(kw_only=True)
class PauseHandler:
    cursor: Cursor
    prompter: Prompter
    events: EventSink
    commits: CommitProtocol
    manual_actions: ManualActionTracker
    save_manual_ending: Callable[[range, Sequence[JournalEntry], bool], None]
    """Receives the indexes of the steps that the agent's actions stand for, those actions, and `lacks_row`."""
    is_finished_by_hand: bool = field(default=False, init=False)

    async def pause_run(
        self,
        reason: PauseReason,
        answers: Sequence[AnswerKind],
        *,
        step_index: int | None = None,
        is_step_performed: bool = False,
        lacks_row: bool = False,
        **fields: Unpack[PauseFields],
    ) -> Answer | Transition:
        """Return the caller's answer, or a transition if the pause has ended or moved the run.

        `step_index` names the step that the pause is about, if that is not the current one. With `is_step_performed`,
        finishing by hand keeps the current step. With `lacks_row`, it adds an `else` and keeps all steps.
        """
        if step_index is None:
            step_index = min(self.cursor.step_index, len(self.cursor.steps) - 1)
        answer, detail = await self.prompter.request_answer(reason, answers, step_index, **fields), ""
        while isinstance(answer, Answer) and answer.word in ("by_hand", "finish"):
            answer = await self.prompter.request_answer("by_hand", ["finish", "retry"], step_index, detail=detail)
            if isinstance(answer, Answer) and answer.word == "finish" and not (detail := self._find_unfinished_work()):
                return self._finish_by_hand(self.cursor.step_index + int(is_step_performed), lacks_row=lacks_row)
        if isinstance(answer, Stop) or "happened" in answers:
            return answer
        return await self.reconcile_manual_commits() or answer

    async def pause_until_answered(
        self,
        reason: PauseReason,
        answers: Sequence[AnswerKind],
        *,
        step_index: int | None = None,
        **fields: Unpack[PauseFields],
    ) -> Transition | None:
        """Pause where every answer means to continue. Return a transition if the pause has ended or moved the run."""
        answer = await self.pause_run(reason, answers, step_index=step_index, **fields)
        return None if isinstance(answer, Answer) else answer

    async def reconcile_manual_commits(self) -> Transition | None:
        """Resolve the commits that the agent or the user may have made. Return None if there are none."""
        pending, program = self.manual_actions.pending_commits, self.cursor.program
        if not pending:
            return None
        transition: Transition = Retry()
        next_index, checkpoint_index = self.cursor.step_index, self.cursor.checkpoint_index
        while pending:
            commit = pending.pop(0)
            commit_index = program.find_step_index(commit.intent.step_id) or 0
            if commit.intent.state != "done":
                detail = f"an action {'by hand' if commit.action else 'in the window'} may have made this commit"
                answer = await self.prompter.request_answer(
                    "unconfirmed", ["happened", "not_happened"], commit_index, detail=detail
                )
                if isinstance(answer, Stop):
                    return replace(answer, path=program.get_step_path(next_index))
                self.commits.record_outcome(commit.intent, "done" if answer.word == "happened" else "not_done")
            if commit.intent.state == "done" and commit_index >= checkpoint_index:
                for skipped_index in range(next_index, commit_index + 1):
                    self.events.emit_event(Skipped(number=skipped_index + 1, reason="by_hand"))
                url = commit.action.entry.page_after.url if commit.action else self.manual_actions.get_page_url()
                transition = SkipThrough(program.get_step_path(commit_index), url)
                next_index = checkpoint_index = commit_index + 1
        return transition

    def _find_unfinished_work(self) -> str:
        """Return why the agent's actions cannot have completed the task, or "" if they can."""
        entries = [action.entry for action in self.manual_actions.actions if action.has_landed]
        if not entries:
            return "no action by hand has landed yet"
        has_remaining_write = any(
            step.writes and commit_rules.is_commit(step) and step.id not in self.commits.committed_step_ids
            for step in self.cursor.steps[self.cursor.step_index : self.cursor.body_indexes.stop]
        )
        if has_remaining_write and not any(
            entry.writes and not entry.page_before.credential_prompt for entry in entries
        ):
            return "the routine has a commit left, and no action by hand has sent anything"
        return ""

    def _finish_by_hand(self, kept_step_count: int, *, lacks_row: bool) -> Transition:
        """In a loop, the agent has finished only the current record."""
        for commit in self.manual_actions.pending_commits:
            if commit.action and commit.action.has_landed:
                self.commits.record_outcome(commit.intent, "done")
        self.manual_actions.pending_commits.clear()
        entries = [action.entry for action in self.manual_actions.actions]
        self.manual_actions.actions.clear()
        self.commits.record_manual_ending(self.cursor.steps[self.cursor.body_indexes[-1]].id, entries)
        indexes, is_in_loop = range(kept_step_count, self.cursor.body_indexes.stop), bool(self.cursor.iterations)
        self.save_manual_ending(indexes, entries, lacks_row)
        if is_in_loop:
            return EndIteration()
        self.is_finished_by_hand = True
        return Stop("done", self.cursor.program.get_step_path(kept_step_count))
