"""Converts a fixture to a routine for a test site, with the site's origins and the test's placeholder values."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote as encode
from urllib.parse import urlsplit

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.records import JournalEntry, Page
from surefoot.core.storage.redaction import REDACTION_MARK
from surefoot.core.storage.vault import normalize_secret_name
from surefoot.core.text import quote
from surefoot.core.urls import format_url, get_origin, validate_url
from surefoot.routines.authoring import drafts
from surefoot.routines.recording.step_builder import ensure_initial_navigation, filter_recordable_entries
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Routine
from surefoot.trajectories.invariants import CONDITIONS, State
from surefoot.trajectories.model import Step, Trajectory
from surefoot.trajectories.redaction import PLACEHOLDER_PATTERN, map_trajectory_strings

WAIT_STEP_TIMEOUT = 60
_ORIGIN = re.compile(r"\b(http|ws)(s?://(?:[A-Za-z0-9.-]*[A-Za-z0-9]|\[::1\])(?::\d+)?)")

Sites = str | Mapping[str, str]
"""The test site's origin or, for a fixture that spans several sites, the test origin of each recorded origin."""


@dataclass(frozen=True)
class ReplayPlan:
    routine: Routine
    fixture_steps: list[Step]
    """The fixture's step for each step of `routine`."""
    sites: list[str]
    origins_by_secret: dict[str, str]
    """The origin on which each secret is typed, by secret name."""

    def get_commit_steps(self) -> list[Step]:
        return [
            step
            for step, routine_step in zip(self.fixture_steps, self.routine.steps, strict=True)
            if commit_rules.is_commit(routine_step)
        ]


def build_replay_plan(trajectory: Trajectory, site: Sites, values: Mapping[str, str]) -> ReplayPlan:
    if not trajectory.is_verified:
        raise SurefootError("An imported trace has no targets or effects to replay. Record the task through Surefoot.")
    recorded_routine, _ = _build_routine(trajectory)
    inputs = [text for step in recorded_routine.steps for text in step.list_input_templates()]
    require_values(
        {name for text in inputs for name in PLACEHOLDER_PATTERN.findall(text) if name in trajectory.placeholders},
        values,
    )
    if any(REDACTION_MARK in text for text in inputs):
        raise SurefootError(
            f"A step depends on {REDACTION_MARK}, which has no name. Write {{{{secret:NAME}}}} in the fixture."
        )
    origin_map = _normalize_origin_map({recorded_routine.site: site} if isinstance(site, str) else site)
    if unmapped_origins := sorted(set(_iter_origins(recorded_routine)) - set(origin_map)):
        raise SurefootError(
            f"The fixture opens or writes to {', '.join(map(format_url, unmapped_origins))}, which has no test site. "
            "Pass site={recorded origin: test origin} with each of its sites."
        )
    placeholder_values = dict.fromkeys(trajectory.placeholders, REDACTION_MARK) | dict(
        values
    )  # in a routine, MARK matches any text
    routine, step_indexes = _build_routine(
        map_trajectory_strings(
            _add_url_schemes(trajectory),
            lambda text: _fill_placeholders(_replace_origins(text, origin_map), placeholder_values),
        )
    )
    secrets = {
        normalize_secret_name(name): get_origin(step.pages[0].url) if step.pages else routine.site
        for step in routine.steps
        for name in templates.list_secret_names(step.value or "")
    }
    return ReplayPlan(
        routine, [trajectory.steps[index] for index in step_indexes], sorted(set(origin_map.values())), secrets
    )


def substitute_placeholders(invariants: Any, placeholders: Collection[str], values: Mapping[str, str]) -> Any:
    """Return the `Invariants` arguments with each placeholder replaced by a pattern for its entry in `values`."""

    def replace_placeholder(match: re.Match[str]) -> str:
        if match[1] not in placeholders:
            return match[0]
        require_values([match[1]], values)
        value = str(values[match[1]])
        return f"(?:{re.escape(value)}|{re.escape(encode(value, safe=''))})"

    if isinstance(invariants, State):
        patterns = {name: getattr(invariants, name) for name in CONDITIONS}
        return State(invariants.name, **substitute_placeholders(patterns, placeholders, values))
    if isinstance(invariants, dict):
        return {name: substitute_placeholders(item, placeholders, values) for name, item in invariants.items()}
    if isinstance(invariants, list | tuple):
        return [substitute_placeholders(item, placeholders, values) for item in invariants]
    return PLACEHOLDER_PATTERN.sub(replace_placeholder, invariants) if isinstance(invariants, str) else invariants


def require_values(names: Collection[str], values: Collection[str]) -> None:
    if missing_names := sorted(set(names) - set(values)):
        example = ", ".join(f"{quote(name)}: ..." for name in missing_names)
        raise SurefootError(f"The replay needs values that the fixture does not contain. Pass values={{{example}}}.")


def _build_routine(trajectory: Trajectory) -> tuple[Routine, list[int]]:
    """Return the routine, and the index in `trajectory` of each of its steps. Actions with no effect are omitted."""
    entries = list(_iter_entries(_add_url_schemes(trajectory)))
    for entry in _find_final_rejected_fills(entries):
        entry.verdict = "landed"
    if not (replayable_entries := ensure_initial_navigation(filter_recordable_entries(entries))):
        raise SurefootError("No step of the fixture landed on a web page, so there is nothing to replay.")
    index_by_entry_id = {id(entry): index for index, entry in enumerate(entries)}
    routine = drafts.create_draft("trajectory", "", replayable_entries, {}).routine
    steps = [step.copy_with(timeout=step.timeout and WAIT_STEP_TIMEOUT) for step in routine.steps]
    return routine.copy_with(steps=steps), [index_by_entry_id.get(id(entry), 0) for entry in replayable_entries]


def _iter_entries(trajectory: Trajectory) -> Iterator[JournalEntry]:
    viewport = trajectory.viewport if all(trajectory.viewport) else (1280, 720)
    for moment in trajectory.iter_moments():
        if step := moment.step:
            fields = step.model_dump(exclude={"number", "page_before", "observation"})
            pages = {
                "page_before": Page(**dict(moment.previous_page or Page())),
                "page_after": Page(**dict(moment.page)),
            }
            fields |= {"output_name": f"list_{step.number}"} if step.extraction else {}
            try:
                yield JournalEntry.model_validate(fields | pages | {"viewport": viewport})
            except ValueError:
                raise SurefootError(f"Step {step.number} has the unknown action {quote(step.action)}.") from None


def _find_final_rejected_fills(entries: list[JournalEntry]) -> list[JournalEntry]:
    """Return the rejected fills that were never repeated. A later step may have submitted their values."""
    last_fill_by_target = {
        (
            entry.page_before.url,
            entry.target.role,
            entry.target.name or entry.target.nearby_text,
            *entry.target.row,
        ): entry
        for entry in entries
        if entry.action == "fill" and entry.target and entry.verdict in ("landed", "rejected")
    }
    return [entry for entry in last_fill_by_target.values() if entry.verdict == "rejected"]


def _add_url_schemes(trajectory: Trajectory) -> Trajectory:
    """Add the scheme to navigation URLs that lack one, such as `shop.example/cart`."""
    steps = [
        step.model_copy(update={"value": validate_url(step.value)})
        if step.action == "navigate"
        and step.has_succeeded
        and step.value
        and step.value not in ("back", "forward", "reload")
        else step
        for step in trajectory.steps
    ]
    return trajectory.model_copy(update={"steps": steps})


def _normalize_origin_map(sites: Mapping[str, str]) -> dict[str, str]:
    for site in sites.values():
        if urlsplit(validate_url(site)).path.strip("/"):
            raise SurefootError(f"site {quote(site)} has a path. Pass its origin, such as http://localhost:8000.")
    return {get_origin(validate_url(recorded)): get_origin(validate_url(site)) for recorded, site in sites.items()}


def _iter_origins(routine: Routine) -> Iterator[str]:
    for step in routine.steps:
        navigation_urls = [step.value or ""] if step.action == "navigate" else []
        page_urls, write_urls = [page.url for page in step.pages], [write.url for write in step.writes]
        for url in (*navigation_urls, *page_urls, *write_urls, step.effect.destination_url or ""):
            if match := _ORIGIN.match(re.sub(r"(?<=://)[^/@]*@", "", url).lower()):
                yield get_origin(f"http{match[2]}")


def _replace_origins(text: str, origin_map: Mapping[str, str]) -> str:
    """Replace each recorded origin in `text`, including the WebSocket form of the origin."""

    def replace_origin(match: re.Match[str]) -> str:
        site = origin_map.get(get_origin(f"http{match[2]}"))
        return match[1] + site.removeprefix("http") if site else match[0]

    return _ORIGIN.sub(replace_origin, text)


def _fill_placeholders(text: str, values: Mapping[str, str]) -> str:
    def replace_placeholder(match: re.Match[str]) -> str:
        value = values.get(match[1], match[0])
        return encode(value, safe="") if match[1] in values and re.fullmatch(r"\w+://\S*", text) else value

    return PLACEHOLDER_PATTERN.sub(replace_placeholder, text)
