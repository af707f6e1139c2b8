"""`surefoot edit`, `test` and `save`: turn a draft into a saved routine."""

import asyncio
from typing import Annotated, cast, get_args

import typer

from surefoot.cli.options import AllowSite, Files, Headless, Params, Viewport, parse_params
from surefoot.core.errors import SurefootError
lazy from surefoot.cli import draft_testing
lazy from surefoot.cli.browser_session import open_executor
lazy from surefoot.cli.repository import open_repository, print_draft
lazy from surefoot.core import settings
lazy from surefoot.routines.authoring import edits

app = typer.Typer()


@app.command()
def edit(
    name: str,
    op: Annotated[str, typer.Argument(help="As for routine_edit: remove, param, pick, for_each, if, undo and so on.")],
    steps: Annotated[list[int] | None, typer.Argument(help="Step numbers.")] = None,
    value: Annotated[str | None, typer.Option(help="Such as NAME=TEXT for param, or first for pick.")] = None,
    where: Annotated[list[str] | None, typer.Option(metavar="'NAME OP TEXT'", help="A condition. Repeatable.")] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TEXT", help="An argument of a call. Repeatable.")
    ] = None,
) -> None:
    """Edit a draft, or open one from the saved routine."""
    if op not in get_args(edits.EditOperation):
        raise SurefootError(f"Unknown edit operation {op!r}. Use one of {', '.join(get_args(edits.EditOperation))}.")
    drafts, vault = open_repository()
    draft = drafts.load_draft(name)
    requested = edits.Edit(
        cast(edits.EditOperation, op), steps or [], value, where=where or [], params=parse_params(param)
    )
    if (edited_draft := edits.apply_edits(draft, [requested], vault.redact, drafts.store.load_callee)) is not draft:
        drafts.write_draft(edited_draft)
    print_draft(drafts, edited_draft, vault)


@app.command("test", help="Replay a draft up to its first commit, which is checked and not performed.")
@app.command("save", help="Test a draft, unless it has passed as it is, and save it as the next version.")
def test_or_save(
    context: typer.Context,
    name: str,
    param: Params = None,
    headless: Headless = False,
    viewport: Viewport = None,
    allow_site: AllowSite = None,
    files: Files = None,
) -> None:
    operation = draft_testing.test_and_save if context.info_name == "save" else draft_testing.test_draft
    loaded_settings = settings.load_settings(headless=headless, viewport=viewport, allow_sites=allow_site, files=files)

    async def run_operation() -> int:
        async with open_executor(loaded_settings) as executor:
            return await operation(executor, name, parse_params(param))

    raise typer.Exit(asyncio.run(run_operation()))
