"""Joins the pages of a list. A row that recurs on a later page is either an overlap or a second, equal record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from surefoot.browser.list_protocol import RowData
from surefoot.core.date_parser import parse_dates
from surefoot.routines.storage.list_files import ListRecord


@dataclass(frozen=True, slots=True)
class _Row:
    record: ListRecord
    signature: int
    key: str


class PageMerger:
    def __init__(self, field_names: Sequence[str]) -> None:
        self._field_names = field_names
        self._rows: list[_Row] = []
        self._signatures: set[int] = set()
        self._repeated_indexes: set[int] = set()
        """The rows that equal one of an earlier page, and that may be that same record."""
        self._overlap_indexes: set[int] = set()
        """Those of them in a run of distinct rows, which no coincidence explains."""
        self._has_equal_rows = False
        """Whether a single page has shown two equal rows."""

    @property
    def distinct_count(self) -> int:
        """The number of records if every repeated row is an overlap."""
        return len(self._rows) - len(self._repeated_indexes)

    def add_rows(self, rows: Sequence[RowData], url: str, page_number: int, *, may_overlap: bool) -> list[ListRecord]:
        """Add `rows`, and return their records. Without `may_overlap`, they are known to be new elements."""
        added = [
            _Row(
                ListRecord(dict(zip(self._field_names, row["values"], strict=True)), row["links"], url, page_number),
                hash((row["text"], row["key"], *row["values"], *(link.partition("?")[0] for link in row["links"]),
                      *(link for link in row["links"] if "page" not in link.partition("?")[2]))),
                row["key"],
            )
            for row in rows
        ]  # fmt: skip
        signatures, start = [row.signature for row in added], len(self._rows)
        overlap_length = self._measure_overlap(signatures) if may_overlap else 0
        for index, row in enumerate(added):
            has_identifier = row.key or row.record.links
            if index < overlap_length or (may_overlap and has_identifier and row.signature in self._signatures):
                self._repeated_indexes.add(start + index)
        if len(set(signatures[:overlap_length])) > 1:
            self._overlap_indexes.update(range(start, start + overlap_length))
        self._has_equal_rows |= len(set(signatures)) < len(signatures)
        self._signatures.update(signatures)
        self._rows += added
        return [row.record for row in added]

    def list_records(self, totals: Sequence[int] = ()) -> list[ListRecord]:
        """Return the records. A stated total decides about the repeated rows, and otherwise the data does."""
        options = [self._repeated_indexes, self._overlap_indexes, set()]
        excluded = next((indexes for indexes in options if len(self._rows) - len(indexes) in totals), None)
        if excluded is None:
            excluded = self._repeated_indexes if self._are_rows_unique() else self._overlap_indexes
        return [row.record for index, row in enumerate(self._rows) if index not in excluded]

    def _measure_overlap(self, signatures: list[int]) -> int:
        """Return the length of the longest run that ends the earlier rows and starts `signatures`."""
        if not signatures or signatures[0] not in self._signatures:
            return 0
        tail = [row.signature for row in self._rows[-len(signatures) :]]
        starts = (start for start, signature in enumerate(tail) if signature == signatures[0])
        return next((len(tail) - start for start in starts if tail[start:] == signatures[: len(tail) - start]), 0)

    def _are_rows_unique(self) -> bool:
        """Whether an id, a link or a column that is neither a date nor an amount distinguishes all other rows."""
        if not self._repeated_indexes:
            return True
        rows = [row for index, row in enumerate(self._rows) if index not in self._repeated_indexes]
        columns = [[row.key for row in rows], [" ".join(row.record.links) for row in rows]]
        for name in self._field_names:
            values = [row.record.fields[name] for row in rows]
            if not all(parse_dates(value) or re.search(r"[.,]\d\d\b|[$€£¥]", value) for value in islice(values, 5)):
                columns.append(values)
        return not self._has_equal_rows and any(len(set(values)) == len(values) for values in columns)
