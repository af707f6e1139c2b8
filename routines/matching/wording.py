"""Compares two texts by the site's own words, without the values that one run or another put into them."""

import re

from surefoot.core import lexicon
from surefoot.core.observations import Observation
from surefoot.routines.matching.substitution import ValueMatcher, build_loose_pattern, fold_text
from surefoot.routines.schema import text_patterns

_STEM_LENGTH = 5
"""The words after a number are compared by this many letters, since many languages inflect them by that number."""
_COUNTED_WORDS = re.compile(r"(?<=\d )[^\W\d_]+(?: [^\W\d_]+)?")
_REFERENCE_CODE = re.compile(r"(?<=[a-z:#] )[A-Z]{5,}\b")
_VALUE_TEXT = re.compile(r"[\"“„«「][^\"”“»」]*[\"”“»」]|\S+@\S+|https?://\S+")
_WORD_OR_ZERO = re.compile(r"(?<![\w.,:-])0(?![\w:-]|[.,]\d| ?m?s\b)|(?<![\w-])[^\W\d_]+(?![\w-])")


class Wording:
    def __init__(self, recorded: Observation, current: Observation, matcher: ValueMatcher) -> None:
        self._recorded, self._current = recorded, current
        self._substitutions = [pair for pair in matcher.substitutions if pair.is_distinctive]

    def list_recorded_words(self, text: str) -> list[str]:
        return _list_words(text, self._recorded, [pair.old for pair in self._substitutions])

    def list_current_words(self, text: str) -> list[str]:
        return _list_words(text, self._current, [pair.new for pair in self._substitutions])

    def is_same(self, recorded_text: str, current_text: str) -> bool:
        if self.list_recorded_words(recorded_text) == self.list_current_words(current_text):
            return True
        recorded_stems, current_stems = (
            _COUNTED_WORDS.sub(_stem_words, text) for text in (recorded_text, current_text)
        )
        return self.list_recorded_words(recorded_stems) == self.list_current_words(current_stems)


def _stem_words(words: re.Match[str]) -> str:
    return " ".join(word[:_STEM_LENGTH] for word in words[0].split())


def _list_words(text: str, observation: Observation, values: list[str]) -> list[str]:
    """Return the words of `text` without `values`, dates, numbers other than 0, and the names in `observation`."""
    page_text = " ".join(line.text for line in observation.context.lines)
    page_text += " ".join(field.value for field in observation.context.fields)
    names = set(re.findall(r"(?<=\s)[A-ZÀ-Þ][^\W\d]+|^[A-ZÀ-Þ][^\W\d]+(?= [A-ZÀ-Þ])", text))
    values += [name for name in names if re.search(rf"\b{name}\b", page_text)]
    response_values = (value for sent in observation.requests for value in sent.response.values())
    values += [value for value in response_values if 1 < len(value) < len(text) / 2 and not value.islower()]
    text = _REFERENCE_CODE.sub(lambda code: code[0] if _is_status_word(code[0]) else " ", text)
    text = lexicon.RELATIVE_TIME.sub(" ", _VALUE_TEXT.sub(" ", text))
    text = fold_text(text)
    for value in sorted(values, key=len, reverse=True):
        if len(value) <= 300 and (pattern := build_loose_pattern(value)):
            text = re.sub(pattern, " ", text)
    text = re.sub(text_patterns.DATE.pattern, " ", text, flags=re.I)
    return [lexicon.SINGULAR_VERBS.get(word, word.removesuffix("s")) for word in _WORD_OR_ZERO.findall(text)]


def _is_status_word(word: str) -> bool:
    patterns = (lexicon.JOB_FAILED_STATUS, lexicon.JOB_RUNNING_STATUS, lexicon.CONFIRMATION_TEXT)
    return any(pattern.fullmatch(word) for pattern in patterns)
