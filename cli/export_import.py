"""`surefoot export` and `import`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from surefoot.cli.options import AllowSite, Headless, Params, parse_params
from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.core.text import quote
lazy from surefoot.cli.browser_session import open_executor
lazy from surefoot.cli.repository import load_saved_routine, open_repository, print_draft
lazy from surefoot.cli.terminal import EXIT_FAILED, EXIT_PAUSED, Terminal
lazy from surefoot.core import settings
lazy from surefoot.core.settings import Settings
lazy from surefoot.core.storage.vault import Vault
lazy from surefoot.formatting import runs
lazy from surefoot.routines.authoring import drafts, export_import
lazy from surefoot.routines.authoring.drafts import Draft, DraftStore
lazy from surefoot.routines.flow_import import FlowImporter, ImportAborted
lazy from surefoot.routines.recording import devtools_flow
lazy from surefoot.routines.recording.devtools_flow import Flow
lazy from surefoot.routines.schema import calls, validation

app = typer.Typer()


@app.command()
def export(
    name: str,
    file: Annotated[Path | None, typer.Argument(help="Default: NAME.json. - is standard output.")] = None,
    version: Annotated[int | None, typer.Option(min=1, help="Default: the latest.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Write over the file if it exists.")] = False,
) -> None:
    """Write a routine and those that it calls to one file, with no secrets, personal data or pictures."""
    drafts, vault = open_repository()
    routine = load_saved_routine(drafts, name, version)
    callees = calls.load_callees(routine, drafts.store.load_callee).values()
    data = export_import.export_routine(routine, vault.redact, callees).serialize_json()
    file = file or Path(f"{name}.json")
    if str(file) == "-":
        typer.echo(data, nl=False)
        return
    if file.exists() and not replace:
        raise SurefootError(f"Output file {file} exists. Pass another path, or add --replace.")
    file.write_bytes(data)
    print(f"exported {name} to {file}: bring it in with `surefoot import {file}`")


@app.command("import")
def import_routine(
    file: Path,
    name: Annotated[str, typer.Option(help="Default: the name in the file.")] = "",
    description: Annotated[str, typer.Option(help="When to use it, in a sentence.")] = "",
    param: Params = None,
    replace: Annotated[bool, typer.Option("--replace", help="Take the name even if it is in use.")] = False,
    headless: Headless = False,
    allow_site: AllowSite = None,
) -> None:
    """Make a draft of an exported routine, or of a Chrome DevTools Recorder flow, which is run once with you.

    For a flow, each --param names a value that the flow holds.
    """
    (drafts, vault), values = open_repository(), parse_params(param)
    if devtools_flow.is_flow(file):
        flow = devtools_flow.read_flow(file)
        name, description = name or flow.name, description or f"Use this to do the flow {quote(flow.title, 200)}."
        _require_unused_name(drafts, name, replace=replace)
        _validate_flow(flow, description, values)
        loaded_settings = settings.load_settings(headless=headless, allow_sites=allow_site)
        draft, vault = asyncio.run(_record_flow(loaded_settings, flow, name, description, values))
    elif values:
        raise SurefootError(
            "--param applies only to a flow, since an exported routine declares its parameters. "
            "Pass their values to `surefoot save`."
        )
    else:
        *callees, draft = export_import.import_routines(file, vault.redact, name=name, description=description)
        _require_unused_name(drafts, draft.routine.name, replace=replace)
        _import_callees(drafts, draft, {callee.routine.name: callee for callee in callees}, replace=replace)
    drafts.write_draft(draft)
    print_draft(drafts, draft, vault)


def _import_callees(drafts: DraftStore, draft: Draft, bundled: dict[str, Draft], *, replace: bool) -> None:
    """A routine that is already here with the same steps is kept, with its repairs and its baseline."""
    callees = calls.load_callees(
        draft.routine, lambda name: bundled[name].routine if name in bundled else drafts.store.load_callee(name)
    )
    new_names = []
    for name in filter(bundled.__contains__, callees):
        exists = drafts.is_open(name) or drafts.store.list_versions(name)
        step_ids = [step.id for step in drafts.load_draft(name).routine.steps] if exists else []
        if step_ids != [step.id for step in callees[name].steps]:
            if exists and not replace:
                raise SurefootError(f"The file calls {name}, and another routine has that name. Add --replace.")
            new_names.append(name)
    for name in new_names:
        drafts.write_draft(bundled[name])
        print(f"draft {name}, which it calls: see it with `surefoot show {name} --draft`")


def _require_unused_name(drafts: DraftStore, name: str, *, replace: bool) -> None:
    if (drafts.is_open(name) or drafts.store.list_versions(name)) and not replace:
        raise SurefootError(f"A routine or draft named {name} already exists. Pass another --name, or add --replace.")


def _validate_flow(flow: Flow, description: str, values: dict[str, str]) -> None:
    """Validate the input before the flow runs, since its writes cannot be undone."""
    if not validation.is_valid_description(description):
        raise RuleViolation("description: it must say when to use the routine, in 20 to 1,024 characters.")
    for number, kind in flow.unsupported_steps:
        typer.echo(f"left out: step {number} of the flow, {quote(kind, 40)}", err=True)
    for name, value in values.items():
        if not flow.contains_value(value):
            typer.echo(f"note: the flow does not spell out {quote(value, 60)}, the value of {name}", err=True)


async def _record_flow(
    settings: Settings, flow: Flow, name: str, description: str, values: dict[str, str]
) -> tuple[Draft, Vault]:
    """Run `flow` once, with the user answering each pause, and return the draft that records the run."""
    async with open_executor(settings) as executor:
        terminal = Terminal(executor.vault)
        flow_run = FlowImporter(
            executor,
            flow,
            lambda pause: terminal.answer_pause(executor, executor.stream_id, pause, disallow_approve_all=True),
        )
        try:
            entries = await flow_run.import_flow()
        except ImportAborted:
            write_step_count = sum(bool(entry.writes) for entry in flow_run.entries)
            lines = [f"nothing was imported; steps that had sent something: {write_step_count}"]
            if pause := terminal.unanswered_pause:
                lines = [
                    *runs.format_pause(executor.stream_id, pause, explanations={}),
                    *lines,
                    "next: import it in a terminal to answer",
                ]
            terminal.print_result(*lines)
            raise typer.Exit(EXIT_PAUSED if pause else EXIT_FAILED) from None
        draft = drafts.create_draft(name, description, entries, values)
        return draft.model_copy(update={"routine": draft.routine.copy_with(note="imported")}), executor.vault
