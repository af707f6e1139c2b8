"""Finds the later steps that are approved together with a commit that only prepares them."""

import re
from collections.abc import Mapping, Sequence

from surefoot.core import lexicon, templates
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Step

_INPUT_ACTIONS = ("fill", "type", "upload")
_SEARCH_PATH = re.compile(r"/search/?$", re.I)


def list_covered_steps(step: Step, later_steps: Sequence[Step], variables: Mapping[str, str]) -> list[Step]:
    """Return the inputs and commits after `step`, up to the first commit that prepares no other.

    Return [] if `step` is that commit. The last item is always a commit.
    """
    covered: list[Step] = []
    inputs: list[Step] = []
    for later in later_steps if commit_rules.is_commit(step) else ():
        is_commit = commit_rules.is_commit(later)
        if later.action == "navigate" or (later.needs_approval and not is_commit):
            break
        if not is_commit:
            inputs += [later] if later.action in _INPUT_ACTIONS else []
        elif _prepares_commit(covered[-1] if covered else step, later) and _is_dialog_known(later, variables):
            covered += [*inputs, later]
            inputs = []
        else:
            break
    return covered


def _prepares_commit(step: Step, next_commit: Step) -> bool:
    """Whether the recording shows that the commit `step` has no result of its own."""
    if not step.writes:
        return not step.confirms_dialog
    if step.action in _INPUT_ACTIONS:
        return not commit_rules.is_submission(step) and not (step.target and step.target.row)
    has_result = (
        commit_rules.list_commit_evidence(step) != ["write"]
        or step.effect.success_message
        or step.effect.is_confirmed
        or any(write.method == "DELETE" for write in step.writes)
    )
    is_socket_only = all(write.method == "WS" for write in step.writes)
    is_saved_by_request = is_socket_only and any(write.method != "WS" for write in next_commit.writes)
    is_draft = step.autosaves and all(write.method in ("PUT", "PATCH") for write in step.writes)
    is_evident = is_draft or step.created_name is not None or is_saved_by_request or _is_preview(step, next_commit)
    return not has_result and bool(is_evident or _leads_to_confirmation(step, next_commit) or _is_search(step))


def _is_search(step: Step) -> bool:
    """Whether `step` only posts to paths that end in `search`."""
    return all(write.method == "POST" and _SEARCH_PATH.search(write.url.partition("?")[0]) for write in step.writes)


def _is_preview(step: Step, next_commit: Step) -> bool:
    """Whether `step` is a Preview button that posts to the path to which `next_commit` posts."""
    next_paths = {write.url.partition("?")[0] for write in next_commit.writes}
    is_same_path = all(write.method == "POST" and write.url.partition("?")[0] in next_paths for write in step.writes)
    return is_same_path and bool(step.target and lexicon.PREVIEW_LABEL.fullmatch(step.target.name))


def _leads_to_confirmation(step: Step, next_commit: Step) -> bool:
    """Whether `step` posts a form that comes back as another page, from which `next_commit` posts it again."""
    headings = {page.heading for commit in (step, next_commit) for page in commit.pages[:1]}
    next_urls = {write.url for write in next_commit.writes}
    is_same_form = all(write.method == "POST" and write.url in next_urls for write in step.writes)
    return is_same_form and len(headings) == 2 and any(page.url in next_urls for page in next_commit.pages)


def _is_dialog_known(step: Step, variables: Mapping[str, str]) -> bool:
    """Whether the text of the dialog that `step` answers, if any, holds no date, id or other unknown value."""
    text = step.dialog_message or (step.target and step.target.dialog) or ""
    return not any(placeholder for _, placeholder in templates.split_template(templates.bind_values(text, variables)))
