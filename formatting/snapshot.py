"""Formats a page element and its location, for headlines, approvals and candidates."""

from collections.abc import Sequence

from surefoot.actions import locator
from surefoot.browser.probe_types import ElementMatch
from surefoot.core.records import Target
from surefoot.core.text import quote

_DISTINCTION_LABELS = {
    "section": "in section",
    "nearby_text": "near",
    "heading": "below",
    "field": "beside",
    "caption": "showing",
}


def format_element(target: Target) -> str:
    return f"{target.role} {quote(target.label, 120)}" if target.label else target.role


def format_visible_text(target: Target) -> str:
    """Return the visible text of `target`, or "" if its accessible name already contains that text."""
    differs_from_name = any(map(str.isalpha, target.text)) and target.text.lower() not in target.label.lower()
    return f" showing {quote(target.text, 80)}" if differs_from_name else ""


def format_location(target: Target) -> str:
    """Return the row, dialog, form and frame that contain `target`, or else its section."""
    containers = [f"row {quote(' | '.join(target.row), 120)}"] if target.row else []
    for kind, name in (("dialog", target.dialog), ("form", target.form), ("frame", target.frame or None)):
        if name or (name is not None and kind == "dialog"):
            containers.append(f"{kind} {quote(name, 60)}" if name else "a dialog")
    if not containers and target.section:
        containers.append(f"section {quote(target.section, 60)}")
    nearby_text = f" near {quote(target.nearby_text, 60)}" if target.nearby_text and not target.name else ""
    return "".join(f" in {container}" for container in containers) + nearby_text


def format_candidate(match: ElementMatch) -> str:
    target = match.target
    return f"- {format_element(target)} [ref={match.ref}]{format_visible_text(target)}{format_location(target)}"


def format_distinction(target: Target, candidates: Sequence[Target]) -> str:
    """Return what tells `target` from the other `candidates` with the same description, or "" if there are none."""
    description = format_candidate(ElementMatch("", target))
    twins = [other for other in candidates if format_candidate(ElementMatch("", other)) == description]
    if len(twins) < 2:
        return ""
    others = [twin for twin in twins if twin is not target]
    for name in (*locator.VISIBLE_DISCRIMINATORS, "column", "href"):
        value = locator.get_discriminator_value(target, name)
        if value and all(locator.get_discriminator_value(other, name) != value for other in others):
            return f" {_DISTINCTION_LABELS.get(name, f'with {name}')} {quote(value, 80)}"
    position = 1 + sum(other.box[1::-1] < target.box[1::-1] for other in others)
    return f", number {position} of {len(twins)} from the top left"
