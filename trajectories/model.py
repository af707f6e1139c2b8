"""A trajectory: an agent's steps, each with its effects and the resulting page."""

from collections.abc import Iterator, Sequence
from typing import Any, Final, Literal, NamedTuple

from pydantic import field_serializer, field_validator

from surefoot.core.list_locators import Extraction
from surefoot.core.records import Effect, JournalEntry, Page, Record, Target, Verdict, Write

FORMAT_VERSION: Final = 2

Source = Literal["connection", "run", "test", "anthropic", "otlp"]


class Observation(Page):
    """A page. A fixture stores its text as a list of lines, so that it can be read and diffed."""

    @field_validator("text", mode="before")
    @classmethod
    def _join_lines(cls, text: Any) -> Any:
        return "\n".join(map(str, text)) if isinstance(text, list) else text

    @field_serializer("text")
    def _split_lines(self, text: str) -> list[str]:
        return text.split("\n") if text else []


class Step(Record):
    number: int
    action: str
    """A Surefoot action, or the name of a tool in an imported trace."""
    target: Target | None = None
    drop_target: Target | None = None
    value: str | None = None
    """A template, as in the journal. For an imported step, the call's arguments as JSON."""
    expected_text: str | None = None
    extraction: Extraction | None = None
    verdict: Verdict | Literal["unverified"]
    reason: str = ""
    """Why it did not land. For an imported step, the error that its tool returned."""
    effect: Effect = Effect()
    writes: list[Write] = []
    read_urls: list[str] = []
    """The GET requests that it caused. Format 1 did not keep them."""
    page_before: Observation | None = None
    """Set only if the page had changed since the previous observation."""
    observation: Observation = Observation()

    @property
    def has_succeeded(self) -> bool:
        """Whether the step landed or, for an unverified step, its tool returned no error."""
        return self.verdict == "landed" or (self.verdict == "unverified" and not self.reason)


class Moment(NamedTuple):
    """One observed page of a trajectory."""

    step_index: int
    """The index of the nearest step."""
    page: Observation
    step: Step | None = None
    """The step that led to the page, or None if the page changed without an action."""
    previous_page: Observation | None = None
    """The page on which `step` was performed."""


class Trajectory(Record):
    format: Literal[1, 2]
    source: Source
    viewport: tuple[int, int] = (0, 0)
    placeholders: list[str] = []
    """The names of the redaction placeholders, such as `email_1` for `<email_1>`."""
    steps: list[Step]
    final_observation: Observation | None = None
    """Set only if the agent read the page after its last step and the page had changed."""

    @property
    def is_verified(self) -> bool:
        return all(step.verdict != "unverified" for step in self.steps)

    @property
    def last_page(self) -> Observation:
        return self.final_observation or self.steps[-1].observation

    def iter_moments(self) -> Iterator[Moment]:
        """Yield each observed page, in order."""
        previous_page = None
        for index, step in enumerate(self.steps):
            if step.page_before:
                yield Moment(index, step.page_before)
            yield Moment(index, step.observation, step, step.page_before or previous_page)
            previous_page = step.observation
        if self.final_observation:
            yield Moment(len(self.steps) - 1, self.final_observation)


def build_trajectory(entries: Sequence[JournalEntry], source: Source) -> Trajectory:
    """Convert the `entries` of a journal stream. Screenshots are omitted, since they cannot be redacted."""
    steps: list[Step] = []
    last_observation, end = Observation(), None
    for entry in entries:
        before = _to_observation(entry.page_before) or last_observation
        after = _to_observation(entry.page_after) or before
        if entry.action == "read":
            end = after if after != last_observation else None
            continue
        steps.append(
            Step(
                number=len(steps) + 1,
                target=_clear_box(entry.target),
                drop_target=_clear_box(entry.drop_target),
                page_before=before if before != last_observation else None,
                observation=after,
                read_urls=entry.read_urls,
                **entry.model_dump(
                    include={"action", "value", "expected_text", "extraction", "verdict", "reason", "effect", "writes"}
                ),
            )
        )
        last_observation, end = after, None
    viewport = next((entry.viewport for entry in entries if any(entry.viewport)), (0, 0))
    return Trajectory(format=FORMAT_VERSION, source=source, viewport=viewport, steps=steps, final_observation=end)


def _to_observation(page: Page) -> Observation | None:
    """Return None if `page` could not be read, for example behind a native dialog."""
    return Observation(**page.model_dump()) if page != Page() else None


def _clear_box(target: Target | None) -> Target | None:
    return target and target.model_copy(update={"box": (0, 0, 0, 0)})
