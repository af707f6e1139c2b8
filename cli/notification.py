"""Tells the user of a run, through Apprise. A message holds no page text and no value."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

lazy import apprise

from surefoot.core.errors import SurefootError
from surefoot.core.storage import run_log
from surefoot.core.storage.journal import Journal
from surefoot.formatting import history
from surefoot.routines.schema.validation import is_valid_name
from surefoot.routines.storage.run_history import RunSummary, summarize_run

SEND_TIMEOUT = 30


class RunNotifier:
    def __init__(self, urls: Sequence[str], routine_name: str, *, includes_done: bool) -> None:
        self._urls = urls
        self._routine_name = routine_name if is_valid_name(routine_name) else "a routine"
        self._includes_done = includes_done

    def report_run(self, journal: Journal, run_id: str) -> None:
        """Also report the earlier runs that were killed, since those could not report themselves."""
        with suppress(SurefootError), self.report_errors():  # the journal may be full or damaged
            if self._urls:
                self._report_run(journal, run_id)

    def _report_run(self, journal: Journal, run_id: str) -> None:
        summary = summarize_run(journal, journal.get_stream(run_id))
        if summary.needs_attention or self._includes_done:
            self._send_summary(summary)
        for stream in run_log.list_waiting_runs(journal):
            is_unreported = stream.state == "open" and not stream.details.get("is_reported")
            if (
                is_unreported
                and stream.routine == self._routine_name
                and self._send_summary(summarize_run(journal, stream))
            ):
                run_log.set_details(journal, stream.id, is_reported=True)

    @contextmanager
    def report_errors(self) -> Iterator[None]:
        """Report an exception of the block. Its message is left out, since it may quote a value."""
        try:
            yield
        except Exception:
            body = "It could not start, or ended with an error. The command's own output has the cause."
            self._send_message(f"Surefoot: {self._routine_name} failed", body, needs_attention=True)
            raise

    def _send_summary(self, summary: RunSummary) -> bool:
        run_id, cause = summary.stream.id, history.describe_cause(summary)
        lines = [f"Run {run_id}, started {history.format_start_time(summary)}: {cause or summary.outcome}."]
        if summary.needs_attention:
            lines.append(f"Details: surefoot report {run_id}")
        if summary.outcome in ("paused", "killed"):
            lines.append("To continue it, ask your agent to resume the waiting run.")
        title = f"Surefoot: {self._routine_name} {summary.outcome}"
        return self._send_message(title, "\n".join(lines), needs_attention=summary.needs_attention)

    def _send_message(self, title: str, body: str, *, needs_attention: bool) -> bool:
        """Return whether every URL received it. A URL may hold a token, so a warning gives only its position."""
        delivered_indexes = set[int]()

        def send_to_url(index: int) -> None:
            sender = apprise.Apprise()
            kind = apprise.NotifyType.FAILURE if needs_attention else apprise.NotifyType.SUCCESS
            if sender.add(self._urls[index]) and sender.notify(body=body, title=title, notify_type=kind):
                delivered_indexes.add(index)

        for index in range(len(self._urls)):
            thread = threading.Thread(target=send_to_url, args=[index], daemon=True)
            thread.start()
            thread.join(SEND_TIMEOUT)
            if index not in delivered_indexes:
                print(
                    f"warning: notification URL number {index + 1} is invalid, or did not accept the message",
                    file=sys.stderr,
                )
        return len(delivered_indexes) == len(self._urls)
