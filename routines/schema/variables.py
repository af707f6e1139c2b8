"""Which variables exist at each node of a routine: parameters, outputs, and the fields of the loops' records."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from surefoot.routines.schema.nodes import ActionStep, ForEachBlock, IfBlock, Node, build_program, get_children
from surefoot.routines.schema.routine import Call, Routine, Step


def format_field_variable(list_name: str, field_name: str) -> str:
    """Return the variable for a field. Characters that delimit a URL's parts or a placeholder become underscores."""
    return f"{list_name}.{re.sub(r'[/?#&=;%+{}"\\]', '_', field_name)}"


def build_record_variables(list_name: str, fields: Mapping[str, str]) -> dict[str, str]:
    return {format_field_variable(list_name, name): value for name, value in fields.items()}


def is_field_variable(name: str) -> bool:
    return "." in name


@dataclass
class Scope:
    names: set[str]
    """The variables that hold a text."""
    lists: dict[str, list[str]] = field(default_factory=dict)
    """The field names of each extracted list."""
    loop_sources: tuple[str, ...] = ()
    """The list or parameter of each enclosing loop, outermost first."""

    def copy(self) -> Scope:
        return Scope(set(self.names), dict(self.lists), self.loop_sources)

    def add_outputs(self, step: Step) -> None:
        if step.call:
            self.add_call_outputs(step.call)
        elif step.output_name and step.extraction:
            self.lists[step.output_name] = step.extraction.field_names
        elif step.output_name:
            self.names.add(step.output_name)

    def add_call_outputs(self, call: Call) -> None:
        self.names.update(call.output_names)
        self.lists |= call.output_lists

    def enter_loop(self, source: str) -> Scope:
        scope = self.copy()
        scope.loop_sources += (source,)
        scope.names |= {format_field_variable(source, name) for name in self.lists.get(source, [])}
        return scope

    def list_field_variables(self) -> dict[str, str]:
        """Return the variable of each field of the loops' records, by field name. An inner loop takes precedence."""
        return {
            name: format_field_variable(source, name)
            for source in self.loop_sources
            for name in self.lists.get(source, [])
        }


def iterate_scopes(routine: Routine) -> Iterator[tuple[Step, IfBlock | ForEachBlock | None, Scope]]:
    """Yield each step with the scope before it, and each block with its first step and the scope of its conditions."""
    return _walk_scopes(routine, Scope(set(routine.params)))


def compute_final_scope(routine: Routine) -> Scope:
    """Return what is defined after the last step, whichever branches a run takes."""
    scope = Scope(set())
    for _ in _walk_scopes(routine, scope):
        pass
    return scope


def _walk_scopes(routine: Routine, initial: Scope) -> Iterator[tuple[Step, IfBlock | ForEachBlock | None, Scope]]:
    program = build_program(routine.steps, routine.blocks)

    def walk(nodes: Sequence[Node], scope: Scope) -> Iterator[tuple[Step, IfBlock | ForEachBlock | None, Scope]]:
        for node in nodes:
            if isinstance(node, ActionStep):
                step = routine.steps[program.list_step_indexes(node).start]
                yield step, None, scope
                scope.add_outputs(step)
            elif isinstance(node, IfBlock | ForEachBlock):
                inner = scope.enter_loop(node.block.source) if isinstance(node, ForEachBlock) else scope.copy()
                yield routine.steps[program.list_step_indexes(node).start], node, inner
                yield from walk(node.body, inner)
                if call := node.block.else_call:  # only what both branches define exists afterwards
                    scope.names |= inner.names & set(call.output_names)
                    scope.lists |= {
                        name: names for name, names in inner.lists.items() if call.output_lists.get(name) == names
                    }
            else:
                yield from walk(get_children(node), scope)

    return walk(program.nodes, initial)
