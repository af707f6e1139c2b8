"""Compares the text of the page that a commit is sent from with the baseline's: its lists, amounts and names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from surefoot.core import lexicon
from surefoot.core.observations import Observation, PageContext, TextLine, Zone
from surefoot.routines.events import Difference
from surefoot.routines.matching.substitution import Substitution, ValueMatcher, fold_text, mentions_value
from surefoot.routines.schema import text_patterns

MAX_NAME_WORD_COUNT = 4
_MAX_CANDIDATE_COUNT = 12
_MENU_SUFFIX = "/menu"
"""Ends the name of a list of bare links outside the main region. It may name the record, and no commit acts on it."""


@dataclass
class _Alignment:
    matched: list[tuple[TextLine, TextLine]] = field(default_factory=list)
    replaced: list[tuple[TextLine, TextLine]] = field(default_factory=list)
    removed: list[TextLine] = field(default_factory=list)
    added: list[TextLine] = field(default_factory=list)


class TextComparison:
    def __init__(self, recorded: Observation, new: PageContext, matcher: ValueMatcher, *, shows_record: bool) -> None:
        """`shows_record` says that parameters chose the record on the page, so its other text is expected to differ."""
        old = recorded.context
        self._old, self._new, self._matcher, self._shows_record = old, new, matcher, shows_record
        self._alignment = _align_lines(old.lines, new.lines, matcher)
        is_about_one_record = old.in_row or (old.in_dialog and shows_record)
        self._is_review_page = not is_about_one_record and not any(state.edited for state in old.fields)
        pairs = [*self._alignment.matched, *self._alignment.replaced]
        named = [pair for pair in pairs if matcher.mentions_input(pair[0].text)]
        lost = [line for line in self._alignment.removed if matcher.mentions_input(line.text)]
        self._input_lists = {line.list_name for line in (*lost, *(line for pair in named for line in pair))} - {""}
        self._input_lists -= {name for name in self._input_lists if name.endswith(_MENU_SUFFIX)}
        self._input_lists -= _find_history_lists(recorded) if shows_record else set()
        self._subject_lists = self._input_lists | _find_summary_lists(recorded, matcher)

    def list_differences(self) -> Iterator[Difference]:
        yield from self._find_missing_inputs()
        for old, new in self._alignment.replaced:
            if self._is_subject_item(new) or self._is_subject_item(old):
                yield self._build_list_difference(old, new)
            elif (not new.list_name or new.zone == "banner") and self._is_significant_change(old, new):
                yield _build_line_difference(old, new, self._find_label(old))
        old_text = _remove_separators(" ".join(line.text for line in self._old.lines))
        for line in self._alignment.added:
            if self._is_subject_item(line):
                yield self._build_list_difference(None, line)
            elif self._is_significant_addition(line) and _remove_separators(line.text) not in old_text:
                yield _build_line_difference(None, line)
        yield from (
            self._build_list_difference(line, None) for line in self._alignment.removed if self._is_subject_item(line)
        )

    def list_substitutions(self) -> Iterator[Substitution]:
        """Yield how the numbers and names in the replaced lines have changed."""
        for old, new in self._alignment.replaced:
            if old.zone == "banner" or (old.list_name and not self._is_subject_item(old)):
                continue
            old_numbers, new_numbers = (re.findall(r"\d[\d.,]*\d|\d", line.text) for line in (old, new))
            if len(old_numbers) == len(new_numbers):
                yield from (Substitution(*pair, "page") for pair in zip(old_numbers, new_numbers, strict=True))
            _, old_words, new_words = _split_common_words(old.text, new.text)
            yield Substitution(" ".join(old_words), " ".join(new_words), "page")

    def _find_missing_inputs(self) -> Iterator[Difference]:
        """The page must name this run's record wherever it named the recording's."""
        old_lines = [line for line in self._old.lines if line.zone != "banner" and not (line.list_name or line.notice)]
        typed_here = {state.value for state in self._old.fields if state.edited}
        for old_value in dict.fromkeys(pair.old for pair in self._matcher.inputs if pair.is_distinctive):
            new_values = [pair.new for pair in self._matcher.inputs if pair.old == old_value]
            naming = [line for line in old_lines if mentions_value(line.text, old_value)]
            if not naming or old_value in typed_here or not any(map(str.isalnum, "".join(new_values))):
                continue
            current = [line for line in self._new.lines if any(mentions_value(line.text, new) for new in new_values)]
            if len(current) < len(naming):
                explained = [old for old, new in self._alignment.matched if new.text != old.text]
                if line := next((line for line in naming if line not in explained), None):
                    shown = next((new.text for old, new in self._alignment.replaced if old is line), None)
                    is_kept = any(old is line for old, _ in self._alignment.matched)
                    label = f"text that should name {new_values[0]}"
                    new_text = line.text if is_kept else shown
                    yield Difference(key=f"record:{label}", label=label, old=line.text, new=new_text, can_vary=False)

    def _find_label(self, line: TextLine) -> str:
        """Return the recorded line above `line`, which identifies it if it shares no word with its replacement."""
        index = self._old.lines.index(line)
        return self._old.lines[index - 1].text if index else ""

    def _is_subject_item(self, line: TextLine) -> bool:
        """Whether `line` is in a list that the commit acts on, as opposed to one that it merely adds to."""
        if line.list_name in self._subject_lists:
            return True
        return bool(line.list_name) and (line.zone == "scope" or (line.zone == "main" and self._is_review_page))

    def _is_significant_addition(self, line: TextLine) -> bool:
        if line.list_name or line.zone == "banner":
            return False
        is_sentence = len(line.text.split()) > MAX_NAME_WORD_COUNT
        is_echo = any(mentions_value(line.text, pair.new) for pair in self._matcher.inputs if pair.is_distinctive)
        return _is_amount(line) or (line.zone == "scope" and is_sentence and not is_echo)

    def _is_size_of_upload(self, old: str, new: str) -> bool:
        if not any(pair.old != pair.new and text_patterns.FILE_NAME.search(pair.new) for pair in self._matcher.inputs):
            return False
        return self._matcher.matches(text_patterns.FILE_SIZE.sub("", old), text_patterns.FILE_SIZE.sub("", new))

    def _is_significant_change(self, old: TextLine, new: TextLine) -> bool:
        if self._is_size_of_upload(old.text, new.text):
            return False
        if _is_amount(old) or _is_amount(new):
            return not new.list_name
        has_only_paged = text_patterns.remove_list_position(old.text) == text_patterns.remove_list_position(new.text)
        if new.notice or (has_only_paged and self._shows_record):
            return False
        if new.zone == "banner":
            old_tenants, new_tenants = (lexicon.NUMBERED_TENANT_TEXT.findall(line.text) for line in (old, new))
            is_feed_item = new.list_name and len(old.text.split()) > MAX_NAME_WORD_COUNT
            if old_tenants != new_tenants or is_feed_item:
                return not is_feed_item
        common_words, old_words, new_words = _split_common_words(_mask_times(old.text), _mask_times(new.text))
        if _get_shape(old.text) == _get_shape(new.text):
            describes_commit = new.precedes_target and _list_numbers(old.text) != _list_numbers(new.text)
            is_relevant = describes_commit or self._matcher.mentions_input(old.text)
            return new.zone == "scope" or (new.zone == "main" and is_relevant)
        if new.zone == "scope" or (new.zone == "main" and self._matcher.mentions_input(old.text)):
            return True
        if new.zone == "main" and new.precedes_target and not self._shows_record:
            return True
        if not old_words or not new_words or max(len(old_words), len(new_words)) > MAX_NAME_WORD_COUNT:
            return False
        is_name = old_words[0][0].isupper() and new_words[0][0].isupper() and bool(common_words)
        return new.zone != "main" or (is_name and not self._shows_record)

    def _build_list_difference(self, old: TextLine | None, new: TextLine | None) -> Difference:
        line = new or old
        assert line
        kind = "items" if line.list_name in self._input_lists else "list"
        return Difference(
            key=f"{kind}:{'' if self._shows_record else line.list_name}",
            label="list item",
            old=old.text if old else None,
            new=new.text if new else None,
            is_amount=_is_amount(line),
        )


def _find_summary_lists(recorded: Observation, matcher: ValueMatcher) -> set[str]:
    """Return the names of the lists outside the form that say what the commit is for, as a cart does.

    Such a list has amounts, is above the form, or is titled as a cart. A log, to which the recorded commit added an
    item, is none.
    """
    context = recorded.context
    if context.in_row or context.in_dialog:
        return set()
    text_before = _remove_separators("".join(line.text for line in context.lines))
    has_new_item = any(
        matcher.mentions_input(text) and _remove_separators(text) not in text_before
        for text in recorded.result_lines
        if text not in recorded.messages
    )
    names = {
        line.list_name
        for line in context.lines
        if _is_amount(line)
        or (line.precedes_target and line.zone == "main")
        or lexicon.CART_LABEL.search(line.list_name)
    }
    return names - {""} - (_find_retained_lists(recorded) if has_new_item else set())


def _find_history_lists(recorded: Observation) -> set[str]:
    """Return the names of the lists below the form that the recorded commit left in place."""
    lines = recorded.context.lines
    above = {line.list_name for line in lines if line.precedes_target or line.zone != "main"}
    return _find_retained_lists(recorded) - above


def _find_retained_lists(recorded: Observation) -> set[str]:
    result_text = _remove_separators("".join(recorded.result_lines))
    return {line.list_name for line in recorded.context.lines if _remove_separators(line.text) in result_text}


def compare_amount_lines(
    old_texts: Sequence[str], new_texts: Sequence[str], matcher: ValueMatcher, *, zone: Zone
) -> Iterator[Difference]:
    """Yield the changed numbers in text that preceded the commit's page: a quote, or the message of a dialog."""
    old_lines, new_lines = ([TextLine(text=text, zone=zone) for text in texts] for texts in (old_texts, new_texts))
    for old, new in _align_lines(old_lines, new_lines, matcher).replaced:
        if _list_numbers(old.text) != _list_numbers(new.text):
            yield _build_line_difference(old, new)


def has_amount(context: PageContext) -> bool:
    return any(_is_amount(line) for line in context.lines if line.zone != "banner")


def _list_numbers(text: str) -> list[str]:
    """Return the numbers in `text` that are not part of a date or a time."""
    return re.findall(r"\d+", text_patterns.DATE.sub("", _mask_times(text)))


def _align_lines(old_lines: Sequence[TextLine], new_lines: Sequence[TextLine], matcher: ValueMatcher) -> _Alignment:
    """Match equal lines wherever they are, then substituted ones. The rest replace each other within a gap."""
    alignment, partners = _Alignment(), dict[int, int]()
    by_text = defaultdict(list)
    for index, line in enumerate(new_lines):
        by_text[_mask_times(line.text)].append(index)
    for index, line in enumerate(old_lines):
        if by_text[_mask_times(line.text)]:
            partners[index] = by_text[_mask_times(line.text)].pop(0)
    free = sorted(index for indexes in by_text.values() for index in indexes)

    def find_expected_index(old_index: int) -> int:
        return next((partners[index] + 1 for index in range(old_index - 1, -1, -1) if index in partners), 0)

    def list_candidates(old_index: int) -> list[int]:
        expected_index = find_expected_index(old_index)
        return sorted(free, key=lambda index: abs(index - expected_index))[:_MAX_CANDIDATE_COUNT]

    for index, line in enumerate(old_lines):
        for candidate in () if index in partners else list_candidates(index):
            texts = (_mask_times(line.text), _mask_times(new_lines[candidate].text))
            if matcher.matches(*texts, counts_characters=not _is_amount(line)):
                partners[index] = candidate
                free.remove(candidate)
                break
    for index, partner in partners.items():  # a line that still shows the recording's value is the leftover
        line = old_lines[index]
        if free and line.text == new_lines[partner].text and matcher.mentions_input(line.text):
            others = list_candidates(index)
            renewed = next((other for other in others if matcher.matches(line.text, new_lines[other].text)), None)
            if renewed is not None:
                free[free.index(renewed)], partners[index] = partner, renewed
    alignment.matched = [(old_lines[index], new_lines[partner]) for index, partner in partners.items()]
    for index, line in enumerate(old_lines):
        if index in partners:
            continue
        candidates = [other for other in list_candidates(index) if new_lines[other].zone == line.zone]
        expected_index = find_expected_index(index)
        same_shape = [other for other in candidates if _get_shape(new_lines[other].text) == _get_shape(line.text)]
        related = [other for other in candidates[:3] if _split_common_words(line.text, new_lines[other].text)[0]]
        in_place = [other for other in candidates if other == expected_index]
        if (partner_index := next(iter([*same_shape, *related, *in_place]), None)) is None:
            alignment.removed.append(line)
            continue
        partners[index] = partner_index
        free.remove(partner_index)
        alignment.replaced.append((line, new_lines[partner_index]))
    alignment.added = [new_lines[index] for index in free]
    return alignment


def _split_common_words(old: str, new: str) -> tuple[list[str], list[str], list[str]]:
    """Return the words that both texts begin and end with, and the remaining words of each."""
    old_words, new_words, common = old.split(), new.split(), []
    for end in (0, -1):
        while old_words and new_words and _get_shape(old_words[end]) == _get_shape(new_words[end]):
            common.append(old_words.pop(end))
            new_words.pop(end)
    return [word for word in common if any(map(str.isalpha, word))], old_words, new_words


def build_line_key(old: TextLine | None, new: TextLine, label: str = "") -> str:
    """Return a key that stays the same whatever value the line shows. `label` serves if no word of it stays."""
    common_words = _split_common_words(old.text, new.text)[0] if old else _get_shape(new.text).split()
    key_words = (common_words or label.split())[:2]
    return f"{'header' if new.zone == 'banner' else 'text'}:{new.zone}:{_get_shape(' '.join(key_words))}"


def _build_line_difference(old: TextLine | None, new: TextLine, label: str = "") -> Difference:
    is_amount = _is_amount(new) or bool(old and _is_amount(old))
    return Difference(
        key=build_line_key(old, new, label if not is_amount else ""),
        label="amount" if is_amount else "page header" if new.zone == "banner" else "text",
        old=old.text if old else None,
        new=new.text,
        is_amount=is_amount,
    )


def _is_amount(line: TextLine) -> bool:
    text = text_patterns.DATE.sub("", line.text)
    is_labelled = len(text) < 60 and lexicon.AMOUNT_LABEL.search(text) and re.search(r"\d", text)
    return bool(lexicon.AMOUNT_TEXT.search(text) or (is_labelled and line.zone != "banner"))


def _mask_times(text: str) -> str:
    return lexicon.RELATIVE_TIME.sub("…", text)


def _get_shape(text: str) -> str:
    """Return `text` without its numbers, dates and plural endings."""
    return re.sub(r"[\w-]*\d[\w.,-]*|s\b", "", fold_text(text_patterns.DATE.sub("0", _mask_times(text))))


def _remove_separators(text: str) -> str:
    return "".join(text.replace("|", "").split())
