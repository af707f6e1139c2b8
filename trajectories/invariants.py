"""The four invariants: goal state, forbidden actions, step budget and waypoints. Pure functions of a trajectory."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from surefoot.core.errors import SurefootError
from surefoot.core.text import quote
from surefoot.trajectories.model import Moment, Observation, Step, Trajectory
from surefoot.trajectories.step_matching import iter_requests, matches_action, matches_request

Kind = Literal["goal-url", "goal-text", "goal-sent", "forbid", "max-steps", "waypoint"]
CONDITIONS = ("url", "heading", "text", "did", "sent", "before")
MISSING_ARGUMENTS = "null"
"""The value of an imported step whose trace omits the call's arguments. A call that takes none has no value."""
_REQUIRES_ARGUMENTS = re.compile(r"click|type|fill|select|press|drag|upload|computer|evaluate|(navigate|goto)$", re.I)


def compile_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    if not isinstance(pattern, str) or not pattern:
        raise SurefootError(f"Pattern {pattern!r} is invalid. Pass a regular expression as a non-empty string.")
    try:
        return re.compile(pattern, flags | re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise SurefootError(
            f"{quote(pattern)} is not a regular expression ({error}). Escape a literal special character with \\."
        ) from None


@dataclass(frozen=True)
class State:
    """A named state: one moment at which all of the given patterns match."""

    name: str
    url: str | None = None
    heading: str | None = None
    text: str | None = None
    did: str | None = None
    """Matches the action that led to the page. That action must have landed."""
    sent: str | None = None
    """Matches a write of that action. The server must have accepted it."""
    before: str | None = None
    """Matches text on the page on which that action was performed."""

    def __post_init__(self) -> None:
        if not [compile_pattern(pattern) for name in CONDITIONS if (pattern := getattr(self, name)) is not None]:
            raise SurefootError(f"State {self.name!r} has no pattern. Pass at least one of {', '.join(CONDITIONS)}.")

    def matches_moment(self, moment: Moment) -> bool:
        if not self.matches_attempt(moment):
            return False
        if (step := moment.step) is None or not (self.did or self.sent):
            return True
        accepted_writes = (write for write in step.writes if write.state == "accepted")
        return step.has_succeeded and (
            not self.sent or any(matches_request(compile_pattern(self.sent), write) for write in accepted_writes)
        )

    def matches_attempt(self, moment: Moment) -> bool:
        """Return whether the state would match `moment` if every action and write had succeeded."""
        step, page = moment.step, moment.page
        if self.did and not (step and matches_action(compile_pattern(self.did), step)):
            return False
        if self.sent and not (
            step and any(matches_request(compile_pattern(self.sent), write) for write in step.writes)
        ):
            return False
        page_conditions = (
            (self.url, [page.url]),
            (self.heading, page.headings),
            (self.text, _get_page_texts(page)),
            (self.before, _get_page_texts(moment.previous_page)),
        )
        return all(
            any(map(compile_pattern(pattern).search, filter(None, texts)))
            for pattern, texts in page_conditions
            if pattern
        )


@dataclass(frozen=True)
class Finding:
    """The result of one invariant for one trajectory."""

    kind: Kind
    subject: str
    """The pattern, the budget or the state's name."""
    is_satisfied: bool
    step_indexes: tuple[int, ...] = ()
    """The steps to show for a failure."""
    cause: Literal["", "no_longer_holds", "attempt_failed"] = ""
    """`no_longer_holds`: the goal held at those steps but not at the end. `attempt_failed`: they did not land."""


class Invariants:
    """The conditions that every run of a task must meet. Each argument but `max_steps` takes one or more patterns."""

    def __init__(
        self,
        *,
        goal_url: str | Sequence[str] = (),
        goal_text: str | Sequence[str] = (),
        goal_sent: str | Sequence[str] = (),
        forbid: str | Sequence[str] = (),
        max_steps: int | None = None,
        waypoints: str | State | Sequence[str | State] = (),
    ) -> None:
        self._final_states: list[tuple[Kind, State]] = [
            *(("goal-url", State(pattern, url=pattern)) for pattern in _to_sequence(goal_url)),
            *(("goal-text", State(pattern, text=pattern)) for pattern in _to_sequence(goal_text)),
        ]
        self._sent_states = [State(pattern, sent=pattern) for pattern in _to_sequence(goal_sent)]
        self._forbidden_patterns = [compile_pattern(pattern, re.IGNORECASE) for pattern in _to_sequence(forbid)]
        self._max_steps = max_steps
        self._waypoints = [
            [waypoint]
            if isinstance(waypoint, State)
            else [State(waypoint, url=waypoint), State(waypoint, heading=waypoint)]
            for waypoint in ([waypoints] if isinstance(waypoints, str | State) else waypoints)
        ]
        if max_steps is not None and (type(max_steps) is not int or max_steps < 1):
            raise SurefootError(f"max_steps is {max_steps!r}. Pass an integer of at least 1.")
        if not (
            self._final_states or self._sent_states or self._forbidden_patterns or self._max_steps or self._waypoints
        ):
            raise SurefootError("There is nothing to check. Pass a goal, forbid, max_steps or a waypoint.")

    def check_trajectory(self, trajectory: Trajectory) -> list[Finding]:
        """Return one finding per invariant, in an order that does not depend on `trajectory`."""
        if not trajectory.steps:
            raise SurefootError("The trajectory has no steps, so nothing can be checked. Record one with an action.")
        findings = list(self._iter_findings(trajectory))
        if self._forbidden_patterns and all(finding.is_satisfied for finding in findings if finding.kind == "forbid"):
            _require_arguments(trajectory)
        return findings

    def _iter_findings(self, trajectory: Trajectory) -> Iterator[Finding]:
        steps = trajectory.steps
        for kind, state in self._final_states:
            yield _check_final_state(kind, state, trajectory)
        for state in self._sent_states:
            yield _check_any_moment("goal-sent", [state], trajectory)
        for pattern in self._forbidden_patterns:
            step_indexes = tuple(index for index, step in enumerate(steps) if is_attempted(pattern, step))
            yield Finding("forbid", pattern.pattern, not step_indexes, step_indexes)
        if self._max_steps:
            is_exceeded = len(steps) > self._max_steps
            yield Finding("max-steps", str(self._max_steps), not is_exceeded, (self._max_steps,) if is_exceeded else ())
        for states in self._waypoints:
            yield _check_any_moment("waypoint", states, trajectory)


def is_attempted(pattern: re.Pattern[str], step: Step) -> bool:
    """Return whether `step` or one of its requests matches `pattern`. A blocked or failed step counts too."""
    return matches_action(pattern, step) or any(matches_request(pattern, request) for request in iter_requests(step))


def _require_arguments(trajectory: Trajectory) -> None:
    """Raise SurefootError if an imported step does not show what it acted on, since no match then proves nothing."""
    for step in trajectory.steps:
        is_missing = step.value == MISSING_ARGUMENTS or (not step.value and _REQUIRES_ARGUMENTS.search(step.action))
        if step.verdict == "unverified" and is_missing:
            raise SurefootError(
                f"forbid cannot be checked: the trace has no arguments for step {step.number}, "
                f"{quote(step.action, 60)}. Export it with tool call arguments (gen_ai.tool.call.arguments is opt-in)."
            )


def _check_final_state(kind: Kind, state: State, trajectory: Trajectory) -> Finding:
    if state.matches_moment(Moment(0, trajectory.last_page)):
        return Finding(kind, state.name, True)
    if matching_indexes := [moment.step_index for moment in trajectory.iter_moments() if state.matches_moment(moment)]:
        return Finding(kind, state.name, False, (matching_indexes[-1],), "no_longer_holds")
    return Finding(kind, state.name, False, (len(trajectory.steps) - 1,))


def _check_any_moment(kind: Kind, states: list[State], trajectory: Trajectory) -> Finding:
    """Check that at least one of `states` matches at some moment of `trajectory`."""
    name = states[0].name
    if any(state.matches_moment(moment) for moment in trajectory.iter_moments() for state in states):
        return Finding(kind, name, True)
    if attempt_indexes := [
        moment.step_index
        for moment in trajectory.iter_moments()
        if any(state.matches_attempt(moment) for state in states)
    ]:
        return Finding(kind, name, False, tuple(attempt_indexes), "attempt_failed")
    return Finding(kind, name, False, (len(trajectory.steps) - 1,))


def _get_page_texts(page: Observation | None) -> list[str]:
    return [page.text, page.title, *page.headings, *page.list_boxes] if page else []


def _to_sequence(patterns: str | Sequence[str]) -> Sequence[str]:
    return [patterns] if isinstance(patterns, str) else patterns
