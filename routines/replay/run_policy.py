"""How a kind of run differs from a plain replay."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from surefoot.routines.events import BatchPosition, Result
from surefoot.routines.replay.commits.approval import ApprovalScope
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.state import Transition
from surefoot.routines.schema.routine import Routine


@dataclass(frozen=True, kw_only=True)
class ReplayPolicy:
    """The defaults give a plain replay. A draft test, a batch row and a trajectory replay each set some fields."""

    approval: Literal["interactive", "dry_run"] = "interactive"
    """The approval policy. See `approval_policy`."""
    is_test: bool = False
    """A test is exempt from the publish rules, saves no version, settles no commit and offers no `by_hand`."""
    allows_by_hand: bool = True
    """False for a caller that cannot operate the browser."""
    continues_earlier_runs: bool = False
    """Whether to continue, without asking, after the commits that an unfinished run is known to have made."""
    waits_for_timers: bool = False
    """Whether every step waits as long as a live action does."""
    recorded_texts: Mapping[str, str] = frozendict()
    """By step id, the text of the recording's page. Text that differs from it is left out of a first screenshot."""
    get_batch_row: Callable[[], BatchPosition | None] = lambda: None
    on_start: Callable[[PauseHandler, ApprovalScope], Awaitable[Transition | None]] | None = None
    """Called before the first node, unless reconciliation has moved the run. It returns None to begin."""
    on_success: Callable[[Routine, Result, int], None] | None = None
    """Called with the repaired routine, the result and the index of the step reached. A SurefootError fails the run."""
    on_close: Callable[[Result], None] | None = None
    """Called in one journal transaction with the settling of the run's commits."""
