"""Applies the current commit rules to a routine of format 1, whose keys `core.storage.format1` has renamed."""

from itertools import groupby

from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import FORMAT_VERSION, Routine, Step


def migrate_routine(routine: Routine) -> Routine:
    """Return `routine` in the current format.

    Format 1 let a socket message from a link or a dropdown, and any form with a password, go unapproved. Those steps
    become commits, unless the routine shows that they only open a view or sign in.
    """
    if routine.format == FORMAT_VERSION:
        return routine
    following: list[Step | None] = [*routine.steps[1:], None]
    steps = [_mark_opened_view(step, later) for step, later in zip(routine.steps, following, strict=False)]
    checked_steps = []
    for is_sign_in, group in groupby(steps, key=lambda step: step.is_sign_in):
        block = list(group)
        is_other_form = is_sign_in and not commit_rules.is_sign_in_block(block, starts_session=True)
        checked_steps += [step.copy_with(is_sign_in=False) for step in block] if is_other_form else block
    steps = [
        new.copy_with(needs_approval=True, is_optional=False)
        if commit_rules.is_commit(new) and _needs_new_pause(old, new)
        else new
        for old, new in zip(routine.steps, checked_steps, strict=True)
    ]
    return routine.copy_with(format=FORMAT_VERSION, steps=steps)


def _needs_new_pause(old: Step, new: Step) -> bool:
    return old.is_sign_in != new.is_sign_in or {write.method for write in old.writes} == {"WS"}


def _mark_opened_view(step: Step, following: Step | None) -> Step:
    if {write.method for write in step.writes} != {"WS"} or not following:
        return step
    features = [
        {*page.features, page.heading} for adjacent_step in (step, following) for page in adjacent_step.pages[:1]
    ]
    has_new_features = len(features) == 2 and bool(features[1] - features[0])
    opens_view = bool(step.effect.destination_url or step.effect.opened_dialog is not None or has_new_features)
    return step.copy_with(effect=step.effect.model_copy(update={"opens_view": opens_view}))
