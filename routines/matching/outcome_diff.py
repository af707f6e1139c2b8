"""Decides whether the page shows the recorded outcome of a commit: the same message, or else the same new content."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from surefoot.actions.evidence.messages import DATED_ENTRY, list_new_lines
from surefoot.core import lexicon
from surefoot.core.observations import Observation
from surefoot.core.records import Page
from surefoot.core.text import quote
from surefoot.routines.matching.substitution import ValueMatcher, fold_text, mentions_value
from surefoot.routines.matching.wording import Wording

MAX_ECHO_WORD_COUNT = 4
"""A list may truncate a longer input."""
MAX_MESSAGE_POSITION = 8
"""A message is among the first so many new lines of a page."""
MAX_MESSAGE_LINE_COUNT = 2
"""On a page that came back with no more new lines than this, each of them is a message."""
_SENTENCE = re.compile(r"[^|]{4,200}[.!。]")
_CELL_SEPARATOR = " | "


@dataclass(frozen=True)
class _Echo:
    """An input that the result page displays."""

    value: str
    """Its value in the current run."""
    recorded_lines: list[str]


@dataclass(frozen=True, kw_only=True)
class OutcomeComparison:
    recorded: Observation
    current: Observation
    matcher: ValueMatcher
    wording: Wording
    shows_record: bool
    """Whether parameters chose an existing record, whose own text may be on the page."""
    is_page_stable: bool
    """False for an outcome that the user accepted later, which has shown that the page's content varies."""
    initial_lines: Container[str] = ()
    """The lines that the run saw before its first write, such as a site's announcement."""

    def find_mismatch(self, before: Page, after: Page, notices: Sequence[str]) -> str:
        """Return how the page `after`, whose marked messages are `notices`, differs from the recorded one, or ""."""
        if missing := next(self._list_missing_messages(before, after), None):
            shown = f"says {quote(self.current.messages[0], 200)} and " if self.current.messages else ""
            return f"the page {shown}does not say {quote(missing, 200)} as it did"
        new_lines = list_new_lines(before, after, with_rows=True)
        if self.recorded.messages or any(map(self._was_recorded, filter(_is_confirmation, new_lines))):
            new_lines, notices = self._remove_announcements(new_lines), self._remove_announcements(notices)
        if self.recorded.messages:
            mismatch = self._compare_statuses(after) if self.is_page_stable else ""
            return mismatch or self._find_unrecorded_text(self._list_sentences_after_message(new_lines))
        if mismatch := self._find_unrecorded_text([text for text in notices if text not in before.text]):
            return mismatch
        if not (self.is_page_stable and self.recorded.result_lines):
            return ""
        if self._echo:
            return self._compare_echo(self._echo, after) or self._compare_statuses(after)
        if self.shows_record:
            return ""
        lines = [line for line in new_lines[:MAX_MESSAGE_POSITION] if not self.matcher.mentions_input(line)]
        lines = [line for line in lines if not (self._was_recorded(line) or DATED_ENTRY.match(line))]
        is_same_page = before.headings[:1] == after.headings[:1] and (before.headings or before.url == after.url)
        has_only_messages = is_same_page and len(lines) <= MAX_MESSAGE_LINE_COUNT
        return self._find_unrecorded_text(
            [line for line in lines if _SENTENCE.fullmatch(line) or (has_only_messages and _CELL_SEPARATOR not in line)]
        )

    def shows_success(self, before: Page, after: Page) -> bool:
        """Whether a recorded message has recurred, whatever else the page says."""
        new_text = "\n".join(line for line in after.text.split("\n") if line not in before.text)
        new_words = f" {' '.join(self.wording.list_current_words(fold_text(new_text)))} "
        for message in self.recorded.messages:
            words = " ".join(self.wording.list_recorded_words(message))
            is_negated = re.search(rf"{lexicon.NEGATED_PREFIX}{re.escape(words)}", new_words)
            if words and f" {words} " in new_words and not is_negated:
                return True
        return False

    def _remove_announcements(self, texts: Sequence[str]) -> list[str]:
        """Beside the recorded confirmation, a text that preceded the run's first write is no result of the commit."""
        return [
            text for text in texts if text not in self.initial_lines or _is_negative(text) or self._was_recorded(text)
        ]

    def _find_unrecorded_text(self, texts: Sequence[str]) -> str:
        for text in texts:
            if not (_is_confirmation(text) or self._was_recorded(text)):
                return f"the page says {quote(text, 200)}, which it did not when recorded"
        return ""

    def _list_sentences_after_message(self, new_lines: list[str]) -> list[str]:
        """A page can repeat the recorded message, and then qualify it in one of the next lines."""
        for index, line in enumerate(new_lines if self.is_page_stable and not self.shows_record else []):
            if any(self.wording.is_same(message, line) for message in self.recorded.messages):
                return list(filter(_SENTENCE.fullmatch, new_lines[index + 1 : index + 1 + MAX_MESSAGE_LINE_COUNT]))
        return []

    @cached_property
    def _echo(self) -> _Echo | None:
        """The first input that the recorded result showed and the commit's page did not."""
        text_before = " ".join(line.text for line in self.recorded.context.lines)
        for pair in self.matcher.inputs:
            old_value, new_value = (" ".join(text.split()[:MAX_ECHO_WORD_COUNT]) for text in (pair.old, pair.new))
            if pair.is_field or not (pair.is_distinctive and new_value) or mentions_value(text_before, old_value):
                continue
            if lines := [line for line in self.recorded.result_lines if mentions_value(line, old_value)]:
                return _Echo(new_value, lines)
        return None

    def _compare_echo(self, echo: _Echo, after: Page) -> str:
        lines = [line for line in after.text.split("\n") if mentions_value(line, echo.value)]
        if not lines and not after.is_truncated:
            return f"the page does not show {quote(echo.value, 80)}, as it showed the recorded value"
        if lines and not any(self._is_same_echo(old, new) for old in echo.recorded_lines for new in lines):
            return f"the page says {quote(lines[0], 200)}, and not {quote(echo.recorded_lines[0], 200)} as it did"
        return ""

    def _is_same_echo(self, old_line: str, new_line: str) -> bool:
        """Whether `new_line` presents an input as `old_line` did, and not within a sentence of its own."""
        if _CELL_SEPARATOR in old_line and _CELL_SEPARATOR in new_line:
            return True
        old_words = self.wording.list_recorded_words(old_line)
        added_words = [word for word in self.wording.list_current_words(new_line) if word not in old_words]
        return len(added_words) < 2 and "".join(added_words).isascii()

    def _compare_statuses(self, after: Page) -> str:
        """Compare the status cell of the row that the commit added with that of the recorded row."""
        if self.shows_record or not (echo := self._echo):
            return ""
        old_statuses = (_get_status_cell(self.recorded.result_lines, line) for line in echo.recorded_lines)
        if not (old_status := next(filter(None, old_statuses), "")):
            return ""
        page_lines = after.text.split("\n")
        rows = [line for line in page_lines if mentions_value(line, echo.value)]
        statuses = [status for row in rows if (status := _get_status_cell(page_lines, row))]
        if statuses and not any(
            self.matcher.matches(old_status, status) or self.wording.is_same(old_status, status) for status in statuses
        ):
            return f"its row has the status {quote(statuses[0], 80)}, and not {quote(old_status, 80)}"
        return ""

    def _was_recorded(self, text: str) -> bool:
        """Whether the recorded result had `text`, apart from values."""
        words = " ".join(self.wording.list_current_words(text))
        return any(words in line for line in self._recorded_wordings)

    @cached_property
    def _recorded_wordings(self) -> list[str]:
        return [" ".join(self.wording.list_recorded_words(line)) for line in self.recorded.result_lines]

    def _list_missing_messages(self, before: Page, after: Page) -> Iterator[str]:
        """A line that was there before the commit counts only if the page has said nothing else."""
        lines = [line for line in after.text.split("\n") if not self.current.messages or line not in before.text]
        for message in self.recorded.messages:
            words = self.wording.list_recorded_words(message)
            candidates = [*self.current.messages, *(line for line in lines if words and words[0] in fold_text(line))]
            is_found = any(self._is_same_message(message, text) for text in candidates)
            if words and not is_found and (self.current.messages or not after.is_truncated):
                yield message

    def _is_same_message(self, message: str, text: str) -> bool:
        """A notice's own buttons are part of its line on the page, and not of the message."""
        return (
            self.matcher.matches(message, text) or text.startswith(f"{message} ") or self.wording.is_same(message, text)
        )


def _is_negative(text: str) -> bool:
    return bool(lexicon.ERROR_WORDS.search(text) or lexicon.NEGATION_WORDS.search(text))


def _is_confirmation(text: str) -> bool:
    return bool(lexicon.SUCCESS_WORDS.search(text)) and not _is_negative(text)


def _get_status_cell(page_lines: Sequence[str], row: str) -> str:
    """Return the cell of `row` in the status column of the nearest table header above it, or ""."""
    cells = row.split(_CELL_SEPARATOR)
    for line in reversed(page_lines[: page_lines.index(row)]) if len(cells) > 1 else ():
        headers = line.split(_CELL_SEPARATOR)
        for header, cell in zip(headers, cells, strict=True) if len(headers) == len(cells) else ():
            if lexicon.STATUS_COLUMN_LABEL.fullmatch(header):
                return cell
    return ""
