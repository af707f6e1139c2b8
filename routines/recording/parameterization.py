"""Finds the uses of each parameter's value in a recording, and distinguishes them from coincidental occurrences.

A value's source is the field that it was typed into, or else the first URL or selected element that contained it. From
that entry on, each occurrence becomes a placeholder, unless the value is common ("1", "Save") or the text was present
before.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote, unquote_plus

lazy from rapidfuzz import fuzz

from surefoot.core import lexicon, templates
from surefoot.core.records import JournalEntry, Target
from surefoot.core.templates import WILDCARD, escape, format_placeholder
from surefoot.routines.recording import numbered_keys
from surefoot.routines.schema import url_patterns
from surefoot.routines.schema.text_patterns import DATE, contains_word, is_common_value, replace_value

TYPING_ACTIONS = ("fill", "type", "upload", "dialog")
_DATA_ROLES = ("option", "cell", "gridcell", "row", "treeitem", "listitem", "radio", "menuitemradio")


def parse_selected_labels(entry: JournalEntry) -> list[str] | None:
    """Return the labels that `entry` selected in a multi-select list, or None for any other entry."""
    if not (entry.target and entry.target.field_kind == "list" and (entry.value or "").startswith("[")):
        return None
    try:
        return [str(label) for label in json.loads(templates.render_text(entry.value or ""))]
    except ValueError:
        return None


@dataclass
class _TrackedValue:
    name: str
    text: str
    source_index: int = 0
    """The index of its source entry."""
    typing_indexes: set[int] = field(default_factory=set)
    """The indexes of the entries that typed exactly `text`."""
    is_selected: bool = False
    """Whether its source is a URL or a selected element, where even a common value becomes a placeholder."""
    earlier_texts: set[str] = field(default_factory=set)
    """The lines, headings (prefixed with #) and path segments (prefixed with /) from before its source."""


class Parameterizer:
    """Converts the texts of a recording to templates. Each `index` is that of an entry."""

    def __init__(self, entries: Sequence[JournalEntry], params: Mapping[str, str], *, is_bound: bool = False) -> None:
        """`is_bound` means that `params` are the values of a run, which were in use before `entries`."""
        self.created_outputs: dict[int, str] = {}
        """By entry index, the output name for the name that the site gave to a created resource."""
        self._entries = entries
        self._values = [_TrackedValue(name, text) for name, text in params.items() if text.strip()]
        for value in self._values:
            self._find_fields(value)
        for value in self._values:
            self._find_source(value, is_bound=is_bound)
        self._case_variants = [other for value in self._values for other in self._find_case_variants(value)]
        self._values += self._case_variants
        for index, entry in enumerate(entries):
            if (
                entry.action == "read"
                and entry.output_name
                and (text := templates.render_text(entry.value or "").strip())
            ):
                typing_indexes = {
                    later_index
                    for later_index in range(index + 1, len(entries))
                    if self._list_typed_texts(later_index) == [text]
                }
                self._values.append(
                    _TrackedValue(
                        entry.output_name, text, index + 1, set() if is_common_value(text) else typing_indexes
                    )
                )
            elif not is_bound and (text := self._find_generated_name(index)):
                self.created_outputs[index] = f"created_{len(self.created_outputs) + 1}"
                self._values.append(_TrackedValue(self.created_outputs[index], text, index + 1))
        self._values.sort(key=lambda value: -len(value.text))

    def parameterize_value(self, index: int) -> str | None:
        """Return the template for the entry's value."""
        entry = self._entries[index]
        if entry.value is None or entry.action == "read":
            return None
        if entry.action == "navigate":
            return url_patterns.map_url_parts(
                entry.value, lambda text, key: self._parameterize_url_part(index, text, key, is_navigation=True)
            )
        if entry.action not in TYPING_ACTIONS:
            return (
                self.parameterize_text(index, entry.value, common_replacement=None)
                if entry.action == "wait"
                else entry.value
            )
        prefix = "accept:" if entry.action == "dialog" else ""
        if not entry.value.startswith(prefix):
            return entry.value
        placeholders = {
            value.text: format_placeholder(value.name) for value in self._values if index in value.typing_indexes
        }
        if (typed_text := templates.render_text(entry.value.removeprefix(prefix))) in placeholders:
            return prefix + placeholders[typed_text]
        if (labels := parse_selected_labels(entry)) is not None:
            dates = {label: self.parameterize_text(index, escape(label), None) for label in labels if DATE.match(label)}
            placeholders = dates | placeholders  # a date may be only a part of one end of a range
            return json.dumps([placeholders.get(label, escape(label)) for label in labels], ensure_ascii=False)
        if entry.target and entry.target.field_kind in ("check", "choice", "select", "list"):
            return entry.value
        return prefix + self.parameterize_text(index, entry.value.removeprefix(prefix), common_replacement=None)

    def parameterize_text(self, index: int, template: str, common_replacement: str | None = WILDCARD) -> str:
        """Parameterize text that depends on the values.

        A common value becomes `common_replacement`, or stays if that is None.
        """
        for value in self._list_active_values(index):
            if not is_common_value(value.text):
                template = replace_value(template, value.text, format_placeholder(value.name))
            elif common_replacement:
                template = replace_value(template, value.text, common_replacement)
        return template

    def parameterize_page_text(self, index: int, text: str) -> str:
        """Parameterize a heading or label.

        In one that was present before a value's source, the value becomes a wildcard.
        """
        template = escape(text)
        for value in self._list_active_values(index):
            if index > value.source_index or not value.typing_indexes:
                is_uncertain = is_common_value(value.text) or f"#{text}" in value.earlier_texts
                template = replace_value(
                    template, value.text, WILDCARD if is_uncertain else format_placeholder(value.name)
                )
        return self.generalize_record_cells(index, template)

    def generalize_record_cells(self, index: int, template: str) -> str:
        """Put a wildcard for each other cell of a row that a parameter chose earlier, since it follows the record."""
        for target in self._list_chosen_rows(index):
            for cell in target.row:
                template = replace_value(template, cell, WILDCARD)
        return self._generalize_numbered_keys(index, template)

    def _generalize_numbered_keys(self, entry_count: int, template: str) -> str:
        """Generalize the keys of the records that the first `entry_count` entries created or chose."""
        for key, index in self._numbered_keys.items():
            if index < entry_count:
                template = numbered_keys.generalize_key_number(template, key)
        return template

    @cached_property
    def _numbered_keys(self) -> dict[str, int]:
        return numbered_keys.find_numbered_keys(self._entries, self._chosen_rows.keys())

    @cached_property
    def _url_messages(self) -> list[tuple[int, str]]:
        return [
            (index, text)
            for index, entry in enumerate(self._entries)
            for text in numbered_keys.list_url_messages(entry)
        ]

    @cached_property
    def _chosen_rows(self) -> dict[int, Target]:
        """By entry index, the targets that a parameter chose by their name or their row."""
        texts = {value.text for value in self._values if not is_common_value(value.text)}
        targets = {index: entry.target for index, entry in enumerate(self._entries) if entry.target}
        return {index: target for index, target in targets.items() if not texts.isdisjoint([target.name, *target.row])}

    def _list_chosen_rows(self, entry_count: int) -> list[Target]:
        return [target for index, target in self._chosen_rows.items() if index < entry_count]

    def get_url_transform(self, index: int) -> url_patterns.PartTransform:
        """The key of a record that a parameter chose is any text in the URLs from then on."""
        record_keys = {unquote(target.attrs.get("record_key", "")) for target in self._list_chosen_rows(index + 1)} - {
            ""
        }
        messages = {text for source_index, text in self._url_messages if source_index <= index}

        def transform_part(text: str, key: str | None) -> str:
            template = self._parameterize_url_part(index, text, key, is_navigation=False)
            if template != escape(text):
                return template
            if text in record_keys:
                return url_patterns.ANY_SEGMENT
            return WILDCARD if key and text in messages else self._generalize_numbered_keys(index + 1, template)

        return transform_part

    def parameterize_name(self, index: int, target: Target, text: str) -> str:
        """Parameterize `text`, which is the name or the visible text of `target`."""
        template = escape(text)
        for value in self._list_active_values(index):
            if value.is_selected and index == value.source_index:
                is_parameter = text == value.text or not is_common_value(value.text)
            elif is_common_value(value.text):
                is_parameter = (
                    target.role == "option" if text == value.text else self._is_echoed_number(index, value, text)
                )
            else:
                is_new = text not in value.earlier_texts or _is_data(target, value.text)
                is_parameter = is_new and (value.is_selected or index not in value.typing_indexes)
            if is_parameter:
                template = replace_value(template, value.text, format_placeholder(value.name))
        return template

    def parameterize_row_fragment(self, index: int, text: str, *, is_row_key: bool) -> str:
        """Parameterize a row fragment. Rows contain data, so an earlier occurrence does not matter."""
        for value in self._list_active_values(index):
            is_source = value.is_selected and index == value.source_index
            if text == value.text and (is_source or (is_row_key and len(text) > 1 and text.isdigit())):
                return format_placeholder(value.name)
        return self.parameterize_text(index, escape(text), common_replacement=None)

    def list_introduced_values(self, index: int) -> dict[str, str]:
        """Return the values that earlier entries used, and that no page showed before their source."""
        earlier = (value for value in self._values if value.source_index < index)
        return {
            value.name: value.text
            for value in earlier
            if not any(value.text.lower() in line.lower() for line in value.earlier_texts)
        }

    def list_search_queries(self, index: int) -> dict[str, str]:
        """Return the values that are search queries of the entry's page."""
        page = self._entries[index].page_before
        query_values = {unquote_plus(query_value) for _, query_value in url_patterns.split_url(page.url)[2]}
        search_indexes = {
            earlier_index
            for earlier_index in range(index)
            if self._entries[earlier_index].page_after.url == page.url and _is_search(self._entries[earlier_index])
        }
        earlier = (value for value in self._values if value.source_index < index and not is_common_value(value.text))
        return {
            value.name: value.text
            for value in earlier
            if value.text in query_values or value.typing_indexes & search_indexes
        }

    def has_case_variant(self, target: Target) -> bool:
        return any(
            contains_word(text, value.text) for value in self._case_variants for text in (target.name, *target.row)
        )

    def _find_case_variants(self, value: _TrackedValue) -> list[_TrackedValue]:
        """Return the record names that differ from `value` only in case: a search for "acme" finds "Acme"."""
        if is_common_value(value.text) or not value.typing_indexes:
            return []
        start_index = min(value.typing_indexes) + 1
        targets = [entry.target for entry in self._entries[start_index:] if entry.target]
        texts = [
            text
            for target in targets
            for text in (*target.row, *([target.name] if _is_data(target, value.text) else []))
        ]
        variants = {text for text in texts if text.lower() == value.text.lower()}
        variants -= {other.text for other in self._values}
        return [
            _TrackedValue(value.name, text, start_index, earlier_texts=value.earlier_texts) for text in sorted(variants)
        ]

    def _parameterize_url_part(self, index: int, text: str, key: str | None, *, is_navigation: bool) -> str:
        template = escape(text)
        for value in self._list_active_values(index):
            is_same = text == value.text or (
                not is_navigation and url_patterns.slugify(text) == url_patterns.slugify(value.text) != ""
            )
            is_source = value.is_selected and index == value.source_index
            if is_common_value(value.text):
                if is_same and is_navigation and (is_source or _compute_name_similarity(value.name, key or "") > 80):
                    query_pairs = url_patterns.split_url(self._entries[index].value or "")[2]
                    keys = [name for name, query_value in query_pairs if query_value == text]
                    if not keys or key == max(keys, key=lambda name: _compute_name_similarity(value.name, name)):
                        return format_placeholder(value.name)
                elif (
                    is_same
                    and not is_navigation
                    and (key or value.is_selected)
                    and f"/{text}" not in value.earlier_texts
                ):
                    return WILDCARD if key else format_placeholder(value.name)
            elif is_source or key or f"/{text}" not in value.earlier_texts:
                if is_same:
                    return format_placeholder(value.name)
                if not is_navigation and _is_numbered_slug(text, value.text):
                    return format_placeholder(value.name) + WILDCARD
                template = replace_value(template, value.text, format_placeholder(value.name))
        return template

    def _find_generated_name(self, index: int) -> str:
        """Return the site-generated name of a resource that the entry created and opened, or "".

        It differs in each run.
        """
        entry = self._entries[index]
        if not (entry.effect.destination_url and (name := url_patterns.get_created_name(entry))):
            return ""
        was_visited = any(name in earlier_entry.page_before.url for earlier_entry in self._entries[: index + 1])
        url_pattern = (
            url_patterns.build_url_pattern(entry.effect.destination_url, self.get_url_transform(index))
            .partition("?")[0]
            .rstrip("/")
        )
        is_displayed = any(name in text for text in (entry.page_after.title, *entry.page_after.headings))
        return (
            name
            if is_displayed and not (was_visited or is_common_value(name) or "{{" in url_pattern.rpartition("/")[2])
            else ""
        )

    def _is_echoed_number(self, index: int, value: _TrackedValue, text: str) -> bool:
        """Return whether typing a number made the page show `text`, as in "Donate $25", and no variant with another
        number.
        """
        pattern = r"\d+".join(map(re.escape, text.split(value.text)))
        typing_entries = [
            self._entries[typing_index]
            for typing_index in value.typing_indexes
            if typing_index < index and value.text.isdigit()
        ]
        changing_entries = (
            entry
            for entry in typing_entries
            if entry.page_after.url == entry.page_before.url and text not in entry.page_before.text
        )
        return any(set(re.findall(pattern, entry.page_after.text)) == {text} for entry in changing_entries)

    def _list_active_values(self, index: int) -> list[_TrackedValue]:
        return [value for value in self._values if value.source_index <= index]

    def _list_typed_texts(self, index: int) -> list[str]:
        entry = self._entries[index]
        if entry.action not in TYPING_ACTIONS or entry.value is None:
            return []
        text = templates.render_text(entry.value)
        if entry.action == "dialog":
            return [text.removeprefix("accept:")] if text.startswith("accept:") else []
        return [text, *(parse_selected_labels(entry) or [])]

    def _find_fields(self, value: _TrackedValue) -> None:
        """Set the entries that typed `value`.

        A common or shared value gets only the field whose label best matches its name.
        """
        assigned_indexes = {
            index for other in self._values if other.text == value.text for index in other.typing_indexes
        }
        indexes = [index for index in range(len(self._entries)) if value.text in self._list_typed_texts(index)]
        indexes = [index for index in indexes if index not in assigned_indexes]
        if indexes and (is_common_value(value.text) or sum(other.text == value.text for other in self._values) > 1):
            best_index = max(
                indexes, key=lambda index: _compute_name_similarity(value.name, self._get_field_label(index))
            )
            indexes = [index for index in indexes if self._get_field_label(index) == self._get_field_label(best_index)]
        value.typing_indexes = set(indexes)

    def _get_field_label(self, index: int) -> str:
        target = self._entries[index].target
        return " ".join([target.name, target.attrs.get("name", ""), *target.row]) if target else str(index)

    def _opens_retyped_record(self, index: int, value: _TrackedValue) -> bool:
        """Return whether the entry opens a record by a name that is later typed on its page, as before a deletion."""
        entry, page = self._entries[index], self._entries[min(value.typing_indexes)].page_before
        if entry.action != "navigate" or index > min(value.typing_indexes):
            return False
        is_in_urls = all(
            value.text in map(unquote, url_patterns.split_url(url)[1]) for url in (entry.value or "", page.url)
        )
        return is_in_urls and contains_word(page.text, value.text)

    def _find_source(self, value: _TrackedValue, *, is_bound: bool) -> None:
        is_common = is_common_value(value.text)
        containing_indexes = [
            index for index, entry in enumerate(self._entries) if _contains_value(entry, value.text, is_exact=is_common)
        ]
        if (
            value.typing_indexes
            and not is_common
            and (opening_indexes := [index for index in containing_indexes if self._opens_retyped_record(index, value)])
        ):
            value.source_index, value.is_selected = opening_indexes[0], True
            return
        if value.typing_indexes:
            earlier = [
                index
                for index in containing_indexes
                if not is_common and _contains_as_data(self._entries[index], value.text)
            ]
            value.source_index = min([*value.typing_indexes, *earlier])
        elif containing_indexes and not (is_bound and is_common):
            value.source_index, value.is_selected = containing_indexes[0], True
        if is_bound and not is_common:
            value.source_index, value.is_selected = 0, False
            return
        for entry in self._entries[: value.source_index + 1]:
            page = entry.page_before
            if entry.action == "navigate" and page.url == entry.page_after.url:
                continue  # the page was already open, so its content depends on the value
            value.earlier_texts |= {*page.text.split("\n"), *(f"#{text}" for text in (*page.headings, *page.labels))}
            value.earlier_texts |= {f"/{unquote(segment)}" for segment in url_patterns.split_url(page.url)[1]}
        earlier_text = "\n".join(entry.page_before.text for entry in self._entries[: value.source_index + 1])
        names = (entry.target.name for entry in self._entries if entry.target)
        value.earlier_texts |= {name for name in names if name and name in earlier_text}


def _is_numbered_slug(segment: str, value: str) -> bool:
    """Whether `segment` is the slug of `value` with a suffix that the site added to make it unique."""
    stem, _, suffix = segment.rpartition("-")
    return url_patterns.slugify(stem) == url_patterns.slugify(value) != "" and any(map(str.isdigit, suffix))


def _is_search(entry: JournalEntry) -> bool:
    return bool(entry.target and lexicon.SEARCH_LABEL.search(f"{entry.target.role} {entry.target.name}"))


def _contains_value(entry: JournalEntry, value: str, *, is_exact: bool) -> bool:
    texts = [text for target in (entry.target, entry.drop_target) if target for text in (target.name, *target.row)]
    if entry.target and entry.target.landmark:
        texts.append(entry.target.landmark)
    if entry.action == "navigate":
        _, segments, pairs = url_patterns.split_url(entry.value or "")
        texts += [*map(unquote, segments), *(unquote_plus(query_value) for _, query_value in pairs)]
    elif entry.action in TYPING_ACTIONS:
        texts.append(templates.render_text(entry.value or ""))
    return value in texts if is_exact else any(contains_word(text, value) for text in texts)


def _contains_as_data(entry: JournalEntry, value: str) -> bool:
    """Return whether `entry` uses `value` in a row, a record's link or a query, the only uses possible before it is
    typed.
    """
    if entry.action == "navigate":
        return any(
            unquote_plus(query_value) == value for _, query_value in url_patterns.split_url(entry.value or "")[2]
        )
    return bool(entry.target and (value in entry.target.row or _is_data(entry.target, value)))


def _is_data(target: Target, value: str) -> bool:
    """Return whether `target` represents a record or an option, and not part of the site's interface."""
    if target.role in _DATA_ROLES or target.role == "text" or (target.field_kind == "check" and bool(target.row)):
        return True
    href = target.attrs.get("href", "")
    is_in_menu = target.section in ("nav", "navigation", "header", "footer")
    return (
        bool(href)
        and not is_in_menu
        and bool(
            (target.row and "record_key" in target.attrs)
            or url_patterns.find_url_ids(href)
            or url_patterns.slugify(value) in url_patterns.slugify(href)
        )
    )


def _compute_name_similarity(name: str, label: str) -> float:
    score = fuzz.partial_ratio(url_patterns.slugify(name), url_patterns.slugify(label))
    return score if score >= 60 else 0
