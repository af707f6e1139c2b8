"""The JSON arguments and results of the probe calls that read lists."""

from typing import Annotated, Any, TypedDict

from surefoot.browser.probe_protocol import JsonOf, TargetData
from surefoot.core.list_locators import FieldLocator, ListLocator, NextControl

type ListLocatorData = Annotated[dict[str, Any], JsonOf(ListLocator)]
type FieldLocatorData = Annotated[dict[str, Any], JsonOf(FieldLocator)]
type NextControlData = Annotated[dict[str, Any], JsonOf(NextControl)]


class ListDescription(TypedDict, total=False):
    """Empty if the element is in no list."""

    locator: ListLocatorData
    fields: list[FieldLocatorData]
    next_control: NextControlData
    missing_field: str
    """The name of a field whose text the record does not show."""
    headings: list[str]


class RowData(TypedDict):
    values: list[str]
    links: list[str]
    key: str
    """The record id in the row's attributes, or ""."""
    text: str
    """All of the row's text, including what no field selects."""


class PagerControl(TypedDict):
    label: str
    rel: str
    page_number: int
    """0 unless the label is a page number."""
    is_enabled: bool
    is_current: bool


class PagerData(TypedDict):
    controls: list[PagerControl]
    lines: list[str]
    """The lines of text around the list that contain a number."""


class ListView(TypedDict):
    rows: list[RowData]
    is_continuation: bool
    """Whether the list still shows the last row of the previous read, so that `rows` are only those after it."""
    rendered_count: int
    missing_columns: list[str]
    has_other_items: bool
    """Whether a list with no record has several children of another structure."""
    is_busy: bool
    declared_count: int
    """The value of `aria-rowcount` or `aria-setsize`, or 0."""
    header_row_count: int
    title: str
    pager: PagerData
    next: TargetData | None
    """The control that brings more records, if it is enabled."""
    scroller_number: int | None
    """The element that scrolls the list, or None if the page does."""
    can_scroll: bool
    has_rows_above: bool
    """Whether space is reserved for rows that are not rendered."""
    has_rows_below: bool


class ListExtent(TypedDict):
    pager: PagerData
    rendered_count: int
    is_partial: bool
    """Whether it has rows that are not rendered."""
    is_busy: bool


class RowInspection(TypedDict):
    has_row: bool
    lists: list[ListExtent]
