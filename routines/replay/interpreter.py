"""The loop that executes a program, and read-only views of its state."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

from surefoot.routines.events import RunEnding
from surefoot.routines.replay.state import (
    Committed,
    Iteration,
    Route,
    RunState,
    SkipThrough,
    Stop,
    Transition,
    apply_transition,
    create_initial_state,
    create_revisit_state,
)
from surefoot.routines.schema.nodes import Node, Program, StepPath
from surefoot.routines.schema.routine import Step


class NodeExecutor(Protocol):
    """Performs a run's I/O. It returns every jump as a transition, and raises only on failure."""

    async def start_run(self) -> Transition | None:
        """Return None to begin with the first node."""

    async def open_url(self, url: str) -> None: ...

    async def execute_node(self, node: Node, state: RunState) -> Transition: ...

    async def finish_run(self) -> Transition:
        """Called after the last node. Any transition but `Stop` continues the run."""


class Interpreter:
    def __init__(self, program: Program, parameters: Mapping[str, str]) -> None:
        self.program = program
        self.variables: Mapping[str, str] = _VariableView(self)
        """The parameters and outputs of the current state."""
        self.listeners: list[Callable[[Transition], None]] = []
        """Called after each transition has been applied."""
        self._state = create_initial_state(program, parameters)
        self._executor: NodeExecutor | None = None

    @property
    def state(self) -> RunState:
        return self._state

    async def run_program(self, executor: NodeExecutor) -> RunEnding:
        self._executor = executor
        if transition := await executor.start_run():
            self._apply_transition(transition)
        while not (state := self._state).ending:
            if state.entry_url:
                await executor.open_url(state.entry_url)
            node = self.program.get_node(state.path)
            self._apply_transition(await (executor.execute_node(node, state) if node else executor.finish_run()))
        return state.ending

    async def revisit_route(self, route: Route) -> Transition | None:
        """Repeat the steps of `route`, and return to the current node. Return a transition if a pause moved the run."""
        executor, outer_state = self._executor, self._state
        assert executor
        self._state = create_revisit_state(outer_state, route)
        try:
            while True:
                if (state := self._state).entry_url:
                    await executor.open_url(state.entry_url)
                if not (state.is_recovering_sign_in or self.program.is_before(state.path, route.end)):
                    return None
                node = self.program.get_node(state.path)
                assert node
                transition = await executor.execute_node(node, state)
                if isinstance(transition, Stop | SkipThrough | Committed):
                    return transition.then if isinstance(transition, Committed) else transition
                self._apply_transition(transition)
        finally:
            self._state = outer_state

    def _apply_transition(self, transition: Transition) -> None:
        self._state = apply_transition(self.program, self._state, transition)
        for listener in self.listeners:
            listener(transition)


class _VariableView(Mapping[str, str]):
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter

    def __getitem__(self, name: str) -> str:
        return self._interpreter.state.variables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._interpreter.state.variables)

    def __len__(self) -> int:
        return len(self._interpreter.state.variables)


class Cursor:
    """A read-only view of a run's position, in terms of its steps."""

    def __init__(self, interpreter: Interpreter, get_steps: Callable[[], Sequence[Step]]) -> None:
        """`get_steps` returns the program's steps with the repairs made so far."""
        self.variables = interpreter.variables
        self._interpreter = interpreter
        self._get_steps = get_steps

    @property
    def program(self) -> Program:
        return self._interpreter.program

    @property
    def iterations(self) -> Sequence[Iteration]:
        return self._interpreter.state.iterations

    @property
    def is_revisiting(self) -> bool:
        return self._interpreter.state.is_revisiting

    @property
    def route(self) -> Route:
        """The way to the page before the current node."""
        return Route(self._interpreter.state.checkpoint, self.path)

    @property
    def body_indexes(self) -> range:
        """The indexes of the steps of the innermost loop, or else of all steps."""
        loop = self.program.get_node(self.iterations[-1].path) if self.iterations else None
        return self.program.list_step_indexes(loop) if loop else range(len(self.steps))

    @property
    def iteration_outputs(self) -> dict[str, str]:
        """The outputs that the steps of the innermost loop have set for the current record."""
        names = {step.output_name for step in self.steps[self.body_indexes.start : self.body_indexes.stop]}
        outer_outputs = self.iterations[-1].outer_outputs
        return {name: text for name, text in self.outputs.items() if name in names or name not in outer_outputs}

    def is_directly_in_body(self, step_index: int) -> bool:
        """Whether the loops around the step at `step_index` are exactly the current ones."""
        return self.program.list_loop_ids(step_index) == [iteration.block_id for iteration in self.iterations]

    @property
    def steps(self) -> Sequence[Step]:
        return self._get_steps()

    @property
    def path(self) -> StepPath:
        return self._interpreter.state.path

    @property
    def outputs(self) -> Mapping[str, str]:
        return self._interpreter.state.outputs

    @property
    def step_index(self) -> int:
        """The index of the current step, or the step count after the last one."""
        return self.program.get_step_index(self.path)

    @property
    def checkpoint_index(self) -> int:
        return self.program.get_step_index(self._interpreter.state.checkpoint.path)

    @property
    def step(self) -> Step:
        """The current step, or the last one once all have run."""
        return self.steps[min(self.step_index, len(self.steps) - 1)]

    @property
    def next_step(self) -> Step | None:
        return self.find_step(self.step_index + 1)

    def find_step(self, step_index: int) -> Step | None:
        return self.steps[step_index] if step_index < len(self.steps) else None
