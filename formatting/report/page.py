"""Renders a run's events as one self-contained HTML page."""

import base64
import copy
import math
import time
from dataclasses import dataclass, field
from importlib.resources import files

import jinja2

from surefoot.core.errors import SurefootError
from surefoot.core.records import JournalEntry, Write
from surefoot.core.urls import format_url
from surefoot.formatting import history, programs, runs, steps
from surefoot.formatting.report.loader import RunRecord
from surefoot.routines.events import (
    Acted,
    Answered,
    Branched,
    Checked,
    Pause,
    RecordEnded,
    RecordStarted,
    Result,
    Skipped,
)
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Parameter, Routine, Step

_SKIP_REASON_LABELS = {"absent": "not there", "signed_in": "already signed in", "by_hand": "done by hand"}
_BRANCH_LABELS = {"if": "its body runs", "else": "its else calls {routine}", "none": "its body is skipped"}


@dataclass
class ReportRow:
    """One attempt at one step."""

    number: int
    description: str
    is_commit: bool = False
    checked: Checked | None = None
    screenshots: dict[str, str] = field(default_factory=dict)
    """Base64-encoded PNG images, by caption."""
    pauses: list[tuple[Pause, list[str]]] = field(default_factory=list)
    """Each pause, with the lines that describe it."""
    answers: list[str] = field(default_factory=list)
    verdict: str = ""
    reason: str = ""
    writes: list[Write] = field(default_factory=list)
    seconds: float = 0
    callee: str = ""
    evidence_id: str = ""
    """For a record: of the page at which it was refused."""
    anchor: str = ""
    is_heading: bool = False
    """Whether it starts a record or a branch, and is not a step."""


def render_report(record: RunRecord, max_bytes: float = math.inf) -> str:
    """Return the HTML of the report. The caller redacts secrets from it.

    To fit in `max_bytes`, it leaves out the pictures of steps, then all but the last evidence, and then most rows.
    """
    last_evidence = dict(list(record.evidence.items())[-1:])
    for changes, max_row_count in (
        ({}, None),
        ({"screenshots": {}}, None),
        ({"screenshots": {}, "evidence": last_evidence}, 100),
        ({"screenshots": {}, "evidence": {}}, 20),
    ):
        html = _render_html(copy.replace(record, **changes), max_row_count, is_shortened=bool(changes))
        if len(html.encode(errors="replace")) <= max_bytes:
            return html
    raise SurefootError(f"The report is over {max_bytes:,} bytes. `surefoot report {record.stream.id}` writes it.")


def _render_html(record: RunRecord, max_row_count: int | None, *, is_shortened: bool) -> str:
    stream, routine = record.stream, record.routine
    if routine and stream.kind != "batch":
        rows = _build_step_rows(record, routine)
    else:
        rows = [_build_action_row(number, entry) for number, entry in enumerate(record.entries, 1)]
    result = next((event for event in reversed(record.events) if isinstance(event, Result)), None)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        bytecode_cache=jinja2.FileSystemBytecodeCache(),  # compiling takes longer than rendering
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        stream=stream,
        routine=routine,
        result=result,
        summary_lines=list(programs.format_program_result(result)) if result else [],
        rows=rows[-max_row_count:] if max_row_count else rows,
        outcome=record.summary.outcome if stream.kind != "connection" else stream.state,
        cause=history.describe_cause(record.summary) if stream.kind != "connection" else "",
        describe_cause=history.describe_cause,
        is_shortened=is_shortened,
        run_count=len(record.batch_runs),
        attention_runs=[run for run in record.batch_runs if run.needs_attention][:max_row_count],
        other_runs=[run for run in record.batch_runs if not run.needs_attention][:max_row_count],
        attention_rows=[row for row in rows if row.is_heading and row.verdict not in ("", "done")][:max_row_count],
        evidence=record.evidence,
        encode_image=lambda data: base64.b64encode(data).decode(),
        start_time=time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(stream.start_time)),
        max_seconds=max((row.seconds for row in rows), default=0) or 1,
        total_seconds=sum(row.seconds for row in rows),
        format_url=lambda url: format_url(url, routine.site if routine else ""),
        style=(files(__package__) / "report.css").read_text(),
    )


def _build_step_rows(record: RunRecord, routine: Routine) -> list[ReportRow]:
    """Return a row for each attempt at a step, then one for each step that the run did not reach."""

    routines, parameters = {"": routine, **record.callees}, record.stream.details.get("params", {})
    values = {name: text for name, text in parameters.items() if not routine.params.get(name, Parameter()).is_list}

    def create_row(number: int, callee: str = "") -> ReportRow:
        step = routines[callee].steps[number - 1]
        description = steps.format_step(step, routine.site, {} if callee else values)
        return ReportRow(number, description, is_commit=commit_rules.is_commit(step), callee=callee)

    rows: list[ReportRow] = []
    record_rows: list[ReportRow] = []
    for index, event in enumerate(record.events):
        if isinstance(event, RecordStarted):
            record_rows.append(
                ReportRow(0, f"{event.source}, record {event.number:,}: {event.label}", verdict="open", is_heading=True)
            )
            record_rows[-1].anchor = f"record-{index}"
            rows.append(record_rows[-1])
        elif isinstance(event, RecordEnded) and record_rows:
            record_row = record_rows.pop()
            record_row.verdict, record_row.reason, record_row.evidence_id = (
                event.outcome,
                event.detail,
                event.evidence_id,
            )
        elif isinstance(event, Branched):
            label = _BRANCH_LABELS[event.branch].format(routine=event.routine)
            rows.append(ReportRow(0, f"if at step {event.number}: {label}", callee=event.callee, is_heading=True))
        if not isinstance(event, Checked | Pause | Answered | Acted | Skipped):
            continue
        if event.callee not in routines or event.number > len(routines[event.callee].steps):
            continue
        is_same_step = rows and (rows[-1].number, rows[-1].callee) == (event.number, event.callee)
        if not is_same_step or (rows[-1].verdict and isinstance(event, Checked)):
            rows.append(create_row(event.number, event.callee))
        row = rows[-1]
        match event:
            case Checked():
                row.checked = event
                row.seconds += event.duration_seconds
                if screenshots := record.screenshots.get(index):
                    row.screenshots = {caption: base64.b64encode(png).decode() for caption, png in screenshots.items()}
            case Pause():
                row.pauses.append(
                    (event, [line for line in runs.format_pause_details(event) if not line.startswith("step ")])
                )
            case Answered():
                row.answers.append(event.word)
            case Acted():
                row.verdict, row.reason, row.writes = event.verdict, event.reason, event.writes
                row.seconds += event.duration_seconds
            case Skipped():
                row.verdict, row.reason = "skipped", _SKIP_REASON_LABELS[event.reason]
    result = next((event for event in record.events[-1:] if isinstance(event, Result)), None)
    last_number = max((row.number for row in rows if not row.callee), default=0)
    passed_count = result.completed_count if result and (routine.blocks or record.callees) else 0
    return rows + [create_row(number) for number in range(max(last_number, passed_count) + 1, len(routine.steps) + 1)]


def _build_action_row(number: int, entry: JournalEntry) -> ReportRow:
    step = Step(id="live", action=entry.action, targets=[entry.target] if entry.target else [], value=entry.value)
    description = steps.format_step(step)
    return ReportRow(
        number,
        description,
        verdict=entry.verdict,
        reason=entry.reason,
        writes=entry.writes,
        seconds=entry.duration_seconds,
    )
