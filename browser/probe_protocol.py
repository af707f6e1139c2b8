"""The JSON arguments and results of probe calls. `./dev build` generates page/src/protocol.d.ts from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NotRequired, Required, TypedDict

from surefoot.browser.probe_types import Change, Line, Message
from surefoot.core.observations import FieldState, TextLine
from surefoot.core.records import Page, Target


@dataclass(frozen=True)
class JsonOf:
    """Marks a dict as the JSON form of `model`, without the keys in `omitted` and with those in `added`."""

    model: type
    omitted: tuple[str, ...] = ()
    added: Mapping[str, object] = field(default_factory=dict)


type Point = tuple[float, float]
type FloatBox = tuple[float, float, float, float]
type IntegerBox = tuple[int, int, int, int]
type WidgetKind = Literal["", "popup", "range", "choices", "calendar", "segments", "cell", "wrapper"]
type TypingMode = Literal["sequential", "batched", "inserted"]
"""`sequential` lets the page's timers run between keys, as an input mask needs. `inserted` sends words as text."""

type PageData = Annotated[dict[str, Any], JsonOf(Page)]
type MessageData = Annotated[dict[str, Any], JsonOf(Message)]
type FieldStateData = Annotated[dict[str, Any], JsonOf(FieldState)]
type TextLineData = Annotated[dict[str, Any], JsonOf(TextLine)]
# The probe identifies an element by a number that is unique in its document. refs.py maps numbers to refs.
type TargetData = Annotated[dict[str, Any], JsonOf(Target, omitted=("frame",), added={"number": Required[int]})]
type LineData = Annotated[
    dict[str, Any],
    JsonOf(
        Line,
        omitted=("ref", "cover", "cursor"),
        added={"number": int, "cover_number": int, "index": int, "frame": str},
    ),
]
type ChangeData = Annotated[dict[str, Any], JsonOf(Change, added={"lines": list[LineData]})]


class SearchQuery(TypedDict):
    """`name`, `row` and `columns` are sources of regular expressions."""

    role: str
    name: str
    exact_name: str
    """The literal name if `name` has no wildcard, else "". It only speeds up the search, as `row_hint` does."""
    row: list[str]
    columns: list[str]
    row_hint: str
    """A word that the row must contain."""
    ignores_case: NotRequired[bool]
    prefetches_framing: NotRequired[bool]
    """Whether `prepare_screenshot` is the next call."""
    list_end: NotRequired[str | None]
    """`first` or `last`, to match only the row at that end of its list."""
    in_marked_record: NotRequired[bool]
    """Whether to search only the row that `Probe.mark_record` has marked."""
    filler_row_hashes: NotRequired[list[str]]
    """The rows that do not count for `list_end`, such as "Load more"."""


class SearchResult(TypedDict):
    targets: list[TargetData]
    page: PageData | None
    """None for a child frame with no match."""


class SelectorMatch(TypedDict):
    target: TargetData
    option_label: str | None


class SnapshotData(TypedDict, total=False):
    """Either `problem` or all the other keys."""

    problem: str
    url: str
    title: str
    lines: list[LineData]
    next_index: int | None
    """The index of the first item that did not fit."""


class TextResult(TypedDict):
    text: str
    target: TargetData | None
    page: PageData


class LoadResult(TypedDict):
    page: PageData
    messages: list[MessageData]
    captions: list[str]
    """Of the first links and buttons."""


class LoadingLimits(TypedDict):
    """Older requests and longer timers do not count as loading."""

    max_request_age_ms: float
    max_timer_delay_ms: float
    min_idle_ms: float
    """The time that must have passed since the last mutation."""


class ReceivedRecord(TypedDict):
    kind: str
    url: str
    status: int
    body: str | None


class ReceivedDataResult(TypedDict):
    data: list[ReceivedRecord]
    pending: list[str]


class PagerControl(TypedDict):
    label: str
    rel: str


class ListData(TypedDict):
    sort: list[str]
    rows: list[list[str]]
    controls: list[PagerControl]
    text: str


class ContextData(TypedDict, total=False):
    """The surroundings of an element. Which keys are present depends on `ActionOptions.context_depth`."""

    url: Required[str]
    identifiers: Required[dict[str, str]]
    meta_tags: list[tuple[str, str]]
    data: list[ReceivedRecord]
    embedded: str | None
    """None if the DOM has not changed since the last context."""
    fields: list[FieldStateData]
    lines: list[TextLineData]
    list_state: ListData | None
    in_row: bool
    in_dialog: bool


class FramingData(TypedDict):
    box: FloatBox
    viewport: FloatBox
    """The scroll position and the size."""
    page_version: str | None
    """Equal for two calls only if the page cannot have changed between them."""
    dynamic_boxes: list[FloatBox]
    """Of the elements whose pixels can change without a new `page_version`, such as a video."""


class Surroundings(TypedDict):
    """The boxes are relative to the element's top left corner."""

    unrelated_boxes: list[IntegerBox]
    neighbors: list[tuple[str, IntegerBox]]
    words: list[tuple[str, IntegerBox]]
    blocks: list[tuple[str, list[int], list[IntegerBox]]]
    """For each block of text and each image: a key from its position and style, its indexes in `words`, its boxes."""


class ActionOptions(TypedDict, total=False):
    id: Required[str]
    kind: Required[str]
    guards_input: bool
    """Whether to stop input that would reach another element."""
    checked_url: str
    """If set, input is stopped when the page has another path."""
    locks_fields: bool
    """Whether to stop a click whose blur changes a field's value."""
    is_commit: bool
    blocks_socket_writes: bool
    allows_queued_writes: bool
    """Whether a loop of the page may send unapproved typed text on a socket."""
    approves_typing: bool
    is_one_way: bool
    """Whether a socket message expects no reply."""
    completion_texts: list[str]
    """Lower-case texts whose appearance ends the wait for timers."""
    finds_duplicates: bool
    omits_lines: bool
    context_depth: Literal["identifiers", "page"]


class AimOptions(TypedDict, total=False):
    offset: Point | None
    """The point to click, from the element's top left corner."""
    uses_keyboard: bool
    """Whether the input is keys, which need no click point."""
    requires_editable: bool
    allows_disabled: bool
    allows_inner_hit: bool
    """Whether the point may be on a control inside the element, because it is not clicked there."""
    skips_scroll: bool
    skips_hit_test: bool
    takes_focus: bool
    """Whether to focus the field at once, which saves a round trip."""
    value: str
    values: list[str]
    """`value` as the options of a list box."""


class ObstacleData(TypedDict, total=False):
    problem: str
    cover: list[LineData]


class OptionMatch(TypedDict, total=False):
    """Either `problem` or the other keys."""

    problem: str
    index: int
    label: str


class InputPlan(TypedDict, total=False):
    """What the server needs to give input to an element."""

    field: str
    widget: WidgetKind
    value: str | None
    is_read_only: bool
    is_code_editor: bool
    box_count: int
    """The number of one-character inputs, from the element onwards, over which a code is split."""
    blurs_field: bool
    """Whether a click takes the focus from a text field."""
    keyed: bool
    """Whether the field needs one key event per character."""
    hovered: bool
    hovers: bool
    """Whether the page may react when the pointer moves to `point`."""
    point: Point
    options: list[OptionMatch]
    """For each requested value."""
    labels: list[str]
    """All options, if one of `options` has a problem."""
    selected: list[int]
    focused: bool
    key: str
    """The character that selects the option, if `takes_focus` has preselected it."""


class PointResult(ObstacleData, total=False):
    point: Point


class AimResult(PointResult, total=False):
    """The keys from `target` on are present unless the element's number is stale or the offset is outside it."""

    target: TargetData
    twins: list[TargetData]
    page: PageData
    context: ContextData | None
    origin: str
    plan: InputPlan


class PageActionResult(TypedDict):
    page: PageData
    origin: str
    field: str
    """The kind of the focused field."""
    context: ContextData | None


class PresetResult(TypedDict, total=False):
    problem: str
    """The input's type, if it rejects the value."""
    keys: tuple[str, str] | None
    """The keys that step away from the value and back, if keys can set it."""


class HoverResult(TypedDict):
    has_arrived: bool
    """Whether this document received the pointer's movement."""
    offset: Point | None
    """How far the element moved from under the pointer."""


class ScrollerData(TypedDict):
    remaining_distance: float
    size: float
    """Of its visible part, along the direction."""
    point: Point
    """Where a wheel event scrolls it."""


class SettleOptions(TypedDict):
    timeout_ms: float
    min_wait_ms: float
    """How long to wait first for any activity."""
    skips_timers: bool
    blurs_field: bool
    next_query: SearchQuery | None
    """The search to prefetch."""


class SettleResult(TypedDict, total=False):
    """One of the two keys."""

    change: ChangeData
    obstacle: ObstacleData
