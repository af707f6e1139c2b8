"""Decides whether a text is the recorded one with this run's values in place of the recording's."""

import base64
import html
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

from surefoot.core.date_parser import find_date_patterns, format_date, parse_dates
from surefoot.core.number_parser import parse_numbers
from surefoot.routines.schema import text_patterns
from surefoot.routines.schema.text_patterns import is_common_value

MAX_SEGMENTED_LENGTH = 3000
_MIN_EMBEDDED_LENGTH = 5
"""A value of this length is also recognized inside a word, since adjacent elements join their texts."""
_SECONDS_PER_DAY = 86_400
_NUMBER = r"(?:(?<![\w.,-])[-−])?\d(?:[\d.,']*\d)?"
_DATE = rf"(?i:\d{{4}}-\d\d-\d\d|(?!\d{{1,2}}:)(?:{text_patterns.DATE.pattern}))"


@dataclass(frozen=True)
class Substitution:
    old: str
    new: str
    source: Literal["input", "identifier", "page"] = "input"
    """An `input` was typed or chosen. An `identifier` belongs to a chosen or created record."""
    is_field: bool = False
    """Whether it is a field of a loop's record, which a commit's result need not show as it shows typed text."""

    @property
    def is_distinctive(self) -> bool:
        """Whether `old` is unlikely to occur on a page by chance."""
        return bool(self.old.strip()) and not is_common_value(self.old)


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    pattern: str
    accepts: Callable[[str], bool] | None = None


@lru_cache(maxsize=4096)
def _fold_short_text(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", html.unescape(unquote(text)).casefold())
    return " ".join("".join(char for char in decomposed if not unicodedata.combining(char)).split())


def fold_text(text: str) -> str:
    """Return `text` without the differences of case, spacing, accents and escaping that sites introduce."""
    return _fold_short_text(text) if len(text) < 500 else _fold_short_text.__wrapped__(text)


def build_loose_pattern(value: str, *, whole_words: bool = True) -> str:
    """Return a pattern for the folded `value` with any punctuation between its words, as in a slug."""
    words = re.findall(r"[^\W_]+", fold_text(value))
    pattern = r"[\W_]*".join(map(re.escape, words))
    return f"(?<![a-z0-9]){pattern}(?![a-z0-9])" if pattern and whole_words else pattern


def mentions_value(text: str, value: str) -> bool:
    pattern = build_loose_pattern(value[:300])
    return bool(pattern and re.search(pattern, fold_text(text)))


class ValueMatcher:
    def __init__(self, substitutions: Iterable[Substitution], elapsed_days: int = 0) -> None:
        """`elapsed_days` is the age of the recording. A date that has moved by as much is relative to today."""
        self.substitutions = list(dict.fromkeys(substitutions))
        self.inputs = [pair for pair in self.substitutions if pair.source == "input"]
        self.elapsed_days = elapsed_days
        changed = [pair for pair in self.substitutions if pair.old != pair.new]
        self._whole_values = {(fold_text(pair.old), fold_text(pair.new)) for pair in changed}
        self._numbers = [pair for pair in changed if parse_numbers(pair.old) and parse_numbers(pair.new)]
        self._day_offsets = {elapsed_days, *(offset for pair in changed for offset in _find_day_offsets(pair))}
        self._length_changes = {abs(len(pair.new) - len(pair.old)) for pair in changed if pair.source == "input"}
        self._texts: dict[str, list[Substitution]] = {}
        for pair in sorted(changed, key=lambda pair: -len(pair.old)):
            is_number = re.fullmatch(_NUMBER, pair.old) and re.fullmatch(_NUMBER, pair.new)
            if 2 < len(pair.old) <= MAX_SEGMENTED_LENGTH and pair.old not in ("true", "false") and not is_number:
                self._texts.setdefault(fold_text(pair.old), []).append(pair)

    def extend(self, substitutions: Iterable[Substitution]) -> ValueMatcher:
        return ValueMatcher([*self.substitutions, *substitutions], self.elapsed_days)

    def matches(self, old: str, new: str, *, counts_characters: bool = False) -> bool:
        """Whether `new` is `old` with substituted values. With `counts_characters`, a number may count an input."""
        if old == new:
            return True
        old, new = fold_text(_decode_base64(old)), fold_text(_decode_base64(new))
        if old == new or (old, new) in self._whole_values:
            return True
        if max(len(old), len(new)) > MAX_SEGMENTED_LENGTH:
            for folded_old, pairs in self._texts.items():
                old = old.replace(folded_old, fold_text(pairs[0].new))
            return old == new
        text_spans, date_spans = self._find_text_spans(old), self._find_date_spans(old)
        number_spans = [
            _Span(*match.span(), _NUMBER, self._build_number_test(match[0], counts_characters))
            for match in re.finditer(_NUMBER, old)
        ]
        attempts = [[*text_spans, *date_spans, *number_spans]]
        attempts += [[*date_spans, *text_spans, *number_spans], number_spans] if date_spans else []
        return any(_matches_spans(old, new, spans) for spans in attempts)

    def find_input(self, text: str) -> Substitution | None:
        """Return the distinctive input that was the whole of the recorded `text`."""
        folded = fold_text(text)
        return next((pair for pair in self.inputs if pair.is_distinctive and fold_text(pair.old) == folded), None)

    def mentions_input(self, text: str) -> bool:
        return any(pair.is_distinctive and mentions_value(text, pair.old) for pair in self.inputs)

    def _find_text_spans(self, old: str) -> list[_Span]:
        spans = []
        for folded_old, pairs in self._texts.items():
            first_word = re.search(r"[^\W_]+", folded_old)
            if not first_word or first_word[0] not in old:
                continue
            renderings = [rf"[\W_]*?{build_loose_pattern(pair.new, whole_words=False)}[\W_]*?" for pair in pairs]
            is_short = len(folded_old) < _MIN_EMBEDDED_LENGTH or folded_old.isdecimal()
            for match in re.finditer(build_loose_pattern(folded_old, whole_words=is_short), old):
                spans.append(_Span(*match.span(), "|".join([re.escape(match[0]), *renderings])))
        return spans

    def _find_date_spans(self, old: str) -> list[_Span]:
        def build_test(old_text: str) -> Callable[[str], bool]:
            return lambda new_text: (
                new_text == old_text
                or any(
                    fold_text(format_date(day + timedelta(offset), pattern)) == new_text
                    for day in parse_dates(old_text)
                    for pattern in find_date_patterns(old_text, day)
                    for offset in self._day_offsets
                    if 1 < day.year + offset / 365 < 9990
                )
            )

        return [_Span(*match.span(), _DATE, build_test(match[0])) for match in re.finditer(_DATE, old)]

    def _build_number_test(self, old_text: str, counts_characters: bool) -> Callable[[str], bool]:
        def accepts(new_text: str) -> bool:
            readings = [(old, new) for old in parse_numbers(old_text) for new in parse_numbers(new_text)]
            return (
                new_text == old_text
                or (old_text, new_text) in self._whole_values
                or any(self._follows_number(old, new, new_text) for old, new in readings)
                or (counts_characters and any(abs(new - old) in self._length_changes for old, new in readings))
            )

        return accepts

    def _follows_number(self, old: Decimal, new: Decimal, new_text: str) -> bool:
        """Whether `old` became `new` as an input did, in proportion to it, or as the epoch time of a date."""
        if old == new:
            return True
        for pair in self._numbers:
            if re.fullmatch(r"0\d{2,}", pair.new) and new_text != pair.new:
                continue  # a code has lost its leading zeros
            for input_old in parse_numbers(pair.old):
                for input_new in parse_numbers(pair.new):
                    if (old, new) == (input_old, input_new):
                        return True
                    is_scalable = pair.source == "input" and input_old and old and input_old != input_new
                    if is_scalable and abs(old * input_new / input_old - new) <= Decimal("0.011"):
                        return True
        shifts = [(new - old) / unit for unit in (1, 1000) if old / unit > 10**8]
        offsets = [offset * _SECONDS_PER_DAY for offset in self._day_offsets if offset]
        return any(abs(shift - offset) in (0, 3600) for shift in shifts for offset in offsets)


def _decode_base64(text: str) -> str:
    """Return the text that `text` encodes, as a form's state often does, or else `text` itself."""
    if len(text) >= 16 and text.isascii() and " " not in text:
        with suppress(ValueError):
            decoded = base64.b64decode(text + "=" * (-len(text) % 4), validate=True).decode()
            return decoded if decoded.isprintable() else text
    return text


def _find_day_offsets(pair: Substitution) -> set[int]:
    """Return by how many days a date input has moved, reading both of its values in one format where possible."""
    readings = [(old, new) for old in parse_dates(pair.old) for new in parse_dates(pair.new)]
    same_format_readings = [
        (old, new) for old, new in readings if find_date_patterns(pair.old, old) & find_date_patterns(pair.new, new)
    ]
    return {(new - old).days for old, new in same_format_readings or readings}


def _matches_spans(old: str, new: str, spans: list[_Span]) -> bool:
    """Match `new` against `old`, in which each span is a placeholder. Of overlapping spans the first counts."""
    selected_spans: list[_Span] = []
    for span in spans:
        if all(span.end <= other.start or other.end <= span.start for other in selected_spans):
            selected_spans.append(span)
    pattern, position = "", 0
    selected_spans.sort(key=lambda span: span.start)
    for span in selected_spans:
        literal = old[position : span.start]
        pattern += _escape_literal(literal, around_text=not span.accepts) + (
            f"((?>{span.pattern}))" if span.accepts else f"({span.pattern})"
        )
        position = span.end
    tail = _escape_literal(old[position:], around_text=bool(selected_spans and not selected_spans[-1].accepts))
    match = re.fullmatch(pattern + tail, new) if selected_spans else None
    if not match:
        return False
    return all(
        not span.accepts or span.accepts(text) for span, text in zip(selected_spans, match.groups(), strict=True)
    )


def _escape_literal(literal: str, *, around_text: bool) -> str:
    """Punctuation beside a substituted text may have been part of it, as the "?" of "Why?" is."""
    return (
        f"(?:{re.escape(literal)})?"
        if around_text and not re.search(r"[^\W_]|[$€£¥%]", literal)
        else re.escape(literal)
    )
