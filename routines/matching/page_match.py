"""The page check: compares the current page with the pattern of the page on which a step was recorded."""

import re
from collections.abc import Callable, Mapping
from typing import Literal

from surefoot.core import templates
from surefoot.core.lexicon.lists import EMPTY_LIST_TEXT
from surefoot.core.records import Page, Write
from surefoot.core.text import collapse_whitespace
from surefoot.core.urls import is_id
from surefoot.routines.schema import text_patterns, url_patterns
from surefoot.routines.schema.routine import PagePattern, WritePattern
from surefoot.routines.schema.url_patterns import PartTransform

_MAX_FEATURE_COUNT = 16
_CELL_SEPARATOR = re.compile(r"\n| \| ")
"""Separates the lines and cells of a page's text."""
_URL_OR_EMAIL = re.compile(r"(?<!\S)[^\s@:]+(?:@|://)\S+")


def build_page_pattern(
    page: Page, parameterize_text: Callable[[str], str], url_transform: PartTransform
) -> PagePattern:
    """Return the pattern of `page`. `parameterize_text` and `url_transform` insert the placeholders."""
    ids = url_patterns.find_url_ids(page.url)

    def generalize_text(text: str) -> str:
        return text_patterns.generalize_pattern(parameterize_text(text), ids)

    features = [f"heading {generalize_text(heading)}" for heading in page.headings[1:4]]
    features += [f"region {generalize_text(region)}" for region in page.regions[:4]]
    # A number beside a field is data, such as the previous character of a code.
    features += [f"label {generalize_text(label)}" for label in page.labels if not label.isdecimal()]
    return PagePattern(
        url=url_patterns.build_url_pattern(page.url, url_transform),
        heading=generalize_text(page.headings[0]) if page.headings else "",
        features=list(dict.fromkeys(features))[:_MAX_FEATURE_COUNT],
        credential_prompt=page.credential_prompt,
        has_checked_rows=bool(page.checked_rows),
        filled_field_count=page.filled_field_count,
        pending_work=[_build_work_pattern(work, generalize_text) for work in page.pending_work],
    )


def _build_work_pattern(work: str, generalize_text: Callable[[str], str]) -> str:
    """A timer whose delay is not a multiple of 50 ms is a clock that aligns to the next second, so its delay varies."""
    kind, _, delay = work.partition(" ")
    if kind == "timer":
        return f"timer {templates.WILDCARD}" if int(delay) % 50 else work
    return "/".join(templates.WILDCARD if is_id(segment) else generalize_text(segment) for segment in work.split("/"))


def find_page_difference(pattern: PagePattern, page: Page, values: Mapping[str, str]) -> str | None:
    """Return the first mismatch of `page`: `address`, `heading`, `features`, `value` or `results`, or None.

    `features` means that over half of the recorded features are missing, with a field among them if there
    were several. `results` means that a search query occurs less often
    than recorded: the page may only be echoing it, with no matching record.
    """
    if not url_patterns.matches_url(pattern.url, page.url, values):
        return "address"
    has_heading = any(text_patterns.matches_text(pattern.heading, text, values) for text in page.headings)
    if pattern.heading and not (
        has_heading or _has_left_empty_state(pattern, page, values) or _has_only_lost_headings(pattern, page, values)
    ):
        return "heading"
    missing_features = find_missing_features(pattern, page, values)
    labels = {feature for feature in pattern.features if feature.startswith("label ")}
    has_all_fields = len(labels) > 1 and labels.isdisjoint(missing_features)
    if (2 * len(missing_features) > len(pattern.features) and not has_all_fields) or (
        page.credential_prompt and not pattern.credential_prompt
    ):
        return "features"
    if find_partial_matches(pattern, page, values):
        return "value"
    counts = {
        name: count_occurrences(values[name], page)
        for name in pattern.query_match_counts
        if name in values and not page.is_truncated
    }
    return "results" if any(count < pattern.query_match_counts[name] for name, count in counts.items()) else None


def _has_left_empty_state(pattern: PagePattern, page: Page, values: Mapping[str, str]) -> bool:
    """Whether the recorded heading only said that a list was empty, and no recorded field is missing."""
    missing_features = find_missing_features(pattern, page, values)
    return bool(EMPTY_LIST_TEXT.search(pattern.heading)) and not any(
        item.startswith("label ") for item in missing_features
    )


def _has_only_lost_headings(pattern: PagePattern, page: Page, values: Mapping[str, str]) -> bool:
    """Whether `page` has no heading and all the recorded fields, so that the fixed heading was that of a panel."""
    has_labels = any(feature.startswith("label ") for feature in pattern.features)
    if page.headings or "{{" in pattern.heading or not has_labels:
        return False
    return all(feature.startswith("heading ") for feature in find_missing_features(pattern, page, values))


def count_occurrences(value: str, page: Page) -> int:
    """Return the number of lines and cells that contain `value` as whole words, outside URLs and e-mail addresses."""
    value = collapse_whitespace(value).lower()
    text = page.text.lower() if _URL_OR_EMAIL.search(value) else _URL_OR_EMAIL.sub("", page.text.lower())
    return sum(text_patterns.contains_word(line, value) for line in _CELL_SEPARATOR.split(text))


def classify_occurrence(value: str, page: Page) -> Literal["line", "word", "part"] | None:
    """Return the most exact form in which `page` shows `value`: as a line, as whole words, or within a word."""
    value, text = collapse_whitespace(value).lower(), page.text.lower()
    if page.is_truncated or text_patterns.is_common_value(value) or value not in text:
        return None
    if value in _CELL_SEPARATOR.split(text):
        return "line"
    return "word" if text_patterns.contains_word(text, value) else "part"


def find_partial_matches(pattern: PagePattern, page: Page, values: Mapping[str, str]) -> list[str]:
    """Return the parameters that the page now shows only within a longer text, as "Bob Ray" in "Bob Rayner"."""
    occurrences = {name: classify_occurrence(values[name], page) for name in pattern.shown_parameters if name in values}
    return [
        name
        for name, occurrence in occurrences.items()
        if occurrence not in (None, "line", pattern.shown_parameters[name])
    ]


def find_missing_features(pattern: PagePattern, page: Page, values: Mapping[str, str]) -> list[str]:
    texts_by_kind = {"heading": page.headings, "label": page.labels, "region": page.regions}

    def is_present(feature: str) -> bool:
        kind, _, template = feature.partition(" ")
        texts = texts_by_kind.get(kind, [])
        return template in texts or any(text_patterns.matches_text(template, text, values) for text in texts)

    return [feature for feature in pattern.features if not is_present(feature)]


def matches_write(pattern: WritePattern, write: Write, values: Mapping[str, str]) -> bool:
    return (
        pattern.method == write.method
        and templates.matches_template(templates.bind_values(pattern.operation, values), write.operation)
        and url_patterns.matches_url(pattern.url, write.url, values, exact=True)
    )
