"""`surefoot run --rows`: starts a batch's browsers, prints its progress and writes its results file."""

import asyncio
import json
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from surefoot.actions.executor import ActionExecutor
from surefoot.browser.launch import is_cdp_url
from surefoot.cli import output_file
from surefoot.cli.browser_session import open_executor
from surefoot.cli.draft_testing import open_drafts
from surefoot.cli.repository import load_saved_routine
from surefoot.cli.single_run import RunOptions
from surefoot.cli.terminal import EXIT_DONE, EXIT_FAILED, EXIT_PAUSED, Terminal, format_next_step
from surefoot.core.errors import SurefootError
from surefoot.core.masking import mask_data
from surefoot.core.settings import OWN_BROWSER_NAMES, Settings
from surefoot.core.storage.vault import Vault
from surefoot.core.text import format_count, quote
from surefoot.formatting import batches, runs
from surefoot.routines.batch.result_writer import ResultRow, get_results_path, write_results
from surefoot.routines.batch.row_reader import Table, read_rows
from surefoot.routines.batch.runner import BatchRunner, RepeatPolicy, RowResult
from surefoot.routines.events import Answer, Pause
from surefoot.routines.schema import bindings
from surefoot.routines.schema.routine import Routine
from surefoot.routines.schema.value_formats import load_value_formats
from surefoot.routines.storage import list_files

_RESULTS_WRITE_INTERVAL = 10
"""In seconds. It only bounds how stale the file is after a crash, since the journal is authoritative."""


@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    path: Path
    sheet: str | None
    encoding: str | None
    again: bool
    repeats: RepeatPolicy
    worker_count: int | None
    browser_urls: list[str]


async def run_batch(settings: Settings, run_options: RunOptions, options: BatchOptions) -> int:
    browser_urls = _assign_browsers(options.browser_urls or [settings.browser or ""], options.worker_count)
    async with open_executor(settings) as first_executor, AsyncExitStack() as stack:
        terminal, drafts = Terminal(first_executor.vault), open_drafts(first_executor)
        routine = load_saved_routine(drafts, run_options.routine_name)
        table = _read_table(routine, run_options.values, options)
        terminal.print_progress(*_format_column_summary(routine, table, options))
        executors = [first_executor]
        executors += [
            ActionExecutor(settings.model_copy(update={"browser": url}), first_executor.vault, first_executor.journal)
            for url in browser_urls[1:]
        ]
        stack.push_async_callback(lambda: asyncio.gather(*(executor.close() for executor in executors[1:])))

        async def ask(pause: Pause) -> Answer:
            assert batch.paused_row
            return await terminal.answer_pause(
                batch.paused_row[0], batch.paused_row[1].id, pause, batch.build_screenshot_comparison(pause)
            )

        batch = BatchRunner(
            executors,
            drafts.store,
            routine,
            table.rows,
            ask if terminal.is_interactive else None,
            source=f"{options.path.resolve()}\n{options.sheet or ''}",
            approved=run_options.is_preapproved,
            max_records=run_options.max_record_count,
            key=run_options.key,
            again=options.again,
            repeats=options.repeats,
            match_viewport="viewport" not in settings.model_fields_set,
        )
        reporter = _ProgressReporter(batch, terminal, first_executor.vault, get_results_path(options.path))
        task = asyncio.create_task(batch.run())
        with _handle_interrupts(batch, terminal, task):
            await asyncio.wait([task])
        if not task.cancelled():
            task.result()
        exit_status = reporter.print_summary(run_options)
        run_options.notifier.report_run(first_executor.journal, batch.id)
        return exit_status


def _assign_browsers(browser_urls: list[str], worker_count: int | None) -> list[str | None]:
    """Return each worker's browser URL, or None for a worker that launches its own browser."""
    worker_count = worker_count or len(browser_urls)
    if worker_count < len(browser_urls):
        raise SurefootError(
            f"--workers {worker_count} is less than the number of browsers, {len(browser_urls)}. Increase or omit it."
        )
    assigned_urls = [browser_urls[index % len(browser_urls)] or None for index in range(worker_count)]
    if any(
        url and (is_cdp_url(url) or url in OWN_BROWSER_NAMES) and assigned_urls.count(url) > 1 for url in assigned_urls
    ):
        raise SurefootError(
            "A CDP endpoint takes one worker, as your own browser does, since each would see the others' writes. "
            "Pass one --browser for each worker, or use a Playwright server."
        )
    return assigned_urls


def _read_table(routine: Routine, default_values: dict[str, str], options: BatchOptions) -> Table:
    defaults = bindings.resolve_defaults(routine, default_values)
    bindings.resolve_parameters(routine, dict.fromkeys(defaults, "any") | default_values)
    value_formats = load_value_formats(routine)
    return read_rows(
        options.path, defaults | default_values, value_formats, sheet=options.sheet, encoding=options.encoding
    )


def _format_column_summary(routine: Routine, table: Table, options: BatchOptions) -> list[str]:
    lines = [f"{routine.name}: {format_count(len(table.rows), 'row')} in {quote(options.path.name)}"]
    if table.unused_columns:
        lines.append(f"columns not used: {', '.join(quote(name, 60) for name in table.unused_columns[:30])}")
    first_row_values = table.rows[0].values
    return lines + [
        f"no column for {name}: every row takes {quote(first_row_values[name], 60)}"
        for name in table.defaulted_parameters
    ]


@contextmanager
def _handle_interrupts(batch: BatchRunner, terminal: Terminal, task: asyncio.Task[object]) -> Iterator[None]:
    """Handle SIGINT. The first one lets the running rows finish, so that no commit is left in doubt."""
    loop = asyncio.get_running_loop()

    def on_interrupt() -> None:
        if batch.stop_reason == "asked":
            task.cancel()
            return
        batch.stop_reason = "asked"
        terminal.cancel_prompt()
        terminal.print_progress("\nStopping after the rows that are under way. Ctrl-C again stops at once.")

    previous_handler = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(on_interrupt))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)


class _ProgressReporter:
    """Reports a batch's progress to the terminal and to the results file."""

    def __init__(self, batch: BatchRunner, terminal: Terminal, vault: Vault, path: Path) -> None:
        self._batch, self._terminal, self._redact, self._path = batch, terminal, vault.redact, path
        self._last_write_time = 0.0
        self._start_time, self._initial_finished_count = time.monotonic(), 0
        self._clear_line = "\r\x1b[K" if sys.stderr.isatty() else ""
        batch.on_start, batch.on_row = self._on_start, self._on_row

    def print_summary(self, options: RunOptions) -> int:
        """Write the results file, print the batch's result and return the exit status."""
        batch, row_results, write_error = self._batch, self._batch.row_results, ""
        if self._last_write_time:  # otherwise another process that runs the same batch may own the file
            try:
                self._write_results()
            except SurefootError as error:
                write_error = f"{error} Running this again writes them, and sends nothing twice."
        needs_answer = not self._terminal.is_interactive and batch.stop_reason != "asked"
        pauses = [
            row_result.pause
            for row_result in row_results
            if row_result.pause and row_result.status in ("paused", "unconfirmed")
        ]
        needs_answer &= any(row_result.status in ("paused", "unconfirmed") for row_result in row_results)
        has_refused_record = any("refused" in loop.counts for row_result in row_results for loop in row_result.loops)
        exit_status = (
            EXIT_PAUSED
            if needs_answer
            else EXIT_DONE
            if batch.result.state == "done" and not (write_error or has_refused_record)
            else EXIT_FAILED
        )
        state = {EXIT_PAUSED: "paused", EXIT_DONE: "done", EXIT_FAILED: "failed"}[exit_status]
        lines = batches.format_result(batch, state)
        if needs_answer and batch.stop_reason and pauses:
            lines += runs.format_pause_details(pauses[-1], explanations={})
        lines.append(write_error or (f"results: {self._path}" if self._last_write_time else ""))
        if options.output_path and self._last_write_time:
            lines += output_file.write_outputs(options.output_path, batch.routine, _merge_lists(row_results))
        lines += self._format_next_steps(pauses if needs_answer else [])
        self._terminal.print_progress(self._clear_line, end="")
        if options.as_json:
            summary = {
                "state": state,
                "run": batch.id,
                "routine": options.routine_name,
                "error": batch.result.error or write_error,
            }
            rows = [_serialize_row(row_result) for row_result in row_results]
            lines = [json.dumps(summary | {"results": str(self._path), "seconds": batch.result.seconds, "rows": rows})]
        self._terminal.print_result(*lines)
        return exit_status

    def _format_next_steps(self, pauses: list[Pause]) -> list[str]:
        row_results = self._batch.row_results
        lines = [
            "next: answer in a terminal, or add --repeats skip or --repeats send"
            if pause.row and pause.row.is_repeat
            else format_next_step(pause, self._batch.routine.site)
            for pause in pauses
        ]
        if any(row_result.status == "unconfirmed" for row_result in row_results) and not lines:
            lines.append("next: run it again in a terminal, and say whether each unconfirmed row happened")
        if any(row_result.status == "refused" for row_result in row_results):
            lines.append("next: correct the refused rows and run it again; those that are done are skipped")
        elif any(row_result.row.error and not row_result.is_from_earlier_start for row_result in row_results):
            lines.append("next: correct the failed rows and run it again; those that are done are skipped")
        if all(row_result.is_from_earlier_start for row_result in row_results):
            lines.append("nothing was left to do; --again starts over")
        if not lines and self._last_write_time and self._batch.result.state != "done":
            lines.append("next: run it again to go on; nothing is sent twice")
        return list(dict.fromkeys(lines))

    def _on_start(self) -> None:
        """Write the results file first, so that an unwritable path stops the batch before its first row."""
        self._write_results()
        self._initial_finished_count = self._batch.completed_count
        self._terminal.print_progress(*batches.format_start(self._batch))

    def _on_row(self, row_result: RowResult) -> None:
        finished_count, row_count = self._batch.completed_count, len(self._batch.row_results)
        message = f"{self._clear_line}[{finished_count:,}/{row_count:,}] {batches.format_row(row_result)}"
        if not self._clear_line or row_result.status != "done":
            self._terminal.print_progress(message)
        elif not self._terminal.is_prompting:
            remaining_minutes = (
                (time.monotonic() - self._start_time)
                / (finished_count - self._initial_finished_count)
                * (row_count - finished_count)
                / 60
            )
            self._terminal.print_progress(
                message + (f", about {remaining_minutes:.0f} min to go" if remaining_minutes >= 1 else ""), end=""
            )
        if time.monotonic() > self._last_write_time + _RESULTS_WRITE_INTERVAL:
            with suppress(SurefootError):  # a spreadsheet application may have the file locked
                self._write_results()

    def _write_results(self) -> None:
        write_results(self._path, [self._build_result(row_result) for row_result in self._batch.row_results])
        self._last_write_time = time.monotonic()

    def _build_result(self, row_result: RowResult) -> ResultRow:
        def redact_values(values: dict[str, str]) -> dict[str, str]:
            return {name: self._redact(text) for name, text in mask_data(values).items()}

        downloads = {"downloads": "\n".join(row_result.downloads)} if row_result.downloads else {}
        row = replace(row_result.row, values=redact_values(row_result.row.values))
        return ResultRow(
            row,
            row_result.status,
            self._redact(batches.format_row_detail(row_result)),
            row_result.run_id,
            redact_values(row_result.outputs | row_result.list_paths | downloads),
        )


def _merge_lists(row_results: list[RowResult]) -> dict[str, list[dict[str, str]]]:
    """Return each list with the records of all done rows, after a column with the row's number."""
    lists: dict[str, list[dict[str, str]]] = {}
    for row_result in row_results:
        for name, path in row_result.list_paths.items() if row_result.status == "done" else ():
            records = list_files.read_records(path)
            lists.setdefault(name, []).extend({"batch row": str(row_result.row.number)} | record for record in records)
    return lists


def _serialize_row(row_result: RowResult) -> dict[str, object]:
    fields = {
        "row": row_result.row.number,
        "outcome": row_result.status,
        "detail": batches.format_row_detail(row_result),
        "run": row_result.run_id,
    }
    return fields | {
        "earlier": row_result.is_from_earlier_start,
        "outputs": row_result.outputs
        | {name: list_files.read_records(path) for name, path in row_result.list_paths.items()},
        "downloads": row_result.downloads,
    }
