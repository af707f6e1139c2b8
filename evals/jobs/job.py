"""A job: the actions that do it, and the exact change that it must make to the app's data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from evals.drift.task import TaskAction, Values, generate_name
from tests.kit import Agent

Kind = Literal["create", "edit", "delete", "upload", "download", "read"]
Records = set[str]
"""An app's data. Each record is its fields joined by `|`."""


@dataclass(frozen=True)
class Job:
    """Each string of `added`, `removed` and `expected_text` may contain `{name}` placeholders for the values."""

    name: str
    kind: Kind
    actions: Sequence[TaskAction]
    parameters: Mapping[str, str | Sequence[str]]
    """For each parameter, a template in which `{word}` and `{number}` differ in every run, or the choices to rotate."""
    added: Sequence[str] = ()
    removed: Sequence[str] = ()
    expected_text: str = ""
    """What the output or the downloaded file must contain."""
    seed_data: Callable[[Any, Values], object] = lambda app, values: None

    def generate_values(self, run_number: int) -> Values:
        """Return the parameters of a run, and the `word` and `number` that its data may use besides."""
        values = {"word": generate_name(7 * run_number), "number": str(137 + 11 * run_number)}
        for index, (name, template) in enumerate(self.parameters.items(), 1):
            if isinstance(template, str):
                values[name] = template.format(word=generate_name(7 * run_number + index), number=values["number"])
            else:
                values[name] = template[run_number % len(template)]
        return values

    def apply_changes(self, records: Records, values: Values) -> Records:
        """Return what `records` must become."""
        added, removed = ({text.format(**values) for text in texts} for texts in (self.added, self.removed))
        return (records - removed) | added


def format_records(kind: str, rows: Iterable[Iterable[object]]) -> Records:
    return {"|".join(map(str, (kind, *row))) for row in rows}


def open_path(path: str) -> TaskAction:
    return TaskAction("open", value=path)


def click(role: str, name: str, **options: Any) -> TaskAction:
    return TaskAction("click", role, name, **options)


def fill(role: str, name: str, value: str, **options: Any) -> TaskAction:
    return TaskAction("fill", role, name, value, **options)


def read(role: str, name: str, **options: Any) -> TaskAction:
    return TaskAction("read", role, name, "result", **options)


def press(key: str) -> TaskAction:
    return TaskAction("press", value=key)


async def perform_actions(agent: Agent, site: str, *actions: TaskAction) -> None:
    """Perform actions that belong to no job, such as a sign-in."""
    for action in actions:
        await action.perform_action(agent, site, {})
