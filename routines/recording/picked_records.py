"""Removes the recorded record's title from the checks that follow a `pick`, since each run picks another record."""

import re
from functools import partial
from urllib.parse import unquote

from surefoot.core import templates
from surefoot.core.records import Target
from surefoot.core.templates import WILDCARD
from surefoot.routines.matching import row_selection
from surefoot.routines.schema import text_patterns, url_patterns
from surefoot.routines.schema.routine import Step, map_target_strings


def generalize_picked_title(step: Step, picked: Target) -> Step:
    """Return `step` with a wildcard for the title of the row of `picked`, in all that it only checks."""
    titles = [*([picked.name] if row_selection.is_record_title(picked) else []), *picked.row]
    for title in [*titles, unquote(picked.attrs.get("record_key", ""))]:
        if not templates.list_variable_names(title) and not text_patterns.is_common_value(title):
            step = _generalize_title(step, title)
    return step


def _generalize_title(step: Step, title: str) -> Step:
    forms = dict.fromkeys([title, text_patterns.generalize_pattern(title)])
    title_pattern = re.compile(rf"(?<![\w{{])(?:{'|'.join(map(re.escape, forms))})(?![\w}}])")

    generalize_text = partial(title_pattern.sub, WILDCARD)
    generalize_url = partial(url_patterns.generalize_slug, title=title)
    pages = [
        page.model_copy(
            update={
                "url": generalize_url(page.url),
                "heading": generalize_text(page.heading),
                "features": list(map(generalize_text, page.features)),
            }
        )
        for page in step.pages
    ]
    effect = {
        "destination_url": step.effect.destination_url and generalize_url(step.effect.destination_url),
        "opened_dialog": step.effect.opened_dialog and generalize_text(step.effect.opened_dialog),
    }
    is_pick = step.list_end is not None
    targets = [
        target if is_pick or title in (target.name, *target.row) else map_target_strings(target, generalize_text)
        for target in step.targets
    ]
    return step.copy_with(
        pages=step.pages if is_pick else pages,
        targets=targets,
        effect=step.effect.model_copy(update=effect),
        writes=[write.model_copy(update={"url": generalize_url(write.url)}) for write in step.writes],
        dialog_message=step.dialog_message and generalize_text(step.dialog_message),
        confirmation_heading=step.confirmation_heading and generalize_text(step.confirmation_heading),
    )
