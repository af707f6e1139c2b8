"""The validation rules for a routine's blocks, calls and variables."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from surefoot.core import templates
from surefoot.core.text import quote
from surefoot.routines.schema import conditions, relative_dates
from surefoot.routines.schema.nodes import ForEachBlock, IfBlock
from surefoot.routines.schema.routine import Block, Call, Routine, Step
from surefoot.routines.schema.variables import Scope, is_field_variable, iterate_scopes

MAX_BLOCK_DEPTH = 5
type Violation = tuple[str, str, str | None]
"""The rule, the message, and the id of the step that it is about."""


def list_block_templates(block: Block) -> list[str]:
    call_templates = block.else_call.params.values() if block.else_call else ()
    return [*(condition.text for condition in block.where), *call_templates]


def list_template_variables(texts: Sequence[str]) -> list[str]:
    return [name for text in texts for name in templates.list_variable_names(relative_dates.remove_dates(text))]


def list_used_names(routine: Routine) -> set[str]:
    """Return the variables and lists that any step or block uses."""
    names = {name for step in routine.steps for name in step.list_variable_names()}
    for block in routine.blocks.values():
        names |= {block.source, *(condition.name for condition in block.where)}
        names.update(list_template_variables(list_block_templates(block)))
    return names


def check_structure(routine: Routine) -> Iterator[Violation]:
    """Yield the violations that keep the steps from forming a tree."""
    paths = [tuple(step.block_ids) for step in routine.steps]
    used_ids = {block_id for path in paths for block_id in path}
    opened_ids = [
        prefix[-1]
        for depth in range(1, min(max(map(len, paths), default=0), MAX_BLOCK_DEPTH + 1) + 1)
        for prefix, _ in groupby(path[:depth] for path in paths)
        if len(prefix) == depth
    ]
    if deep_step := next((step for step in routine.steps if len(step.block_ids) > MAX_BLOCK_DEPTH), None):
        yield (
            "blocks",
            f"is in more than {MAX_BLOCK_DEPTH} nested blocks. Move some into a routine to call.",
            deep_step.id,
        )
    elif (
        used_ids != routine.blocks.keys()
        or len(opened_ids) != len(used_ids)
        or used_ids & {s.id for s in routine.steps}
    ):
        yield "blocks", "each block must hold consecutive steps, and have an id of its own. Correct the file.", None
    for step in routine.steps:
        if (step.action == "extract") != bool(step.extraction and step.output_name) or (step.action == "call") != bool(
            step.call
        ):
            yield "steps", f"is not a complete {step.action} step. Correct the file.", step.id


def check_program(routine: Routine) -> Iterator[Violation]:
    for step, next_step in pairwise(routine.steps):
        is_pair = (step.is_sign_in and next_step.is_sign_in) or (
            step.effect.dialog_message and next_step.action == "dialog"
        )
        starts_with_dialog = next_step.action == "dialog" and next_step.block_ids[:-1] == step.block_ids
        is_guard = starts_with_dialog and next_step.block_ids and routine.blocks[next_step.block_ids[-1]].kind == "if"
        if is_pair and step.block_ids != next_step.block_ids and not is_guard:
            yield (
                "blocks",
                "belongs with the step before it, as one sign-in or dialog. Wrap both or neither.",
                next_step.id,
            )
    list_parameters = {name for name, parameter in routine.params.items() if parameter.is_list}
    for step, node, scope in iterate_scopes(routine):
        unbound_lists = list_parameters - set(scope.loop_sources)
        if node:
            violations = _check_block(node, step, scope, routine, unbound_lists)
        else:
            violations = _check_step(step, scope, unbound_lists)
        yield from ((rule, message, step.id) for rule, message in violations)


def _check_step(step: Step, scope: Scope, unbound_lists: set[str]) -> Iterator[tuple[str, str]]:
    if step.call:
        yield from _check_call(step.call, scope)
        return
    for name in sorted(set(step.list_variable_names())):
        yield from _check_name(name, scope, unbound_lists)
    if step.record_list and not (step.record_list in scope.loop_sources and step.record_list in scope.lists):
        yield "for_each", f"acts on a record of {step.record_list}, outside a for_each over that list."
    if step.extraction and step.output_name in scope.loop_sources:
        yield "for_each", f"extracts {step.output_name} inside the loop over it. Leave it out of the body."


def _check_call(call: Call, scope: Scope) -> Iterator[tuple[str, str]]:
    for name in sorted(set(list_template_variables(list(call.params.values())))):
        yield from _check_name(name, scope, set())
    if any(map(templates.list_secret_names, call.params.values())):
        yield "call", f"passes a secret to {call.routine}. A routine names its own secrets."


def _check_name(name: str, scope: Scope, unbound_lists: set[str]) -> Iterator[tuple[str, str]]:
    if name in unbound_lists:
        yield "parameters", f"uses {name}, which is a list outside its for_each. Put the step in that body."
    elif name in scope.lists and name not in scope.names:
        yield "parameters", f"uses {name}, which is a list. In its for_each, use a field such as {{{{{name}.FIELD}}}}."
    elif name not in scope.names and is_field_variable(name):
        fields = ", ".join(scope.list_field_variables().values())
        choices = f"The fields are: {fields}." if fields else "A field exists only in a for_each over its list."
        yield "parameters", f"uses {quote(name, 80)}, which is no field here. {choices}"
    elif name not in scope.names:
        yield "parameters", f"uses {name}, which is no parameter and no earlier read."


def _is_source_used(node: ForEachBlock, routine: Routine) -> bool:
    steps = [step for step in routine.steps if node.id in step.block_ids]
    inner_ids = {key for step in steps for key in step.block_ids[step.block_ids.index(node.id) + 1 :]}
    names = list_used_names(routine.copy_with(steps=steps, blocks={key: routine.blocks[key] for key in inner_ids}))
    return node.block.source in {*(name.partition(".")[0] for name in names), *(step.record_list for step in steps)}


def _check_block(
    node: IfBlock | ForEachBlock, first_step: Step, scope: Scope, routine: Routine, unbound_lists: set[str]
) -> Iterator[tuple[str, str]]:
    block = node.block
    if isinstance(node, ForEachBlock):
        is_list_parameter = block.source in routine.params and routine.params[block.source].is_list
        if not (block.source in scope.lists or is_list_parameter):
            lists, parameters = (", ".join(names) or "none" for names in (scope.lists, routine.params))
            choices = f"The lists before it are: {lists}. The parameters are: {parameters}."
            yield "for_each", f"starts a loop over {quote(block.source, 70)}, which is unknown. {choices}"
            return
        if block.source in scope.loop_sources[:-1] or block.else_call:
            yield "for_each", f"is already in a loop over {block.source}. Use op=unwrap first."
        elif not _is_source_used(node, routine):
            advice = "Include the step that acts on one of its values, or pass them to a call with params."
            yield (
                "for_each",
                f"starts a body that uses no value of {block.source}, so every pass would be the same. {advice}",
            )
    elif not block.where and not (first_step.target or first_step.action == "dialog"):
        yield "if", "has no element that could be absent. Start the body at a step with one, or add where."
    for condition in block.where:
        if condition.name not in scope.names:
            names = ", ".join(
                [*scope.list_field_variables(), *sorted(n for n in scope.names if not is_field_variable(n))]
            )
            yield (
                "where",
                f"has a condition on {quote(condition.name, 70)}, which is unknown. The names are: {names or 'none'}.",
            )
        elif problem := conditions.find_operand_problem(condition):
            yield "where", f"has a condition in which {problem}."
        for name in sorted({*list_template_variables([condition.text]), *({condition.name} & unbound_lists)}):
            yield from _check_name(name, scope, unbound_lists)
    if block.else_call:
        yield from _check_call(block.else_call, scope)
