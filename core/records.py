"""The records of a finished action. The journal stores them, and routines are built from them."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from surefoot.core.list_locators import Extraction
from surefoot.core.observations import Observation

Verdict = Literal["landed", "blocked", "no_effect", "rejected", "unconfirmed"]
ActionKind = Literal[
    "navigate", "click", "fill", "press", "type", "hover", "double_click", "right_click", "click_at", "drag",
    "scroll", "upload", "dialog", "wait", "read", "tab", "extract", "call",
]  # fmt: skip
WriteTrigger = Literal["", "load", "queue"]
"""The indirect cause of a write: `load` for the page that the action opened, `queue` for a running loop."""
PickerKind = Literal["", "options", "date"]
"""How a fill set a widget that takes several gestures."""
Box = tuple[int, int, int, int]


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Raise AttributeError for a key of `update` that is no field. Pydantic would accept it silently."""
        if update and (unknown_names := update.keys() - type(self).model_fields.keys()):
            raise AttributeError(f"{type(self).__name__} has no field {', '.join(sorted(unknown_names))}.")
        return super().model_copy(update=update, deep=deep)


class Target(Record):
    """An element, identified by its role, its accessible name and its context."""

    role: str
    name: str = ""
    text: str = ""
    """The visible text, if it differs from `name`."""
    field_kind: str = ""
    """The kind of input: text, password, code, editor, select, list, check, choice, stepped, slider or file."""
    attrs: dict[str, str] = {}
    row: list[str] = []
    """The text fragments of the table row or list item that contains the element."""
    columns: list[str] = []
    """In a table, the column heading of each fragment of `row`, or else the column's index."""
    row_key_length: int = 0
    """The number of leading fragments of `row` that distinguish the row from its siblings."""
    dialog: str | None = None
    form: str | None = None
    frame: str = ""
    section: str = ""
    nearby_text: str = ""
    discriminator: str = ""
    """The property that distinguishes it from duplicates: one of `locator._DISCRIMINATORS`, or `nothing`."""
    ignores_case: bool = False
    """Whether to match case-insensitively, because the site displayed a parameter in another case."""
    has_fixed_words: bool = False
    """Whether the wildcards in `name` may match only numbers and dates."""
    box: Box = (0, 0, 0, 0)

    @property
    def landmark(self) -> str:
        """The heading or text by which the element is distinguished from its duplicates, or ""."""
        texts = {"section": self.section, "nearby_text": self.nearby_text, "heading": self.attrs.get("heading", "")}
        return texts.get(self.discriminator, "")

    @property
    def label(self) -> str:
        """The name, or else the first other text by which a user would recognize the element."""
        texts = (self.attrs.get(key, "") for key in ("caption", "title", "placeholder", "icon"))
        return self.name or self.text or next(filter(None, texts), "")


class Choice(Record):
    label: str
    text: str


class Page(Record):
    """The state of a page at one moment."""

    url: str = ""
    title: str = ""
    headings: list[str] = []
    """The main heading comes first."""
    labels: list[str] = []
    regions: list[str] = []
    text: str = ""
    """The first 8,000 visible characters, with one line per block element."""
    list_boxes: list[str] = []
    """Each list box as `name: option, option`. `text` excludes them."""
    choices: list[Choice] | None = []
    """Only in format 1 of the journal and of fixtures: the value of each checkbox, radio button and dropdown."""
    credential_prompt: Literal["", "password", "code", "user"] = ""
    """The credential that a sign-in page prompts for. Empty on any other page."""
    checked_rows: list[str] = []
    """The checked rows, other than those that an action checked."""
    filled_field_count: int = 0
    """The number of text fields that are not empty."""
    pending_work: list[str] = []
    """The unfinished work: a request's path, `stream`, `worker`, or `timer` and its delay in milliseconds."""

    def merge_frame_state(self, frame: Page) -> Page:
        """Return a copy that also includes the text, checked rows, filled fields and pending work of `frame`."""
        update = {
            name: getattr(self, name) + getattr(frame, name)
            for name in ("checked_rows", "filled_field_count", "pending_work")
        }
        return self.model_copy(update=update | {"text": f"{self.text}\n{frame.text}"})

    @property
    def is_truncated(self) -> bool:
        """Whether the page may have more text than `text`."""
        return len(self.text) > 7000


class Write(Record):
    """A request or socket message that may change the site."""

    method: str
    """An HTTP method, or WS."""
    url: str
    operation: str = ""
    state: Literal["pending", "accepted", "refused", "unknown", "dropped"] = "pending"
    status: int | None = None
    reason: str = ""
    is_poll: bool = False
    """Whether it proved to be the first request of a polling loop, or a connection's handshake."""
    is_debounced: bool = False
    """Whether it was sent after its action's result, by a timer that typing starts."""
    trigger: WriteTrigger = ""


class Effect(Record):
    """The observable results of an action, which a replay expects again."""

    destination_url: str | None = None
    """The URL that the action navigated to."""
    opened_dialog: str | None = None
    """The name of the in-page dialog that it opened."""
    dialog_message: str | None = None
    """The message of the native dialog that it opened."""
    dialog_kind: str | None = None
    """The kind of that native dialog: alert, confirm, prompt or beforeunload."""
    tab_change: Literal["opened", "closed"] | None = None
    has_download: bool = False
    file_kind: str = ""
    """The format of the downloaded file, detected from its content."""
    is_confirmed: bool = False
    """For an action that sent only socket messages: the page reported a change, or removed the element's row."""
    opens_view: bool = False
    """For such an action: it led to another page, a dialog or new controls."""
    success_message: str | None = None
    """The message that the page displayed after a write. A routine keeps only its success word."""
    toggle_state: Literal["true", "false"] | None = None
    """The state that a click gave to a checkbox, switch or toggle button."""
    picker_kind: PickerKind = ""
    """Set if a fill chose its value in a list or a calendar. Otherwise a replay only types the value."""
    is_folded: bool = False
    """Whether that fill was recorded as clicks, which add to a multiple selection and do not replace it."""
    is_delayed: bool = False
    """Whether a timer caused part of the effect, so that a replay must wait for timers too."""
    toast_delay: float | None = None
    """The delay, in seconds, of a timer that only dismissed the action's message."""


class PickerEvent(Record):
    """The part that a click or a typed text played in operating a list or a calendar."""

    kind: Literal["open", "option", "day", "key", "other"]
    label: str = ""
    """Of the option, or the number of the day. For a key, the text that had been typed."""
    option_labels: list[str] = []
    """For a key, the options that were listed."""
    day_labels: list[str] = []
    header: str = ""
    language: str = ""
    """With `day_labels` and `header`, what tells the day's month."""
    shown_values: list[str] = []
    """The new texts that the widget displays afterwards."""


class JournalEntry(Record):
    """One journaled action. `value` is a template (see `templates`), so it can name a secret without containing it."""

    action: ActionKind
    verdict: Verdict
    reason: str = ""
    target: Target | None = None
    drop_target: Target | None = None
    value: str | None = None
    expected_text: str | None = None
    output_name: str | None = None
    """The name of the output that a read or an extraction sets."""
    extraction: Extraction | None = None
    list_path: str = ""
    """The file that holds the records of a live extraction."""
    page_before: Page = Page()
    page_after: Page = Page()
    effect: Effect = Effect()
    picker_event: PickerEvent | None = None
    writes: list[Write] = []
    read_urls: list[str] = []
    """The GET requests that it caused."""
    observation: Observation | None = Field(default=None, exclude=True)
    """Present only in the process that performed the action. It is never journaled."""
    viewport: tuple[int, int] = (0, 0)
    screenshot_id: str | None = None
    duration_seconds: float = 0
