"""`surefoot report`."""

from pathlib import Path
from typing import Annotated

import typer

lazy from surefoot.core import settings
lazy from surefoot.core.storage.atomic_write import write_atomically
lazy from surefoot.core.storage.journal import Journal
lazy from surefoot.core.storage.vault import Vault
lazy from surefoot.formatting.report.loader import load_run_record
lazy from surefoot.formatting.report.page import render_report
lazy from surefoot.routines.storage.routine_store import RoutineStore

app = typer.Typer()


@app.command()
def report(
    run: Annotated[str, typer.Argument(help="A run's id, a batch's id for a list of its runs, or `last`.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="FILE", help="Default: RUN.html here.")] = None,
) -> None:
    """Write one self-contained HTML page about a run: each step's checks, verdict, writes, pictures and time."""
    loaded_settings = settings.load_settings()
    store = RoutineStore(loaded_settings, Journal(loaded_settings.ensure_directory()), Vault(loaded_settings).redact)
    stream = store.journal.get_stream(run.removeprefix("run="))
    path = out or Path(f"{stream.id}.html")
    html = store.redact(render_report(load_run_record(store, stream)))
    write_atomically(path, html.encode(errors="replace"))
    print(path.resolve())
