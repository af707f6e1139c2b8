"""Builds a `Pause`, and gets the caller's answer to it."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Literal, TypedDict, Unpack

from surefoot.core.records import Write
from surefoot.core.text import truncate_text
from surefoot.routines.events import (
    Answer,
    AnswerKind,
    Approval,
    Ask,
    BatchPosition,
    Candidate,
    EarlierCommit,
    LoopPosition,
    Pause,
    PauseReason,
)
from surefoot.routines.replay.active_loop import MAX_CONSECUTIVE_REFUSAL_COUNT, ActiveLoop
from surefoot.routines.replay.commits.approval import ApprovalScope
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.evidence import EvidenceRecorder
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.state import Stop
from surefoot.routines.schema.routine import Step

_MAX_VALUE_LENGTH = 200


class PauseFields(TypedDict, total=False):
    """The fields of a `Pause` that depend on its reason."""

    detail: str
    approval: Approval
    candidates: list[Candidate]
    covering_elements: list[Candidate]
    dropped_writes: list[Write]
    earlier_commit: EarlierCommit
    row: BatchPosition
    element_ref: str
    secret_problem: Literal["", "missing", "refused"]


def build_pause(
    reason: PauseReason, answers: list[AnswerKind], step: Step, step_index: int, step_count: int, fields: PauseFields
) -> Pause:
    return Pause(
        reason=reason,
        number=step_index + 1,
        step_count=step_count,
        step=step,
        answers=answers,
        detail=fields.get("detail", ""),
        approval=fields.get("approval"),
        candidates=fields.get("candidates", []),
        covering_elements=fields.get("covering_elements", []),
        dropped_writes=fields.get("dropped_writes", []),
        earlier_commit=fields.get("earlier_commit"),
        row=fields.get("row"),
        element_ref=fields.get("element_ref", ""),
        secret_problem=fields.get("secret_problem", ""),
    )


@dataclass(kw_only=True)
class Prompter:
    ask: Ask
    cursor: Cursor
    events: EventSink
    approval_scope: ApprovalScope
    redact: Callable[[str], str]
    get_batch_row: Callable[[], BatchPosition | None]
    allows_by_hand: bool
    is_test: bool = False
    allows_skip: bool
    """Whether the run is a row of a batch, which `skip` leaves out."""
    describe_loops: Callable[[PauseReason], list[LoopPosition]] = lambda _: []
    evidence: EvidenceRecorder | None = None
    is_silent: Callable[[], bool] = lambda: False
    """Whether to end the activation instead of pausing."""
    has_needed_help: bool = field(default=False, init=False)
    """Whether the run has paused for a reason other than approval."""

    async def request_answer(
        self, reason: PauseReason, answers: Sequence[AnswerKind], step_index: int, **fields: Unpack[PauseFields]
    ) -> Answer | Stop:
        """Return the answer, or `Stop` for `abort` and `skip`."""
        if self.is_silent():
            return Stop("aborted")
        self.approval_scope.preapproved_step_ids.clear()
        loop = next((loop for loop in reversed(self.approval_scope.loops) if loop.current), None)
        if loop and reason == "rejected" and self._is_refusal_of_record(loop, step_index):
            loop.set_outcome("refused", f"step {step_index + 1}: {fields.get('detail', '')}")
            loop.evidence_id = await self.evidence.capture_failure() if self.evidence else ""
            return Stop("skipped")
        self.has_needed_help |= reason != "approval"
        valid_answers = [
            word for word in answers if word != "by_hand" or (self.allows_by_hand and not self.cursor.is_revisiting)
        ]
        is_own_skip, skips_record = "skip" in answers, loop and "happened" not in answers
        valid_answers += ["skip", "abort"] if (self.allows_skip or skips_record) and not is_own_skip else ["abort"]
        steps, variables, check = self.cursor.steps, self.cursor.variables, self.events.latest_check
        pause = build_pause(reason, valid_answers, steps[step_index], step_index, len(steps), fields)
        pause.values = {name: truncate_text(self.redact(value), _MAX_VALUE_LENGTH) for name, value in variables.items()}
        pause.checked = check if check and check.number == pause.number else None
        pause.row = pause.row or self.get_batch_row()
        pause.loops = self.describe_loops(reason)
        async with self.evidence.capture_pause(pause) if self.evidence else nullcontext():
            answer = await self.events.emit_pause(pause, self.ask)
        if answer.word != "skip" or is_own_skip:
            return Stop("aborted") if answer.word == "abort" else answer
        if loop and skips_record:
            detail = fields.get("detail", "") if reason == "rejected" else f"skip answered reason={reason}"
            loop.set_outcome("refused" if reason == "rejected" else "skipped", f"step {step_index + 1}: {detail}")
        return Stop("skipped")

    def _is_refusal_of_record(self, loop: ActiveLoop, step_index: int) -> bool:
        """A page that fails to open says nothing about the record, and a test has to show every refusal."""
        step = self.cursor.steps[step_index]
        is_about_data = step.needs_approval or step.action in ("fill", "type", "upload")
        is_isolated = loop.consecutive_refusal_count < MAX_CONSECUTIVE_REFUSAL_COUNT
        return is_about_data and is_isolated and not (self.is_test or step.is_sign_in or self.cursor.is_revisiting)
