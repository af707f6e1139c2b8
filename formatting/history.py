"""Formats past runs. A cause is built from fixed phrases and numbers, so it holds no page text and no value."""

import time
from collections.abc import Mapping

from surefoot.core.text import format_count
from surefoot.routines.events import NO_RESPONSE, Pause, PauseReason
from surefoot.routines.storage.run_history import RunSummary

_CAUSES: Mapping[PauseReason, str] = {
    "page": "the page is not the recorded one",
    "element": "not exactly one element matches",
    "picture": "the element looks different",
    "signed_out": "the site asks for sign-in",
    "account": "the site asks for sign-in, and several accounts are recorded",
    "blocked": "the step could not be performed",
    "effect": "the recorded effect did not recur",
    "rejected": "the site refused the step",
    "unconfirmed": "a commit may have been sent, so check the site",
    "approval": "a commit needs approval",
    "unexpected_write": "the page tried a write that was not recorded",
    "user": "the user has control of the window",
    "by_hand": "an agent is doing the rest",
    "cancelled": "the call that waited for it was cancelled",
    "incomplete": "a list could not be read to its end",
    "condition": "a condition could not be decided",
}
_SECRET_CAUSES = {
    "missing": "the site asks for sign-in, and a secret or a one-time code for it is not available",
    "refused": "the site refused the stored password or code, which is not tried again",
}
_OUTCOME_CAUSES = {
    "killed": "its process ended before it did",
    "refused": "a run of the same job was still in progress",
    "failed": "an error ended it",
    "aborted": "it was stopped",
}


def describe_cause(summary: RunSummary) -> str:
    """Return why the run needs attention, or "" if it does not."""
    row_counts = summary.stream.details.get("row_counts", {})
    if summary.stream.kind == "batch" and row_counts and not summary.error:
        counts = ", ".join(f"{count:,} {status}" for status, count in row_counts.items())
        return "" if summary.outcome == "done" else f"rows: {counts}"
    if summary.refused_count:
        return f"the site refused {format_count(summary.refused_count, 'record')}"
    if summary.pause and summary.outcome not in ("killed", "failed"):
        return describe_pause(summary.pause)
    doubt = "; a commit may have been sent, so check the site" if summary.has_commit_in_doubt else ""
    return _OUTCOME_CAUSES.get(summary.outcome, "") + doubt


def describe_pause(pause: Pause) -> str:
    cause = _SECRET_CAUSES.get(pause.secret_problem, _CAUSES[pause.reason])
    if pause.approval and not pause.approval.is_as_recorded and pause.reason == "approval":
        cause = "a commit differs from the recording, and needs approval"
    elif pause.failure_status and not pause.approval:
        status = "did not respond" if pause.failure_status == NO_RESPONSE else f"answered {pause.failure_status}"
        cause = f"the site {status}" + ("" if pause.reason == "rejected" else f", and {cause}")
    return f"{cause} (step {pause.number}{f' of {pause.callee}' if pause.callee else ''}, reason={pause.reason})"


def format_start_time(summary: RunSummary) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(summary.stream.start_time))


def format_waiting_run(summary: RunSummary) -> str:
    stream = summary.stream
    row = f", row {stream.details['row']}" if "row" in stream.details else ""
    return (
        f"waiting run={stream.id} {stream.routine}{row}, since {format_start_time(summary)}: {describe_cause(summary)}"
    )
