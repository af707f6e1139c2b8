"""Finds the elements that match a target.

A target's strings are templates here, in which every placeholder matches any text, and its `row` has only the required
fragments. `build_template_target` converts an observed target to that form.
"""

import re
import time
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.browser.errors import PageInterrupted
from surefoot.browser.probe_protocol import SearchQuery
from surefoot.browser.probe_types import ElementMatch
from surefoot.browser.tab import Frame
from surefoot.core import templates
from surefoot.core.records import Page, Target
from surefoot.core.urls import is_id

VISIBLE_DISCRIMINATORS = ("section", "nearby_text", "heading", "field", "title", "placeholder", "caption", "icon")
"""What a user sees. `field` is the field that a button belongs to, and `caption` the text in a dropdown."""
_DISCRIMINATORS = (*VISIBLE_DISCRIMINATORS, "id", "stable_class", "stable_within", "class", "within")
"""In order of preference. `within` is the container's class, and `stable_` leaves out generated class names."""
_GENERATED_CLASS = re.compile(r"\d|\{\{|^(css|sc|jsx|svelte|emotion)-|^_|^[a-z]{1,2}[A-Z]\w{3,5}$")


def build_template_target(target: Target) -> Target:
    escape = templates.escape
    texts = {
        key: escape(value)
        for key in ("name", "text", "dialog", "form", "frame", "section", "nearby_text")
        if (value := getattr(target, key))
    }
    attrs = {key: escape(value) for key, value in target.attrs.items()}
    row, columns = (list(map(escape, fragments[: target.row_key_length])) for fragments in (target.row, target.columns))
    return target.model_copy(update={**texts, "attrs": attrs, "row": row, "columns": columns})


def build_query(target: Target, *, needs_screenshot: bool = False, end: str | None = None) -> SearchQuery:
    """Return the probe's search query for `target`.

    `needs_screenshot` means that the element's screenshot is taken next. `end` restricts it to a list's first or last
    row.
    """
    row_literals = [
        text for fragment in target.row for text, _ in templates.split_template(fragment) if not target.ignores_case
    ]
    is_inexact = target.ignores_case or any(placeholder for _, placeholder in templates.split_template(target.name))
    return {
        "role": target.role,
        "name": templates.build_regex(target.name),
        "exact_name": "" if is_inexact else templates.render_text(target.name),
        "row": [templates.build_regex(fragment) for fragment in target.row],
        "columns": [
            templates.build_regex(templates.map_literals(column, _normalize_heading)) for column in target.columns
        ],
        "ignores_case": target.ignores_case,
        "row_hint": max(" ".join(row_literals).split(), key=_estimate_rarity, default=""),
        "prefetches_framing": needs_screenshot,
        "list_end": end,
        "filler_row_hashes": target.attrs.get("around", "").split(),
    }


def _normalize_heading(heading: str) -> str:
    """Return `heading` without counts and punctuation. The probe normalizes column headings in the same way."""
    return "".join(filter(str.isalnum, re.sub(r"\(\d+\)", "", heading)))


async def find_matches(
    browser: Browser, target: Target, search_query: SearchQuery | None = None
) -> tuple[list[ElementMatch], Page]:
    """Return the elements that match `target`, and the page state from the same round trip."""
    search_results, page = await queries.search_elements(
        browser, search_query or build_query(target), in_child_frames=bool(target.frame)
    )
    elements = [element for element in search_results if _matches_target(target, element.target)]
    if target.discriminator in (*_DISCRIMINATORS, "column"):
        expected = get_discriminator_value(target, target.discriminator)
        elements = [
            element
            for element in elements
            if _matches_text(target, expected, get_discriminator_value(element.target, target.discriminator))
        ]
    if (
        target.discriminator == "nothing"
        and len({element.target.attrs.get("href") or element.ref for element in elements}) == 1
    ):
        elements = elements[:1]  # indistinguishable links to the same URL are interchangeable
    if target.discriminator == "group" and len({element.target.attrs.get("group") for element in elements}) == 1:
        elements = elements[:1]  # a fill sets the whole group through any of its radio buttons
    return elements, page


async def find_replacement_ref(browser: Browser, observed: Target, timeout: float = 15) -> str | None:
    """Return the ref of the only element that matches `observed`, which a reload or render replaced, or None."""
    deadline = time.monotonic() + timeout
    while not (elements := (await find_matches(browser, build_template_target(observed)))[0]):
        if time.monotonic() > deadline or not await queries.poll_loading(browser):
            break
    return elements[0].ref if len(elements) == 1 else None


async def find_discriminator(browser: Browser, ref: str, target: Target) -> str:
    """Return the property that distinguishes the element `ref` from its duplicates, or "" if it is unique."""
    try:
        matches, _ = await find_matches(browser, build_template_target(target))
    except PageInterrupted:
        return ""
    duplicates = [match.target for match in matches if match.ref != ref]
    return select_discriminator(target, duplicates) if duplicates else ""


def select_discriminator(target: Target, duplicates: list[Target]) -> str:
    """Return the first property that distinguishes `target` from all `duplicates`. Position is never used."""
    for discriminator in _DISCRIMINATORS:
        value = get_discriminator_value(target, discriminator)
        if (
            value
            and not (discriminator == "id" and is_generated_id(value))
            and all(get_discriminator_value(duplicate, discriminator) != value for duplicate in duplicates)
        ):
            return discriminator
    return "nothing"


def parse_target(browser: Browser, frame: Frame, report: Mapping[str, Any]) -> Target:
    """Return the `target` of a probe `report`, with the discriminator that distinguishes it from its duplicates."""
    target, *others = (
        browser.refs.parse_match(frame, description).target for description in (report["target"], *report["twins"])
    )
    if duplicates := [other for other in others if _matches_target(build_template_target(target), other)]:
        target.discriminator = select_discriminator(target, duplicates)
    return target


def get_discriminator_value(target: Target, discriminator: str) -> str:
    if discriminator in ("section", "nearby_text"):
        return str(getattr(target, discriminator))
    value = target.attrs.get(discriminator.removeprefix("stable_"), "")
    if discriminator.startswith("stable_"):
        return " ".join(name for name in value.split() if not _GENERATED_CLASS.search(name))
    return value


def is_generated_id(name: str) -> bool:
    return bool(re.search(r"\d|^:|^«", name))


def _matches_target(target: Target, observed: Target) -> bool:
    """Return whether `observed` matches `target`. The probe has already compared the role, name and row."""
    matches_text = partial(_matches_text, target)
    if (target.dialog is None) != (observed.dialog is None) or not matches_text(
        target.dialog or "", observed.dialog or ""
    ):
        return False
    if target.form and observed.form and not matches_text(target.form, observed.form):
        return False
    if not matches_text(target.frame, observed.frame) or not matches_text(
        _get_visible_text(target), _get_visible_text(observed)
    ):
        return False
    if (target.field_kind in ("password", "file")) != (observed.field_kind in ("password", "file")):
        return False
    for key in ("name", "testid", "href"):
        expected, actual = target.attrs.get(key), observed.attrs.get(key)
        if (
            expected
            and actual
            and not matches_text(
                normalize_attribute(key, expected), normalize_attribute(key, actual, as_template=False)
            )
        ):
            return False
    return True


def _matches_text(target: Target, template: str, text: str) -> bool:
    return (
        templates.matches_template(template.lower(), text.lower())
        if target.ignores_case
        else templates.matches_template(template, text)
    )


def _get_visible_text(target: Target) -> str:
    """Return the visible text, without the check mark of a selected option."""
    text = target.text or target.name
    return text.strip("✓✔ ") if target.role in ("option", "menuitemradio", "menuitemcheckbox") else text


def normalize_attribute(key: str, value: str, *, as_template: bool = True) -> str:
    """Return the comparable form of an attribute: for `href`, its path. With `as_template`, ids become wildcards."""
    if key == "href":
        value = urlsplit(value).path.rstrip("/")
    if not as_template:
        return value
    if key == "href":
        return "/".join(templates.WILDCARD if is_id(part) else part for part in value.split("/"))
    return templates.map_literals(
        value, lambda text: re.sub(r"[0-9a-f-]*\d[0-9a-f-]*", templates.WILDCARD, templates.escape(text))
    )


def _estimate_rarity(word: str) -> tuple[bool, int]:
    """Return a sort key. A number, or else a long word, is the least likely to occur in other rows."""
    return any(map(str.isdigit, word)), len(word)
