"""Formats extractions, and what a run did in its loops, branches and calls."""

import json
from collections.abc import Iterator, Sequence

from surefoot.core.text import format_count, quote
from surefoot.formatting import steps
from surefoot.routines.events import BranchSummary, LoopPosition, LoopSummary, Result
from surefoot.routines.extraction.extractor import ExtractionResult

MAX_EXTRACTION_REPLY_LENGTH = 2000
_MAX_EXCEPTION_COUNT = 8


def format_extraction(result: ExtractionResult) -> list[str]:
    verdict = f"complete=false: {result.problem}" if result.problem else "complete=true"
    lines = [
        f"extracted records={len(result.records)} pages={result.page_count} {verdict}",
        f"file {quote(result.entry.list_path, 1000)}",
    ]
    notes = ["note: the browser is now at the end of what was read"] if result.page_count > 1 else []
    notes += [] if result.entry.output_name else ["note: only a list with a name becomes a step of a draft"]
    # Masking can lengthen the reply afterwards.
    remaining_characters = MAX_EXTRACTION_REPLY_LENGTH - 50 - sum(len(line) + 1 for line in (*lines, *notes))
    for index, record in enumerate(result.records):
        line = json.dumps(record.fields, ensure_ascii=False)
        if (remaining_characters := remaining_characters - len(line) - 1) < 0:
            lines.append(f"and {len(result.records) - index:,} more in the file")
            break
        lines.append(line)
    return [*lines, *notes]


def format_loop_positions(positions: Sequence[LoopPosition]) -> Iterator[str]:
    for position in positions:
        yield (
            f"record {position.number:,} of {position.record_count:,} in {position.source}: "
            f"{quote(position.label, 120)}"
        )
        remaining_count = position.record_count - position.number
        if position.next_labels or position.path:
            labels = ", ".join(quote(label, 120) for label in position.next_labels)
            omitted_count = remaining_count - len(position.next_labels)
            overflow = f" and {omitted_count:,} more, in the file {quote(position.path, 1000)}" if omitted_count else ""
            yield f"approving all covers {format_count(remaining_count + 1, 'record')}, this one and {labels}{overflow}"
        if position.exceeded_limit is not None:
            yield f"--yes covers a loop of up to {position.exceeded_limit:,} records; --max-records raises that"


def format_program_result(result: Result) -> Iterator[str]:
    for loop in result.loops:
        yield from _format_loop(loop)
    yield from map(_format_branch, result.branches)
    for call in result.calls:
        times = f" {call.call_count:,} times" if call.call_count > 1 else ""
        commits = f", {call.commit_count:,} with a commit" if times else ", which committed" * call.commit_count
        doubt = "; a commit may have been made: check the site" if call.is_in_doubt else ""
        saved = f"; saved as v{call.saved_version}" if call.saved_version else ""
        yield f"called {call.routine} v{call.version}{times}{commits}{doubt}{saved}"
    for name, summary in result.lists.items():
        problem = summary.problem and f", complete=false: {summary.problem}"
        yield (
            f"output {name} = {format_count(summary.record_count, 'record')} in the file "
            f"{quote(summary.path, 1000)}{problem}"
        )
    if result.unreached_branches:
        yield f"did not reach {'; '.join(result.unreached_branches)}"
    if result.saved_else:
        yield f"the steps by hand are the routine {result.saved_else}, which is called when the row is absent"


def format_loop_counts(loop: LoopSummary) -> str:
    counts = [f"{loop.counts.get(outcome, 0):,} {outcome}" for outcome in ("done", "refused", "skipped")]
    unfinished_count = loop.record_count - sum(loop.counts.values())
    counts += [f"{unfinished_count:,} not finished"] if unfinished_count else []
    counts += [f"{loop.earlier_count:,} already sent by an unfinished run"] if loop.earlier_count else []
    return f"records of {loop.source}: {', '.join(counts)}"


def _format_loop(loop: LoopSummary) -> Iterator[str]:
    yield format_loop_counts(loop)
    for event in loop.exceptions[:_MAX_EXCEPTION_COUNT]:
        yield f"  {event.outcome} {quote(event.label, 80)}: {event.detail}"
    if (omitted_count := sum(loop.counts.values()) - loop.counts.get("done", 0) - _MAX_EXCEPTION_COUNT) > 0:
        yield f"  and {omitted_count:,} more, which the run's report lists"


def _format_branch(summary: BranchSummary) -> str:
    labels = {"if": "took the if", "else": f"took the else ({summary.else_routine})", "none": "skipped the body"}
    is_single = sum(summary.counts.values()) == 1
    taken = (
        labels[branch] + ("" if is_single else f" {count:,} time{'s' * (count > 1)}")
        for branch, count in summary.counts.items()
    )
    owner = f" of {summary.callee}" if summary.callee else ""
    return f"branch at {steps.format_step_numbers(summary.step_numbers)}{owner}: {', '.join(taken)}"
