"""Builds a routine's steps from journal entries."""

import re
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from surefoot.actions.writes.action_context import get_signature
from surefoot.actions.writes.classification import remove_renewal_retries
from surefoot.browser.input import generalize_shortcut
from surefoot.core import lexicon, templates
from surefoot.core.records import Effect, JournalEntry, Page, Target, Write
from surefoot.core.templates import WILDCARD, escape
from surefoot.core.urls import is_id
from surefoot.routines.matching import row_selection, text_match
from surefoot.routines.matching.page_match import build_page_pattern, classify_occurrence, count_occurrences
from surefoot.routines.matching.request_diff import carries_input
from surefoot.routines.recording.autosaves import find_autosave_signatures
from surefoot.routines.recording.counted_names import add_count_alternatives
from surefoot.routines.recording.one_time_panels import mark_one_time_panels
from surefoot.routines.recording.parameterization import Parameterizer
from surefoot.routines.schema import commit_rules, text_patterns, url_patterns
from surefoot.routines.schema.routine import PagePattern, Step, WritePattern, map_target_strings, select_row_cells

MIN_WAIT_TIMEOUT = 600
"""The minimum timeout of a wait step, in seconds."""
_WORD = re.compile(r"[^\W\d]{2,}")
_RECORD_NUMBER = re.compile(r"#?\d+")
_ADJACENT_NUMBER = re.compile(r"^\d+(?=[.):] \{\{)|(?<=^#)\d+(?=\W{1,3}\{\{)|(?<=\}\} #)\d+\b|(?<=\}\} \(#)\d+\b")
_QUOTED_TEXT = re.compile(r"[\"“„«「][^\"”“»」]*[\"”“»」]|\S+@\S+")


def filter_recordable_entries(entries: Sequence[JournalEntry]) -> list[JournalEntry]:
    """Return `entries` without failed actions and unnamed reads. An unconfirmed write or fill stays."""
    return [
        entry
        for entry in entries
        if (
            entry.verdict == "landed"
            or entry.effect.dialog_kind == "beforeunload"
            or (
                entry.verdict == "unconfirmed" and (entry.writes or entry.effect.has_download or entry.action == "fill")
            )
        )
        and (entry.action not in ("read", "extract") or entry.output_name)
        and (entry.action != "wait" or entry.value or entry.expected_text)
    ]


def ensure_initial_navigation(entries: Sequence[JournalEntry]) -> list[JournalEntry]:
    """Return `entries` starting with a navigation to the URL of the first action."""
    entries = list(entries)
    while (
        entries
        and not _is_url_navigation(entries[0])
        and (entries[0].action == "tab" or not _is_web_page(entries[0].page_before))
    ):
        del entries[0]
    if not entries or _is_url_navigation(entries[0]):
        return entries
    first = entries[0]
    page = first.page_after if first.action == "navigate" else first.page_before
    start = JournalEntry(
        action="navigate", verdict="landed", value=escape(page.url), page_after=page, viewport=first.viewport
    )
    return [start, *entries[first.action == "navigate" :]]


def _is_url_navigation(entry: JournalEntry) -> bool:
    return entry.action == "navigate" and "://" in (entry.value or "")


def _is_web_page(page: Page) -> bool:
    return page.url.startswith(("http://", "https://"))


class StepBuilder:
    """Builds steps from `entries`, which were recorded with the values `params`. Each `index` is that of an entry."""

    def __init__(self, entries: Sequence[JournalEntry], params: Mapping[str, str], *, is_bound: bool = False) -> None:
        self._entries = entries
        self._params = params
        self._parameterizer = Parameterizer(entries, params, is_bound=is_bound)
        self._autosave_signatures = find_autosave_signatures(entries)

    def build_steps(self) -> list[Step]:
        steps = [self._build_step(index, entry) for index, entry in enumerate(self._entries)]
        self._mark_sign_in(steps)
        steps = mark_one_time_panels(steps, self._entries)
        for index in reversed(range(len(steps))):
            steps[index] = self._classify_socket_step(index, steps)
        steps = list(map(add_count_alternatives, steps))
        return [step.copy_with(needs_approval=True) if commit_rules.is_commit(step) else step for step in steps]

    def build_page_pattern(self, index: int, page: Page) -> PagePattern:
        return build_page_pattern(
            page,
            lambda text: self._parameterizer.parameterize_page_text(index, text),
            self._parameterizer.get_url_transform(index),
        )

    def build_target(self, index: int, target: Target) -> Target:
        parameterizer = self._parameterizer
        ids = url_patterns.find_url_ids(self._entries[index].page_before.url)
        fragments = [
            parameterizer.parameterize_row_fragment(index, fragment, is_row_key=fragment_index < target.row_key_length)
            for fragment_index, fragment in enumerate(target.row)
        ]
        fragments = [
            _generalize_counts(fragment) if templates.list_variable_names(fragment) else fragment
            for fragment in fragments
        ]
        kept_indexes = [
            fragment_index
            for fragment_index, fragment in enumerate(fragments)
            if templates.list_variable_names(fragment)
        ]
        name, text = (
            _generalize_counts(parameterizer.parameterize_name(index, target, text))
            for text in (target.name, target.text)
        )
        is_record_number = "leads_row" in target.attrs and target.role == "link" and _RECORD_NUMBER.fullmatch(name)
        if is_record_number and kept_indexes and "column" in target.attrs:
            name, target = WILDCARD, target.model_copy(update={"discriminator": "column"})  # it follows the record
        elif not (is_record_number or templates.list_variable_names(name)):
            kept_indexes = kept_indexes or list(range(target.row_key_length))
        elif (
            templates.list_variable_names(name)
            and text
            and (text in target.name or target.role != "button")
            and not templates.list_variable_names(text)
        ):
            text = WILDCARD  # the text follows the name, as in a calendar's day
        generalized = map_target_strings(
            target,
            lambda text: text_patterns.generalize_pattern(parameterizer.parameterize_text(index, escape(text)), ids),
        )
        attrs = dict(generalized.attrs)
        for key in ("tag", "type", target.discriminator):
            if key in target.attrs:
                attrs[key] = parameterizer.parameterize_text(index, escape(target.attrs[key]), common_replacement=None)
        if attrs.pop("then", "") and self._entries[index].action == "read":
            attrs["then"] = text_match.serialize_following_lines(target)
        if list_position := row_selection.get_list_position(
            target.attrs.get("list", ""), self._entries[index].page_before
        ):
            attrs["place"] = list_position
        if "href" in attrs:
            attrs["href"] = url_patterns.build_url_pattern(target.attrs["href"], parameterizer.get_url_transform(index))
        if self._is_title_of_next_page(index, target):
            attrs["is_title"] = ""
        exact_fields: dict[str, Any] = {
            "name": name,
            "text": text,
            "row": fragments,
            "attrs": attrs,
            "ignores_case": parameterizer.has_case_variant(target),
        }
        if target.landmark:
            landmark = parameterizer.parameterize_row_fragment(index, target.landmark, is_row_key=False)
            (attrs if target.discriminator == "heading" else exact_fields)[target.discriminator] = _generalize_counts(
                landmark
            )
        return select_row_cells(generalized.model_copy(update=exact_fields), kept_indexes)

    def _is_title_of_next_page(self, index: int, target: Target) -> bool:
        """Whether `target` is a link of several words that the main heading of the page that it opened repeats."""
        entry = self._entries[index]
        heading = "".join(entry.page_after.headings[:1]) if entry.effect.destination_url else ""
        return target.role == "link" and " " in target.name and target.name in heading

    def build_effect(self, index: int, effect: Effect) -> Effect:
        destination_url = (
            effect.destination_url
            if effect.destination_url
            and "://" in effect.destination_url
            and not self._entries[index].page_after.credential_prompt
            else None
        )
        url_transform = self._get_result_url_transform(index)
        return effect.model_copy(
            update={
                "destination_url": destination_url and url_patterns.build_url_pattern(destination_url, url_transform),
                "opened_dialog": effect.opened_dialog and self.build_text_pattern(index, effect.opened_dialog),
                "dialog_message": effect.dialog_message and self.build_text_pattern(index, effect.dialog_message),
                "success_message": effect.success_message and self._find_success_word(index, effect.success_message),
            }
        )

    def build_write_patterns(self, index: int, writes: Sequence[Write]) -> list[WritePattern]:
        transform_part, observation = self._get_result_url_transform(index), self._entries[index].observation
        volatile_keys = {key for sent in (observation.requests if observation else []) for key in sent.volatility}

        def url_transform(text: str, key: str | None) -> str:
            return WILDCARD if f"query:{key}" in volatile_keys else transform_part(text, key)

        write_counts = Counter(
            (
                write.method,
                url_patterns.build_url_pattern(write.url, url_transform),
                self._build_operation_pattern(index, write.operation),
                write.trigger,
            )
            for write in writes
        )
        is_unanswered = all(write.state == "unknown" for write in writes if write.method == "WS")
        return [
            WritePattern(
                method=method,
                url=url_pattern,
                operation=operation,
                max_count=count,
                trigger=trigger,
                is_one_way=is_unanswered and method == "WS",
            )
            for (method, url_pattern, operation, trigger), count in write_counts.items()
        ]

    def _get_result_url_transform(self, index: int) -> url_patterns.PartTransform:
        """Return the URL transform for the step's writes and effect, which already name what it created."""
        return self._parameterizer.get_url_transform(index + (index in self._parameterizer.created_outputs))

    def _build_operation_pattern(self, index: int, operation: str) -> str:
        return text_patterns.generalize_pattern(
            self._parameterizer.parameterize_text(index, escape(operation), common_replacement=None)
        )

    def build_text_pattern(self, index: int, text: str) -> str:
        ids = url_patterns.find_url_ids(self._entries[index].page_before.url)
        template = self._parameterizer.parameterize_text(index, escape(text))
        return text_patterns.generalize_pattern(self._parameterizer.generalize_record_cells(index + 1, template), ids)

    def _build_step(self, index: int, entry: JournalEntry) -> Step:
        targets = (
            [self._generalize_editable_cell(index, self.build_target(index, entry.target))] if entry.target else []
        )
        has_page_check = entry.action not in ("navigate", "tab", "dialog", "wait") and _is_web_page(entry.page_before)
        previous_effect = self._entries[index - 1].effect if entry.action == "dialog" and index else Effect()
        expect = entry.expected_text and self._parameterizer.parameterize_text(
            index, escape(entry.expected_text), common_replacement=None
        )
        return Step(
            id=secrets.token_hex(4),
            action=entry.action,
            targets=text_match.build_read_targets(targets[0]) if entry.action == "read" and targets else targets,
            drop_target=entry.drop_target and self.build_target(index, entry.drop_target),
            value=self._build_value(index),
            expected_text=expect,
            output_name=self._parameterizer.created_outputs.get(index, entry.output_name),
            extraction=entry.extraction,
            created_name=url_patterns.slugify_without_digits(
                url_patterns.get_resource_name(entry.effect.destination_url or "")
            )
            if index in self._parameterizer.created_outputs
            else None,
            is_optional=previous_effect.dialog_kind == "beforeunload" and not entry.writes,
            pages=[self._build_step_page_pattern(index, targets)] if has_page_check else [],
            screenshot_ids=[entry.screenshot_id] if entry.screenshot_id else [],
            effect=self.build_effect(index, entry.effect),
            confirmation_heading=self._build_confirmation_pattern(index, entry),
            writes=self.build_write_patterns(index, self._list_writes(index)),
            polls=self.build_write_patterns(
                index, [write for write in entry.writes if self._is_incidental(index, write)]
            ),
            autosaves=self.build_write_patterns(index, list(filter(self._is_autosave, entry.writes))),
            dialog_message=previous_effect.dialog_message
            and self.build_text_pattern(index, previous_effect.dialog_message),
            confirms_dialog=entry.action == "dialog"
            and entry.value == "accept"
            and previous_effect.dialog_kind in (None, "confirm"),
            timeout=max(MIN_WAIT_TIMEOUT, round(3 * entry.duration_seconds)) if entry.action == "wait" else None,
        )

    def _build_value(self, index: int) -> str | None:
        value = self._parameterizer.parameterize_value(index)
        return generalize_shortcut(value) if value and self._entries[index].action == "press" else value

    def _build_step_page_pattern(self, index: int, targets: list[Target]) -> PagePattern:
        """Return the step's page pattern.

        A button without a parameter acts on the displayed record, so that is checked.
        """
        page = self._entries[index].page_before
        pattern = self.build_page_pattern(index, page)
        if extraction := self._entries[index].extraction:  # the records supply headings and labels, and may be absent
            has_own_heading = extraction.locator.is_table or bool(extraction.locator.title)
            return pattern.model_copy(update={"features": [], "heading": pattern.heading if has_own_heading else ""})
        click = Step(id="a", action="click", targets=targets)
        if any(target.role == "button" for target in targets) and not click.list_variable_names():
            occurrences = {
                name: classify_occurrence(text, page)
                for name, text in self._parameterizer.list_introduced_values(index).items()
            }
            pattern.shown_parameters = {
                name: occurrence for name, occurrence in occurrences.items() if occurrence and occurrence != "part"
            }
            if self._entries[index].writes or commit_rules.is_commit(click):
                pattern.query_match_counts = self._count_query_occurrences(index, page)
        return pattern

    def _count_query_occurrences(self, index: int, page: Page) -> dict[str, int]:
        """Return the occurrence count of each search query, unless the results are a list or a step selected one of
        them.
        """
        row_entries = (entry for entry in self._entries[:index] if entry.target and entry.target.row)
        if page.is_truncated or any(entry.page_before.url == page.url for entry in row_entries):
            return {}
        counts = {
            name: count_occurrences(text, page) for name, text in self._parameterizer.list_search_queries(index).items()
        }
        return {name: count for name, count in counts.items() if 0 < count <= 3}

    def _generalize_editable_cell(self, index: int, target: Target) -> Target:
        """Identify a cell that is edited by its row and its column, because its text is the old value."""
        entry, next_entries = self._entries[index], self._entries[index + 1 : index + 2]
        has_inline_editor = any(later.target and "edits" in later.target.attrs for later in next_entries)
        is_typed_into = target.role not in ("button", "link") and (
            entry.action in ("fill", "type", "double_click")
            or any(later.action == "type" and not later.target for later in next_entries)
        )
        is_row_known = target.row and (
            "leads_row" not in target.attrs or any(map(templates.list_variable_names, target.row))
        )
        is_cell = "column" in target.attrs and not (target.field_kind or templates.list_variable_names(target.name))
        if is_cell and is_row_known and (has_inline_editor or is_typed_into):
            return target.model_copy(update={"name": WILDCARD, "text": "", "discriminator": "column"})
        return target

    def _find_success_word(self, index: int, message: str) -> str | None:
        """Return the word of `message` that reports success, such as "saved".

        Typed, selected and quoted words are excluded.
        """
        if self._entries[index].action in ("fill", "type"):
            return None  # an autosave indicator is transient
        input_texts = [entry.value or "" for entry in self._entries] + list(self._params.values())
        input_texts += [text for entry in self._entries if entry.target for text in entry.target.row]
        input_words = set(_WORD.findall(" ".join(input_texts).lower()))
        matches = lexicon.COMPLETION_WORD.finditer(_QUOTED_TEXT.sub(" ", lexicon.TOAST_PREFIX.sub("", message)))
        success_words = (match[0].lower() for match in matches if not (match.start() and match[0].istitle()))
        return next(
            (
                word
                for word in success_words
                if word not in input_words and word in text_patterns.remove_negations(message.lower(), word)
            ),
            None,
        )

    def _classify_socket_step(self, index: int, steps: list[Step]) -> Step:
        """Refine a socket step's effect.

        It opened a view only if a later step used one, and saved text if no later step does.
        """
        step, entry, later_entries = steps[index], self._entries[index], self._entries[index + 1 :]
        if {write.method for write in step.writes} != {"WS"}:
            return step
        known_text = "\n".join([entry.page_before.text, *entry.page_before.labels])
        names = [later.target.name for later in later_entries[:3] if later.target and later.action != "read"]
        is_view_used = bool(entry.effect.destination_url) or any(not name or name not in known_text for name in names)
        requests = entry.observation.requests if entry.observation else []
        is_carried = entry.action in ("fill", "type") and any(
            carries_input(request, templates.render_text(entry.value or "")) for request in requests
        )
        is_saved = is_carried and not any(later.writes or commit_rules.is_commit(later) for later in steps[index + 1 :])
        evidence = {
            "opens_view": step.effect.opens_view and is_view_used,
            "is_confirmed": step.effect.is_confirmed or is_saved,
        }
        return step.copy_with(effect=step.effect.model_copy(update=evidence))

    def _list_writes(self, index: int) -> list[Write]:
        """Return the step's writes. A GET of a page that the recording already visited is a read.

        An autosave counts only if it is all that the step sent at once, since the page may then depend on it.
        """
        visited = {entry.page_before.url for entry in self._entries[: index + 1]}
        writes = [
            write
            for write in remove_renewal_retries(self._entries[index].writes)
            if not self._is_incidental(index, write)
        ]
        writes = [write for write in writes if write.method != "GET" or write.url not in visited]
        own_writes = [write for write in writes if not self._is_autosave(write)]
        return own_writes or [write for write in writes if not write.is_debounced]

    def _is_autosave(self, write: Write) -> bool:
        return get_signature(write) in self._autosave_signatures

    def _is_incidental(self, index: int, write: Write) -> bool:
        """Return whether `write` is a poll, or housekeeping for a document that the task opens and saves later.

        Housekeeping is a POST on load with no body, to a URL below the document's, that the page does not report.
        """
        entry = self._entries[index]
        observation, document = entry.observation, url_patterns.split_url(entry.page_after.url)[1][-1:]
        if write.is_poll or write.trigger != "load" or not observation or entry.effect.success_message:
            return write.is_poll
        fields = [key for request in observation.requests if request.url == write.url for key in request.fields]
        is_below_document = url_patterns.split_url(write.url)[1][-2:-1] == document and not is_id("".join(document))
        is_saved_later = any(later.writes for later in self._entries[index + 1 :])
        return is_below_document and is_saved_later and not any(key.startswith("body:") for key in fields)

    def _build_confirmation_pattern(self, index: int, entry: JournalEntry) -> str | None:
        """Return the pattern of the heading after a write.

        One that appeared earlier or has a typed word may name a record.
        """
        if (
            not (entry.writes and entry.page_after.headings)
            or entry.page_before.credential_prompt
            or entry.page_after.credential_prompt
        ):
            return None
        heading, earlier_entries = entry.page_after.headings[0], self._entries[: index + 1]
        typed_words = {
            word
            for earlier_entry in earlier_entries
            if earlier_entry.target
            for word in _WORD.findall((earlier_entry.value or "").lower())
        }
        if typed_words & set(_WORD.findall(heading.lower())) or any(
            heading in earlier_entry.page_before.text for earlier_entry in earlier_entries
        ):
            return None
        return text_patterns.generalize_numbers(self.build_page_pattern(index, entry.page_after).heading)

    def _mark_sign_in(self, steps: list[Step]) -> None:
        """Mark each sign-in block: consecutive steps on sign-in pages that type a secret and end on another page."""
        start = None
        for index, entry in enumerate(self._entries):
            if not entry.page_before.credential_prompt or entry.action in ("navigate", "tab"):
                start = None
                continue
            start = index if start is None else start
            block = steps[start : index + 1]
            if entry.page_after.credential_prompt or not any(
                templates.list_secret_names(step.value or "") for step in block
            ):
                continue
            observations = [block_entry.observation for block_entry in self._entries[start : index + 1]]
            starts_session = any(not observation or observation.starts_session for observation in observations)
            if commit_rules.is_sign_in_block(block, starts_session=starts_session):
                steps[start : index + 1] = [step.copy_with(is_sign_in=True) for step in block]
                previous_step = steps[start - 1]
                if (
                    start
                    and previous_step.target
                    and lexicon.SIGN_IN_LINK.search(previous_step.target.name)
                    and not previous_step.writes
                ):
                    steps[start - 1] = previous_step.copy_with(is_optional=True)
            start = None


def _generalize_counts(template: str) -> str:
    """Also generalize a record's number beside a parameter, as in "12. {{title}}", since it follows the record."""
    if templates.list_variable_names(template):
        template = _ADJACENT_NUMBER.sub(WILDCARD, template)
    return templates.map_literals(template, lambda text: text_patterns.COUNT.sub(WILDCARD, escape(text)))
