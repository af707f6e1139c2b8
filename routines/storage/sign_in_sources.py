"""Finds the saved routines whose sign-in steps can serve other routines on their site."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.routines.schema import bindings, commit_rules
from surefoot.routines.schema.routine import Routine, Step
from surefoot.routines.storage.baseline import BaselineStore
from surefoot.routines.storage.catalog import Catalog
from surefoot.routines.storage.routine_store import RoutineStore


@dataclass(frozen=True)
class SignInSource:
    routine: Routine
    step_indexes: range
    """Those of one sign-in block."""
    entry_index: int | None
    """The navigation from which steps with no commit lead to the block."""
    parameters: dict[str, str]
    """The defaults, or else the recorded values."""

    @property
    def steps(self) -> list[Step]:
        return self.routine.steps[self.step_indexes.start : self.step_indexes.stop]

    @property
    def origins(self) -> set[str]:
        """The site that it signs in to, and those of its sign-in pages."""
        urls = [page.url for step in self.steps for page in step.pages]
        urls += [] if self.entry_index is None else [self.routine.steps[self.entry_index].value or ""]
        return set(map(get_template_origin, urls))

    @property
    def account(self) -> str:
        """The user name that it types, or else the name of its first secret."""
        typing_steps = [step for step in self.steps if step.action in ("fill", "type") and step.target]
        values = [step.value or "" for step in typing_steps if step.target and step.target.field_kind != "check"]
        user_names = [value for value in values if not templates.list_secret_names(value)]
        return templates.render_text(templates.bind_values([*user_names, *values, ""][0], self.parameters))


def get_template_origin(url_template: str) -> str:
    return "/".join(url_template.split("/")[:3])


def list_sources(store: RoutineStore, origins: set[str]) -> list[SignInSource]:
    """Return the sign-in blocks of the routines that open one of `origins`, the latest saved first."""
    listings = [listing for listing in Catalog(store).list_routines() if origins & {listing.site, *listing.other_sites}]
    listings.sort(key=lambda listing: -store.get_version_path(listing.name, listing.version).stat().st_mtime_ns)
    sources: list[SignInSource] = []
    for listing in listings:
        with suppress(SurefootError):
            sources += iterate_sources(store, store.load(listing.name, listing.version))
    return sources


def iterate_sources(store: RoutineStore, routine: Routine) -> Iterator[SignInSource]:
    steps = routine.steps
    for is_sign_in, group in groupby(range(len(steps)), lambda index: steps[index].is_sign_in):
        first_index, *other_indexes = group
        if not is_sign_in or steps[first_index].block_ids:
            continue
        recorded = BaselineStore(store, routine.name).load_baseline()
        parameters = {name: text for step in recorded.values() for name, text in step.values.items()}
        parameters |= {name: text for name, text in bindings.resolve_defaults(routine).items() if text is not None}
        indexes, entry_index = range(first_index, first_index + 1 + len(other_indexes)), _find_entry(steps, first_index)
        if entry_index is not None and not _is_bound(steps[entry_index:first_index], parameters):
            entry_index = None
        if _is_bound(steps[indexes.start : indexes.stop], parameters):
            yield SignInSource(routine, indexes, entry_index, parameters)


def _find_entry(steps: list[Step], block_index: int) -> int | None:
    for index in reversed(range(block_index)):
        step = steps[index]
        if step.needs_approval or commit_rules.is_commit(step) or step.block_ids or step.call or step.extraction:
            break
        if step.action == "navigate" and "://" in (step.value or ""):
            return index
    return None


def _is_bound(steps: list[Step], parameters: dict[str, str]) -> bool:
    return all(name in parameters for step in steps for name in step.list_variable_names())
