"""Selects the messages that a page showed as the result of an action."""

import re
from urllib.parse import unquote, urlsplit

from surefoot.actions.model import Evidence
from surefoot.actions.verdict import page_errors
from surefoot.core import lexicon
from surefoot.core.records import Page

MAX_MESSAGE_COUNT = 3
DATED_ENTRY = re.compile(rf"\d{{1,2}}\w{{0,2}}\.? {lexicon.MONTH_NAME} \d{{4}}|\d{{1,4}}[-./]\d\d?[-./]\d{{2,4}}", re.I)
"""A line that begins with a date belongs to a list of recent changes."""


def list_result_messages(evidence: Evidence) -> list[str]:
    """Return the last notice that appeared, or else the few unmarked lines that did."""
    if evidence.kind in ("navigate", "tab", "hover", "scroll") or evidence.dialog:
        return []
    notices, remarks = page_errors.list_new_messages(evidence)
    if texts := [text for text in (*notices, *evidence.alerts) if any(map(str.isalpha, text))]:
        return texts[-1:]
    if not evidence.has_loaded:
        return _select_messages(remarks)
    lines = list_new_lines(evidence.page_before, evidence.page_after)
    messages = _select_messages([line for line in lines if not _is_caption_or_name(line, evidence)])
    request = evidence.document_request
    if request and request.method == "GET" and all(write.url != request.url for write in evidence.writes):
        # A script opened this page after its write, so the page's labels and status bars are not the write's result.
        return [line for line in messages if line.endswith((".", "!", "。")) or lexicon.CONFIRMATION_TEXT.search(line)]
    return messages


def _is_caption_or_name(line: str, evidence: Evidence) -> bool:
    """Whether `line` holds only the captions of controls, or the name that the page's URL gives to its record."""
    for caption in evidence.control_captions:
        line = line.replace(caption, "")
    letters = re.sub(r"[\W_]", "", line).casefold()
    return letters in re.sub(r"[\W_]", "", unquote(urlsplit(evidence.page_after.url).path)).casefold()


def list_new_lines(before: Page, after: Page, *, with_rows: bool = False) -> list[str]:
    """Return the lines of `after` that `before` lacks. Table rows are included only `with_rows`."""
    old_lines = set(before.text.split("\n"))
    return [line for line in after.text.split("\n") if line not in old_lines and (with_rows or " | " not in line)]


def list_late_messages(before: Page, after: Page) -> list[str]:
    """Return the messages that a page shows some time after an action that began on `before`."""
    return _select_messages(list_new_lines(before, after))


def _select_messages(lines: list[str]) -> list[str]:
    """Many new lines are content, and not a message. Among a few, one that reports success is enough."""
    lines = [line for line in lines if any(map(str.isalpha, line))]
    if len(lines) > MAX_MESSAGE_COUNT or any(len(line) > 200 for line in lines):
        return []
    confirmations = [line for line in lines if lexicon.CONFIRMATION_TEXT.search(line)]
    return confirmations[:1] or [line for line in lines if not DATED_ENTRY.match(line)]
