"""The results of page queries and actions, as higher layers use them."""

from dataclasses import dataclass, field

from surefoot.core.records import Page, PickerEvent, Target


@dataclass
class Line:
    """One line of a snapshot, a change or a cover."""

    role: str
    name: str = ""
    ref: str = ""
    depth: int = 0
    states: list[str] = field(default_factory=list)
    value: str = ""
    options: list[str] = field(default_factory=list)
    omitted_option_count: int = 0
    """The number of options beyond those listed."""
    column: str = ""
    """The heading above a grid cell."""
    hint: str = ""
    """The class or id of a control that has no name."""
    url: str = ""
    """The destination of a link that leads to another page. It is never shown."""
    cover: str = ""
    """The ref of the element that covers it."""
    cursor: str = ""
    """The cursor of a snapshot that starts with this line."""


@dataclass
class Snapshot:
    url: str
    title: str
    lines: list[Line]
    cursor: str = ""
    """The cursor of the next part, if the snapshot is truncated."""


@dataclass(frozen=True)
class ElementMatch:
    ref: str
    target: Target


@dataclass
class Obstacle:
    """Why input cannot reach an element."""

    problem: str
    cover: list[Line] = field(default_factory=list)
    is_final: bool = False
    """Whether the action has itself waited for the page and searched it, so that a retry would find the same."""

    @property
    def is_stale(self) -> bool:
        """Whether the ref no longer names an element of this page."""
        return self.problem in ("gone", "changed", "elsewhere")


@dataclass
class Message:
    """A message that the page displayed, and how it is marked up."""

    text: str
    is_alert: bool = False
    has_error_style: bool = False
    """Whether it is styled as an error."""
    is_field_error: bool = False
    """Whether it belongs to a field that is marked invalid."""
    is_in_new_dialog: bool = False
    """Whether it is in a dialog that has just opened."""
    is_unmarked: bool = False
    """Whether it has no message markup, and is only a short, new, standalone text."""
    is_red: bool = False


@dataclass
class Change:
    """The net change that an action's work made to one document."""

    page: Page
    effects: list[str] = field(default_factory=list)
    is_attributed: bool = False
    """Whether part of it was traced to the input. An unattributed change may turn out to be the page's own."""
    is_only_busy: bool = False
    """Whether the only change is a busy indicator, such as a spinner."""
    lines: list[Line] = field(default_factory=list)
    has_more_lines: bool = False
    new_text_length: int = 0
    """The length of the new text."""
    removed_texts: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    validation_errors: list[str] = field(default_factory=list)
    opened_dialog: str | None = None
    long_timer_delays: list[float] = field(default_factory=list)
    """The delays, in milliseconds, of the action's timers that were too long to wait for."""
    is_delayed: bool = False
    has_pending_request: bool = False
    """Whether one of the action's requests is still pending."""
    value: str | None = None
    has_slipped: bool = False
    """Whether the element had moved from under the pointer when the button was released."""
    failed_reads: list[tuple[str, int]] = field(default_factory=list)
    """The URL and status of each of the action's read requests that got an error response."""
    joined_characters: str = ""
    """The joined values of the one-character inputs that start with the field."""
    picker_event: PickerEvent | None = None
    adds_controls: bool = False
    """Whether new controls or rows appeared."""
    is_already_satisfied: bool = False
    """Whether the state that the click asks for already existed."""
