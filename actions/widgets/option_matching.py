"""Decides which option a label names, and whether a widget shows a selection. Part of a label never names an option."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from surefoot.actions.widgets import moments
from surefoot.browser.widget_protocol import OptionState
from surefoot.core.text import collapse_whitespace

_PATH_SEPARATOR = re.compile(r"\s*[/>›→»]\s*")
_MIN_INDENT = 4
_NUMBER = re.compile(r"\d+(?:\.5)?")
_HIDDEN_COUNT = re.compile(r"\(?\+ ?(\d+)( \w+)?\W*")
"""The chip that stands for those which do not fit, such as "+2"."""


def normalize_label(label: str) -> str:
    return collapse_whitespace(unicodedata.normalize("NFKC", label)).casefold()


def split_path(label: str) -> list[str]:
    """Return the levels of a label such as "Europe / Norway / Oslo"."""
    return [level for level in _PATH_SEPARATOR.split(label.strip()) if level]


def find_options(options: Sequence[OptionState], label: str) -> list[OptionState]:
    """Return the options that `label` names, by the strictest rule that names any."""
    normalized, path = normalize_label(label), split_path(normalize_label(label))
    requested_moments = moments.parse_moments(label)
    tests: list[Callable[[OptionState], object]] = [
        lambda option: option["label"] == label,
        lambda option: normalize_label(option["label"]) == normalized,
        lambda option: normalized in map(normalize_label, option["aliases"]),
        lambda option: path and _split_spaced_path(normalize_label(option["label"]))[-len(path) :] == path,
        lambda option: requested_moments and moments.shows_moments([option["label"]], requested_moments, exact=True),
    ]
    return next(filter(None, (list(filter(test, options)) for test in tests)), [])


def find_rating(options: Sequence[OptionState], label: str) -> list[OptionState]:
    """Return the option such as "4 of 5" that the number `label` names, if the options differ only in numbers."""
    numbers = [_NUMBER.findall(option["label"]) for option in options]
    wordings = {
        re.sub(r"s\b", "", _NUMBER.sub("#", option["label"].lower()))
        for option in options
        if _NUMBER.search(option["label"])
    }
    if len(wordings) != 1:
        return []
    columns = zip(*filter(None, numbers), strict=False)
    index = next((index for index, column in enumerate(columns) if len(set(column)) > 1), 0)
    return [option for option, found in zip(options, numbers, strict=True) if found[index:][:1] == [label.strip()]]


def list_ancestors(options: Sequence[OptionState], option: OptionState, opened_ids: Sequence[int]) -> list[OptionState]:
    """Return the options above `option` in its tree or cascade, outermost first.

    `opened_ids` are the options that were clicked to expand them, in order. A cascade may not mark the open one.
    """
    earlier = [other for other in options[: options.index(option)] if other["indent"] < option["indent"] - _MIN_INDENT]
    level = [
        other
        for other in earlier
        if other["list_id"] == earlier[-1]["list_id"] and abs(other["indent"] - earlier[-1]["indent"]) <= _MIN_INDENT
    ]
    expanded = [other for other in level if other["is_expanded"]]
    opened = [other for option_id in opened_ids for other in level if other["id"] == option_id]
    if not (parents := expanded or opened):
        return []
    return [*list_ancestors(options, parents[-1], opened_ids), parents[-1]]


def is_ambiguous(matches: Sequence[OptionState]) -> bool:
    """Whether `matches` are different options, and not one that a list repeats under "Recent"."""
    return len({option["value"] or option["id"] for option in matches}) > 1


def shows_label(value: str, names: Collection[str]) -> bool:
    """Return whether the displayed `value` is one of `names`. Either may be a path that ends in the other."""
    shown_path = _split_spaced_path(normalize_label(value))
    for name in map(normalize_label, names):
        path = _split_spaced_path(name)
        length = min(len(path), len(shown_path))
        if split_path(name) == split_path(normalize_label(value)) or path[-length:] == shown_path[-length:]:
            return True
    return False


def mentions_label(value: str, names: Collection[str], known_labels: Collection[str]) -> bool:
    """Return whether `value`, such as "Ships from York", has one of `names` and no longer option that contains it."""
    text = normalize_label(value)
    own_names = set(map(normalize_label, names))
    other_labels = set(map(normalize_label, known_labels)) - own_names
    return any(
        re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
        and not any(name in other and other in text for other in other_labels)
        for name in own_names
    )


def split_values(values: Sequence[str], known_labels: Collection[str]) -> tuple[list[str], int]:
    """Return the labels that `values` show, with a comma-separated list split, and the number that are left out."""
    labels: list[str] = []
    hidden_count = 0
    for value in values:
        if value not in known_labels and (match := _HIDDEN_COUNT.fullmatch(value)):
            hidden_count += int(match[1])
        elif value not in known_labels and any(part in known_labels for part in re.split(r"[,;] ?", value)):
            labels += re.split(r"[,;] ?", value)
        else:
            labels.append(value)
    return labels, hidden_count


def _split_spaced_path(label: str) -> list[str]:
    """Only a separator between spaces surely divides levels: "N/A" does not end in "A"."""
    return re.split(r" [/>›→»] ", label)
