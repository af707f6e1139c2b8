"""Finds the parts of a recording's URLs that differ with the record, although they do not look like ids."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import unquote_plus

from surefoot.core import templates
from surefoot.core.records import JournalEntry
from surefoot.routines.schema import url_patterns

_NUMBERED_KEY = re.compile(r"([A-Za-z][A-Za-z_-]*)(\d+)")


def find_numbered_keys(entries: Sequence[JournalEntry], chosen_indexes: Collection[int]) -> dict[str, int]:
    """Return the path segments, such as `issue7`, of the records that `entries` created or chose, with that index.

    A parameter chose the elements at `chosen_indexes`. A stem that an earlier page had, as in `step1`, is no key.
    """
    indexes_by_key, earlier_stems = dict[str, int](), set[str]()
    for index, entry in enumerate(entries):
        earlier_stems.update(match[1] for match in _match_keys([entry.page_before.url]))
        urls = [entry.effect.destination_url or ""] if index in chosen_indexes or entry.writes else []
        urls += [write.url for write in entry.writes if index in chosen_indexes]
        for match in _match_keys(urls):
            if match[1] not in earlier_stems:
                indexes_by_key.setdefault(match[0], index)
    return indexes_by_key


def list_url_messages(entry: JournalEntry) -> set[str]:
    """Return the sentences that a write's response put in the query of its destination, such as "Issue 7 created"."""
    pairs = url_patterns.split_url(entry.effect.destination_url or "")[2] if entry.writes else []
    earlier_pairs = url_patterns.split_url(entry.page_before.url)[2]
    return {text for pair in pairs if pair not in earlier_pairs and " " in (text := unquote_plus(pair[1]))}


def generalize_key_number(template: str, key: str) -> str:
    """Return `template` with a wildcard for the number of `key`, where that follows its stem as in "Issue 7"."""
    stem, number = re.split(r"(?=\d)", key, maxsplit=1)
    pattern = re.compile(rf"(?<!\w)({re.escape(stem)} ?){number}(?!\w)", re.I)
    return templates.map_literals(
        template, lambda text: pattern.sub(lambda match: match[1] + templates.WILDCARD, templates.escape(text))
    )


def _match_keys(urls: Sequence[str]) -> list[re.Match[str]]:
    segments = (segment for url in urls for segment in url_patterns.split_url(url)[1])
    return list(filter(None, map(_NUMBERED_KEY.fullmatch, segments)))
