"""Implements `pick`: selects the element in the first or last row of the list that it was recorded in."""

from collections.abc import Mapping
from urllib.parse import unquote

from surefoot.actions import locator
from surefoot.browser.probe_types import ElementMatch
from surefoot.core import templates
from surefoot.core.records import Page, Target
from surefoot.core.templates import WILDCARD
from surefoot.routines.schema import text_patterns, url_patterns
from surefoot.routines.schema.routine import select_row_cells


def generalize_row_target(target: Target) -> Target:
    """Return `target` without the literal properties that distinguish its row from other rows."""
    parameterized = select_row_cells(
        target, [index for index, fragment in enumerate(target.row) if templates.list_variable_names(fragment)]
    )
    name, text = (
        (WILDCARD, "") if is_record_title(target) else map(text_patterns.generalize_numbers, (target.name, target.text))
    )
    attrs = {key: value for key, value in target.attrs.items() if key in ("tag", "type", "column", "around")}
    discriminator = target.discriminator if target.discriminator in ("section", "column") else ""
    row = list(map(text_patterns.generalize_numbers, parameterized.row))
    return parameterized.model_copy(
        update={"name": name, "text": text, "row": row, "attrs": attrs, "discriminator": discriminator}
    )


def is_record_title(target: Target) -> bool:
    return _is_record_link(target) or _is_record_text(target)


def _is_record_link(target: Target) -> bool:
    """Return whether `target` is a link that is named after its record, and so is identified by its URL pattern."""
    is_title = "is_title" in target.attrs or ("list" in target.attrs and not target.row)
    is_fixed_link = target.role == "link" and not templates.list_variable_names(target.name)
    return is_fixed_link and is_title and WILDCARD in generalize_link_url(target, target.attrs.get("href", ""))


def _is_record_text(target: Target) -> bool:
    """Return whether `target` is any other element that shows its record's title, and so is identified by its style."""
    return "is_title" in target.attrs and not (_is_record_link(target) or templates.list_variable_names(target.name))


def generalize_link_url(target: Target, pattern: str) -> str:
    """Return the URL `pattern` of the link `target`, with any text in place of its record's key or title."""
    pattern = url_patterns.generalize_slug(pattern, unquote(target.attrs.get("record_key", "")))
    return url_patterns.generalize_slug(pattern, target.name) if "is_title" in target.attrs else pattern


def get_list_position(title: str, page: Page) -> str:
    """Return the number of page headings before and after the list heading `title`, as "BEFORE AFTER"."""
    index = page.headings.index(title) if title in page.headings else None
    return "" if index is None else f"{index} {len(page.headings) - index - 1}"


def select_end_row(
    target: Target, end: str, elements: list[ElementMatch], page: Page, values: Mapping[str, str]
) -> list[ElementMatch]:
    """Return the one of `elements` at `end` of the recorded list.

    Return [] if a new list beyond it may be a newer group.

    Header, total and note rows are skipped, unless the recorded row was one.
    """
    if _is_record_link(target):
        href = generalize_link_url(target, target.attrs["href"])
        elements = [
            element
            for element in elements
            if url_patterns.matches_url(href, _get_attribute(element, "href"), values, exact=True)
        ]
    if _is_record_text(target):
        elements = [element for element in elements if _get_style(element.target) == _get_style(target)]
    elements = [element for element in elements if _get_attribute(element, "part") == target.attrs.get("part", "")]
    is_row_start = _is_record_link(target) and not target.row
    elements = [element for element in elements if bool(element.target.row) != is_row_start] or elements
    end_index = 0 if end == "first" else -1
    if not (list_elements := [element for element in elements if _is_in_list(target, element.target, values)]):
        return []
    recorded_position = target.attrs.get("place", "").split()
    current_position = get_list_position(_get_attribute(list_elements[end_index], "list"), page).split()
    return (
        []
        if list_elements[end_index] is not elements[end_index]
        and recorded_position
        and current_position
        and recorded_position[end_index] != current_position[end_index]
        else [list_elements[end_index]]
    )


def _get_style(target: Target) -> list[str]:
    return [locator.get_discriminator_value(target, name) for name in ("tag", "column", "stable_class")]


def _get_attribute(element: ElementMatch, name: str) -> str:
    return element.target.attrs.get(name, "")


def _is_in_list(target: Target, observed: Target, values: Mapping[str, str]) -> bool:
    if "list" not in target.attrs or not ("list" in observed.attrs or _is_record_link(target)):
        return "list" not in target.attrs
    # The only card that remains has no sibling to show that it is a row.
    title, observed_title = target.attrs["list"], observed.attrs.get("list", observed.section)
    has_same_words = text_patterns.extract_word_stems(title) == text_patterns.extract_word_stems(
        templates.escape(observed_title)
    )
    return text_patterns.matches_text(title, observed_title, values) or (
        has_same_words and not templates.list_variable_names(title)
    )
