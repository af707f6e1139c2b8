"""`surefoot run`."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

import typer

from surefoot.cli.options import AllowSite, Files, Headless, Params, Viewport, parse_params
from surefoot.core.errors import SurefootError
lazy from surefoot.cli import output_file
lazy from surefoot.cli.batch_run import BatchOptions, run_batch
lazy from surefoot.cli.notification import RunNotifier
lazy from surefoot.cli.single_run import RunOptions, run_once
lazy from surefoot.core import settings
lazy from surefoot.routines.storage.retention import prune_home

MAX_WORKER_COUNT = 32
_BATCH_HELP_PANEL = "With --rows"
app = typer.Typer()


@app.command()
def run(
    name: str,
    param: Params = None,
    rows: Annotated[Path | None, typer.Option(metavar="FILE", help="Run each row of a CSV or xlsx file.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Approve the commits that are as recorded.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the outcome as JSON.")] = False,
    max_records: Annotated[int, typer.Option(min=0, help="The longest loop that --yes approves.")] = 100,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write its list as .csv, .xlsx or .json.")] = None,
    key: Annotated[str | None, typer.Option(help="Names the job, which is sent once however often this runs.")] = None,
    notify: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="An Apprise URL, told if the run needs attention.")
    ] = None,
    notify_always: Annotated[bool, typer.Option("--notify-always", help="Also tell it of a run that is done.")] = False,
    headless: Headless = False,
    viewport: Viewport = None,
    allow_site: AllowSite = None,
    files: Files = None,
    browser: Annotated[
        list[str] | None, typer.Option(metavar="chrome|URL", help="Use a running browser. Repeatable with --rows.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_WORKER_COUNT, help="Rows to run side by side.", rich_help_panel=_BATCH_HELP_PANEL),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Start over, and send the done rows too.", rich_help_panel=_BATCH_HELP_PANEL)
    ] = False,
    repeats: Annotated[
        Literal["ask", "skip", "send"],
        typer.Option(help="Rows that were sent before.", rich_help_panel=_BATCH_HELP_PANEL),
    ] = "ask",
    sheet: Annotated[
        str | None, typer.Option(help="The sheet of an xlsx file.", rich_help_panel=_BATCH_HELP_PANEL)
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Of a CSV file that is not UTF-8.", rich_help_panel=_BATCH_HELP_PANEL)
    ] = None,
) -> None:
    """Run a saved routine, once or for each row of a file. The window has the recorded size unless one is given."""
    browsers = browser or []
    notifier = RunNotifier(notify or settings.load_settings().notify, name, includes_done=notify_always)
    with notifier.report_errors():
        loaded_settings = settings.load_settings(
            headless=headless,
            viewport=viewport,
            allow_sites=allow_site,
            files=files,
            browser=next(iter(browsers), None),
        )
        options = RunOptions(
            routine_name=name,
            values=parse_params(param),
            is_preapproved=yes,
            max_record_count=max_records,
            as_json=as_json,
            output_path=output,
            key=key,
            notifier=notifier,
        )
        if output:
            output_file.validate_output_path(output)
        batch_only_options = {"--workers": workers, "--again": again, "--sheet": sheet, "--encoding": encoding}
        batch_only_options |= {"--repeats": repeats != "ask", "A second --browser": len(browsers) > 1}
        if not rows and (
            invalid_option := next((option for option, value in batch_only_options.items() if value), None)
        ):
            raise SurefootError(f"{invalid_option} applies only to a batch. Add --rows FILE, or omit it.")
        if again and key is not None:
            raise SurefootError("--again would send the rows twice, which --key prevents. Use another key instead.")
        if rows:
            batch_options = BatchOptions(
                path=rows,
                sheet=sheet,
                encoding=encoding,
                again=again,
                repeats=repeats,
                worker_count=workers,
                browser_urls=browsers,
            )
            exit_status = asyncio.run(run_batch(loaded_settings, options, batch_options))
        else:
            exit_status = asyncio.run(run_once(loaded_settings, options))
    prune_home(loaded_settings)
    raise typer.Exit(exit_status)
