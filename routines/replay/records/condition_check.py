"""Evaluates `where`, and asks the caller about a value that cannot be decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from surefoot.routines.events import Answer
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.state import Transition
from surefoot.routines.schema.conditions import Notation, UndecidableCondition, evaluate_conditions
from surefoot.routines.schema.routine import Condition


@dataclass(kw_only=True)
class ConditionChecker:
    pauses: PauseHandler

    async def check_conditions(
        self,
        conditions: Sequence[Condition],
        values: Mapping[str, str],
        notations: Mapping[str, Notation] = frozendict(),
        subject: str = "",
    ) -> bool | Transition:
        """Return whether `conditions` hold. `subject` names the record in the question, if the pause does not."""
        try:
            return evaluate_conditions(conditions, values, notations)
        except UndecidableCondition as error:
            detail = f"{subject}{error}; accept says that where holds, and skip that it does not"
        answer = await self.pauses.pause_run("condition", ["accept", "skip"], detail=detail)
        return answer.word == "accept" if isinstance(answer, Answer) else answer
