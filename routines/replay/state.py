"""A run's state, the transitions between states, and the pure function that applies them.

`apply_transition` is the only code that changes a run's position. The checkpoint never moves backward, every commit
sets it, and only the sign-in block runs from before it. So no transition returns to a commit that has been made. The
exception is a loop's next iteration, whose commits are for another record.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from surefoot.routines.events import RunEnding
from surefoot.routines.schema.nodes import END, Program, StepPath, get_children

_RECOVERY_KEY = "recovery"
"""The frame key of a sign-in block that `SignIn` has entered."""


@dataclass(frozen=True)
class Checkpoint:
    """The position from which a run can start its current page again."""

    path: StepPath
    url: str | None = None
    """The URL to open before the node at `path`. None if that node navigates by itself."""


@dataclass(frozen=True)
class Route:
    """The steps that lead from a checkpoint to the page before the node at `end`. None of them is a commit."""

    start: Checkpoint
    end: StepPath


@dataclass(frozen=True)
class Iteration:
    path: StepPath
    """The path of the loop."""
    key: str
    """Identifies the record."""
    variables: frozendict[str, str]
    outer_outputs: frozendict[str, str]
    """The outputs from before the iteration. It leaves no others behind."""

    @property
    def block_id(self) -> str:
        return self.path.node_id


@dataclass(frozen=True)
class RunState:
    path: StepPath
    checkpoint: Checkpoint
    parameters: frozendict[str, str] = frozendict()
    outputs: frozendict[str, str] = frozendict()
    entry_url: str | None = None
    """A URL to open before the node at `path` is executed."""
    ending: RunEnding | None = None
    """Set once the run has stopped."""
    iterations: tuple[Iteration, ...] = ()
    """One for each enclosing loop, outermost first."""
    is_revisiting: bool = False
    """Whether the run is repeating a `Route`."""

    @cached_property
    def variables(self) -> Mapping[str, str]:
        variables = self.parameters | self.outputs
        for iteration in self.iterations:
            variables |= iteration.variables
        return variables

    @property
    def is_recovering_sign_in(self) -> bool:
        """Whether the run is in a sign-in block that interrupted another node."""
        return any(frame.key == _RECOVERY_KEY for frame in self.path.frames)


@dataclass(frozen=True)
class Advance:
    """Continue after the current node."""

    outputs: frozendict[str, str] = frozendict()
    checkpoint: Literal["before", "after"] | None = None
    """The side of the node on which to set a checkpoint."""
    url: str | None = None
    """The URL of that checkpoint."""


@dataclass(frozen=True)
class Enter:
    """Continue with the first child of the current block."""


@dataclass(frozen=True)
class StartIteration:
    """Run the body of the current loop for the record `key`."""

    key: str
    variables: frozendict[str, str]


@dataclass(frozen=True)
class EndIteration:
    """Return to the innermost loop, from anywhere in its body."""


@dataclass(frozen=True)
class Retry:
    """Execute the current node again, on the page as it is."""


@dataclass(frozen=True)
class Restart:
    """Return to the checkpoint and reopen its page."""


@dataclass(frozen=True)
class SkipThrough:
    """Continue after the commit at `path`, which another run, the agent or the user has made."""

    path: StepPath
    url: str | None = None
    """The page after the commit, for the new checkpoint."""
    opens_url: bool = False
    outputs: frozendict[str, str] = frozendict()


@dataclass(frozen=True)
class SignIn:
    """Run the sign-in block from its step at `path`, and then restart."""

    path: StepPath


@dataclass(frozen=True)
class Stop:
    ending: RunEnding
    path: StepPath | None = None
    """The position to report as reached, if it is not the current one."""


@dataclass(frozen=True)
class Committed:
    """The current node has made its commit. Set the checkpoint after it, and then apply `then`."""

    url: str | None
    then: Transition


Transition = Advance | Enter | StartIteration | EndIteration | Retry | Restart | SkipThrough | SignIn | Stop | Committed


def create_initial_state(program: Program, parameters: Mapping[str, str]) -> RunState:
    return RunState(program.first_path, Checkpoint(program.first_path), frozendict(parameters))


def create_revisit_state(state: RunState, route: Route) -> RunState:
    """Return the state at the start of `route`. The variables are those of `state`, to which the run then returns."""
    return replace(state, path=route.start.path, checkpoint=route.start, entry_url=route.start.url, is_revisiting=True)


def apply_transition(program: Program, state: RunState, transition: Transition) -> RunState:
    """Return the state that follows `state`."""
    state = replace(state, entry_url=None)
    match transition:
        case Advance(outputs, side, url):
            state = replace(state, outputs=state.outputs | outputs)
            if side:
                path = state.path if side == "before" else program.get_successor(state.path)
                state = _set_checkpoint(program, state, path, url)
            return _advance_position(program, state)
        case Enter():
            block = program.get_node(state.path)
            if not block or not get_children(block):
                raise ValueError(f"Enter requires a block with children, and {state.path} is not one.")
            return replace(state, path=state.path.append_frame(get_children(block)[0].id))
        case StartIteration(key, variables):
            iterations = (*state.iterations, Iteration(state.path, key, variables, state.outputs))
            state = apply_transition(program, replace(state, iterations=iterations), Enter())
            return replace(state, checkpoint=Checkpoint(state.path))
        case EndIteration():
            *outer, iteration = state.iterations
            path, outputs = iteration.path, iteration.outer_outputs
            return replace(state, path=path, checkpoint=Checkpoint(path), outputs=outputs, iterations=tuple(outer))
        case Retry():
            return state
        case Restart():
            return _restart_from_checkpoint(state)
        case SkipThrough(path, url, opens_url, outputs):
            state, successor = replace(state, outputs=state.outputs | outputs), program.get_successor(path)
            if program.is_before(successor, state.checkpoint.path):
                return _restart_from_checkpoint(state)
            state = _set_checkpoint(program, state, successor, url)
            return replace(state, path=successor, entry_url=url if opens_url else None)
        case SignIn(path):
            return replace(state, path=path.parent.replace_key(_RECOVERY_KEY).append_frame(path.node_id))
        case Stop(ending, path):
            return replace(state, path=path or state.path, ending=ending)
        case Committed(url, then):
            state = _set_checkpoint(program, state, program.get_successor(state.path), url)
            return apply_transition(program, state, Advance() if isinstance(then, Retry) else then)


def _advance_position(program: Program, state: RunState) -> RunState:
    path = state.path
    while path != END:
        if sibling := program.find_next_sibling(path):
            return replace(state, path=sibling)
        path = path.parent
        if path != END and path.frames[-1].key == _RECOVERY_KEY:
            return _restart_from_checkpoint(state)
    return replace(state, path=END)


def _restart_from_checkpoint(state: RunState) -> RunState:
    return replace(state, path=state.checkpoint.path, entry_url=state.checkpoint.url)


def _set_checkpoint(program: Program, state: RunState, path: StepPath, url: str | None) -> RunState:
    """Return `state` with a checkpoint at `path`, unless that precedes the current checkpoint."""
    if program.is_before(path, state.checkpoint.path):
        return state
    frames = (replace(frame, key="") if frame.key == _RECOVERY_KEY else frame for frame in path.frames)
    http_url = url if url and url.startswith("http") else None
    return replace(state, checkpoint=Checkpoint(StepPath(tuple(frames)), http_url))
