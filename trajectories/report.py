"""Formats findings for the terminal, pytest and JUnit XML."""

from collections import Counter
from collections.abc import Iterator

from surefoot.core.records import Write
from surefoot.core.text import format_count, quote
from surefoot.core.urls import format_url, get_origin
from surefoot.trajectories.invariants import Finding
from surefoot.trajectories.model import Step, Trajectory
from surefoot.trajectories.step_matching import format_action

MAX_LISTED_COUNT = 5
_MAX_PAGE_TEXT_LENGTH = 8000


def format_title(finding: Finding) -> str:
    return f"{finding.kind} {finding.subject if finding.kind == 'max-steps' else quote(finding.subject)}"


def format_failure(finding: Finding, trajectory: Trajectory) -> str:
    """Return the cause of a failed `finding`, then its steps, marked `>`, with their adjacent steps."""
    return "\n".join(
        [
            f"{format_title(finding)}: {_format_cause(finding, trajectory)}",
            *format_excerpt(trajectory, finding.step_indexes),
        ]
    )


def format_excerpt(trajectory: Trajectory, step_indexes: tuple[int, ...]) -> Iterator[str]:
    steps = trajectory.steps
    listed_indexes = {
        adjacent_index
        for index in step_indexes[:MAX_LISTED_COUNT]
        for adjacent_index in (index - 1, index, index + 1)
        if 0 <= adjacent_index < len(steps)
    }
    for index in sorted(listed_indexes):
        if index - 1 not in listed_indexes and index != min(listed_indexes):
            yield "      ..."
        yield f"  {'>' if index in step_indexes else ' '} {format_step(steps[index])}"


def format_step(step: Step) -> str:
    page_url = step.observation.url
    site = get_origin(page_url) if page_url.startswith("http") and "[" not in page_url else ""
    parts = [f"{step.verdict} {quote(step.reason, 120)}" if step.reason else step.verdict]
    parts += [_format_write(write, site) for write in step.writes[:MAX_LISTED_COUNT]]
    if page_url:
        parts.append(f"at {format_url(page_url, site)}")
    return f"{step.number:>3}  {_format_truncated_action(step)} -> {', '.join(parts)}"


def _format_truncated_action(step: Step) -> str:
    return format_action(step, quote=lambda text: quote(text, 120))


def _format_write(write: Write, site: str) -> str:
    operation = f" {quote(write.operation, 60)}" if write.operation else ""
    return f"{format_url(write.method)} {format_url(write.url, site)}{operation} {write.state}"


def _format_cause(finding: Finding, trajectory: Trajectory) -> str:
    numbers = [str(trajectory.steps[index].number) for index in finding.step_indexes]
    overflow = f" and {len(numbers) - MAX_LISTED_COUNT:,} more" if len(numbers) > MAX_LISTED_COUNT else ""
    step_list = f"step{'s' if len(numbers) > 1 else ''} {', '.join(numbers[:MAX_LISTED_COUNT])}{overflow}"
    if finding.kind == "forbid":
        return f"attempted at {step_list}"
    if finding.kind == "max-steps":
        return f"took {format_count(len(trajectory.steps), 'step')}{_format_repeated_action(trajectory)}"
    if finding.cause == "attempt_failed":
        return f"tried at {step_list}, and it did not work"
    if finding.kind == "goal-sent":
        return "no such write was sent" if trajectory.is_verified else "an imported trace does not show writes"
    if finding.kind == "waypoint":
        return "never reached"
    return (f"held at {step_list}, but " if finding.cause == "no_longer_holds" else "") + _format_final_page(
        finding, trajectory
    )


def _format_final_page(finding: Finding, trajectory: Trajectory) -> str:
    page = trajectory.last_page
    if finding.kind == "goal-url":
        return f"it ended at {format_url(page.url)}" if page.url else "the trajectory shows no address"
    is_truncated = trajectory.is_verified and len(page.text) >= _MAX_PAGE_TEXT_LENGTH
    searched_scope = (
        f"the first {_MAX_PAGE_TEXT_LENGTH:,} characters of the last page" if is_truncated else "the last page"
    )
    return f"not in {searched_scope}: {quote(page.text, 200)}"


def _format_repeated_action(trajectory: Trajectory) -> str:
    action, repeat_count = Counter(map(_format_truncated_action, trajectory.steps)).most_common(1)[0]
    return f", {repeat_count:,} of them {action}" if repeat_count > 2 else ""
