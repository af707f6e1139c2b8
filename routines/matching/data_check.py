"""Decides whether a page has the data, and its list the order, that the recording relied on."""

import re
import urllib.parse
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from posixpath import splitext

from surefoot.actions.evidence.context import get_source_name
from surefoot.core.observations import DataSource, ListState
from surefoot.core.text import quote


@dataclass(frozen=True)
class MissingData:
    detail: str
    may_arrive: bool
    """False if only a timer or a retry of the page could still bring it."""


def find_missing_data(
    recorded: Sequence[DataSource], current: Sequence[DataSource], pending_names: Collection[str], *, is_read: bool
) -> MissingData | None:
    """Return what the page lacks. For a read whose value is in no single source, every recorded source counts."""
    supplying = [source.name for source in recorded if source.supplies_value]
    required = supplying or [source.name for source in recorded if source.succeeded and is_read]
    states = {source.name: source.succeeded for source in current}
    for name in required:
        if name in pending_names and not states.get(name):
            return MissingData(f"the page's request for {quote(name, 100)} has not been answered", may_arrive=True)
        if states.get(name) is False:
            return MissingData(f"the page's request for {quote(name, 100)} failed", may_arrive=False)
    pushed = [name for name in required if " message" in name]
    awaited = pushed or supplying
    if awaited and not any(name in states for name in awaited):
        return MissingData(f"the page has not received its data from {quote(awaited[0], 100)}", may_arrive=bool(pushed))
    return None


def substitute_path_values(path: str, pairs: Sequence[tuple[str, str]]) -> str:
    """Return `path` with the new value of each pair where a segment, or its stem, is the old one or its slug."""
    replacements = {encode(old): encode(new) for old, new in pairs for encode in (_encode_slug, urllib.parse.quote)}

    def substitute_segment(segment: str) -> str:
        stem, extension = (segment, "") if segment in replacements else splitext(segment)
        return replacements.get(stem, stem) + extension if stem else segment

    return get_source_name("/".join(map(substitute_segment, path.split("/"))))


def _encode_slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower())


def find_list_change(recorded: ListState | None, current: ListState | None, end: str | None) -> str:
    """Return why the `end` row of a list, or the whole list if `end` is None, is not what the recording took."""
    if not current:
        return ""
    old = recorded or ListState(has_next_page=end is None, has_previous_page=True)
    if old.sort_marks and current.sort_marks and old.sort_marks != current.sort_marks:
        return f"the list is sorted by {quote(current.sort_marks[0])}, and was by {quote(old.sort_marks[0])}"
    is_order_declared = bool(old.sort_marks) and old.sort_marks == current.sort_marks
    if len(old.directions) == len(current.directions) and any(old.directions) and not is_order_declared:
        is_kept = any(left and left == right for left, right in zip(old.directions, current.directions, strict=True))
        if any(current.directions) and not is_kept:
            return "the list's rows are in another order than when recorded"
    if current.has_next_page and not old.has_next_page and end != "first":
        return "the list continues on a further page"
    if current.has_previous_page and not old.has_previous_page and end != "last":
        return "the list begins on an earlier page"
    if end != "first" and old.page_count and current.page_count and old.page_count != current.page_count:
        return f"the list has {current.page_count} pages, and had {old.page_count} when recorded"
    return ""
