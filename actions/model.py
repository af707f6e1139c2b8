"""The types of an action: its input, the evidence that it collects, and its result."""

import re
from dataclasses import dataclass, field
from typing import Literal

from surefoot.browser.network.downloads import Download
from surefoot.browser.network.interceptor import Request
from surefoot.browser.probe_protocol import SearchQuery
from surefoot.browser.probe_types import Change, ElementMatch, Line, Message, Obstacle
from surefoot.core.records import ActionKind, JournalEntry, Page, PickerEvent, PickerKind, Target, Write

_INERT_FRAGMENT = re.compile(r"#(!|0|;|nogo|void)?$")
"""The fragments of links that only run a script, and do not navigate."""


@dataclass(frozen=True)
class Action:
    kind: ActionKind
    ref: str = ""
    value: str | None = None
    """A template whose only placeholders are secrets. For `tab`: `open`, `switch:N` or `close:N`, N from 0."""
    drop_ref: str = ""
    """The ref of the element that a drag drops on."""
    expect: str | None = None
    output_name: str | None = None
    """The name of the output that a read sets."""
    timeout: float = 30
    """The timeout of a wait."""
    fallback_target: Target | None = None
    """The element that `ref` identified, so that a fill can find it again if an earlier fill reloaded the form."""
    expected_state: str | None = None
    """The state that a click must give a checkbox, switch or toggle button. No click is sent if it has it."""
    picker_kind: PickerKind | None = None
    """How a replayed fill set its widget when it was recorded. None lets the widget's behaviour decide."""
    is_folded: bool = False
    checked_url: str = ""
    """The URL of the page that passed the checks. The input is blocked if the path has changed since."""
    completion_texts: tuple[str, ...] = ()
    """Texts that signal completion. Once one has appeared, the action's timers are not awaited."""
    locks_fields: bool = False
    """Cancel a click if the press changes a field, as a blur handler may. For commits that are not intercepted."""
    next_query: SearchQuery | None = None
    """The next step's element query (see `locator.build_query`), which the final page read also evaluates."""


@dataclass
class Evidence:
    """The observations from which the verdict is computed."""

    kind: ActionKind
    target: Target | None = None
    page_before: Page = field(default_factory=Page)
    page_after: Page = field(default_factory=Page)
    obstacle: Obstacle | None = None
    changes: list[Change] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    queued_writes: list[Write] = field(default_factory=list)
    """Writes that the action may have caused. They do not prove success, but their failure is reported."""
    control_captions: list[str] = field(default_factory=list)
    """The captions of the first links and buttons of a new document."""
    script_errors: list[str] = field(default_factory=list)
    """The uncaught exceptions of the scripts that the action ran."""
    shows_recorded_success: bool = False
    """In a replay: whether the recorded success message or response has occurred again."""
    has_loaded: bool = False
    """Whether a new document loaded, in the tab or in a frame."""
    document_request: Request | None = None
    """The request for a new document, whether or not that has loaded."""
    dialog: tuple[str, str] | None = None
    """The kind and message of a native dialog that is now open."""
    alerts: list[str] = field(default_factory=list)
    opened_tab: str = ""
    has_closed_tab: bool = False
    downloads: list[Download] = field(default_factory=list)
    has_file_chooser: bool = False
    refused_sites: list[str] = field(default_factory=list)
    load_error: str = ""
    page_failure: str = ""
    """Why the page could not be read afterwards: "stopped answering" or "crashed"."""
    expected_value: str | None = None
    """The value that the field must now have."""
    value_problem: str = ""
    """Why a widget does not have the requested value, whatever its text says."""
    caveat: str = ""
    """What a `landed` verdict could not verify."""
    value_doubt: str = ""
    """Why the text that a widget shows may not be its value, which makes the verdict `unconfirmed`."""
    typed_text: str | None = None
    """The typed text, which the field's value must now contain."""
    recent_inputs: tuple[str, ...] = ()
    """The texts that recent actions typed, which the page may echo."""
    state_to_change: str | None = None
    """The state before a click that must change it."""
    initial_state: str | None = None
    """The state of the clicked checkbox, switch or toggle button before the click."""
    replacement_state: str | None = None
    """The state of the control that replaced the clicked one."""
    actual_value: str | None = None
    """The field's value after the action."""
    is_code: bool = False
    """Whether the field is a code editor, in whose text every symbol matters."""
    is_secret: bool = False
    is_replayed: bool = False
    """Whether it is a step of a routine, which compares any dialog with the recording itself."""
    is_satisfied: bool = False
    """Whether the requested state holds, even if nothing had to change."""
    expect: str | None = None
    is_expectation_met: bool = False
    """Whether `expect` appeared."""

    @property
    def destination_url(self) -> str | None:
        before, after = (_INERT_FRAGMENT.sub("", page.url) for page in (self.page_before, self.page_after))
        return self.page_after.url if before != after and self.page_after.url else None

    @property
    def new_toggle_state(self) -> Literal["true", "false"] | None:
        """The state that the click produced, or None.

        A toggle button must show the new state. So must a checkbox or switch, unless it is gone or opened a dialog.
        """
        opposite_state: Literal["true", "false"] = "false" if self.initial_state == "true" else "true"
        current_state = self.actual_value or self.replacement_state
        opened_dialog = any(change.opened_dialog is not None for change in self.changes)
        has_toggled = current_state == opposite_state or (
            self.state_to_change and (not current_state or opened_dialog or self.dialog)
        )
        return opposite_state if has_toggled and self.initial_state in ("true", "false") else None

    @property
    def picker_event(self) -> PickerEvent | None:
        return next(filter(None, (change.picker_event for change in self.changes)), None)

    @property
    def all_writes(self) -> list[Write]:
        return [*self.writes, *self.queued_writes]

    @property
    def opens_view(self) -> bool:
        """Whether it led to another page, a dialog, or new controls or rows."""
        has_new_content = any(change.adds_controls or change.opened_dialog is not None for change in self.changes)
        return bool(has_new_content or self.destination_url or self.has_loaded or self.opened_tab)

    @property
    def lines(self) -> list[Line]:
        return [line for change in self.changes for line in change.lines]

    @property
    def timer_delays(self) -> list[float]:
        """The delays, in seconds, of the timers that were too long to wait for."""
        return [delay / 1000 for change in self.changes for delay in change.long_timer_delays]

    @property
    def has_external_effect(self) -> bool:
        """Whether the action had an effect other than a DOM change in the current document."""
        events = (
            self.destination_url,
            self.has_loaded,
            self.dialog,
            self.alerts,
            self.opened_tab,
            self.has_closed_tab,
            self.has_file_chooser,
        )
        return any(events) or bool(self.writes or self.downloads or self.refused_sites or self.document_request)


@dataclass
class ActionResult:
    entry: JournalEntry
    """The journaled entry, with secrets redacted. `evidence` is not redacted, so code that shows it must do so."""
    evidence: Evidence
    ref: str = ""
    candidates: list[ElementMatch] = field(default_factory=list)
    """The likely replacements, if `ref` is stale."""
    output: str | None = None
    """The text that a read returned."""
    entry_id: int = 0
    """The entry's id in the journal, or 0 if it was not journaled."""
    journal_error: str = ""
    """The reason why the entry was not journaled."""

    @property
    def has_landed(self) -> bool:
        return self.entry.verdict == "landed"
