"""Formats a batch's progress and results, for tool replies and the terminal."""

from collections import Counter
from collections.abc import Sequence

from surefoot.core.text import format_count, quote, truncate_text
from surefoot.formatting import programs, runs, steps
from surefoot.routines.batch.runner import MAX_CONSECUTIVE_FAILURE_COUNT, BatchRunner, RowResult
from surefoot.routines.events import Pause

_MAX_PROBLEM_ROW_COUNT = 20
_MAX_OUTPUT_CHARACTERS = 8_000
_REPEAT_POLICY_LABELS = {"ask": "asking about each", "skip": "skipping them", "send": "sending them again"}
_STOP_REASON_LABELS = {
    "asked": "stopped before the last row",
    "pause": "stopped, since the other rows would pause in the same way",
    "stuck": f"stopped, since {MAX_CONSECUTIVE_FAILURE_COUNT} rows in a row got nowhere",
}


def format_start(batch: BatchRunner) -> list[str]:
    """Return what is known before the first row runs: the skipped, repeated and invalid rows."""
    done_count = sum(
        row_result.is_from_earlier_start and row_result.status == "done" for row_result in batch.row_results
    )
    lines = [f"skipping {format_count(done_count, 'row')} already done"] if done_count else []
    if repeated_rows := list(batch.history.repeated_commits):
        lines.append(
            f"the same values as in {_format_row_numbers(repeated_rows)} were sent before: "
            f"{_REPEAT_POLICY_LABELS[batch.repeat_policy]}"
        )
    if invalid_rows := [
        row_result.row.number
        for row_result in batch.row_results
        if row_result.row.error and not row_result.is_from_earlier_start
    ]:
        lines.append(f"not sending {_format_row_numbers(invalid_rows)}: an ambiguous value or an error cell")
    return lines


def format_row_detail(row_result: RowResult) -> str:
    """Return the reason for the status of `row_result`, on one line."""
    parts = []
    if row_result.is_repeat:
        parts.append("the same values were sent before")
    elif row_result.is_from_earlier_start:
        parts.append("in an earlier run")
    elif (pause := row_result.pause) and pause.row and pause.row.is_repeat:
        parts.append("the same values were sent before, and it needs a yes to send them again")
    elif pause and row_result.status == "refused":
        parts.append(f"step {pause.number}: {pause.detail}")
    elif pause:
        step_text = steps.format_step(pause.step, values=pause.values)
        parts += [f"reason={pause.reason} at step {pause.number}, {step_text}", pause.detail]
    parts += [programs.format_loop_counts(loop) for loop in row_result.loops]
    parts.append(row_result.error.removesuffix("."))
    if row_result.status != "done" and row_result.committed:
        parts.append(f"committed {steps.format_step_numbers(row_result.committed)}")
    if row_result.status == "unconfirmed":
        parts.append(f"it {'did not finish' if row_result.committed else 'may have been sent'}, so check the site")
    return "; ".join(filter(None, parts))


def format_row(row_result: RowResult) -> str:
    line = f"row {row_result.row.number} {row_result.status}"
    detail = format_row_detail(row_result)
    return f"{line}: {truncate_text(detail, 400)}" if detail else line


def format_result(batch: BatchRunner, status: str = "") -> list[str]:
    result = batch.result
    status_counts = _format_status_counts(batch)
    has_unrun_rows = any(row_result.status == "not run" for row_result in batch.row_results)
    status = status or ("done" if result.state == "done" else "failed")
    lines = [
        f"{status} run={batch.id} {result.routine}: "
        f"{format_count(result.total_count, 'row')} in {result.seconds:.1f} s: {status_counts}"
    ]
    problem_rows = [
        row_result
        for row_result in batch.row_results
        if row_result.status not in ("done", "not run") or any(loop.exceptions for loop in row_result.loops)
    ]
    problem_rows.sort(key=lambda row_result: (row_result.status != "unconfirmed", row_result.status == "skipped"))
    lines += map(format_row, problem_rows[:_MAX_PROBLEM_ROW_COUNT])
    if len(problem_rows) > _MAX_PROBLEM_ROW_COUNT:
        lines.append(f"and {format_count(len(problem_rows) - _MAX_PROBLEM_ROW_COUNT, 'more row')}")
    lines += [f"a worker gave up: {reason}" for reason in batch.worker_errors]
    lines += [result.error, _STOP_REASON_LABELS.get(batch.stop_reason, "") if has_unrun_rows else ""]
    lines += [
        f"saved as v{result.saved_version}" if result.saved_version else "",
        runs.format_viewport_mismatch(result),
    ]
    return [line for line in lines if line]


def format_progress_at_pause(batch: BatchRunner, pause: Pause) -> list[str]:
    """Return the batch's progress, for a reply that shows `pause`."""
    can_approve_all = pause.reason == "approval" and pause.row and pause.row.next_rows
    return [
        f"rows: {_format_status_counts(batch)}",
        "routine_approve with all=true covers every row" if can_approve_all else "",
    ]


def format_reply(batch: BatchRunner, *, is_finished: bool) -> list[str]:
    if not is_finished:
        return [
            f"running run={batch.id}",
            f"rows: {_format_status_counts(batch)}",
            "next: routine_resume with no action keeps waiting",
        ]
    next_step = "next: routine_replay with all the rows, corrected; those that are done are skipped"
    return [*format_result(batch), *_format_outputs(batch), next_step * (batch.result.state != "done")]


def _format_status_counts(batch: BatchRunner) -> str:
    counts = Counter(
        "already done" if row_result.is_from_earlier_start and row_result.status == "done" else row_result.status
        for row_result in batch.row_results
    )
    return ", ".join(f"{row_count:,} {status}" for status, row_count in counts.items())


def _format_outputs(batch: BatchRunner) -> list[str]:
    """Return each row's outputs and downloads. A tool reply needs them, since it has no results file."""
    lines, remaining_characters = [], _MAX_OUTPUT_CHARACTERS
    for row_result in batch.row_results:
        parts = [f"output {name} = {quote(text, 200)}" for name, text in row_result.outputs.items()]
        parts += [f"output {name} = the file {quote(path, 1000)}" for name, path in row_result.list_paths.items()]
        parts += [f"download {quote(path, 1000)}" for path in row_result.downloads]
        if parts:
            lines.append(f"row {row_result.row.number}: {', '.join(parts)}")
            if (remaining_characters := remaining_characters - len(lines[-1])) < 0:
                return [*lines[:-1], f"outputs from row {row_result.row.number} on are left out: use fewer rows a call"]
    return lines


def _format_row_numbers(numbers: Sequence[int]) -> str:
    overflow = f" and {len(numbers) - 10:,} more" if len(numbers) > 10 else ""
    return f"row{('s' if len(numbers) > 1 else '')} {', '.join(map(str, numbers[:10]))}{overflow}"
