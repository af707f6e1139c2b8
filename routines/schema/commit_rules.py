"""Classifies steps as commits. The result is always derived from the evidence, so a file cannot override it."""

import re
from collections.abc import Sequence
from typing import Literal

from surefoot.core import lexicon, templates
from surefoot.core.records import Target
from surefoot.routines.schema import url_patterns
from surefoot.routines.schema.routine import Step

CommitEvidence = Literal["write", "confirm", "label"]

_CLICK_ACTIONS = ("click", "double_click", "click_at")


def list_commit_evidence(step: Step) -> list[CommitEvidence]:
    kinds: list[CommitEvidence] = []
    if any(write.method != "WS" for write in step.writes) or (step.writes and _changes_site_by_socket(step)):
        kinds.append("write")
    if step.confirms_dialog:
        kinds.append("confirm")
    if any(map(lexicon.COMMIT_LABEL.search, _list_captions(step))):
        kinds.append("label")
    return kinds


def is_commit(step: Step) -> bool:
    if (step.is_sign_in and can_be_sign_in(step)) or (step.is_reversible and can_be_reversible(step)):
        return False
    return bool(list_commit_evidence(step))


def can_be_reversible(step: Step) -> bool:
    return list_commit_evidence(step) == ["write"] and _has_only_reversible_methods(step)


def can_be_sign_in(step: Step) -> bool:
    """Return whether `step` may be part of a sign-in. A password prompt before deleting an account is not one."""
    return (
        not step.confirms_dialog
        and _has_only_reversible_methods(step)
        and not any(map(lexicon.NON_SIGN_IN_LABEL.search, _list_captions(step)))
    )


def is_sign_in_block(block: Sequence[Step], *, starts_session: bool) -> bool:
    """Return whether `block` sends only credentials. A form that re-authenticates also sends other fields."""
    if not all(map(can_be_sign_in, block)):
        return False
    input_steps = [step for step in block if step.action in ("fill", "type", "upload") and step.target]
    fields = [step.target for step in input_steps if step.target and not templates.list_secret_names(step.value or "")]
    identities = {field.name: field for field in fields if field.field_kind not in ("check", "choice", "select")}
    texts = [text for step in block for page in step.pages for text in (page.url, page.heading)]
    texts += [
        *(label for step in block for label in _list_captions(step)),
        *(write.url for step in block for write in step.writes),
    ]
    is_named_sign_in = any(map(lexicon.SIGN_IN_TEXT.search, texts))
    is_user_name = [_is_user_name_field(field) for field in identities.values()]
    if is_named_sign_in:
        return is_user_name.count(False) <= 1 and not any(map(lexicon.AMOUNT_LABEL.search, identities))
    return starts_session and is_user_name == [True]


def _is_user_name_field(field: Target) -> bool:
    label = f"{field.name} {field.attrs.get('name', '')} {field.attrs.get('type', '')}"
    return bool(lexicon.USER_NAME_FIELD.search(label)) and not lexicon.OTHER_PARTY_LABEL.search(label)


def may_send_change(step: Step) -> bool:
    """Whether the step operates a control that can change the site: a button, a link, a dropdown or a checkbox."""
    is_choice = step.action == "fill" and any(target.field_kind in ("select", "check") for target in step.targets)
    return (
        is_submission(step)
        or is_choice
        or (_is_activation(step) and any(target.role == "link" for target in step.targets))
    )


def _changes_site_by_socket(step: Step) -> bool:
    """A socket message is a write, unless it accompanies typing or the recording shows that it opened a view."""
    if step.effect.is_confirmed or is_submission(step):
        return True
    is_typing = any(target.field_kind in ("text", "editor", "password", "code", "stepped") for target in step.targets)
    is_control = step.action in (*_CLICK_ACTIONS, "fill", "drag", "dialog") or _is_activation(step)
    return is_control and not is_typing and not step.effect.opens_view


def is_submission(step: Step) -> bool:
    """Return whether `step` presses a button or the Enter key."""
    if step.action == "press" and re.search(r"(^|\+)(Numpad)?Enter$", step.value or ""):
        return True
    if step.action == "type":
        return "\n" in (step.value or "")
    return _is_activation(step) and any(target.role == "button" for target in step.targets)


def sets_field(step: Step) -> bool:
    is_toggle = step.action == "click" and any(target.field_kind in ("check", "choice") for target in step.targets)
    return step.action in ("fill", "type") or is_toggle


def sends_only_autosaves(step: Step) -> bool:
    endpoints = {write.endpoint for write in step.autosaves}
    return list_commit_evidence(step) == ["write"] and all(write.endpoint in endpoints for write in step.writes)


def is_state_sync(step: Step) -> bool:
    """Return whether `step` only sends socket messages that synchronize page state and get no response.

    A replay does not wait for a response to such a step.
    """
    return bool(step.writes) and all(write.is_one_way for write in step.writes) and not is_commit(step)


def _is_activation(step: Step) -> bool:
    return step.action in _CLICK_ACTIONS or (step.action == "press" and step.value in ("Enter", "Space", " "))


def _has_only_reversible_methods(step: Step) -> bool:
    return all(write.method in ("POST", "GET", "WS") for write in step.writes)


def _is_record_title(target: Target) -> bool:
    """Whether `target` is a link with a record's own title, whose URL ends with that record's id or slug."""
    last_part = re.split(r"[/=]", target.attrs.get("href", "").rstrip("/"))[-1]
    is_slug = len(target.name.split()) > 2 and url_patterns.slugify(target.name) == url_patterns.slugify(last_part)
    return target.role == "link" and "is_title" in target.attrs and (last_part == templates.WILDCARD or is_slug)


def _list_captions(step: Step) -> list[str]:
    """Return the captions of the pressed element, without parameters: a link to a record "Pay day" is no payment."""
    if not _is_activation(step):
        return []
    pressed = [target for target in step.targets if not target.field_kind and target.role != "tab"]
    pressed = [target for target in pressed if not _is_record_title(target)]
    texts = [text for target in pressed for text in (target.name, target.text)]
    return [" ".join(literal for literal, _ in templates.split_template(text)) for text in texts]
