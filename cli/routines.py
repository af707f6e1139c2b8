"""`surefoot list`, `show`, `revert` and `lint`."""

import difflib
from pathlib import Path
from typing import Annotated

import typer

from surefoot.core.errors import SurefootError
from surefoot.core.text import format_count, quote
lazy from surefoot.cli.repository import load_saved_routine, open_repository, print_draft
lazy from surefoot.formatting import steps
lazy from surefoot.routines.authoring.drafts import DraftStore
lazy from surefoot.routines.authoring.export_import import ExportedRoutine
lazy from surefoot.routines.schema import validation
lazy from surefoot.routines.schema.routine import Routine, Step
lazy from surefoot.routines.storage.catalog import Catalog
lazy from surefoot.routines.storage.routine_store import read_model
lazy from surefoot.routines.storage.run_statistics import compute_run_statistics

_STEP_FIELD_LABELS = {
    "targets": "element", "pages": "page", "screenshot_ids": "picture", "drop_target": "place to drop on",
    "expected_text": "expected text", "dialog_message": "dialog",
}  # fmt: skip
"""Labels for the fields that can differ between two steps with the same description."""
app = typer.Typer()


@app.command("list")
def list_routines(find: Annotated[str, typer.Argument(help="Words in the name, description or site.")] = "") -> None:
    """Show the saved routines, with their parameters and how their latest runs went."""
    drafts, vault = open_repository()
    listings = Catalog(drafts.store).list_routines()
    lines = [
        steps.format_listing(listing, compute_run_statistics(drafts.store.journal, listing.name))
        for listing in listings
        if listing.matches_query(find)
    ]
    if listings and not lines:
        lines.append(f"none of the {format_count(len(listings), 'routine')} matches: try fewer words")
    lines = lines or ["no routines yet: make one with `surefoot record URL`, or `surefoot import FILE`"]
    if draft_names := drafts.list_names():
        lines.append(f"unsaved drafts: {', '.join(draft_names)}")
    print(vault.redact("\n".join(lines)))


@app.command()
def show(
    name: str,
    version: Annotated[int | None, typer.Option(min=1, help="Default: the latest.")] = None,
    compare: Annotated[int | None, typer.Option(min=1, metavar="VERSION", help="Show the changes since it.")] = None,
    draft: Annotated[bool, typer.Option("--draft", help="Show the unsaved draft.")] = False,
) -> None:
    """Show a routine as numbered steps, or what changed between two versions."""
    drafts, vault = open_repository()
    store = drafts.store
    draft |= drafts.is_open(name) and not store.list_versions(name)
    if draft and not drafts.is_open(name):
        raise SurefootError(f"Routine {name} has no open draft. Omit --draft.")
    if draft and not compare:
        return print_draft(drafts, drafts.load_draft(name), vault)
    routine = drafts.load_draft(name).routine if draft else store.load(name, version)
    title = f"{name} {'draft' if draft else f'v{routine.version}'}"
    if compare:
        lines = [f"{title}, compared with v{compare}", *_format_diff(store.load(name, compare), routine)]
    else:
        lines = [
            f"{title}: {format_count(len(routine.steps), 'step')}",
            *_format_header(routine),
            *steps.format_numbered_steps(routine),
        ]
        lines += _format_versions(drafts, name)
    print(vault.redact("\n".join(lines)))
    return None


@app.command()
def revert(
    name: str, version: Annotated[int | None, typer.Argument(min=1, help="Default: the one before the latest.")] = None
) -> None:
    """Bring back an earlier version, as the next one."""
    drafts, _ = open_repository()
    versions = drafts.store.list_versions(name) or [load_saved_routine(drafts, name).version]
    if version == versions[-1] or (not version and len(versions) == 1):
        raise SurefootError(f"v{versions[-1]} is the latest version of {name}. `surefoot show {name}` lists them all.")
    old_routine = drafts.store.load(name, version or versions[-2])
    new_routine = drafts.store.save_routine(old_routine, f"back to v{old_routine.version}")
    print(f"saved {name} v{new_routine.version}, the same as v{old_routine.version}")


@app.command()
def lint(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME|FILE]...", help="Default: every routine.")] = None,
) -> None:
    """Check routines, drafts or exported files against the publish rules."""
    drafts, vault = open_repository()
    store, invalid_count = drafts.store, 0
    for name in (names := names or sorted({*store.list_names(), *drafts.list_names()})):
        is_file = "." in name or "/" in name
        if not (Path(name).is_file() if is_file else store.list_versions(name) or drafts.is_open(name)):
            raise SurefootError(f"There is no routine, draft or file {quote(name)}. See `surefoot list`.")
        try:
            routines_by_title = _read_exported_routines(name) if is_file else {}
            routines_by_title |= {name: store.load(name)} if not is_file and store.list_versions(name) else {}
            routines_by_title |= (
                {f"{name} (draft)": drafts.load_draft(name).routine} if not is_file and drafts.is_open(name) else {}
            )
            lines = [
                f"{title}: {problem.format_message(routine)}"
                for title, routine in routines_by_title.items()
                for problem in validation.find_problems(routine, vault.redact)
            ]
        except SurefootError as error:
            lines = [f"{name}: {error}"]
        if lines:
            invalid_count += 1
        print(vault.redact("\n".join(lines) or f"{name}: ok"))
    if not names:
        print("no routines yet")
    raise typer.Exit(1 if invalid_count else 0)


def _read_exported_routines(path: str) -> dict[str, Routine]:
    exported = read_model(Path(path), ExportedRoutine, "")
    return {path: exported.remove_callees()} | {
        f"{path} ({quote(callee.name, 70)})": callee for callee in exported.callees
    }


def _format_header(routine: Routine) -> list[str]:
    lines = [f"description: {quote(routine.description, 1024)}"]
    lines += [f"site: {steps.format_sites(routine.sites)}, in a window of {'x'.join(map(str, routine.viewport))}"]
    return lines + ([f"params: {steps.format_parameters(routine.params)}"] if routine.params else [])


def _format_versions(drafts: DraftStore, name: str) -> list[str]:
    lines = ["versions:"]
    for version in drafts.store.list_versions(name):
        try:
            lines.append(f"  v{version} {quote(drafts.store.load(name, version).note)}")
        except SurefootError:
            lines.append(f"  v{version} is damaged")
    return lines + (["it has an unsaved draft: add --draft"] if drafts.is_open(name) else [])


def _format_diff(old: Routine, new: Routine) -> list[str]:
    """Return a diff of two versions. Steps are paired by id, which is stable across versions."""
    lines = [line for line in difflib.ndiff(_format_header(old), _format_header(new)) if line[0] in "+-"]
    old_lines, new_lines = steps.format_step_lines(old), steps.format_step_lines(new)
    lines += [
        line for line in difflib.ndiff(steps.list_block_lines(old), steps.list_block_lines(new)) if line[0] in "+-"
    ]
    old_ids, new_ids = ([step.id for step in routine.steps] for routine in (old, new))
    matcher = difflib.SequenceMatcher(None, old_ids, new_ids, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            lines += [f"- {line}" for line in old_lines[old_start:old_end]] + [
                f"+ {line}" for line in new_lines[new_start:new_end]
            ]
            continue
        for old_index, new_index in zip(range(old_start, old_end), range(new_start, new_end), strict=True):
            if old_lines[old_index].partition(" ")[2] != new_lines[new_index].partition(" ")[2]:
                lines += [f"- {old_lines[old_index]}", f"+ {new_lines[new_index]}"]
            elif changed_fields := _format_changed_fields(old.steps[old_index], new.steps[new_index]):
                lines.append(f"~ {new_lines[new_index]} (changed: {changed_fields})")
            else:
                lines.append(f"  {new_lines[new_index]}")
    return lines if any(line[0] != " " for line in lines) else ["no changes"]


def _format_changed_fields(old: Step, new: Step) -> str:
    return ", ".join(
        _STEP_FIELD_LABELS.get(key, key.replace("_", " "))
        for key, value in new
        if value != getattr(old, key) and key != "block_ids"
    )
