"""`surefoot approve`, for a client that does not show the approval form."""

from typing import Annotated

import typer

lazy from surefoot.core import settings
lazy from surefoot.core.storage.journal import Journal
lazy from surefoot.formatting import runs
lazy from surefoot.routines.storage import terminal_approvals

app = typer.Typer()


@app.command()
def approve(
    run: str,
    varies: Annotated[bool, typer.Option("--varies", help="The listed differences follow the record.")] = False,
) -> None:
    """Show the commit that a run is waiting at, and approve it."""
    journal = Journal(settings.load_settings().ensure_directory())
    pause, pause_position = terminal_approvals.get_pending_approval(journal, run)
    print(runs.format_approval_question(journal.get_stream(run).routine or "", pause))
    typer.confirm("Approve?", abort=True)
    terminal_approvals.grant_approval(journal, run, pause_position, varies=varies)
    print("Approved. Tell the agent to go on.")
