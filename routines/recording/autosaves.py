"""Finds the writes of a recording that only save a draft or the page's state.

Which action such a write lands on depends on timing, so a replay ties it to no step.
"""

from collections import defaultdict
from collections.abc import Sequence

from surefoot.actions.writes.action_context import Signature, get_signature
from surefoot.core import templates
from surefoot.core.records import JournalEntry, Write
from surefoot.routines.matching.request_diff import carries_input
from surefoot.routines.schema.text_patterns import is_common_value

type _Occurrence = tuple[int, Write]
"""A write, after the index of its entry."""


def find_autosave_signatures(entries: Sequence[JournalEntry]) -> set[Signature]:
    """Return the signatures of the writes that are incidental, and whose input another, final write sends too."""
    occurrences: dict[Signature, list[_Occurrence]] = defaultdict(list)
    for index, entry in enumerate(entries):
        for write in entry.writes:
            if write.method != "GET" and not write.is_poll:
                occurrences[get_signature(write)].append((index, write))
    incidental = {signature for signature, group in occurrences.items() if _is_incidental(entries, group)}
    others = [item for signature, group in occurrences.items() if signature not in incidental for item in group]

    def is_superseded(group: list[_Occurrence]) -> bool:
        final_writes = [(index, write) for index, write in others if index >= group[-1][0]]
        return bool(final_writes) and _find_carried(entries, group) <= _find_carried(entries, final_writes)

    return {signature for signature in incidental if is_superseded(occurrences[signature])}


def _is_incidental(entries: Sequence[JournalEntry], group: list[_Occurrence]) -> bool:
    """Whether the write is debounced, or overwrites one resource after the use of different controls.

    One that a checkbox or a dropdown sent at once may be the only record of that choice.
    """
    senders = [entries[index] for index, write in group if not write.is_debounced]
    if any(entry.target and entry.target.field_kind in ("check", "choice", "select", "list") for entry in senders):
        return False
    controls = {(entry.action, entry.target and entry.target.name) for entry in senders}
    return len(senders) < len(group) or (group[0][1].method in ("PUT", "PATCH") and len(controls) > 1)


def _find_carried(entries: Sequence[JournalEntry], group: list[_Occurrence]) -> set[str]:
    """Return the texts that `entries` typed, and that one of the writes in `group` carries."""
    typed_texts = {templates.render_text(entry.value or "") for entry in entries if entry.action in ("fill", "type")}
    requests = [
        sent
        for index, write in group
        if (observation := entries[index].observation)
        for sent in observation.requests
        if (sent.method, sent.url) == (write.method, write.url)
    ]
    return {
        text
        for text in typed_texts
        if not is_common_value(text) and any(carries_input(sent, text) for sent in requests)
    }
