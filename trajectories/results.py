"""Checks recordings of one task, and finds the invariants on which they disagree."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from surefoot.core.errors import SurefootError
from surefoot.core.text import format_count, quote
from surefoot.trajectories import fixtures, report
from surefoot.trajectories.invariants import Invariants
from surefoot.trajectories.model import Trajectory
from surefoot.trajectories.step_matching import format_action


@dataclass(frozen=True)
class Result:
    """The result of checking one recording. It keeps no pages, so that many results use little memory."""

    name: str
    failures: dict[str, str] = field(default_factory=dict)
    """The failure message of each invariant, by title. It is "" for an invariant that holds."""
    error: str = ""
    """Why the recording could not be checked."""
    step_count: int = 0
    route_hash: int = 0
    """Equal for recordings with the same actions in the same order."""
    is_verified: bool = True
    seconds: float = 0

    @property
    def has_passed(self) -> bool:
        return not self.error and not any(self.failures.values())

    def __str__(self) -> str:
        if self.error:
            return f"error   {self.error}"
        step_summary = format_count(self.step_count, "step") + ("" if self.is_verified else ", unverified")
        reasons = [f"  {line}" for failure in self.failures.values() if failure for line in failure.split("\n")]
        return "\n".join(
            [f"{'holds ' if self.has_passed else 'broken'}  {_format_name(self.name)} ({step_summary})", *reasons]
        )


@dataclass(frozen=True)
class Disagreement:
    invariant: str
    holds_in: list[str]
    broken_in: list[str]


def check_recording(name: str, trajectory: Trajectory, invariants: Invariants) -> Result:
    start_time = time.perf_counter()
    failures: dict[str, str] = {}
    for finding in invariants.check_trajectory(trajectory):
        title = report.format_title(finding)
        while title in failures:  # two states with the same name, or patterns that are equal after truncation
            title += "'"
        failures[title] = "" if finding.is_satisfied else report.format_failure(finding, trajectory)
    return Result(
        name,
        failures,
        step_count=len(trajectory.steps),
        route_hash=hash(tuple(map(format_action, trajectory.steps))),
        is_verified=trajectory.is_verified,
        seconds=time.perf_counter() - start_time,
    )


def check_files(paths: Iterable[Path], invariants: Invariants) -> Iterator[Result]:
    """Check each file in `paths`, and the JSON files under each directory.

    An unreadable file yields an error result.
    """
    for input_path in paths:
        files = sorted(path for path in input_path.rglob("*.json*") if path.suffix in (".json", ".jsonl"))
        for path in files or [input_path]:
            try:
                trajectories = fixtures.read_trajectories(path)
            except SurefootError as error:
                yield Result(str(path), error=str(error))
                continue
            for trace_id, trajectory in trajectories.items():
                name = f"{path}#{trace_id}" if len(trajectories) > 1 else str(path)
                try:
                    yield check_recording(name, trajectory, invariants)
                except SurefootError as error:
                    yield Result(name, error=f"{quote(name)}: {error}")


def find_disagreements(results: Sequence[Result]) -> list[Disagreement]:
    """Return the invariants that hold in some recordings and fail in others."""
    checked = [result for result in results if not result.error]
    candidates = [
        Disagreement(
            title,
            holds_in=[result.name for result in checked if not result.failures[title]],
            broken_in=[result.name for result in checked if result.failures[title]],
        )
        for title in (checked[0].failures if checked else ())
    ]
    return [candidate for candidate in candidates if candidate.holds_in and candidate.broken_in]


def format_summary(results: Sequence[Result]) -> Iterator[str]:
    """Yield the disagreements and the totals. Yield nothing for a single recording."""
    if len(results) < 2:
        return
    for disagreement in find_disagreements(results):
        holds_in, broken_in = _format_names(disagreement.holds_in), _format_names(disagreement.broken_in)
        yield f"disagree on {disagreement.invariant}: holds in {holds_in}; broken in {broken_in}"
    routes = {result.route_hash for result in results if not result.error}
    passed_count = sum(result.has_passed for result in results)
    yield f"{passed_count:,} of {len(results):,} hold; {format_count(len(routes), 'route')}"


def _format_names(names: list[str]) -> str:
    overflow = f" and {len(names) - report.MAX_LISTED_COUNT:,} more" if len(names) > report.MAX_LISTED_COUNT else ""
    return ", ".join(map(_format_name, names[: report.MAX_LISTED_COUNT])) + overflow


def _format_name(name: str) -> str:
    return name if name.isprintable() else quote(name)
