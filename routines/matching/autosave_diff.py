"""Compares the content of an autosave with the recording.

What an autosave holds depends on when it fires, so it is compared with every recorded request, field by field.
"""

from collections import defaultdict
from collections.abc import Sequence

from surefoot.core import lexicon
from surefoot.core.observations import SentRequest
from surefoot.routines.matching.request_diff import remove_indexes
from surefoot.routines.matching.substitution import ValueMatcher, fold_text, mentions_value


def find_unexplained_field(
    sent: SentRequest, recorded: Sequence[SentRequest], input_texts: Sequence[str], matcher: ValueMatcher
) -> str:
    """Return the key of a field of `sent` whose value is not recorded, volatile or from `input_texts`, or "".

    `matcher` has the ids that the site gave this run in place of the recording's.
    """
    recorded_values: dict[str, set[str]] = defaultdict(set)
    for request in recorded:
        for key, values in request.fields.items():
            recorded_values[remove_indexes(key)].update(values)

    def holds_input(text: str) -> bool:
        return any(mentions_value(text, known) or fold_text(known).startswith(fold_text(text)) for known in input_texts)

    def is_explained(key: str, value: str) -> bool:
        if not value or holds_input(value) or holds_input(key):
            return True
        if value.isdecimal() and not lexicon.AMOUNT_LABEL.search(key) and _is_counter(key, sent, recorded):
            return True
        old_values = recorded_values[remove_indexes(key)]
        return any(matcher.matches(old, value) for old in old_values)

    keys = [
        key for key in sent.fields if recorded and key.startswith(("body:", "query:")) and key not in sent.volatility
    ]
    return next((key for key in keys if not all(is_explained(key, value) for value in sent.fields[key])), "")


def _is_counter(key: str, sent: SentRequest, recorded: Sequence[SentRequest]) -> bool:
    """Whether the number in field `key` grew from each recorded autosave to the next, or is the record's version."""
    requests = [request for request in recorded if request.method == sent.method and key in request.fields]
    texts = ["".join(request.fields[key]) for request in requests]
    if not texts or not all(text.isdecimal() and len(text) < 20 for text in texts):
        return False
    numbers = list(map(int, texts))
    is_increasing = len(numbers) > 1 and numbers == sorted(set(numbers))
    return is_increasing or bool(lexicon.VERSION_FIELD_NAME.search(key))
