"""Accepts or dismisses a native dialog."""

from surefoot.actions.attempt import Attempt, Blocked
from surefoot.actions.handlers import fill
from surefoot.core.errors import SurefootError


async def answer_dialog(attempt: Attempt, input_value: fill.InputValue) -> None:
    response, colon, _ = input_value.display_text.partition(":")
    if response.strip().lower() not in ("accept", "dismiss"):
        raise SurefootError('Answer a dialog with the value "accept", "dismiss" or "accept:the text for a prompt".')
    tab = attempt.tab
    if not tab.dialog:
        raise Blocked("no dialog")
    resumes_script, attempt.origin = tab.dialog.type in ("confirm", "prompt"), tab.url
    text = input_value.resolve_text(attempt).partition(":")[2] if colon else None
    await attempt.dispatch_input(tab.close_dialog(response.strip().lower() == "accept", text))
    await attempt.browser.notifier.wait_until(
        lambda: attempt.context.dialog_frame or tab.dialog, 1 if resumes_script else 0.1
    )
    attempt.frame, attempt.evidence.is_satisfied = attempt.context.dialog_frame, True
