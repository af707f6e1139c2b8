"""Ranks the elements that a missing target may have become, for the agent to choose from."""

import itertools
import re
from collections.abc import Sequence

lazy from rapidfuzz import fuzz, utils

from surefoot.actions.locator import is_generated_id, normalize_attribute
from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.browser.probe_types import ElementMatch
from surefoot.core import templates
from surefoot.core.records import Target

MAX_CANDIDATE_COUNT = 10
_SIMILAR_ROLES = [
    {"button", "link", "menuitem", "tab", "clickable", "text", "option", "treeitem"},
    {"textbox", "searchbox", "combobox", "spinbutton", "listbox"},
    {"checkbox", "switch", "menuitemcheckbox", "radio"},
]


async def rank_candidates(browser: Browser, target: Target, other_names: Sequence[str] = ()) -> list[ElementMatch]:
    """Return up to MAX_CANDIDATE_COUNT elements, most similar first. The ranking never selects an element itself.

    An element that was next to `target`, or is named in `other_names`, is unlikely to be its replacement.
    """
    words = re.findall(r"\w{2,}", templates.render_text(" ".join([target.name, *target.row])).lower())
    elements = await queries.list_candidates(browser, target.role, words[:12])
    excluded_names = [name for name in (*other_names, *target.attrs.get("beside", "").split("\n")) if name.strip("{*}")]

    def compute_score(element: ElementMatch) -> float:
        name = element.target.name
        is_other = not templates.matches_template(target.name, name) and any(
            templates.matches_template(other, name) for other in excluded_names
        )
        return compute_similarity(target, element.target) - 3.5 * is_other

    return sorted(elements, key=compute_score, reverse=True)[:MAX_CANDIDATE_COUNT]


def compute_similarity(target: Target, observed: Target) -> float:
    """Return a weighted sum of the similarities of the properties of `target` and `observed`."""

    def compare_texts(expected: str | None, actual: str | None) -> float:
        if not expected or not actual:
            return 0
        if templates.matches_template(expected, actual):
            return 1
        expected = templates.render_text(expected)
        shorter, longer = sorted((utils.default_process(text) + " " for text in (expected, actual)), key=len)
        if shorter.strip() and longer.startswith(shorter):
            return 0.85
        scores = (
            scorer(expected, actual, processor=utils.default_process) for scorer in (fuzz.ratio, fuzz.token_set_ratio)
        )
        return max(0.0, sum(scores) / 200 - 0.35) / 0.7

    def compare_attribute(key: str) -> float:
        return compare_texts(target.attrs.get(key), observed.attrs.get(key))

    def compare_identifier(key: str) -> float:
        """A nearly equal identifier usually belongs to a neighbouring element, so it scores low."""
        return 1 if compare_attribute(key) == 1 else compare_attribute(key) ** 3 / 2

    labels = itertools.product(
        *((element.name, element.text, element.attrs.get("title")) for element in (target, observed))
    )
    classes, observed_classes = (set(element.attrs.get("class", "").split()) for element in (target, observed))
    (x, y, width, height), (other_x, other_y, other_width, other_height) = target.box, observed.box
    distance = abs(x + width / 2 - other_x - other_width / 2) + abs(y + height / 2 - other_y - other_height / 2)
    has_similar_role = any(target.role in group and observed.role in group for group in _SIMILAR_ROLES)
    row_matches = [any(templates.matches_template(fragment, text) for text in observed.row) for fragment in target.row]
    has_same_href = (
        "href" in target.attrs
        and "href" in observed.attrs
        and templates.matches_template(
            normalize_attribute("href", target.attrs["href"]),
            normalize_attribute("href", observed.attrs["href"], as_template=False),
        )
    )
    return (
        4 * max(compare_texts(*pair) for pair in labels)
        + (1.5 if target.role == observed.role else 0.9 * has_similar_role)
        + 1.5 * (bool(target.field_kind) == bool(observed.field_kind))
        + 0.5 * (target.field_kind == observed.field_kind)
        + 2 * max(compare_identifier("name"), compare_identifier("testid"), has_same_href)
        + (0.5 if is_generated_id(target.attrs.get("id", "")) else 2) * compare_identifier("id")
        + 0.5
        * (
            compare_attribute("placeholder")
            + compare_attribute("field")
            + compare_attribute("within")
            + compare_identifier("beside")
        )
        + 0.3 * (target.attrs.get("tag") == observed.attrs.get("tag"))
        + 0.3 * (target.attrs.get("type") == observed.attrs.get("type"))
        + 1.5 * len(classes & observed_classes) / max(len(classes | observed_classes), 1)
        + 3 * sum(row_matches) / max(len(row_matches), 1)
        + 0.7 * ((target.dialog is None) == (observed.dialog is None))
        + 0.5 * ((target.form is None) == (observed.form is None))
        + 0.5 * (bool(target.frame) == bool(observed.frame))
        + 0.8 * compare_texts(target.nearby_text, observed.nearby_text)
        + 0.5 * compare_texts(target.section, observed.section)
        + (1.5 / (1 + distance / 80) + 0.4 * min(height, other_height) / max(height, other_height) if height else 0)
    )
