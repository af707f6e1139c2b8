"""`surefoot trajectory`."""

import sys
from pathlib import Path
from typing import Annotated
lazy import asyncio

import typer

from surefoot.core.errors import SurefootError
from surefoot.core.text import format_count, quote
lazy from surefoot.core import settings
lazy from surefoot.trajectories import fixtures
lazy from surefoot.trajectories import judge as model_judge
lazy from surefoot.trajectories.invariants import CONDITIONS, Invariants, State
lazy from surefoot.trajectories.junit import format_junit_xml
lazy from surefoot.trajectories.model import Trajectory
lazy from surefoot.trajectories.results import check_files, format_summary
lazy from surefoot.trajectories.saving import load_from_journal, load_from_trace

app = typer.Typer()
commands = typer.Typer(help="Test what an agent did, whichever route it took.", no_args_is_help=True)
app.add_typer(commands, name="trajectory")

Patterns = list[str] | None
Redact = Annotated[Patterns, typer.Option(metavar="RE", help="Also replace what this matches. Repeatable.")]


@commands.command()
def save(
    run: Annotated[str, typer.Argument(help="A run's id, or `last`: the latest run or connection that has actions.")],
    file: Path,
    redact: Redact = None,
) -> None:
    """Freeze a run as a fixture, with secrets and personal data replaced."""
    _write_fixture(file, load_from_journal(settings.load_settings(), run, redact or ()))


@commands.command("import")
def import_trace(
    source: Annotated[Path, typer.Argument(help="Anthropic Messages, or OpenTelemetry GenAI spans in OTLP JSON.")],
    file: Path,
    trace: Annotated[str | None, typer.Option(metavar="ID", help="Which trace, if the file has several.")] = None,
    redact: Redact = None,
) -> None:
    """Freeze another tool's trace as a fixture. Its steps are marked unverified."""
    _write_fixture(file, load_from_trace(settings.load_settings(), source, trace, redact or ()))


@commands.command()
def check(
    files: Annotated[list[Path], typer.Argument(help="Fixtures, traces, or folders of them.")],
    goal_url: Annotated[Patterns, typer.Option(metavar="RE", help="The last page's address.")] = None,
    goal_text: Annotated[Patterns, typer.Option(metavar="RE", help="Text on the last page.")] = None,
    goal_sent: Annotated[Patterns, typer.Option(metavar="RE", help="A write that the server accepted.")] = None,
    forbid: Annotated[Patterns, typer.Option(metavar="RE", help="An action or request never to attempt.")] = None,
    max_steps: Annotated[int | None, typer.Option(metavar="N", help="The step budget.")] = None,
    waypoint: Annotated[Patterns, typer.Option(metavar="RE", help="An address or heading to pass.")] = None,
    state: Annotated[
        Patterns, typer.Option(metavar="NAME.PART=RE", help="PART: url, heading, text, did, sent or before.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
) -> None:
    """Check recordings against invariants, with no browser, model or network. Every pattern option is repeatable."""
    invariants = Invariants(
        goal_url=goal_url or (),
        goal_text=goal_text or (),
        goal_sent=goal_sent or (),
        forbid=forbid or (),
        max_steps=max_steps,
        waypoints=[*(waypoint or ()), *_parse_states(state or [])],
    )
    if junit and junit.suffix in (".json", ".jsonl"):
        raise SurefootError(
            f"--junit {junit} is the XML output path, but has a recording's suffix. Pass a name such as report.xml."
        )
    results = list(check_files(files, invariants))
    for result in results:
        print(result, file=sys.stderr if result.error else sys.stdout)
    for line in format_summary(results):
        print(line)
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_bytes(format_junit_xml(results))
    raise typer.Exit(max(2 if result.error else int(not result.has_passed) for result in results))


@commands.command()
def judge(
    file: Path,
    criterion: Annotated[list[str], typer.Option(metavar="TEXT", help="One line of the rubric. Repeatable.")],
    answer: Annotated[str, typer.Option(metavar="TEXT", help="What the agent told its user.")] = "",
    min_score: Annotated[float, typer.Option(min=0, max=1, help="The share of criteria that must be met.")] = 1,
    model: Annotated[str | None, typer.Option(metavar="ID", help="The model that grades.")] = None,
) -> None:
    """Have a model grade the quality of a result. Sends the fixture's steps and last page to Anthropic."""
    judgement = asyncio.run(
        model_judge.judge(fixtures.read_trajectory(file), criterion, answer, model or model_judge.DEFAULT_MODEL)
    )
    for text, grade in zip(criterion, judgement.grades, strict=True):
        print(f"{'met    ' if grade.met else 'not met'}  {quote(text)}: {quote(grade.reason, 1000)}")
    tokens = f"{judgement.input_tokens:,} tokens in, {judgement.output_tokens:,} out"
    print(f"score {judgement.score:.2f}, graded by {quote(judgement.model)} ({tokens})")
    raise typer.Exit(int(judgement.score < min_score))


def _parse_states(options: list[str]) -> list[State]:
    states: dict[str, dict[str, str]] = {}
    for option in options:
        key, _, pattern = option.partition("=")
        name, _, part = key.rpartition(".")
        if not name or part not in CONDITIONS or part in states.setdefault(name, {}):
            raise SurefootError(
                f"--state {quote(option)} is invalid. Use NAME.PART=RE, with each PART ({', '.join(CONDITIONS)}) once."
            )
        states[name][part] = pattern
    return [State(name, **parts) for name, parts in states.items()]


def _write_fixture(file: Path, trajectory: Trajectory) -> None:
    fixtures.write_trajectory(file, trajectory)
    step_summary = format_count(len(trajectory.steps), "step" if trajectory.is_verified else "unverified step")
    print(f"saved {quote(str(file))}: {step_summary}, {format_count(len(trajectory.placeholders), 'value')} replaced")
