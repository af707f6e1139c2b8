"""Makes the steps optional that only dismiss a panel which the page opened by itself, such as a welcome tour."""

from collections.abc import Sequence

from surefoot.core import lexicon
from surefoot.core.records import Effect, JournalEntry, Page
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Step


def mark_one_time_panels(steps: Sequence[Step], entries: Sequence[JournalEntry]) -> list[Step]:
    """Return `steps`, which were built from `entries`, with the clicks in each such panel optional."""
    marked = list(steps)
    for end in range(1, len(steps) - 1):
        if not (_is_plain_click(steps[end]) and _closes_panel(entries[end])):
            continue
        start = end
        while (
            _is_in_dialog(steps[end])
            and start > 1
            and _is_plain_click(steps[start - 1])
            and _is_in_dialog(steps[start - 1])
        ):
            start -= 1
        if _has_opened_by_itself(entries[start - 1], entries[end]):
            opener = marked[start - 1]
            marked[start - 1] = opener.copy_with(effect=opener.effect.model_copy(update={"opened_dialog": None}))
            marked[start : end + 1] = [step.copy_with(is_optional=True) for step in steps[start : end + 1]]
    return marked


def _is_plain_click(step: Step) -> bool:
    """Whether `step` is a click on a fixed control that changes nothing outside the page."""
    is_local = step.effect.model_copy(update={"is_delayed": False, "opened_dialog": None}) == Effect()
    is_fixed = step.target and not (step.target.row or step.target.field_kind or step.list_variable_names())
    return bool(step.action == "click" and is_fixed and is_local and not (step.writes or commit_rules.is_commit(step)))


def _is_in_dialog(step: Step) -> bool:
    return bool(step.target and step.target.dialog is not None)


def _closes_panel(entry: JournalEntry) -> bool:
    before, after = entry.page_before, entry.page_after
    if entry.target and entry.target.dialog is not None:
        return _count_dialogs(after) < _count_dialogs(before)
    return _has_dismiss_label(entry) and set(after.text.split("\n")) < set(before.text.split("\n"))


def _count_dialogs(page: Page) -> int:
    return sum(region.startswith(("dialog", "alertdialog")) for region in page.regions)


def _has_dismiss_label(entry: JournalEntry) -> bool:
    return bool(entry.target and lexicon.DISMISS_LABEL.fullmatch(entry.target.label))


def _has_opened_by_itself(previous: JournalEntry, closing: JournalEntry) -> bool:
    """Whether the panel came with a page. A click that changes the URL may also open a dialog that the task needs."""
    if previous.action == "navigate":
        return True
    was_present = bool(
        closing.target and closing.target.dialog is None and closing.target.name in previous.page_before.text
    )
    return _has_dismiss_label(closing) and bool(
        previous.effect.destination_url or (was_present and not previous.writes)
    )
