"""The mutable record of one attempt at a step."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from surefoot.core.records import Write
from surefoot.routines.events import Difference
from surefoot.routines.matching.step_checks import CheckOverrides
from surefoot.routines.replay.commits.approval import ApprovalState
from surefoot.routines.replay.commits.review import CommitReview
from surefoot.routines.schema.routine import Step


@dataclass
class StepAttempt:
    """One step, from its first check to its postconditions."""

    recorded_step: Step
    """The step as the routine has it."""
    step: Step
    """The step as it will be performed."""
    overrides: CheckOverrides = field(default_factory=CheckOverrides)
    approval: ApprovalState = field(default_factory=ApprovalState)
    dropped_writes: Sequence[Write] = ()
    """The unexpected writes of earlier attempts, which an approval would allow."""
    request_differences: Sequence[Difference] = ()
    """The differences for which the request of an earlier attempt was dropped."""
    review: CommitReview | None = None
    has_awaited_loads: bool = False
    """Whether a difference from the recording has made it wait for the page's scripts, which may remove that."""
    has_turned_pages: bool = False
    """Whether later pages have been searched for the step's row."""
    blocked_deadline: float | None = None
    """The monotonic time until which a blocked action is retried without a pause."""


type QueuedAttempts = dict[str, StepAttempt]
"""By step id, the attempts that recovery has prepared for the next execution of those steps."""
