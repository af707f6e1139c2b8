"""Formats a run's pauses, approval requests and results, for tool replies and the terminal."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from itertools import islice

from surefoot.actions import snapshot_text
from surefoot.actions.field_values import parse_labels
from surefoot.browser.probe_types import ElementMatch
from surefoot.core import templates
from surefoot.core.records import Target, Write
from surefoot.core.storage.commit_log import RECORDING_RUN_ID
from surefoot.core.text import format_count, quote
from surefoot.core.urls import format_url, get_origin
from surefoot.formatting import actions, programs, snapshot, steps
from surefoot.routines.events import Approval, Candidate, Check, Checked, Difference, EarlierCommit, Pause, Result
from surefoot.routines.schema.routine import WritePattern

MAX_DIFFERENCE_COUNT = 40
MAX_RECORD_VALUE_COUNT = 12
_MAX_POSITION_OFFSET = 24
"""In pixels. A candidate this close to the recorded position is reported as being at that position."""
_ELEMENT_RESULT_LABELS = {"none": "no match", "several": "several matches"}
_SCREENSHOT_RESULT_LABELS = {
    "differs": "differs",
    "renewed": "changed",
    "new": "first taken",
    "chosen": "settled by the ref",
}
_PAUSE_EXPLANATIONS = {
    "signed_out": "the site asks for sign-in: sign in, or call ask_user",
    "account": "the site asks for sign-in, and several accounts are recorded: ask the person which, and give its ref",
    "user": "the person has control of the window until they hand it back",
    "by_hand": "do the rest, in a loop for this record only, with the other tools; finish saves it as the next version",
}


def format_pause(run_id: str, pause: Pause, explanations: Mapping[str, str] = _PAUSE_EXPLANATIONS) -> list[str]:
    """Return the lines that describe `pause`, without the line that lists its answers."""
    return [f"paused run={run_id} reason={pause.reason}", *format_pause_details(pause, explanations)]


def format_pause_details(pause: Pause, explanations: Mapping[str, str] = _PAUSE_EXPLANATIONS) -> list[str]:
    site = get_origin(pause.checked.url) if pause.checked else ""
    lines = [
        *_format_batch_row(pause),
        *programs.format_loop_positions(pause.loops),
        format_paused_step(pause, site),
    ]
    if pause.checked and pause.reason not in ("user", "by_hand", "account"):
        lines += [f"  {check.name:<8} {_format_check(check, pause.checked, pause)}" for check in pause.checked.checks]
    lines += [explanations.get(pause.reason, ""), _format_pause_cause(pause)]
    lines += [_format_candidate(cover, None, {}) for cover in pause.covering_elements]
    lines += [
        _format_candidate(candidate, None if pause.reason == "account" else pause.step.target, pause.values)
        + snapshot.format_distinction(candidate.target, [other.target for other in pause.candidates])
        for candidate in pause.candidates
    ]
    lines += [f"dropped {_format_write(write, site)}, which was not recorded" for write in pause.dropped_writes[:8]]
    if pause.approval:
        lines += format_approval(pause.approval, pause)
    if pause.earlier_commit:
        lines += _format_in_doubt_commit(pause.earlier_commit)
    return [line for line in lines if line]


def format_paused_step(pause: Pause, site: str) -> str:
    owner = f" in {pause.callee}" if pause.callee else ""
    return f"step {pause.number} of {pause.step_count}{owner}: {steps.format_step(pause.step, site, pause.values)}"


def _format_batch_row(pause: Pause) -> list[str]:
    if not (row := pause.row):
        return []
    upcoming_rows = row.next_rows if pause.reason == "approval" else []
    lines = [
        f"row {row.number} of a batch"
        + (f", with {format_count(row.remaining_count, 'other row')} to go" if row.remaining_count else "")
    ]
    if upcoming_rows:
        lines[0] += ":"
    lines += [
        f"  {', '.join(f'{name}={snapshot_text.format_value(text, 60)}' for name, text in row_values.items())}"
        for row_values in upcoming_rows
    ]
    return lines + (
        [f"  and {row.remaining_count - len(upcoming_rows):,} more"]
        if 0 < len(upcoming_rows) < row.remaining_count
        else []
    )


def _format_pause_cause(pause: Pause) -> str:
    if pause.reason == "blocked":
        return actions.describe_obstacle(pause.detail)
    is_outcome_unknown = pause.reason == "unconfirmed" and not pause.earlier_commit
    return f"it may have happened, so check before answering: {pause.detail}" if is_outcome_unknown else pause.detail


def _format_check(check: Check, checked: Checked, pause: Pause) -> str:
    if check.name != "page":
        labels = _ELEMENT_RESULT_LABELS if check.name == "element" else _SCREENSHOT_RESULT_LABELS
        return labels.get(check.result, check.result)
    site = get_origin(checked.url)
    actual_page = format_url(checked.url, site) + (f", heading {quote(checked.heading, 80)}" if checked.heading else "")
    if check.result != "differs":
        return f"{check.result:<5} {actual_page}"
    expected_page = pause.step.pages[0]
    url, heading = (
        templates.render_text(templates.bind_values(text, pause.values))
        for text in (expected_page.url, expected_page.heading)
    )
    expected_by_part = {
        "address": f"address {format_url(url, site)}",
        "heading": f"heading {quote(heading, 80)}",
        "features": ", ".join(quote(templates.render_text(feature), 40) for feature in expected_page.features[:6])
        or "no sign-in form",
        "value": f"{' and '.join(expected_page.shown_parameters)} shown as given, "
        "where the page now shows a longer text",
        "results": f"a result that shows {' and '.join(expected_page.query_match_counts)}, "
        "which the page now shows less often",
    }
    return f"differs: {actual_page}; recorded with {expected_by_part[check.differing_part]}"


def _format_candidate(candidate: Candidate, recorded_target: Target | None, values: Mapping[str, str]) -> str:
    line = snapshot.format_candidate(ElementMatch(candidate.ref, candidate.target))
    if candidate.options:
        line += f" options {', '.join(quote(option, 80) for option in candidate.options)}"
    if (
        not recorded_target
        or not recorded_target.name
        or templates.matches_template(recorded_target.name, candidate.target.name)
    ):
        return line
    if recorded_target.row or templates.list_variable_names(recorded_target.name):
        return line  # the position differs for each record
    is_same_position = all(
        abs(recorded - actual) <= _MAX_POSITION_OFFSET
        for recorded, actual in zip(recorded_target.box[:2], candidate.target.box[:2], strict=True)
    )
    recorded_name = templates.render_text(templates.bind_values(recorded_target.name, values))
    return f"{line}, where {quote(recorded_name, 60)} was" if is_same_position else line


def format_approval(approval: Approval, pause: Pause, *, lists_values: bool = True) -> list[str]:
    """Without `lists_values`, the caller shows the fields and the differences itself."""
    if approval.reversible_steps:
        lines = [
            f"these steps will send their requests to {format_url(approval.site)} without asking, "
            "so they must only read:"
        ]
        return lines + [f"  {number}. {steps.format_step(step)}" for number, step in approval.reversible_steps.items()]
    writes = [*pause.step.writes, *(write for step in approval.covered_steps for write in step.writes)]

    def format_write_pattern(write: WritePattern) -> str:
        url = templates.render_text(templates.bind_values(write.url, pause.values))
        return f"{write.method} {format_url(url, approval.site)}"

    requests = list(dict.fromkeys(map(format_write_pattern, writes)))
    lines = [
        f"on {format_url(approval.site)}" + (f": {snapshot.format_element(approval.target)}" if approval.target else "")
    ]
    if approval.target:
        lines[0] += snapshot.format_visible_text(approval.target) + snapshot.format_location(approval.target)
    if approval.dialog_message is not None:
        lines[0] += f": the dialog asks {quote(approval.dialog_message)}"
    for step in approval.covered_steps:
        lines[0] += f", then {steps.format_step(step, approval.site, pause.values)}"
    if requests:
        lines[0] += f", sends {', '.join(requests[: 4 + len(approval.covered_steps)])}"
    if autosaves := [text for text in map(format_write_pattern, approval.autosaves) if text not in requests]:
        lines[0] += f", and autosaves with {', '.join(dict.fromkeys(autosaves))}"
    for value in approval.values if lists_values else ():
        change_note = (
            ""
            if value.typed_text is None
            else f" (changed: the run filled in {snapshot_text.format_value(value.typed_text, 100)})"
        )
        lines.append(f"  {quote(value.label, 60)} = {snapshot_text.format_value(value.text, 200)}{change_note}")
    if lists_values:
        lines += format_differences(approval.record_values, "follows the record", MAX_RECORD_VALUE_COUNT)
    lines += [f"  also ticked, and not by this run: {quote(row, 100)}" for row in approval.other_selected_rows]
    filled_labels = {label for value in approval.values for label in (value.text, *parse_labels(value.text))}
    unlisted_values = {
        name: text for name, text in pause.values.items() if not filled_labels.issuperset(parse_labels(text) or [text])
    }
    if extra_values := [
        (name, text) for name, text in unlisted_values.items() if name not in approval.contradicted_parameters
    ]:
        texts = (
            f"{quote(name, 80) if re.search(r'[^\w.-]', name) else name}={snapshot_text.format_value(text, 100)}"
            for name, text in extra_values
        )
        lines.append("  with " + ", ".join(islice(texts, MAX_DIFFERENCE_COUNT)))
    lines += [
        f"dropped {_format_write(write, approval.site)}, which was not recorded"
        for write in approval.dropped_writes[:8]
    ]
    lines += [
        f"an earlier run dropped a further {format_write_pattern(pattern)}; approving lets it go"
        for pattern in approval.proposed_writes
    ]
    if lists_values:
        lines += format_differences(approval.differences, "differs from the recording", MAX_DIFFERENCE_COUNT)
    if approval.other_record_fields:
        lines.append(
            f"varies would also cover {', '.join(quote(label, 40) for label in approval.other_record_fields[:20])}"
        )
    if approval.lacks_baseline:
        lines.append("it has no baseline yet, so it is checked against its parameters alone")
    if approval.dropped_writes:
        lines.append("approving redoes the step as a commit")
    if approval.is_unrecorded:
        return [*lines, "nothing is recorded for this step yet, so it may send anything"]
    if approval.is_element_chosen:
        lines.append("this element was chosen anew")
    lines += [f"an element chosen earlier does not fit {name}" for name in approval.contradicted_parameters]
    if approval.is_restyled:
        lines.append("its picture has changed")
    if approval.later_step_numbers:
        lines.append(
            f"{steps.format_step_numbers(approval.later_step_numbers)} will ask too, unless this is approved for all"
        )
    if approval.earlier_commit:
        return [*lines, f"the same values were sent before, {_format_earlier_run(approval.earlier_commit)}"]
    return [*lines, "not sent before"]


def format_differences(differences: Sequence[Difference], heading: str, max_count: int) -> list[str]:
    """Return `differences` as lines of `old -> new` under `heading`, amounts first."""

    def format_line(difference: Difference) -> str:
        if difference.old is None and difference.new is None:
            return f"  {difference.label}"
        old, new = _shorten_to_change(difference.old, difference.new)
        return f"  {quote(difference.label, 100)}: {old} -> {new}"

    ordered = sorted(differences, key=lambda difference: not difference.is_amount)
    lines = list(dict.fromkeys(map(format_line, ordered)))
    if len(lines) > max_count:
        lines[max_count:] = [f"  and {len(lines) - max_count:,} more"]
    return [f"{heading}:", *lines] if lines else []


def _shorten_to_change(old: str | None, new: str | None) -> list[str]:
    """Quote both texts, without the part of a long common prefix that would hide where they differ."""
    start = max(0, len(os.path.commonprefix([old or "", new or ""])) - 80)
    return ["(none)" if text is None else quote(("…" if start else "") + text[start:], 160) for text in (old, new)]


def format_approval_question(routine_name: str, pause: Pause) -> str:
    """Return the approval request that the user sees in an elicitation form or in the terminal."""
    assert pause.approval
    heading = f"{routine_name}, {format_paused_step(pause, pause.approval.site)}"
    positions = [*_format_batch_row(pause), *programs.format_loop_positions(pause.loops)]
    return "\n".join(filter(None, [heading, *positions, pause.detail, *format_approval(pause.approval, pause)]))


def _format_in_doubt_commit(earlier: EarlierCommit) -> list[str]:
    certainty = "sent this and did not finish" if earlier.is_certain else "may have sent this"
    lines = [f"a run with the same values {certainty}, {_format_earlier_run(earlier)}; check the site before answering"]
    return lines + [f"  {quote(label, 60)} = {snapshot_text.format_value(text, 200)}" for label, text in earlier.values]


def _format_earlier_run(earlier: EarlierCommit) -> str:
    timestamp = time.strftime("%Y-%m-%d %H:%M", time.localtime(earlier.timestamp))
    return f"{'while recording' if earlier.run_id == RECORDING_RUN_ID else f'in run {earlier.run_id}'} ({timestamp})"


def _format_write(write: Write, site: str) -> str:
    return f"{write.method} {format_url(write.url, site)}{f' {quote(write.operation, 60)}' if write.operation else ''}"


def explain_varies(pause: Pause) -> str:
    can_vary = pause.approval and any(difference.can_vary for difference in pause.approval.differences)
    return "approving makes these the expected values; with varies=true they follow the record" if can_vary else ""


def format_answer_options(answers: Sequence[str]) -> str:
    resume_actions = [answer for answer in answers if answer not in ("ref", "approve")]
    prefix = "routine_approve, or routine_resume with " if "approve" in answers else "routine_resume with "
    return f"next: {prefix}{('a ref, or ' if 'ref' in answers else '')}action={'|'.join(resume_actions)}"


def format_result(result: Result, *, is_test: bool = False) -> list[str]:
    """Return the lines that describe a finished run. An aborted run did not complete its task, so it is `failed`."""
    heading = f"{'done' if result.state == 'done' else 'failed'} run={result.run}"
    if result.state != "done":
        lines = [
            f"{heading} {result.routine}: {result.state} at step {min(result.completed_count + 1, result.total_count)}",
            result.error,
        ]
        if result.committed:
            lines.append(f"committed {steps.format_step_numbers(result.committed)}")
        if result.in_doubt:
            lines.append(f"{steps.format_step_numbers(result.in_doubt)} may have been committed: check the site")
        if not (
            result.committed or result.in_doubt or any(call.commit_count or call.is_in_doubt for call in result.calls)
        ):
            lines.append("no commit is known to be made")
    elif result.earlier_run:
        lines = [f"{heading} {result.routine}: nothing was sent, since run {result.earlier_run} completed this key"]
    elif is_test:
        lines = [f"{heading} test of {result.routine} passed: {_format_test_coverage(result)}"]
    else:
        step_summary = format_count(result.completed_count, "step") + (
            ", and the rest by hand" if result.is_finished_by_hand else ""
        )
        lines = [f"{heading} {result.routine}: {step_summary} in {result.seconds:.1f} s"]
        if result.committed:
            lines[0] += f", committed {steps.format_step_numbers(result.committed)}"
    lines += programs.format_program_result(result)
    lines += [f"output {name} = {quote(text, 2000)}" for name, text in result.text_outputs.items()]
    lines += [f"download {quote(path, 1000)}" for path in result.downloads]
    if result.skipped:
        lines.append(f"skipped {steps.format_step_numbers(sorted(result.skipped))}")
    if result.sign_in_routine:
        lines.append(f"signed in with the steps of {result.sign_in_routine}")
    if result.renewed:
        lines.append(f"renewed the picture of {steps.format_step_numbers(result.renewed)}")
    lines += format_differences(result.differences, "its approval will show what differs", MAX_DIFFERENCE_COUNT)
    lines += [
        f"dropped {_format_write(write, '')}, which the page sent by itself and the recording lacks"
        for write in result.dropped_writes
    ]
    if result.created_baseline:
        lines.append("the routine had no baseline, so this run is now its baseline")
    if result.saved_version:
        lines.append(f"saved as v{result.saved_version}")
    if result.save_error:
        lines.append(f"not saved: {result.save_error}")
    lines += [format_viewport_mismatch(result), f"at {format_url(result.url)}" if result.url.startswith("http") else ""]
    return [line for line in lines if line]


def _format_test_coverage(result: Result) -> str:
    summary = f"performed {result.completed_count} of {format_count(result.total_count, 'step')}"
    if not result.has_stopped_at_commit:
        return summary
    later_steps_note = (
        "; later steps were checked against the recorded pages"
        if result.completed_count + 1 < result.total_count
        else ""
    )
    return f"{summary}, checked step {result.completed_count + 1} and did not perform it{later_steps_note}"


def format_viewport_mismatch(result: Result) -> str:
    if not result.viewport_mismatch:
        return ""
    recorded, actual = ("x".join(map(str, size)) for size in result.viewport_mismatch)
    return f"picture off: the window is {actual}, far from the recorded {recorded}; match_viewport resizes it"
