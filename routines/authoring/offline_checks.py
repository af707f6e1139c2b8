"""Checks the edits after a test's first pause, which the test cannot reach, against the recorded pages."""

from collections.abc import Iterator, Mapping

from surefoot.core import templates
from surefoot.core.templates import WILDCARD
from surefoot.core.text import quote
from surefoot.routines.authoring.drafts import Draft
from surefoot.routines.schema import text_patterns, url_patterns
from surefoot.routines.schema.routine import Step
from surefoot.routines.schema.validation import Problem


def find_offline_problems(draft: Draft, executed_count: int) -> list[Problem]:
    """Return the problems of the steps after the first `executed_count`, which the test executed."""
    original = {step.id: step for step in draft.original.steps}
    old_ids = list(original)
    adjacent_ids = set(zip(old_ids, old_ids[1:], strict=False))
    steps, violations = draft.routine.steps, []
    for index in range(executed_count, len(steps)):
        step, previous_step = steps[index], steps[index - 1]
        if step.id not in original:
            continue
        messages = list(_check_edited_texts(draft, step, original[step.id], is_checked_live=index == executed_count))
        is_previous_edited = previous_step.id in original and previous_step.value != original[previous_step.id].value
        if index > executed_count and (is_previous_edited or (previous_step.id, step.id) not in adjacent_ids):
            messages += _check_page_continuity(steps[:index], step, draft.examples)
        violations += [Problem("recorded pages", message, step.id) for message in messages]
    return violations


def _check_edited_texts(draft: Draft, step: Step, original_step: Step, *, is_checked_live: bool) -> Iterator[str]:
    if not (page_texts := draft.page_texts.get(step.id)):
        return

    def contains_text(page: str, template: str) -> bool:
        return text_patterns.matches_text(
            WILDCARD + template.replace("{{*}}", "*").replace("*", WILDCARD) + WILDCARD, page, draft.examples
        )

    if (
        step.expected_text
        and step.expected_text != original_step.expected_text
        and not contains_text(page_texts.after, step.expected_text)
    ):
        expected_text = quote(step.expected_text, 80)
        yield f"expects {expected_text}, which the page did not show after it. Change it with op=expect."
    is_renamed = step.target and original_step.target and step.target.name != original_step.target.name
    if is_renamed and step.target and not is_checked_live and not contains_text(page_texts.before, step.target.name):
        yield f"looks for {quote(step.target.name, 80)}, which its page did not show. Use op=retarget or op=undo."


def _check_page_continuity(earlier_steps: list[Step], step: Step, values: Mapping[str, str]) -> list[str]:
    """Return a message if `earlier_steps` no longer end on the page that `step` requires."""
    for previous_step in reversed(earlier_steps):
        url_template = (
            previous_step.value if previous_step.action == "navigate" else previous_step.effect.destination_url
        )
        url_template = url_template or (
            previous_step.pages[0].url if previous_step.pages and not previous_step.is_sign_in else None
        )
        if (
            previous_step.action == "tab"
            or previous_step.effect.tab_change
            or previous_step.is_sign_in
            or url_template in ("back", "forward")
        ):
            return []
        if url_template and "://" in url_template:
            url = templates.render_text(templates.bind_values(url_template, url_patterns.encode_values(values)))
            is_bound = all(name in values for name in templates.list_variable_names(url_template))
            is_match = any(url_patterns.matches_url(page.url, url, values if is_bound else {}) for page in step.pages)
            required_url = step.pages and quote(templates.render_text(step.pages[0].url), 120)
            message = (
                f"needs the page {required_url}, but the steps before it now end at {quote(url, 120)}. Use op=undo."
            )
            return [] if is_match or not step.pages else [message]
    return []
