"""Chooses what identifies the records of a list: a link, a unique column, or else all of their fields."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlsplit

from surefoot.core import lexicon
from surefoot.core.date_parser import parse_dates
from surefoot.core.urls import is_session_key
from surefoot.routines.storage.list_files import ListRecord

_LINK_PREFIX = "{link}"
"""Starts the name of a part of a link. No field's name has braces."""
type Identity = tuple[str, ...]


def select_identity_names(records: Sequence[ListRecord]) -> list[str]:
    """Return the names of the link parts or fields whose values identify each of `records`."""
    if not records:
        return []
    for name in [*_iterate_link_part_names(records), *_list_label_candidates(records)]:
        values = {_get_value(record, name) for record in records}
        if len(values) == len(records) and "" not in values:
            return [name]
    names = [name for name in records[0].fields if not _is_row_number(records, name)]
    return names or list(records[0].fields)


def select_label_names(records: Sequence[ListRecord]) -> list[str]:
    """Return the fields that name a record to a user: a unique one, or else the first few."""
    candidates = _list_label_candidates(records) if records else []
    unique = (name for name in candidates if len({record.fields[name] for record in records} - {""}) == len(records))
    return [name] if (name := next(unique, None)) else list(records[0].fields)[:3] if records else []


def get_identity(record: ListRecord, names: Sequence[str]) -> Identity:
    return tuple(_get_value(record, name) for name in names)


def count_later_duplicates(identities: Sequence[Identity]) -> list[int]:
    """Return for each identity how many equal ones follow it. That count survives the removal of finished records."""
    remaining_counts, counts = Counter(identities), []
    for identity in identities:
        remaining_counts[identity] -= 1
        counts.append(remaining_counts[identity])
    return counts


def compute_record_key(identity: Identity, later_duplicate_count: int) -> str:
    return hashlib.sha256(json.dumps([identity, later_duplicate_count]).encode()).hexdigest()[:15]


def _list_label_candidates(records: Sequence[ListRecord]) -> list[str]:
    """A date or an amount that is unique by chance may change, and a row number is a position."""

    def is_quantity(name: str) -> bool:
        text = records[0].fields[name]
        return bool(lexicon.AMOUNT_TEXT.fullmatch(text) or lexicon.RELATIVE_TIME.search(text) or parse_dates(text))

    return [name for name in records[0].fields if not (_is_row_number(records, name) or is_quantity(name))]


def _is_row_number(records: Sequence[ListRecord], name: str) -> bool:
    return all(record.fields[name].strip("#. ") == str(number) for number, record in enumerate(records, 1))


def _iterate_link_part_names(records: Sequence[ListRecord]) -> Iterator[str]:
    """A link's other parameters may carry the list's page or filter, so one part of it has to be unique by itself.

    With a single record every part is unique, so its whole link counts.
    """
    for index, link in enumerate(records[0].links):
        if len(records) == 1:
            yield f"{_LINK_PREFIX}{index}"
        yield f"{_LINK_PREFIX}{index} path"
        yield from (
            f"{_LINK_PREFIX}{index} ?{key}" for key, _ in parse_qsl(urlsplit(link).query) if not is_session_key(key)
        )


def _get_value(record: ListRecord, name: str) -> str:
    if not name.startswith(_LINK_PREFIX):
        return record.fields.get(name, "")
    index, _, part = name.removeprefix(_LINK_PREFIX).partition(" ")
    if int(index) >= len(record.links):
        return ""
    url = urlsplit(record.links[int(index)])
    query = {f"?{key}": value for key, value in parse_qsl(url.query) if not is_session_key(key)}
    path = f"{url.path}#{url.fragment}"
    return path if part == "path" else query.get(part, "") if part else f"{path}{sorted(query.items())}"
