"""The parts of an edit that concern blocks and calls. Each function returns a changed copy of its routine."""

import secrets
from collections.abc import Callable, Mapping, Sequence

from surefoot.core import templates
from surefoot.core.errors import RuleViolation
from surefoot.core.text import quote
from surefoot.routines.schema import block_rules, calls, relative_dates, validation
from surefoot.routines.schema.routine import Block, Call, Condition, Parameter, Routine, Step
from surefoot.routines.schema.variables import (
    Scope,
    compute_final_scope,
    format_field_variable,
    is_field_variable,
    iterate_scopes,
)

type NumberedSteps = dict[int, Step]


def wrap_steps(steps: NumberedSteps, blocks: dict[str, Block], numbers: Sequence[int], block: Block) -> str:
    """Put the steps `numbers` into the new `block`, changing `steps` and `blocks`. Return the block's id."""
    first, last = min(numbers), max(numbers)
    if gap := next((number for number in steps if first < number < last and number not in numbers), None):
        raise RuleViolation(
            f"{block.kind}: its steps must be consecutive, and step {gap} is missing. List the whole body."
        )
    body = {number for number in steps if first <= number <= last}
    spans = {block_id: {number for number, step in steps.items() if block_id in step.block_ids} for block_id in blocks}
    for block_id, span in spans.items():
        if span & body and not (span <= body or body <= span):
            raise RuleViolation(
                f"{block.kind}: steps {first}-{last} cut across the {blocks[block_id].kind} around steps "
                f"{min(span)}-{max(span)}. Wrap all of that block, or only steps inside it."
            )
    depth = 0
    for block_id in steps[first].block_ids:
        if not (spans[block_id] > body or (spans[block_id] == body and _is_outside(blocks[block_id], block))):
            break
        depth += 1
    blocks[new_id := secrets.token_hex(4)] = block
    for number in body:
        ids = steps[number].block_ids
        steps[number] = steps[number].copy_with(block_ids=[*ids[:depth], new_id, *ids[depth:]])
    return new_id


def _is_outside(existing: Block, new: Block) -> bool:
    """Of two blocks around the same steps the later is inside. But a loop encloses an `if`, to give it a record."""
    return not (existing.kind == "if" and new.kind == "for_each")


def remove_empty_blocks(routine: Routine) -> Routine:
    used_ids = {block_id for step in routine.steps for block_id in step.block_ids}
    return routine.copy_with(
        blocks={block_id: block for block_id, block in routine.blocks.items() if block_id in used_ids}
    )


def select_call_blocks(
    previous: Step | None, following: Step | None, blocks: Mapping[str, Block], names: set[str]
) -> list[str]:
    """Return the blocks of a call between two steps. At the edge of a loop it is inside if `names` need its record."""
    sides = [step.block_ids if step else [] for step in (previous, following)]
    shared = [first for first, second in zip(*sides, strict=False) if first == second]
    sources = {name.partition(".")[0] for name in names}
    options = [
        ids[: depth + 1] for ids in sides for depth, block_id in enumerate(ids) if blocks[block_id].source in sources
    ]
    return max([shared, *options], key=len)


def build_call(callee: Routine, params: Mapping[str, str]) -> Call:
    if unknown := [name for name in params if name not in callee.params]:
        choices = ", ".join(callee.params) or "no parameters"
        raise RuleViolation(f"params: {callee.name} has no parameter {quote(unknown[0], 60)}. It takes {choices}.")
    outputs = compute_final_scope(callee)
    return Call(
        routine=callee.name, params=dict(params), output_names=sorted(outputs.names), output_lists=outputs.lists
    )


def resolve_references(routine: Routine, callees: Mapping[str, Routine]) -> Routine:
    """Complete `routine` after the last edit of a call.

    A condition's field gets its list's name, a new `{{name}}` becomes a parameter, the parameter of a loop takes a
    list, and a callee gets the variables that have the names of its parameters.
    """
    if any(block_rules.check_structure(routine)):
        return routine
    for text in [*(text for block in routine.blocks.values() for text in block_rules.list_block_templates(block)),
                 *(text for call in calls.iterate_calls(routine) for text in call.params.values())]:  # fmt: skip
        reject_malformed_date(text)
    routine = add_new_parameters(routine)
    steps, blocks = {step.id: step for step in routine.steps}, dict(routine.blocks)
    list_parameters = set()
    for step, node, scope in iterate_scopes(routine):
        if node:
            where = [_resolve_condition(condition, scope) for condition in node.block.where]
            else_call = node.block.else_call and _resolve_call(node.block.else_call, scope, callees)
            blocks[node.id] = node.block.model_copy(update={"where": where, "else_call": else_call})
            list_parameters |= {node.block.source} - scope.lists.keys()
        elif step.call:
            steps[step.id] = step.copy_with(call=_resolve_call(step.call, scope, callees))
    params = {
        name: param.model_copy(update={"is_list": name in list_parameters}) for name, param in routine.params.items()
    }
    return routine.copy_with(steps=list(steps.values()), blocks=blocks, params=params)


def reject_malformed_date(text: str) -> None:
    if malformed := relative_dates.find_malformed_date(text):
        raise RuleViolation(f"date: {quote(malformed, 60)} is not a relative date. {relative_dates.USAGE}")


def add_new_parameters(routine: Routine) -> Routine:
    texts = [text for block in routine.blocks.values() for text in block_rules.list_block_templates(block)]
    texts += [text for step in routine.steps if step.call for text in step.call.params.values()]
    known_names = {step.output_name for step in routine.steps}
    known_names |= {name for call in calls.iterate_calls(routine) for name in (*call.output_names, *call.output_lists)}
    new_names = [
        name
        for name in block_rules.list_template_variables(texts)
        if name not in known_names and validation.PARAMETER_NAME.fullmatch(name)
    ]
    return routine.copy_with(
        params=routine.params | {name: Parameter() for name in new_names if name not in routine.params}
    )


def _resolve_condition(condition: Condition, scope: Scope) -> Condition:
    fields = scope.list_field_variables()
    name = fields.get(condition.name) or _normalize_name(condition.name)
    if name not in scope.names:
        name = next(
            (variable for field, variable in fields.items() if field.casefold() == name.casefold()), condition.name
        )
    return condition.model_copy(update={"name": name, "text": map_variable_names(condition.text, _normalize_name)})


def _resolve_call(call: Call, scope: Scope, callees: Mapping[str, Routine]) -> Call:
    if not (callee := callees.get(call.routine)):
        return call
    if missing := calls.list_missing_arguments(call, callee, scope.names):
        choices = ", ".join(map(templates.format_placeholder, sorted(scope.names)))
        raise RuleViolation(
            f"params: {call.routine} needs {', '.join(missing)}. Give each a text, a new {{{{parameter}}}}"
            f"{choices and f', or one of {choices}'}."
        )
    inherited = {name: templates.format_placeholder(name) for name in callee.params if name in scope.names}
    given = {
        name: map_variable_names(text, _normalize_name) for name, text in call.params.items() if name in callee.params
    }
    return build_call(callee, inherited | given)


def _normalize_name(name: str) -> str:
    return format_field_variable(*name.split(".", 1)) if is_field_variable(name) else name


def map_variable_names(template: str, transform: Callable[[str], str]) -> str:
    for name in set(templates.list_variable_names(template)):
        template = template.replace(templates.format_placeholder(name), templates.format_placeholder(transform(name)))
    return template
