"""Writes a run's events to the journal, and passes them to listeners."""

import json
from collections.abc import Callable

from surefoot.core.records import JournalEntry
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault
from surefoot.routines.events import Acted, Answer, Answered, Ask, Checked, Event, Pause, Result, StepEvent
from surefoot.routines.matching.step_checks import CheckResult


class EventSink:
    def __init__(self, journal: Journal, vault: Vault, run_id: str, callee: str = "") -> None:
        """`callee` is the name of the routine whose steps the events are about, if the run has called it."""
        self.callee = callee
        self.listeners: list[Callable[[Event], None]] = []
        self.latest_check: Checked | None = None
        self._journal = journal
        self._vault = vault
        self._run_id = run_id

    def emit_event(self, event: Event) -> None:
        if isinstance(event, StepEvent):
            event.callee = event.callee or self.callee
        stored = event.model_copy(update={"outputs": event.text_outputs}) if isinstance(event, Result) else event
        text = json.dumps(stored.model_dump(exclude_defaults=True) | {"kind": event.kind})
        self._journal.add_event(self._run_id, self._vault.redact_secrets(text))
        for listener in self.listeners:
            listener(event)

    def emit_check(self, step_number: int, check: CheckResult, seconds: float) -> None:
        self.latest_check = Checked(
            number=step_number,
            checks=check.checks,
            url=check.page.url,
            heading=next(iter(check.page.headings), ""),
            screenshot_id=self._journal.add_screenshot(check.screenshot.png) if check.screenshot else None,
            duration_seconds=round(seconds, 3),
        )
        self.emit_event(self.latest_check)

    def emit_action(self, step_number: int, entry: JournalEntry) -> None:
        self.emit_event(
            Acted(
                number=step_number,
                verdict=entry.verdict,
                reason=entry.reason,
                writes=entry.writes,
                duration_seconds=entry.duration_seconds,
            )
        )

    async def emit_pause(self, pause: Pause, ask: Ask) -> Answer:
        """Emit `pause`, pass it to `ask`, and emit and return the answer."""
        self.emit_event(pause)
        answer = await ask(pause)
        if answer.word not in pause.answers:
            raise ValueError(
                f"Answer {answer.word!r} is invalid for reason={pause.reason}. Use one of {pause.answers}."
            )
        if not answer.is_unattended:
            self.emit_event(Answered(number=pause.number, word=answer.word))
        return answer
