"""Builds the routines that result when the agent finishes a paused run by hand."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.records import JournalEntry
from surefoot.routines.authoring import block_edits, demonstrations
from surefoot.routines.authoring.drafts import list_recorded_sites
from surefoot.routines.recording.step_builder import StepBuilder, ensure_initial_navigation, filter_recordable_entries
from surefoot.routines.schema import commit_rules, url_patterns
from surefoot.routines.schema.routine import Block, Parameter, Routine, Step
from surefoot.routines.schema.variables import is_field_variable


@dataclass(frozen=True)
class ManualSteps:
    routine: Routine
    """The routine that has `steps`."""
    steps: list[Step]
    entries: list[JournalEntry]
    values: Mapping[str, str]


def replace_steps(
    routine: Routine, indexes: range, entries: Sequence[JournalEntry], variables: Mapping[str, str], loop_id: str | None
) -> ManualSteps:
    """Replace the steps at `indexes`, which end the routine or the body of the loop `loop_id`, with `entries`."""
    entries, steps = filter_recordable_entries(entries), routine.steps
    neighbor = steps[indexes.start if indexes else indexes.start - 1]
    previous_ids = steps[indexes.start - 1].block_ids if indexes.start else []
    loop_depth = neighbor.block_ids.index(loop_id) + 1 if loop_id else 0
    # The new steps stay in the blocks that the run was already inside.
    block_ids = [
        block_id for depth, block_id in enumerate(neighbor.block_ids) if depth < loop_depth or block_id in previous_ids
    ]
    new_steps = StepBuilder(entries, variables, is_bound=True).build_steps()
    if loop_id and (source := routine.blocks[loop_id].source) not in routine.params:
        record = {name: value for name, value in variables.items() if name.startswith(f"{source}.")}
        new_steps = [
            demonstrations.convert_to_record_step(step, source, next(iter(record)))
            if demonstrations.is_in_record(entry, record, None) and _is_on_list_page(entry, routine, source)
            else step
            for step, entry in zip(new_steps, entries, strict=True)
        ]
    new_steps = [step.copy_with(block_ids=block_ids) for step in new_steps]
    sites = list(dict.fromkeys([*routine.sites, *list_recorded_sites(entries, new_steps)]))
    changed = routine.copy_with(
        steps=[*steps[: indexes.start], *new_steps, *steps[indexes.stop :]], other_sites=sites[1:]
    )
    return ManualSteps(block_edits.remove_empty_blocks(changed), new_steps, entries, variables)


def verify_replacement(routine: Routine, indexes: range, manual: ManualSteps) -> None:
    """Raise SurefootError if `manual` would lose a commit, or the steps that another branch still needs."""
    replaced, block_ids = [routine.steps[index] for index in indexes], manual.steps[0].block_ids if manual.steps else []
    if _count_commits(manual.steps) < _count_commits(replaced):
        raise SurefootError("commit: the steps by hand hold fewer commits than those that they replace.")
    if any(step.block_ids[: len(block_ids)] != block_ids for step in replaced):
        raise SurefootError(
            "blocks: the steps by hand end a branch, and would replace steps that the other branch needs."
        )
    if any(step.call or step.block_ids != block_ids for step in replaced[1:]):
        raise SurefootError("blocks: the steps by hand would replace a block or a call with one fixed path.")


def build_else_routine(
    routine: Routine, entries: Sequence[JournalEntry], variables: Mapping[str, str], used_names: Collection[str]
) -> tuple[ManualSteps, dict[str, str]]:
    """Return a new routine of `entries`, and the template with which `routine` gives each of its parameters."""
    entries = ensure_initial_navigation(filter_recordable_entries(entries))
    variable_by_parameter = {
        url_patterns.slugify(name).encode("ascii", "ignore").decode()[-50:].join(["field_", ""])
        if is_field_variable(name)
        else name: name
        for name in variables
    }
    values = {parameter: variables[name] for parameter, name in variable_by_parameter.items()}
    steps = StepBuilder(entries, values, is_bound=True).build_steps()
    input_names = {name for step in steps for name in step.list_variable_names()}
    values = {name: value for name, value in values.items() if name in input_names}
    steps = StepBuilder(entries, values, is_bound=True).build_steps()
    names = (f"{routine.name[:54]}-else{suffix}" for suffix in ("", *(f"-{number}" for number in range(2, 1000))))
    site, *other_sites = list_recorded_sites(entries, steps)
    else_routine = Routine(
        name=next(name for name in names if name not in used_names),
        description=f"The path of {routine.name} for a record that the list does not have.",
        site=site,
        other_sites=other_sites,
        viewport=routine.viewport,
        params={name: Parameter(value_format=routine.params.get(name, Parameter()).value_format) for name in values},
        steps=steps,
    )
    arguments = {name: templates.format_placeholder(variable_by_parameter[name]) for name in values}
    return ManualSteps(else_routine, steps, entries, values), arguments


def add_else(routine: Routine, indexes: range, else_routine: Routine, arguments: Mapping[str, str]) -> Routine:
    """Wrap the steps at `indexes` in an `if` that calls `else_routine` when their first element is absent."""
    steps, blocks = dict(enumerate(routine.steps)), dict(routine.blocks)
    block = Block(kind="if", else_call=block_edits.build_call(else_routine, arguments))
    block_edits.wrap_steps(steps, blocks, list(indexes), block)
    return routine.copy_with(steps=list(steps.values()), blocks=blocks)


def _is_on_list_page(entry: JournalEntry, routine: Routine, source: str) -> bool:
    pages = [page for step in routine.steps if source in (step.output_name, step.record_list) for page in step.pages]
    return any(url_patterns.matches_url(page.url.partition("?")[0], entry.page_before.url, {}) for page in pages)


def _count_commits(steps: Sequence[Step]) -> int:
    return sum(map(commit_rules.is_commit, steps))
