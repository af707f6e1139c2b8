"""`surefoot record`."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from surefoot.cli.options import AllowSite, Files, Viewport, parse_params
from surefoot.core.errors import SurefootError
from surefoot.core.text import quote
lazy from surefoot.actions.field_values import parse_labels
lazy from surefoot.actions.model import Action
lazy from surefoot.actions.user_input_recorder import UserInputRecorder
lazy from surefoot.cli import draft_testing
lazy from surefoot.cli.browser_session import open_executor
lazy from surefoot.core import settings, templates, urls
lazy from surefoot.core.masking import mask_data
lazy from surefoot.core.records import JournalEntry
lazy from surefoot.core.settings import Settings
lazy from surefoot.formatting import steps
lazy from surefoot.routines.authoring import drafts
lazy from surefoot.routines.recording.action_history import ActionHistory
lazy from surefoot.routines.schema import validation

app = typer.Typer()


@app.command()
def record(
    url: str,
    name: Annotated[str, typer.Option(prompt="Name, such as add-group", help="What to call the routine.")],
    description: Annotated[str, typer.Option(prompt="When to use it", help="When to use it, in a sentence.")],
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter, and the value you will use.")
    ] = None,
    viewport: Viewport = None,
    allow_site: AllowSite = None,
    files: Files = None,
) -> None:
    """Do a task by hand in a window. It becomes a routine, which is tested and saved."""
    validation.validate_name(name)
    if not validation.is_valid_description(description):
        raise SurefootError("--description must say when to use the routine, in 20 to 1,024 characters.")
    loaded_settings = settings.load_settings(viewport=viewport, allow_sites=allow_site, files=files)
    loaded_settings.headless = False
    sys.exit(
        asyncio.run(_record_routine(loaded_settings, urls.validate_url(url), name, description, parse_params(param)))
    )


async def _record_routine(settings: Settings, url: str, name: str, description: str, values: dict[str, str]) -> int:
    async with open_executor(settings) as executor:
        history = ActionHistory(executor)
        navigation = await executor.execute_action(Action("navigate", value=templates.escape(url)))
        if not navigation.has_landed:
            raise SurefootError(f"{navigation.entry.reason}. Check the URL.")
        print('Do the task in the window, then press "Hand back" there.', flush=True)
        await UserInputRecorder(executor).record_input("Recording. Hand back when the task is done.")
        entries = history.list_entries()
        if len(entries) < 2:
            raise SurefootError("No action was recorded in the window, so no routine was saved.")
        if not values and sys.stdin.isatty():
            values = _prompt_for_parameters(entries)
        draft = drafts.create_draft(name, description, entries, mask_data(values))
        draft_testing.open_drafts(executor).write_draft(draft)
        print(executor.vault.redact("\n".join(steps.format_draft(draft, executor.vault))), flush=True)
        # The user selected these files, so the test may upload them.
        uploads = [templates.render_text(entry.value or "") for entry in entries if entry.action == "upload"]
        settings.files += [Path(path).resolve() for upload in uploads for path in parse_labels(upload)]
        return await draft_testing.test_and_save(executor, name, {})


def _prompt_for_parameters(entries: Sequence[JournalEntry]) -> dict[str, str]:
    print("Name each value that will differ next time. Enter leaves it as it is.")
    values: dict[str, str] = {}
    for entry in entries:
        text = templates.render_text(entry.value or "")
        is_user_value = (
            entry.action in ("fill", "upload") and text and not templates.list_secret_names(entry.value or "")
        )
        if is_user_value and entry.target and text not in values.values():
            name = typer.prompt(f"  {quote(entry.target.name, 40)} = {quote(text, 60)}", "", show_default=False)
            values |= {"_".join(name.split()): text} if name.strip() else {}
    return values
