"""The JSON by which the probe describes a widget during a fill. An id names an element until the fill ends."""

from typing import Literal, TypedDict


class OptionState(TypedDict):
    id: int
    label: str
    aliases: list[str]
    """Its accessible label, its value, and its title if it has a description too."""
    value: str
    """The id in its markup, if any."""
    indent: int
    """Its `aria-level` times 100, or else the x of its label in pixels. A child's is greater than its parent's."""
    list_id: int
    is_selected: bool
    """In a single select, this may only mean that it is highlighted."""
    is_disabled: bool
    is_link: bool
    is_expanded: bool | None
    """None if it has no options below it, or does not say."""
    expander_id: int | None
    checkbox_id: int | None


class Chip(TypedDict):
    id: int
    """Of the control that removes it."""
    label: str


class MonthState(TypedDict):
    day_labels: list[str]
    """The attributes of its 15th day, which may give the whole date."""
    header: str
    day_ids: list[int | None]
    """None for a disabled day."""


class Pager(TypedDict):
    id: int
    step: int
    """The number of months that it probably moves by."""


class Segment(TypedDict):
    id: int
    part: Literal["year", "month", "day", "hour", "minute", "second", "period"]


class TextInput(TypedDict):
    id: int
    hint: str
    value: str
    is_submitted: bool
    """Whether it has a `name`, so that a form sends its text."""


class WidgetState(TypedDict):
    values: list[str]
    """The texts that the closed part of the widget shows, with any text typed into it."""
    value: str
    """`values` as the field's value: the only one, or a JSON list."""
    hidden_value: str | None
    """The value of the hidden field that submits the widget, if it has one."""
    is_inline: bool
    """Whether its options or its calendar are part of the page, and not in a popup."""
    is_open: bool
    is_expanded: bool
    """Whether its markup confirms `is_open`."""
    is_loading: bool
    is_multiple: bool
    is_search: bool
    """Whether it is a search box, whose suggestions may lead to another page."""
    has_focus_in_popup: bool
    has_missed_part: bool
    """Whether the input guard stopped the last gesture, because it would have reached another element."""
    options: list[OptionState]
    chips: list[Chip]
    months: list[MonthState]
    pagers: list[Pager]
    segments: list[Segment]
    inputs: list[TextInput]
    """The editable inputs in the closed part. A range has two."""
    opener_id: int
    filter_id: int | None
    confirm_id: int | None
    language: str
