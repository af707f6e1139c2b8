"""What the card shows of a run."""

import base64
import json
from itertools import islice
from typing import Any

from surefoot.core import images
from surefoot.core.masking import mask_data
from surefoot.core.storage import evidence_log
from surefoot.core.text import truncate_text
from surefoot.formatting import batches, history, runs, snapshot, steps
from surefoot.routines.background_run import BackgroundRun
from surefoot.routines.batch.runner import BatchRunner
from surefoot.routines.events import Approval, Difference, Pause
from surefoot.routines.runner import Runner
from surefoot.routines.storage import list_files
from surefoot.tools.session import Session

MAX_SCREENSHOT_BYTES = 250_000
MAX_RECORD_COUNT = 300
_MAX_SECTION_CHARACTERS = 80_000
"""Of JSON, so that the sections together stay within the size of one result."""


def compute_revision(session: Session, run: BackgroundRun) -> str:
    has_evidence = bool(run.pause and evidence_log.has_evidence(session.journal, run.pause.evidence_id))
    return repr((run.has_ended, bool(run.pause), run.pause_count, has_evidence, run.runner.progress))


def build_state(session: Session, run: BackgroundRun) -> dict[str, Any]:
    runner, pause, progress = run.runner, run.pause, run.runner.progress
    status = "paused" if pause else "running" if not run.has_ended else runner.result.state
    unit = "rows" if isinstance(runner, BatchRunner) else "steps"
    state: dict[str, Any] = {
        "run": run.id,
        "routine": runner.result.routine,
        "status": status,
        "completedCount": progress.completed_count,
        "totalCount": progress.total_count,
        "progress": progress.format_counts() or f"{progress.completed_count:,} of {progress.total_count:,} {unit}",
        "notes": _format_result(run) if run.has_ended else [],
    }
    if pause:
        state |= _describe_pause(pause) | {"question": run.pause_count}
        state |= _describe_approval(pause, pause.approval, run) if pause.approval and "approve" in pause.answers else {}
    state = {name: _limit_section(value) if isinstance(value, list) else value for name, value in state.items()}
    state = mask_data(json.loads(session.vault.redact_secrets(json.dumps(state))))
    state["revision"] = compute_revision(session, run)
    if pause and (found := evidence_log.find_evidence(session.journal, pause.evidence_id)) and found[1]:
        screenshot = images.fit_image(found[1], MAX_SCREENSHOT_BYTES)
        state |= {"screenshot": base64.b64encode(screenshot).decode(), "size": session.executor.browser.viewport}
        state |= {"boxes": found[0].boxes, "targetRef": pause.element_ref}
    return dict(state)


def _format_result(run: BackgroundRun) -> list[str]:
    runner = run.runner
    if isinstance(runner, BatchRunner):
        return batches.format_reply(runner, is_finished=True)[1:]
    heading, *lines = runs.format_result(runner.result, is_test=isinstance(runner, Runner) and runner.is_test)
    return [heading.partition(": ")[2], *lines]


def _describe_pause(pause: Pause) -> dict[str, Any]:
    candidates = [
        {
            "ref": candidate.ref,
            "label": snapshot.format_element(candidate.target) + snapshot.format_location(candidate.target),
        }
        for candidate in (*pause.covering_elements, *pause.candidates)
    ]
    site = pause.approval.site if pause.approval else ""
    step = f"Step {pause.number} of {pause.step_count}: {steps.format_step(pause.step, site, pause.values)}"
    return {"step": step, "candidates": candidates, "notes": [history.describe_pause(pause), pause.detail]}


def _describe_approval(pause: Pause, approval: Approval, run: BackgroundRun) -> dict[str, Any]:
    records, record_count = _list_records(pause, run)
    is_repeat = pause.row and pause.row.is_repeat
    covers_more = record_count > 1 or approval.later_step_numbers
    return {
        "site": approval.site,
        "values": [[truncate_text(value.label, 100), truncate_text(value.text, 1000)] for value in approval.values],
        "differences": [
            *map(_describe_difference, sorted(approval.differences, key=lambda difference: not difference.is_amount)),
            *([value.label, value.typed_text, value.text] for value in approval.values if value.typed_text is not None),
        ],
        "recordValues": list(map(_describe_difference, approval.record_values)),
        "records": records,
        "recordCount": record_count,
        "canApproveAll": bool(covers_more and not is_repeat),
        "canVary": any(difference.can_vary for difference in approval.differences),
        "notes": [pause.detail, *runs.format_approval(approval, pause, lists_values=False)],
    }


def _describe_difference(difference: Difference) -> list[str | None]:
    return [text and truncate_text(text, 1000) for text in (difference.label, difference.old, difference.new)]


def _list_records(pause: Pause, run: BackgroundRun) -> tuple[list[str], int]:
    """Return the first of the records or rows that an approval for all would cover, and their number."""
    if isinstance(run.runner, BatchRunner) and pause.row and not pause.row.is_repeat:
        pending = (part.row for part in run.runner.row_results if part.status == "not run")
        rows = [", ".join(row.values.values()) for row in islice(pending, MAX_RECORD_COUNT)]
        return [truncate_text(text, 200) for text in rows], pause.row.remaining_count + 1
    if not (loop := next((loop for loop in pause.loops if loop.next_labels or loop.path), None)):
        return [loop.label for loop in pause.loops], 1
    labels = [loop.label, *loop.next_labels]
    if loop.path:  # the file starts at the record of the loop's first approval
        remaining_records = list_files.read_records(loop.path)[loop.number - loop.record_count - 1 :]
        labels = [" | ".join(record.values()) for record in remaining_records[:MAX_RECORD_COUNT]]
    return [truncate_text(label, 200) for label in labels], loop.record_count - loop.number + 1


def _limit_section(items: list[Any]) -> list[Any]:
    """Return the non-empty `items` that fit. The card shows a text in place of an item as a line of its own."""
    items, remaining_characters = list(filter(None, items)), _MAX_SECTION_CHARACTERS
    for index, item in enumerate(items):
        if (remaining_characters := remaining_characters - len(json.dumps(json.dumps(item)))) < 0:
            return [*items[:index], f"and {len(items) - index:,} more"]
    return items
