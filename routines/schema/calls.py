"""Resolves the routines that a routine calls."""

from collections.abc import Callable, Iterator

from surefoot.core.errors import RuleViolation
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.nodes import ActionStep, IfBlock, Node, Program, walk_nodes
from surefoot.routines.schema.routine import Call, Routine

MAX_CALL_DEPTH = 10
type LoadRoutine = Callable[[str], Routine]


def iterate_calls(routine: Routine) -> Iterator[Call]:
    yield from (step.call for step in routine.steps if step.call)
    yield from (block.else_call for block in routine.blocks.values() if block.else_call)


def load_callees(routine: Routine, load_routine: LoadRoutine) -> dict[str, Routine]:
    """Return by name every routine that `routine` can reach, each after those that it calls. Raise for a cycle."""
    callees: dict[str, Routine] = {}

    def visit(caller: Routine, chain: list[str]) -> None:
        for name in dict.fromkeys(call.routine for call in iterate_calls(caller)):
            if name in chain:
                raise RuleViolation(f"call: {' -> '.join([*chain, name])} is a cycle. A routine cannot reach itself.")
            if len(chain) > MAX_CALL_DEPTH:
                raise RuleViolation(f"call: calls nest to a depth of {MAX_CALL_DEPTH}, and {name} is deeper.")
            if name not in callees:
                visit(callee := load_routine(name), [*chain, name])
                callees[name] = callee

    visit(routine, [routine.name])
    return callees


def list_missing_arguments(call: Call, callee: Routine, caller_names: set[str]) -> list[str]:
    given_names = call.params.keys() | caller_names
    return [name for name, parameter in callee.params.items() if parameter.default is None and name not in given_names]


def validate_signatures(routine: Routine, callees: dict[str, Routine]) -> None:
    """Raise if the latest version of a callee needs a parameter that its caller does not give."""
    for caller in (routine, *callees.values()):
        for call in iterate_calls(caller):
            if missing := list_missing_arguments(call, callees[call.routine], set(caller.params)):
                raise RuleViolation(
                    f"call: {call.routine} now takes {', '.join(missing)}, which {caller.name} does not give. "
                    f"Edit the call in {caller.name}."
                )


def list_commit_indexes(routine: Routine, program: Program, callees: dict[str, Routine]) -> set[int]:
    """Return the indexes of the steps that may commit, also through a call. An `else` counts at its `if`."""

    def has_commit(call: Call | None) -> bool:
        callee = call and callees[call.routine]
        return bool(
            callee and (any(map(commit_rules.is_commit, callee.steps)) or any(map(has_commit, iterate_calls(callee))))
        )

    def may_commit(node: Node) -> bool:
        if isinstance(node, ActionStep):
            step = routine.steps[program.list_step_indexes(node).start]
            return commit_rules.is_commit(step) or has_commit(step.call)
        return isinstance(node, IfBlock) and has_commit(node.block.else_call)

    return {program.list_step_indexes(node).start for _, node in walk_nodes(program.nodes) if may_commit(node)}
