"""What a list's pager and counters say about its extent. This module is pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from surefoot.browser.list_protocol import ListView, PagerControl, PagerData
from surefoot.core.lexicon import lists as lexicon
from surefoot.core.text import quote
from surefoot.routines.schema.text_patterns import extract_word_stems


@dataclass(frozen=True)
class Position:
    """The part of a list that a page shows, as a pager states it."""

    is_first: bool
    is_last: bool
    total: int | None = None


def _parse_count(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))


def find_position(pager: PagerData, shown_counts: Sequence[int]) -> Position | None:
    """Return the stated position. A range describes the list only if its length is one of `shown_counts`."""
    for line in pager["lines"]:
        if match := lexicon.RECORD_RANGE.search(line):
            start, end, total = map(_parse_count, match.groups())
            if end <= total and {end - start + 1, end} & set(shown_counts):
                return Position(start <= 1, end == total, total)
    for line in pager["lines"]:
        if match := lexicon.PAGE_POSITION.search(line):
            return Position(int(match[1]) <= 1, int(match[1]) >= int(match[2]))
    for line in pager["lines"]:
        if (match := lexicon.SHOWN_COUNT.search(line)) and not re.search(r"select|unread", line, re.I):
            count, total = map(_parse_count, match.groups())
            if count and count in shown_counts and count <= total:
                return Position(True, count == total, total)
    return None


def describe_later_page(pager: PagerData, shown_counts: Sequence[int], page_number: int = 1) -> str:
    """Return the sign that the list continues after the page `page_number`, or ""."""
    if position := find_position(pager, shown_counts):
        return "" if position.is_last else "its pager counts further records"
    control = find_next_control(pager, page_number)
    return f"it has the control {quote(control['label'], 40)}" if control else ""


def find_next_control(pager: PagerData, page_number: int) -> PagerControl | None:
    """Return the enabled control that leads on from the page `page_number`. A label is preferred to a number."""
    page_numbers = {control["page_number"] for control in pager["controls"]}
    controls = [control for control in pager["controls"] if control["is_enabled"] and not control["is_current"]]
    labelled = (
        control
        for control in controls
        if control["rel"] == "next" or lexicon.NEXT_CONTROL_LABEL.fullmatch(control["label"])
    )
    has_numbers = page_number == 1 or page_numbers & {1, 2}
    numbered = (control for control in controls if has_numbers and control["page_number"] == page_number + 1)
    return next(chain(labelled, numbered), None)


def has_earlier_page(pager: PagerData, rendered_count: int) -> bool:
    if position := find_position(pager, [rendered_count]):
        return not position.is_first
    if current := next(
        (control for control in pager["controls"] if control["is_current"] and control["page_number"]), None
    ):
        return current["page_number"] > 1
    enabled = [control for control in pager["controls"] if control["is_enabled"]]
    page_numbers = {control["page_number"] for control in enabled} - {0}
    # A pager that does not mark its current page shows it as the one number that is not a link.
    skips_number = 1 in page_numbers and (2 not in page_numbers) == (3 in page_numbers) and 3 in page_numbers
    return skips_number or any(
        control["rel"] == "prev" or lexicon.PREVIOUS_CONTROL_LABEL.fullmatch(control["label"]) for control in enabled
    )


def list_totals(view: ListView, shown_counts: Sequence[int], page_heading: str) -> list[int]:
    """Return the numbers that may be the list's total. It is complete only if it has as many records as one of them."""
    position = find_position(view["pager"], shown_counts)
    if position and position.total is not None:
        return [position.total]
    declared_count = view["declared_count"]
    if declared_count > view["rendered_count"] + view["header_row_count"]:
        return [declared_count - view["header_row_count"], declared_count]
    return list(_iterate_counted_nouns(view, page_heading))


def _iterate_counted_nouns(view: ListView, page_heading: str) -> Iterator[int]:
    """A count describes the list if it is in the list's title, or its noun is generic or in a title."""
    title_words = extract_word_stems(f"{view['title']} {page_heading}".replace("{", " "))
    if match := re.search(r"\((\d[\d,.]*)\)$", view["title"]):
        yield _parse_count(match[1])
    for line in view["pager"]["lines"]:
        # A row of page numbers and the total can share a line.
        for text in {*line.split(" | "), re.sub(r"^(?:(?:\d+|…|\.\.\.) )+(?=\d)| show all$", "", line, flags=re.I)}:
            if not (match := lexicon.COUNTED_NOUN.fullmatch(text)):
                continue
            noun = (match["noun"] or "").lower()
            is_labelled = not noun and "total" in text.lower() and not re.search(r"[^\w\s:.,]", text)
            if is_labelled or lexicon.GENERIC_RECORD_NOUN.fullmatch(noun) or noun.removesuffix("s") in title_words:
                yield _parse_count(match["count"])
