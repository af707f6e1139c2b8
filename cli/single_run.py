"""`surefoot run` without `--rows`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from surefoot.cli import output_file
from surefoot.cli.browser_session import open_executor
from surefoot.cli.draft_testing import open_drafts
from surefoot.cli.notification import RunNotifier
from surefoot.cli.repository import load_saved_routine
from surefoot.cli.terminal import Terminal
from surefoot.core.settings import Settings
from surefoot.routines.events import RecordOutcome
from surefoot.routines.runner import Runner
from surefoot.routines.storage import list_files


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    routine_name: str
    values: dict[str, str]
    """In a batch, these are for the rows that have none of their own."""
    is_preapproved: bool
    max_record_count: int
    as_json: bool
    output_path: Path | None
    key: str | None
    notifier: RunNotifier


async def run_once(settings: Settings, options: RunOptions) -> int:
    async with open_executor(settings) as executor:
        terminal, drafts = Terminal(executor.vault), open_drafts(executor)
        routine, match_viewport = (
            load_saved_routine(drafts, options.routine_name),
            "viewport" not in settings.model_fields_set,
        )
        result = await terminal.execute_run(
            executor,
            lambda ask: Runner(
                executor,
                drafts.store,
                routine,
                options.values,
                ask,
                approved=options.is_preapproved,
                max_records=options.max_record_count,
                match_viewport=match_viewport,
                key=options.key,
                is_unattended=not terminal.is_interactive,
            ),
        )
        lines = terminal.format_result(result)
        if options.output_path and result.state == "done":
            lists = {name: list_files.read_records(summary.path) for name, summary in result.lists.items()}
            texts = {name: executor.vault.redact(text) for name, text in result.text_outputs.items()}
            lines += output_file.write_outputs(
                options.output_path, routine, lists or {"outputs": [texts] if texts else []}
            )
        if options.as_json:
            result_fields = result.model_dump(
                include={"run", "routine", "error", "outputs", "downloads", "committed", "url"}
            )
            if result.loops:
                result_fields["records"] = {
                    outcome: sum(loop.counts.get(outcome, 0) for loop in result.loops)
                    for outcome in get_args(RecordOutcome)
                }
            pause = terminal.unanswered_pause
            state = {"state": "paused" if pause else "done" if result.state == "done" else "failed"}
            pause_fields = {"reason": pause.reason, "step": pause.number} if pause else {}
            lines = [
                json.dumps(state | result_fields | pause_fields | {"seconds": result.seconds, "text": "\n".join(lines)})
            ]
        terminal.print_result(*lines)
        options.notifier.report_run(executor.journal, result.run)
        return terminal.get_exit_status(result)
