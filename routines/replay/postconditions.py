"""Checks whether a step had the effect that was recorded for it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from surefoot.core import templates
from surefoot.core.records import JournalEntry, Page, Write
from surefoot.core.text import collapse_whitespace, quote
from surefoot.core.urls import format_url
from surefoot.routines.matching import page_match
from surefoot.routines.schema import commit_rules, text_patterns, url_patterns
from surefoot.routines.schema.routine import Step, WritePattern


class Postconditions:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.index_steps(steps)

    def index_steps(self, steps: Sequence[Step]) -> None:
        counts = Counter(endpoint for step in steps for endpoint in {pattern.endpoint for pattern in step.writes})
        self._shared_endpoints = {endpoint for endpoint, count in counts.items() if count > 1}
        self._next_steps = {
            step.id: next_step for step, next_step in pairwise(steps) if _always_follows(step, next_step)
        }

    def list_sent_writes(self, step: Step, writes: Sequence[Write], variables: Mapping[str, str]) -> list[Write]:
        """Return those of `writes` that belong to `step`, and that the site may have accepted."""
        patterns = self._list_exclusive_writes(step) or step.writes
        sent = [write for write in writes if write.state not in ("refused", "dropped")]
        return [
            write for write in sent if any(page_match.matches_write(pattern, write, variables) for pattern in patterns)
        ]

    def find_unsent_write(
        self, step: Step, writes: Sequence[Write], variables: Mapping[str, str]
    ) -> WritePattern | None:
        """Return a recorded write of `step` that is required and is not among `writes`."""
        is_typing = step.action in ("fill", "type") and not commit_rules.is_commit(step)
        if is_typing and all(pattern.method == "WS" for pattern in step.writes):
            return None  # an editor's socket messages vary, and the value is read back instead
        if commit_rules.is_state_sync(step) or commit_rules.sends_only_autosaves(step):
            return None  # the page may merge it with a later one
        for pattern in self._list_exclusive_writes(step):
            if not any(page_match.matches_write(pattern, write, variables) for write in writes):
                return pattern
        return step.writes[0] if step.writes and not self.list_sent_writes(step, writes, variables) else None

    def list_completion_texts(self, step: Step, page: Page, variables: Mapping[str, str]) -> tuple[str, ...]:
        """Return the texts that `page` lacks before `step`, and whose appearance shows that the step has completed.

        They are the confirmation, the expected text, the text of a following wait and, unless `step` is a commit, the
        name of the next step's element.
        """
        candidates, next_step = [step.effect.success_message, step.expected_text], self._next_steps.get(step.id)
        if next_step and next_step.action == "wait":
            candidates.append(next_step.value)
        elif next_step and (target := next_step.target) and not commit_rules.is_commit(step):
            is_record = (
                target.row or next_step.pick or templates.list_variable_names(target.name)
            )  # more records may yet load
            candidates.append(None if is_record else target.name)
        page_text = collapse_whitespace(page.text).lower()
        texts = (
            collapse_whitespace(templates.render_text(templates.bind_values(text, variables))).lower()
            for text in candidates
            if text
        )
        return tuple(text for text in texts if text not in page_text and not page.is_truncated)

    def find_missing_effect(
        self, step: Step, entry: JournalEntry, page: Page, variables: Mapping[str, str]
    ) -> str | None:
        """Describe the part of the recorded effect that has not recurred. `page` is the current page."""
        expected, actual = step.effect, entry.effect
        if pattern := self.find_unsent_write(step, entry.writes, variables):
            return f"it did not send {pattern.method} {format_url(templates.render_text(pattern.url))}"
        if actual.dialog_kind == "beforeunload" and expected.dialog_kind != actual.dialog_kind:
            return "the page asks whether to leave it, with changes that may not be saved"
        if (expected.dialog_message is None) != (
            actual.dialog_message is None
        ) and expected.dialog_kind != "beforeunload":
            return (
                f"it opened a dialog that asks {quote(actual.dialog_message)}"
                if actual.dialog_message
                else "it opened no dialog"
            )
        if expected.has_download and not actual.has_download:
            return "it downloaded nothing"
        is_kind_checked = expected.file_kind or actual.file_kind == "empty"
        if actual.has_download and actual.file_kind != expected.file_kind and is_kind_checked:
            recorded_kind = f", and {expected.file_kind} when recorded" if expected.file_kind else ""
            return f"the downloaded file is {actual.file_kind or 'incomplete'}{recorded_kind}"
        if expected.tab_change and expected.tab_change != actual.tab_change:
            return f"no tab was {expected.tab_change}"
        destination = expected.destination_url if step.action != "navigate" else None
        if destination and not url_patterns.matches_url(destination, page.url, variables):
            expected_url = templates.render_text(templates.bind_values(destination, variables))
            return f"it led to {format_url(page.url)}, not to {format_url(expected_url)}"
        if (
            step.created_name is not None
            and url_patterns.slugify_without_digits(url_patterns.get_resource_name(page.url)) != step.created_name
        ):
            return f"it led to {format_url(page.url)}, which is not named like what it created before"
        if expected.opened_dialog is not None and not _has_opened_dialog(
            expected.opened_dialog, actual.opened_dialog, page, variables
        ):
            return f"it did not open the dialog {quote(templates.render_text(expected.opened_dialog))}"
        if not commit_rules.is_commit(step) and (detail := find_missing_confirmation(step, entry, page)):
            return detail
        next_step = self._next_steps.get(step.id)
        heading = None if next_step and next_step.pages else step.confirmation_heading
        if heading and not any(text_patterns.matches_text(heading, text, variables) for text in page.headings):
            actual_heading = quote(page.headings[0], 80) if page.headings else "no heading"
            return f"it led to {actual_heading}, not to the heading {quote(templates.render_text(heading), 80)}"
        return None

    def _list_exclusive_writes(self, step: Step) -> list[WritePattern]:
        """Exclude the writes that other steps send too, such as a draft's autosave, whose timing varies."""
        return [
            write for write in step.writes if write.endpoint not in self._shared_endpoints and not write.is_obsolete
        ]


def _always_follows(step: Step, next_step: Step) -> bool:
    """A step that starts or follows a block may not run, or run on another page."""
    return step.block_ids == next_step.block_ids and not next_step.record_list


def find_missing_confirmation(step: Step, entry: JournalEntry, page: Page) -> str:
    """Return a description if the page lacks the step's word for success. A baseline holds the whole message."""
    expected_word, message = step.effect.success_message, entry.effect.success_message
    if not expected_word or _has_word(expected_word, message, page):
        return ""
    actual = f"says {quote(message, 200)} and " if message else ""
    return f"the page {actual}does not say {quote(expected_word)} as it did"


def _has_opened_dialog(expected_name: str, actual_name: str | None, page: Page, variables: Mapping[str, str]) -> bool:
    """A dialog that opened after the action returned is found among the page's regions."""
    if actual_name is not None:
        return text_patterns.matches_text(expected_name, actual_name, variables)
    is_open = any(region.startswith(("dialog", "alertdialog")) for region in page.regions)
    pattern = templates.WILDCARD + expected_name + templates.WILDCARD
    return is_open and text_patterns.matches_text(pattern, page.text + " ".join(page.regions), variables)


def _has_word(word: str, message: str | None, page: Page) -> bool:
    """On a truncated page with no message, `word` is assumed to lie in the part that was cut."""
    text = text_patterns.remove_negations(f"{message or ''}\n{page.text}".lower(), word)
    return word in text or (message is None and page.is_truncated)
