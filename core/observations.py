"""What an action saw and sent, in the detail that a comparison with a later run needs.

Observations hold the user's data. They stay in memory, and reach the disk only in a routine's encrypted baseline.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Zone = Literal["scope", "main", "banner"]
"""`scope` is the form, dialog or row of the element. `banner` is the site's header and navigation."""
Volatility = Literal["token", "timestamp", "generated", "unchanged"]
"""Why a value may differ between runs. `unchanged` is a resource's own value, sent back as it was fetched."""


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True)


class FieldState(_Model):
    name: str = ""
    label: str = ""
    kind: str = "text"
    hidden: bool = False
    edited: bool = False
    """Whether an action has set it."""
    value: str = ""
    """As displayed."""
    submitted: list[str] = []
    """The values that a form submission carries for it."""
    options: list[tuple[str, str]] = []
    """The label and value of each selected option, or of every option of a list with no selection."""
    caption: str = ""
    """The text around it, such as a unit or a date format."""
    volatility: Volatility | None = None


class TextLine(_Model):
    text: str
    zone: Zone
    list_name: str = ""
    """Set if the line is an item of a list."""
    notice: bool = False
    precedes_target: bool = False
    """Whether the line is above the element's form, in the smallest titled section that holds it."""


class ListState(_Model):
    sort_marks: list[str] = []
    directions: list[str] = []
    """For each column: `ascending`, `descending`, or "" if its values are in neither order."""
    has_next_page: bool = False
    has_previous_page: bool = False
    page_count: int | None = None


class DataSource(_Model):
    """A request path, or a kind of pushed message, from which the page received data."""

    name: str
    succeeded: bool = True
    supplies_value: bool = False
    """Whether its data holds the value that was read, or a value that the form displayed."""


class PageContext(_Model):
    url: str = ""
    identifiers: dict[str, str] = {}
    """The ids in the attributes of the element and of its row."""
    is_complete: bool = False
    """Whether `fields` and `lines` were read."""
    in_row: bool = False
    in_dialog: bool = False
    fields: list[FieldState] = []
    lines: list[TextLine] = []
    list_state: ListState | None = None
    sources: list[DataSource] = []
    records: dict[str, dict[str, str]] = {}
    """For each recent input, the scalar fields of the one received JSON object that holds it."""


class SentRequest(_Model):
    method: str
    url: str
    operation: str = ""
    fields: dict[str, list[str]] = {}
    """By `path:INDEX`, `query:NAME`, `header:NAME` or `body:PATH`."""
    volatility: dict[str, Volatility] = {}
    is_opaque: bool = False
    """Whether part of the body, such as a file, is missing from `fields`."""
    status: int = 0
    response: dict[str, str] = {}
    """The scalar fields of a JSON response, or a short text response under the key ""."""
    replies: list[dict[str, str]] = []
    """For an action's first socket message, the fields of the replies, each in the form of `response`."""


class Observation(_Model):
    timestamp: float
    context: PageContext = PageContext()
    requests: list[SentRequest] = []
    messages: list[str] = []
    """The text with which the page answered the action."""
    result_lines: list[str] = []
    """The text of the page after the action."""
    job_seconds: float = 0
    """For a write that was answered 202, how long `messages` took to appear."""
    background_urls: list[str] = []
    """What the page posted by itself until the next action."""
    idle_timers: list[float] = []
    """The delays, in seconds, of the action's timers that expired without a write."""
    starts_session: bool = False
    """Whether the action changed a cookie or the page's storage."""
