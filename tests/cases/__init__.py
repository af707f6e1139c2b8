"""Small pages on which the outcome of an action is known, as data that any browser driver can run.

To run a case: open `case.serve(site)`, perform `case.setup_actions`, find the targets of `case.action`, run
`case.after_lookup`, perform the action, and check that `case.find_discrepancies(site)` is empty.
"""

from tests.cases import (
    async_effects,
    background_activity,
    background_failures,
    custom_controls,
    implicit_rejections,
    incidental_changes,
    no_effect,
    non_text_effects,
    not_editable,
    outside_document,
    rejections,
    reverted_input,
    stale_refs,
    text_input,
    unconfirmed_writes,
    unreachable,
    widgets,
)
from tests.cases.actions import Action, Target
from tests.cases.case import UPLOAD_NAME, UPLOAD_TEXT, Case

__all__ = ["CASES", "UPLOAD_NAME", "UPLOAD_TEXT", "Action", "Case", "Target"]

FAILURE_MODULES = (
    unreachable,
    not_editable,
    no_effect,
    incidental_changes,
    background_activity,
    reverted_input,
    rejections,
    implicit_rejections,
    unconfirmed_writes,
    stale_refs,
)
SUCCESS_MODULES = (
    non_text_effects,
    async_effects,
    outside_document,
    background_failures,
    widgets,
    custom_controls,
    text_input,
)
CASES = [case for module in FAILURE_MODULES + SUCCESS_MODULES for case in module.CASES]
