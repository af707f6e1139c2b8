"""How to find a list, its fields and its next page again. The page scripts build these, and read lists with them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

MAX_RECORD_COUNT = 100_000
MAX_FIELD_COUNT = 200


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class ListLocator(_Model):
    is_table: bool
    root_selector: str
    """The CSS selector of the element that contains the records."""
    record_selector: str
    """For cards, the CSS selector of a record, relative to the root."""
    headings: list[str]
    """For a table, its column headings."""
    title: str
    """The heading above the list."""
    similar_count: int
    """The number of lists with this structure and title on the recorded page."""
    similar_index: int
    requires_title: bool
    """Whether the recorded page had a list of the same structure under another title."""


class PathSegment(_Model):
    """Selects one child element."""

    selector: str
    index: int
    """Among the children that match `selector`."""
    label: str
    """A constant text that precedes or starts the child. If it is set, `index` is ignored."""


class FieldLocator(_Model):
    name: str
    column: str
    """For a table, the column's heading, or `column N` if it has none."""
    path: list[PathSegment]
    """From the cell or the card to the element that holds the value."""
    source: Literal["text", "own_text", "url"]
    prefixes: list[str]
    """The constant texts that precede the value within that element, in order."""
    suffix: str
    """The constant text that ends the value, or "" if it extends to the element's end."""
    is_required: bool
    """Whether every recorded card had a value, so that its absence from all cards means a changed layout."""


class NextControl(_Model):
    label: str
    """Its caption without digits."""
    icon: str
    """For a control with no caption, the markup that identifies its icon."""
    distance: int
    """The number of ancestors between the list's root and the nearest one that contains the control."""
    is_page_number: bool
    """Whether the control for each page has that page's number as its caption."""


class Extraction(_Model):
    locator: ListLocator
    fields: list[FieldLocator] = Field(min_length=1, max_length=MAX_FIELD_COUNT)
    next_control: NextControl | None = None
    scrolls: bool = False
    limit: int | None = Field(default=None, ge=1, le=MAX_RECORD_COUNT)
    is_in_frame: bool = False
    other_empty_notices: list[str] = []
    """Lines such as "No messages" that the page showed beside the list, and that are therefore not about it."""

    @property
    def field_names(self) -> list[str]:
        return [field.name for field in self.fields]
