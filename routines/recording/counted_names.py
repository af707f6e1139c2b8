"""Adds alternatives for an element whose name holds a count of the site's records, which changes with the data."""

import re

from surefoot.core import lexicon
from surefoot.core.templates import WILDCARD
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Step

_BADGE = re.compile(r"(?<=[^\W\d]) (\d{1,3})$")


def add_count_alternatives(step: Step) -> Step:
    """Return `step` with targets for other counts, which are tried only if the recorded name is gone.

    The count in a commit's name says what it acts on, so it must stay the same.
    """
    target = step.target
    if not target or step.action != "click" or commit_rules.is_commit(step):
        return step
    names = []
    if target.role in ("button", "link", "menuitem") and lexicon.ITEM_COUNT.search(target.name):
        names = [lexicon.ITEM_COUNT.sub(WILDCARD, target.name)]
    elif (badge := _BADGE.search(target.name)) and _is_fixed_url(target.attrs.get("href", ""), badge[1]):
        names = [_BADGE.sub(replacement, target.name) for replacement in (f" {WILDCARD}", "")]
    alternatives = [target.model_copy(update={"name": name, "text": target.text and WILDCARD}) for name in names]
    return step.copy_with(targets=[*step.targets, *alternatives])


def _is_fixed_url(pattern: str, number: str) -> bool:
    """Whether the URL `pattern` identifies a link by itself, so that the `number` in its name is a badge."""
    path = pattern.partition("//")[2].partition("/")[2]
    return bool(path) and WILDCARD not in path and number not in path
