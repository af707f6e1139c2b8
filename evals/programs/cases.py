"""The kinds of case that run on a real app. Any string may contain a `{name}` placeholder for a value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from evals.drift.task import TaskAction, Values
from evals.programs.scale import wait_for_run
from tests.kit import Agent, Reply

LIST_NAME = "items"
Seeder = Callable[[Any, Values, Mapping[str, bool]], object]
"""Gives the app a list with one record for each name. The flag says whether a loop must select that record."""


@dataclass(frozen=True)
class Extract:
    """A call of `extract`. `anchor` and `next` only find elements."""

    anchor: TaskAction
    fields: Mapping[str, str] = field(default_factory=dict)
    next: TaskAction | Literal["scroll"] | None = None

    async def perform_action(self, agent: Agent, site: str, values: Values) -> Reply:
        next_ref = await self.next.find_ref(agent, values) if isinstance(self.next, TaskAction) else self.next
        ref = await self.anchor.find_ref(agent, values)
        fields = {name: text.format(site=site, **values) for name, text in self.fields.items()}
        reply = await agent.call_tool("extract", ref=ref, name=LIST_NAME, fields=fields, next=next_ref)
        return await wait_for_run(agent, reply)


Actions = Sequence[TaskAction | Extract]


@dataclass(frozen=True, kw_only=True)
class Case:
    name: str
    actions: Actions
    """Their values are `word`, `number` and `name`, which is that of the first selected record."""
    seed_data: Seeder = lambda app, values, flags: None
    record_count: int = 9
    stride: int = 3
    """One record in this many is selected."""
    parameters: Sequence[str] = ()

    def select_params(self, values: Values) -> dict[str, Any]:
        return {name: values[name] for name in self.parameters}


@dataclass(frozen=True, kw_only=True)
class ExtractionCase(Case):
    read_expected_records: Callable[[Any, Values], Sequence[Mapping[str, str]]]
    failing_request: str = ""
    """A pattern for the request that brings the last records."""


@dataclass(frozen=True, kw_only=True)
class LoopCase(Case):
    """Without an `Extract` among the actions, the loop is over the parameter `name`."""

    where: Sequence[str] = ()
    added: Sequence[str] = ()
    removed: Sequence[str] = ()
    """The records of `read_records` that must appear and disappear for each selected record."""
    target_app: str = ""
    target_actions: Actions = ()
    """The actions that follow in another app."""


@dataclass(frozen=True, kw_only=True)
class UpsertCase(Case):
    """`actions` update the record `name`, and `creation_actions` create it."""

    parameters: Sequence[str] = ("name", "word")
    creation_actions: Actions
    original: str
    updated: str
    created: str


def find_element(role: str, name: str = ".*", **options: Any) -> TaskAction:
    return TaskAction("find", role, name, **options)
