"""Generalizes recorded text to patterns, and matches text in later runs against them."""

import re
from collections.abc import Collection, Mapping

from surefoot.core import lexicon, pii, templates
from surefoot.core.lexicon.lists import RECORD_RANGE
from surefoot.core.storage.redaction import REDACTION_MARK
from surefoot.core.templates import WILDCARD

DATE = re.compile(
    rf"\b(?:\d{{1,2}}\.? )?{lexicon.MONTH_NAME} (?:\d{{1,2}}(?:st|nd|rd|th)?,? )?\d{{4}}\b"
    rf"|\b{lexicon.MONTH_NAME} \d{{1,2}}\b"
    rf"|\b\d{{1,2}}\.? {lexicon.MONTH_NAME}|\b\d{{4}}[-/]\d\d(?:[-/]\d\d)?\b|\b\d{{1,2}}[./-]\d{{1,2}}[./-]\d{{2,4}}\b"
    r"|\b\d{1,2}:\d\d(?::\d\d)?\b"
)
FILE_NAME = re.compile(r"(?<![^/\\])[^/\\@]+\.[A-Za-z]\w{1,4}$")
FILE_SIZE = re.compile(r"\b\d[\d.,]* ?(?:[kKMG]?i?[Bb]|bytes)\b")
COUNT = re.compile(rf"(?<=\()\d+(?:–\d+)?(?: {lexicon.RESULT_NOUN})?(?=\))")
_NUMBER = re.compile(r"(?<![\w.,])#?\w*\d(?:[.,]?\w)*")


def generalize_private_data(template: str) -> str:
    """Replace personal data and redacted secrets with wildcards."""
    return templates.map_literals(
        template,
        lambda text: pii.replace_pii(templates.escape(text), lambda *_: WILDCARD).replace(REDACTION_MARK, WILDCARD),
    )


def generalize_pattern(template: str, ids: Collection[str] = ()) -> str:
    """Replace personal data, dates, counts, long numbers and the `ids` from the page's URL with wildcards."""

    def generalize_number(match: re.Match[str]) -> str:
        word = match[0]
        return WILDCARD if word[0] == "#" or word in ids or len(re.findall(r"\d", word)) >= 3 else word

    def generalize_literal(text: str) -> str:
        return _NUMBER.sub(generalize_number, COUNT.sub(WILDCARD, DATE.sub(WILDCARD, templates.escape(text))))

    return templates.map_literals(generalize_private_data(template), generalize_literal)


def generalize_numbers(template: str) -> str:
    """Generalize `template`, and replace every remaining number with a wildcard."""
    return templates.map_literals(
        generalize_pattern(template), lambda text: _NUMBER.sub(WILDCARD, templates.escape(text))
    )


def remove_list_position(text: str) -> str:
    """Reduce a pager's "11-20 of 45" to its total. Where a list stands depends on the record that was looked for."""
    return RECORD_RANGE.sub(r"\3", text)


def extract_word_stems(template: str) -> set[str]:
    """Return the lower-case words of `template`, without numbers and without a plural "s"."""
    words = re.findall(r"[^\W\d_]{2,}", templates.render_text(generalize_numbers(template)).lower())
    return {word.removesuffix("s") for word in words}


def remove_negations(text: str, word: str) -> str:
    """Remove the negated uses of `word`, such as "already saved", "0 rows saved" and "saved 0 rows"."""
    negated_prefix = r"(?:\b(?:not|no|never|nothing|already)|(?:^|(?<=[,;:.] ))0)(?: [a-z]+){0,2} "
    zero_suffix = r":? 0(?![\w-]|[.,:]\d| (?:m?s|sec\w*|min\w*)\b)"
    return re.sub(f"{negated_prefix}{re.escape(word)}|{re.escape(word)}{zero_suffix}", "", text, flags=re.M)


def matches_text(template: str, text: str, values: Mapping[str, str]) -> bool:
    """Return whether `text` matches `template` with `values` bound. Case and whitespace are ignored."""
    bound = templates.map_literals(
        templates.bind_values(template, values), lambda literal: templates.escape(_fold_text(literal))
    )
    return templates.matches_template(bound, _fold_text(text))


def _fold_text(text: str) -> str:
    return "".join(text.casefold().split())


def is_common_value(value: str) -> bool:
    """Return whether `value` is so short or common that it may occur on a page by coincidence."""
    return bool(lexicon.COMMON_VALUE.fullmatch(value))


def replace_value(template: str, value: str, replacement: str) -> str:
    """Replace each occurrence of `value` that is not part of a longer word or number with `replacement`."""
    start_boundary = r"(?<![^\W_])(?<!\d[.,])" if re.match(r"[0-9A-Za-zÀ-ӿ]", value) else ""
    end_boundary = r"(?![^\W_])(?![.,]\d)" if re.match(r"[0-9A-Za-zÀ-ӿ]", value[-1:]) else ""
    pattern = re.compile(start_boundary + re.escape(value) + end_boundary)
    return templates.map_literals(template, lambda text: replacement.join(map(templates.escape, pattern.split(text))))


def contains_word(text: str, value: str) -> bool:
    """Return whether `text` contains `value`, other than as part of a longer word or number."""
    return replace_value(templates.escape(text), value, WILDCARD) != templates.escape(text)
