"""`surefoot runs` and `surefoot delete`."""

import json
from datetime import datetime
from typing import Annotated

import typer

from surefoot.core.errors import SurefootError
lazy from surefoot.cli.repository import open_repository
lazy from surefoot.formatting import history
lazy from surefoot.routines.authoring.deletion import delete_routine
lazy from surefoot.routines.storage.run_history import RunSummary, list_runs

app = typer.Typer()


@app.command("runs")
def print_runs(
    name: Annotated[str | None, typer.Argument(help="Default: every routine.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The number of runs to list.")] = 200,
) -> None:
    """List past runs, newest first, with their outcome and cause."""
    drafts, vault = open_repository()
    summaries = list_runs(drafts.store.journal, name, limit + 1)
    if name and not summaries and not drafts.store.list_versions(name):
        raise SurefootError(f"There is no saved routine {name}. `surefoot list` shows them all.")
    entries = [_serialize_run(summary) for summary in summaries[:limit]]
    if as_json:
        print(vault.redact(json.dumps(entries)))
        return
    width = max((len(summary.stream.routine or "") for summary in summaries), default=0)
    lines = [
        f"{history.format_start_time(summary)}  {entry['run']}  {entry['routine']:{width}}  {summary.outcome:7}  "
        f"{entry['cause']}".rstrip()
        for summary, entry in zip(summaries, entries, strict=False)
    ]
    lines += ["and earlier ones: raise --limit"] if len(summaries) > limit else []
    print(vault.redact("\n".join(lines) or "no runs yet"))


def _serialize_run(summary: RunSummary) -> dict[str, object]:
    stream, pause = summary.stream, summary.pause
    return {
        "run": stream.id,
        "routine": stream.routine,
        "version": stream.version,
        "started": datetime.fromtimestamp(stream.start_time).astimezone().isoformat(timespec="seconds"),
        "seconds": stream.end_time and round(stream.end_time - stream.start_time, 3),
        "outcome": summary.outcome,
        "cause": summary.error or history.describe_cause(summary),
        "reason": pause and pause.reason,
        "step": pause and pause.number,
        "key": stream.details.get("key") or None,
    }


@app.command("delete")
def delete_saved_routine(name: str) -> None:
    """Delete a routine, with all its versions and its draft. `surefoot export` keeps a copy."""
    delete_routine(open_repository()[0], name)
    print(f"deleted {name}")
