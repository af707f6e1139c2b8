"""Identifies the element of a read step, whose text differs in each run."""

import re
import zlib

from surefoot.actions import locator
from surefoot.core import templates
from surefoot.core.records import Target
from surefoot.core.templates import WILDCARD, escape
from surefoot.routines.schema import text_patterns

_LEADING_LABEL = re.compile(r"[^\W\d][^\d:{]{0,40}?(?::(?= )| (?=[$€£¥₹]))")


def build_read_targets(target: Target) -> list[Target]:
    """Return alternative targets for a read: by the words around its value, and by its id, column or label."""
    if target.field_kind:
        return [target]
    column_discriminator = "column" if "column" in target.attrs and "id" not in target.attrs else ""
    discriminator = _select_read_discriminator(target)
    pattern, subject = text_patterns.generalize_numbers(target.name), _build_subject_pattern(target.name)
    text_target = target.model_copy(
        update={"name": pattern, "text": "", "discriminator": column_discriminator or target.discriminator}
    )
    position_target = target.model_copy(
        update={"name": subject, "text": "", "discriminator": column_discriminator or discriminator}
    )
    has_words = any(map(str.isalpha, templates.render_text(pattern)))  # a parameter counts
    if not has_words or WILDCARD not in pattern:
        return [position_target, text_target][: 1 + has_words]
    text_target.has_fixed_words, position_target.has_fixed_words = True, subject != WILDCARD and ":" not in subject
    return [text_target, position_target]


def _select_read_discriminator(target: Target) -> str:
    """Return the property that identifies a read's element without its text. A generated one is the last resort."""
    if target.discriminator not in ("", "nothing") and not target.name:
        return target.discriminator
    properties = ["id", "nearby_text", "stable_class", *(["class"] if target.name else [])]
    if locator.is_generated_id(target.attrs.get("id", "")):
        properties = [*properties[1:], *(["id"] if target.name else [])]
    return next((name for name in properties if locator.get_discriminator_value(target, name)), "")


def _build_subject_pattern(template: str) -> str:
    """Return the pattern of what the value belongs to: the parameters of `template`, or else its leading label."""
    if templates.list_variable_names(template):
        return templates.map_literals(
            template, lambda literal: WILDCARD.join(map(escape, re.split(r"\w(?:.*\w)?", literal)))
        )
    label = _LEADING_LABEL.match(template)
    return f"{label[0]}{WILDCARD}" if label else WILDCARD


def hash_following_lines(observed: Target) -> set[str]:
    """Return the following lines that could move into the element's position: the next one, and labelled numbers.

    They may be private, so each is only a short checksum of its words.
    """
    patterns = [_build_pattern(line) for line in observed.attrs.get("then", "").split("\n")]
    return {
        _compute_checksum(pattern)
        for index, pattern in enumerate(patterns)
        if text_patterns.extract_word_stems(pattern) and (not index or WILDCARD in pattern)
    }


def is_recorded_text(target: Target, observed: Target, *, is_picked: bool) -> bool:
    """Return whether `observed`, which matches the bound `target`, is the recorded text and not a substitute for it.

    A substitute is struck-through text, or a line that followed the value in the recording.
    """
    if target.has_fixed_words and _has_other_words(target.name, _build_pattern(observed.name)):
        return False
    if target.name != WILDCARD or is_picked:
        return True
    if "struck" in observed.attrs and "struck" not in target.attrs:
        return False
    missing_followers = set(target.attrs.get("then", "").split()) - hash_following_lines(observed)
    return (
        target.discriminator != "nearby_text"
        or _compute_checksum(_build_pattern(observed.name)) not in missing_followers
    )


def serialize_following_lines(observed: Target) -> str:
    return " ".join(sorted(hash_following_lines(observed) - {_compute_checksum(_build_pattern(observed.name))}))


def _has_other_words(template: str, pattern: str) -> bool:
    """Return whether `pattern` has words that `template` lacks.

    After a complete label, any words may follow the first number.
    """
    recorded_words = text_patterns.extract_word_stems(template)
    label_words = text_patterns.extract_word_stems(pattern.partition(WILDCARD)[0])
    return label_words != recorded_words and not text_patterns.extract_word_stems(pattern) <= recorded_words


def _build_pattern(text: str) -> str:
    return text_patterns.generalize_numbers(escape(text))


def _compute_checksum(pattern: str) -> str:
    return f"{zlib.crc32(pattern.encode()) & 0xFFFF:x}"
