"""Suggested changes to a draft, each with the edit that makes it. None is applied automatically."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from surefoot.core import templates
from surefoot.core.errors import RuleViolation
from surefoot.routines.authoring import edits
from surefoot.routines.authoring.drafts import Draft
from surefoot.routines.authoring.edits import Edit
from surefoot.routines.schema import commit_rules, url_patterns
from surefoot.routines.schema.routine import Step, list_row_templates

MAX_HINT_COUNT = 12
HintKind = Literal["navigation", "dialog", "repeated", "submits", "only_posts", "other_site", "if", "for_each"]


@dataclass(frozen=True)
class Hint:
    kind: HintKind
    steps: list[int]
    edit: Edit | None
    """None if validation rejects the edit."""


def find_hints(draft: Draft) -> list[Hint]:
    steps = dict(enumerate(draft.routine.steps, 1))
    loop_hints = [hint for hint in _find_loop_hints(draft, steps) if _is_allowed(draft, hint.edit)]
    looped_numbers = {number for hint in loop_hints for number in hint.steps}
    candidates = [
        *(hint for hint in _find_navigation_hints(draft, steps) if looped_numbers.isdisjoint(hint.steps)),
        *_find_dialog_hints(steps),
        *_find_repeated_click_hints(steps),
        *_find_commit_hints(steps),
        *_find_other_site_hints(draft, steps),
        *([] if loop_hints else _find_branch_hints(steps)),
    ]
    validated_hints = [
        hint if _is_allowed(draft, hint.edit) else Hint(hint.kind, hint.steps, None)
        for hint in candidates[:MAX_HINT_COUNT]
    ]
    return [hint for hint in validated_hints if hint.edit or hint.kind in ("submits", "other_site")] + loop_hints


def _is_allowed(draft: Draft, edit: Edit | None) -> bool:
    try:
        return bool(edit and edits.apply_edits(draft, [edit]))
    except RuleViolation:
        return False


def _group_consecutive(numbers: list[int]) -> Iterator[list[int]]:
    for _, group in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        yield [number for _, number in group]


def _find_loop_hints(draft: Draft, steps: dict[int, Step]) -> Iterator[Hint]:
    """The body is what follows the extraction, or starts at the last URL that is opened before the record is used."""
    sources = {block.source for block in draft.routine.blocks.values()}
    for name, demonstration in draft.demonstrations.items():
        first = next((number for number, step in steps.items() if step.id == demonstration.first_step_id), None)
        if name in sources or not first:
            continue
        starts = [
            number + (not _is_url_navigation(step))
            for number, step in steps.items()
            if (number <= first and _is_url_navigation(step))
            or (number < first and (step.extraction or step.call or commit_rules.is_commit(step) or step.is_sign_in))
        ]
        numbers = list(range(max(starts, default=first), len(steps) + 1))
        yield Hint("for_each", numbers, Edit("for_each", numbers, name))


def _is_url_navigation(step: Step) -> bool:
    return step.action == "navigate" and "://" in (step.value or "")


def _find_branch_hints(steps: dict[int, Step]) -> Iterator[Hint]:
    """Suggest an `if` from the row that a parameter names, where the routine goes on to change that record."""
    first = next((number for number, step in steps.items() if list_row_templates(step)), None)
    numbers = list(range(first, len(steps) + 1)) if first else []
    is_unwrapped = not any(step.block_ids for step in steps.values())
    if is_unwrapped and any(steps[number].action in ("fill", "type") for number in numbers):
        yield Hint("if", numbers, Edit("if", numbers))


def _find_navigation_hints(draft: Draft, steps: dict[int, Step]) -> Iterator[Hint]:
    """Suggest one navigation in place of steps that only navigate, up to the last page that has its own URL."""

    def is_navigation_only(step: Step) -> bool:
        is_plain = not (
            draft.is_protected_commit(step)
            or step.is_sign_in
            or step.needs_approval
            or step.pick
            or step.expected_text
            or step.is_optional
        )
        has_side_effect = (
            step.effect.has_download
            or step.effect.tab_change
            or step.effect.dialog_message
            or (step.target and step.target.field_kind)
        )
        return is_plain and not has_side_effect and step.action in ("navigate", "click", "hover", "scroll")

    for step_range in _group_consecutive([number for number, step in steps.items() if is_navigation_only(step)]):
        for end in reversed(range(len(step_range))):
            step, numbers = steps[step_range[end]], step_range[: end + 1]
            url = step.value if step.action == "navigate" else _get_destination_url(draft, step)
            used_names = {
                name for number in numbers if steps[number].target for name in steps[number].list_variable_names()
            }
            if url and used_names <= set(templates.list_variable_names(url)) and (end or step.action != "navigate"):
                yield Hint(
                    "navigation",
                    numbers,
                    Edit(
                        "navigate", numbers, url if draft.routine.other_sites else url.removeprefix(draft.routine.site)
                    ),
                )
                break


def _get_destination_url(draft: Draft, step: Step) -> str | None:
    """Return the step's destination: the recorded URL, or its pattern if it has parameters and no wildcard."""
    destination_url = step.effect.destination_url
    if destination_url and not templates.list_variable_names(destination_url) and step.id in draft.page_texts:
        return templates.escape(draft.page_texts[step.id].after.partition("\n")[0])
    return destination_url if destination_url and templates.WILDCARD not in destination_url else None


def _find_dialog_hints(steps: dict[int, Step]) -> Iterator[Hint]:
    """Suggest making a banner's step optional, and removing a dialog that was opened only to be dismissed."""
    for number, step in steps.items():
        previous_step, next_step = steps.get(number - 1), steps.get(number + 1)
        is_in_dialog = step.action == "click" and step.target and step.target.dialog is not None
        is_only_dialog_step = not any(
            other and other.target and other.target.dialog is not None for other in (previous_step, next_step)
        )
        if (
            step.is_optional
            or step.writes
            or step.effect.destination_url
            or not (step.action == "dialog" or (is_in_dialog and is_only_dialog_step))
        ):
            continue
        was_just_opened = (
            previous_step
            and previous_step.action == "click"
            and (previous_step.effect.opened_dialog is not None or previous_step.effect.dialog_message)
        )
        if was_just_opened and step.value == "dismiss":
            yield Hint("dialog", [number - 1, number], Edit("remove", [number - 1, number]))
        else:
            yield Hint("dialog", [number], Edit("optional", [number]))


def _find_repeated_click_hints(steps: dict[int, Step]) -> Iterator[Hint]:
    def get_identity(step: Step) -> object:
        target = step.target
        return (target.role, target.name, target.row, target.dialog) if target and step.action == "click" else step.id

    for _, group in groupby(steps, key=lambda number: get_identity(steps[number])):
        if len(numbers := list(group)) > 1:
            yield Hint("repeated", numbers, Edit("remove", numbers[1:]))


def _find_commit_hints(steps: dict[int, Step]) -> Iterator[Hint]:
    commit_numbers = [number for number, step in steps.items() if commit_rules.is_commit(step)]
    uncertain_numbers = [
        number for number in commit_numbers if number != commit_numbers[-1] or _is_inferred(steps[number])
    ]
    reversible_numbers = [number for number in uncertain_numbers if commit_rules.can_be_reversible(steps[number])]
    if reversible_numbers := [number for number in reversible_numbers if steps[number].action != "upload"]:
        yield Hint("only_posts", reversible_numbers, Edit("reversible", reversible_numbers))
    for number, step in steps.items():
        if number in commit_numbers and number not in reversible_numbers and not step.expected_text:
            yield Hint("submits", [number], Edit("expect", [number], "TEXT"))
        elif (
            number not in commit_numbers
            and not (step.needs_approval or step.is_sign_in or step.is_reversible)
            and _is_form_submission(step)
        ):
            yield Hint("submits", [number], Edit("pause", [number]))


def _is_inferred(step: Step) -> bool:
    """Return whether all of the step's writes are of a kind that usually only reads."""
    is_socket_control = not commit_rules.is_submission(step) and not step.effect.is_confirmed
    return all(
        write.method == "GET" or write.trigger == "load" or (write.method == "WS" and is_socket_control)
        for write in step.writes
    )


def _is_form_submission(step: Step) -> bool:
    return bool(
        step.target
        and step.target.form is not None
        and commit_rules.is_submission(step)
        and step.effect.destination_url
    )


def _find_other_site_hints(draft: Draft, steps: dict[int, Step]) -> Iterator[Hint]:
    def is_on_other_site(step: Step) -> bool:
        url = step.pages[0].url if step.pages else step.value if step.action == "navigate" else ""
        return url_patterns.split_url(url or "")[0] not in ("", draft.routine.site) and not step.is_sign_in

    for numbers in _group_consecutive([number for number, step in steps.items() if is_on_other_site(step)]):
        if any(
            steps[number].output_name or steps[number].list_variable_names() or commit_rules.is_commit(steps[number])
            for number in numbers
        ):
            continue  # the task itself crosses sites
        yield Hint("other_site", numbers, Edit("remove", numbers))
