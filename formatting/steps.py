"""Formats a routine's steps, drafts, hints and catalog listings."""

import json
from collections.abc import Mapping, Sequence

from surefoot.actions import snapshot_text
from surefoot.core import templates
from surefoot.core.list_locators import Extraction
from surefoot.core.records import Target
from surefoot.core.storage.vault import Vault, format_storage_advice
from surefoot.core.text import format_count, quote
from surefoot.core.urls import format_url
from surefoot.formatting import snapshot
from surefoot.routines.authoring import hints
from surefoot.routines.authoring.drafts import Draft
from surefoot.routines.schema import commit_rules, validation
from surefoot.routines.schema.routine import Block, Call, Parameter, Routine, Step, map_target_strings
from surefoot.routines.storage.catalog import Listing
from surefoot.routines.storage.run_statistics import RunStatistics

_MAX_DRAFT_CHARACTERS = 11_000
_HINT_DESCRIPTIONS = {
    "navigation": "only navigation",
    "dialog": "a dialog that was only answered",
    "repeated": "repeated clicks",
    "submits": "submits",
    "only_posts": "a commit only because of what it sends; if that only reads",
    "other_site": "on another site",
    "if": "if the row may be missing, make this edit and then op=else with the routine to call instead",
    "for_each": "they act on one record; this repeats them for each, or for those that pass an added where",
}


def format_step(step: Step, site: str = "", values: Mapping[str, str] | None = None) -> str:
    """Return a description of `step`. A parameter stays a placeholder unless `values` has it."""

    def render_template(template: str) -> str:
        return templates.render_text(templates.bind_values(template, values or {}))

    def format_target(target: Target) -> str:
        target = map_target_strings(target, render_template)
        target = target.model_copy(update={"name": target.name or target.text})  # the ligature text of an icon font
        if target.discriminator == "column":
            return (
                f"{target.role} in column {quote(target.attrs.get('column', ''), 60)}{snapshot.format_location(target)}"
            )
        if step.pick in ("first", "last"):
            return f"{snapshot.format_element(target)} in the {step.pick} row"
        return snapshot.format_element(target) + snapshot.format_location(
            target.model_copy(update={"form": None, "section": ""})
        )

    if step.call:
        return format_call(step.call, values)
    parts: list[str] = [step.action]
    if step.extraction:
        parts.append(_format_extraction(step.extraction))
    if step.target:
        parts.append(format_target(step.target))
    if step.drop_target:
        parts.append(f"to {format_target(step.drop_target)}")
    if step.value is not None:
        value = render_template(step.value)
        assignment = ("= " if step.target else "") + snapshot_text.format_value(value, 120)
        parts.append(format_url(value, site) if step.action == "navigate" else assignment)
    if step.effect.toggle_state:
        parts.append(f"to turn it {'on' if step.effect.toggle_state == 'true' else 'off'}")
    if step.dialog_message:
        parts.append(f"for {quote(render_template(step.dialog_message), 120)}")
    if step.output_name:
        parts.append(f"as {step.output_name}")
    if step.expected_text:
        parts.append(f"expect {quote(render_template(step.expected_text), 80)}")
    return " ".join(parts)


def format_call(call: Call, values: Mapping[str, str] | None = None) -> str:
    arguments = [
        name
        if text == templates.format_placeholder(name) and not values
        else f"{name}={quote(templates.render_text(templates.bind_values(text, values or {})), 80)}"
        for name, text in call.params.items()
    ]
    outputs = [*call.output_names, *call.output_lists]
    return f"call {call.routine}({', '.join(arguments)})" + (f" as {', '.join(outputs)}" if outputs else "")


def _format_extraction(extraction: Extraction) -> str:
    names = extraction.field_names
    text = ", ".join(quote(name, 40) for name in names[:12]) + (f" and {len(names) - 12} more" if names[12:] else "")
    if control := extraction.next_control:
        text += " by page number" if control.is_page_number else f" through {quote(control.label or 'its icon', 40)}"
    return text + " by scrolling" * extraction.scrolls + (f", at most {extraction.limit:,}" if extraction.limit else "")


def format_block(block: Block) -> str:
    conditions = [
        f"{condition.name.removeprefix(f'{block.source}.')} {condition.operator} {condition.text}"
        for condition in block.where
    ]
    where = f"where {', '.join(quote(condition, 120) for condition in conditions)}" if conditions else ""
    if block.kind == "if":
        return f"if {where or 'the first step has its element'}:"
    return f"for_each {format_url(block.source)}{where and f' {where}'}:"


def list_block_lines(routine: Routine) -> list[str]:
    """Return a line for each block, with the numbers of its steps."""
    lines = []
    for block_id, block in routine.blocks.items():
        numbers = [number for number, step in enumerate(routine.steps, 1) if block_id in step.block_ids]
        else_text = f", else {format_call(block.else_call)}" if block.else_call else ""
        lines.append(f"{format_block(block)} {format_step_numbers(numbers)}{else_text}")
    return lines


def format_numbered_steps(routine: Routine) -> list[str]:
    """Return the steps, indented under a line for each of their blocks."""
    lines: list[str] = []
    open_ids: list[str] = []
    for step, line in [*zip(routine.steps, format_step_lines(routine), strict=True), (None, "")]:
        block_ids = step.block_ids if step else []
        while open_ids != block_ids[: len(open_ids)]:
            if else_call := routine.blocks[open_ids.pop()].else_call:
                lines.append(f"{'  ' * len(open_ids)}else: {format_call(else_call)}")
        for block_id in block_ids[len(open_ids) :]:
            lines.append("  " * len(open_ids) + format_block(routine.blocks[block_id]))
            open_ids.append(block_id)
        lines += ["  " * len(open_ids) + line] if step else []
    return lines


def format_sites(sites: Sequence[str]) -> str:
    return " and ".join(map(format_url, sites))


def format_step_lines(routine: Routine) -> list[str]:
    return [
        f"{number}. {format_step(step, routine.site)}{_format_tags(step, routine.site)}"
        for number, step in enumerate(routine.steps, 1)
    ]


def _format_tags(step: Step, site: str) -> str:
    is_commit = commit_rules.is_commit(step)
    requests = [f"{write.method} {format_url(templates.render_text(write.url), site)}" for write in step.writes[:2]]
    paging_requests = [
        f"{write.method} {format_url(templates.render_text(write.url), site)}" for write in step.polls[:2]
    ]
    tags = {
        f"pages with {', '.join(paging_requests)}": step.extraction and step.polls,
        "skipped: the loop pages by itself": step.turns_page,
        f"commit: {', '.join(requests or commit_rules.list_commit_evidence(step))}": is_commit,
        "pause": step.needs_approval and not is_commit,
        "sign-in": step.is_sign_in,
        "optional": step.is_optional,
        "reversible": step.is_reversible,
        "fixed row": step.pick == "fixed",
        "download": step.effect.has_download,
        f"up to {step.timeout or 0:g} s": step.timeout,
    }
    return "".join(f" [{tag}]" for tag, applies in tags.items() if applies)


def format_draft(draft: Draft, vault: Vault) -> list[str]:
    routine = draft.routine
    lines = [f"draft {routine.name}: {format_count(len(routine.steps), 'step')} on {format_sites(routine.sites)}"]
    if routine.params:
        lines.append(f"params: {format_parameters(routine.params)}")
    lines += _omit_middle_steps(format_numbered_steps(routine))
    lines += _format_missing_secrets(routine, vault)
    lines += [
        f"note: step {number} has twins that only position tells apart, so a replay will ask which"
        for number, step in enumerate(routine.steps, 1)
        if step.target and step.target.discriminator == "nothing" and step.pick not in ("first", "last")
    ][:5]
    found_hints = hints.find_hints(draft)
    lines += [format_hint(hint) for hint in found_hints if hint.kind != "for_each"]
    return [
        *lines,
        *format_problems(routine, vault),
        *(format_hint(hint) for hint in found_hints if hint.kind == "for_each"),
    ]


def format_next_step(routine: Routine, vault: Vault) -> str:
    return "next: routine_edit" if format_problems(routine, vault) else "next: routine_test, or routine_edit first"


def format_problems(routine: Routine, vault: Vault) -> list[str]:
    return [
        f"to fix: {problem.format_message(routine)}" for problem in validation.find_problems(routine, vault.redact)[:8]
    ]


def _omit_middle_steps(lines: list[str]) -> list[str]:
    """Return `lines` within _MAX_DRAFT_CHARACTERS. Of the omitted middle steps, up to 15 commits are kept."""
    half = len(lines) // 2
    for kept_count in range(half, 0, -1):
        if sum(len(line) + 1 for line in (*lines[:kept_count], *lines[-kept_count:])) <= _MAX_DRAFT_CHARACTERS:
            break
    if not half or kept_count == half:
        return lines
    middle_commits = [line for line in lines[kept_count:-kept_count] if "[commit" in line][:15]
    return [
        *lines[:kept_count],
        f"(of steps {kept_count + 1}-{len(lines) - kept_count}, only commits)",
        *middle_commits,
        *lines[-kept_count:],
    ]


def _format_missing_secrets(routine: Routine, vault: Vault) -> list[str]:
    stored_secrets, line_by_secret = vault.list_secret_sites(), {}
    for number, step in enumerate(routine.steps, 1):
        site = "/".join(step.pages[0].url.split("/")[:3]) if step.pages else routine.site
        for name in set(templates.list_secret_names(step.value or "")) - stored_secrets.keys():
            if step.target and step.target.field_kind == "code" and "{{totp:" not in (step.value or ""):
                edit = json.dumps({"op": "param", "steps": [number], "value": "totp:NAME"})
                line_by_secret[name] = (
                    f"note: step {number} takes a one-time code, so a signed-out replay pauses there, "
                    f"unless its TOTP seed is the secret NAME: {edit}"
                )
            else:
                line_by_secret[name] = f"secret: the person stores it with {format_storage_advice(name, site)}"
    return list(line_by_secret.values())


def format_hint(hint: hints.Hint) -> str:
    message = f"hint: {format_step_numbers(hint.steps)}: {_HINT_DESCRIPTIONS[hint.kind]}"
    if not hint.edit:
        return message
    edit = {"op": hint.edit.op, "steps": list(hint.edit.steps), "value": hint.edit.value}
    return f"{message}: {json.dumps({key: value for key, value in edit.items() if value})}"


def format_step_numbers(numbers: Sequence[int]) -> str:
    if len(numbers) > 2 and list(numbers) == list(range(numbers[0], numbers[-1] + 1)):
        return f"steps {numbers[0]}-{numbers[-1]}"
    return f"step{('s' if len(numbers) != 1 else '')} {', '.join(map(str, numbers))}"


def format_parameters(params: Mapping[str, Parameter]) -> str:
    return ", ".join(
        format_url(name) + "[]" * param.is_list + ("" if param.default is None else f"={quote(param.default, 40)}")
        for name, param in params.items()
    )


def format_listing(listing: Listing, statistics: RunStatistics) -> str:
    if listing.is_damaged:
        return f"{listing.name} v{listing.version} is damaged: record it again, or restore it with `surefoot revert`"
    return (
        f"{listing.name}({format_parameters(listing.params)}) v{listing.version} "
        f"{format_sites([listing.site, *listing.other_sites])} "
        f"{quote(listing.description, 300)} {_format_statistics(statistics)}"
    )


def _format_statistics(statistics: RunStatistics) -> str:
    if not statistics.run_count:
        return "never run"
    assisted_runs = f", {statistics.assisted_count} needed help" if statistics.assisted_count else ""
    last_state = (
        ""
        if statistics.latest_state == "done"
        else f", last {'unfinished' if statistics.latest_state == 'open' else statistics.latest_state}"
    )
    return (
        f"{statistics.done_count} of {format_count(statistics.run_count, 'recent run')} done{assisted_runs}{last_state}"
    )
