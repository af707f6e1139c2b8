"""The lists that a run has extracted."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from surefoot.core.observations import DataSource
from surefoot.core.settings import Settings
from surefoot.routines.events import ListSummary, Result
from surefoot.routines.replay.state import Route
from surefoot.routines.schema.routine import Step
from surefoot.routines.storage import list_files
from surefoot.routines.storage.list_files import Fields, ListRecord


@dataclass(frozen=True)
class ExtractedList:
    records: list[ListRecord]
    step: Step
    sources: list[DataSource]
    url: str
    """The URL of its first page."""
    scope: str
    route: Route | None = None
    """The steps that lead to its first page, unless a callee or an earlier run extracted it."""


class ListOutputs:
    """The lists that a run returns. One that is extracted in a loop is returned with the records of every iteration."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._records: dict[str, list[Fields]] = {}
        self._problems: dict[str, str] = {}
        self._scopes: dict[str, dict[str, int]] = {}
        """For each list, the index at which the records of each scope start."""
        self._state_paths: list[Path] = []

    def add_records(self, name: str, scope: str, records: list[Fields], problem: str = "") -> None:
        """Append `records`. They replace those that were extracted in the same scope, as after a restart."""
        all_records, starts = self._records.setdefault(name, []), self._scopes.setdefault(name, {})
        all_records[starts.setdefault(scope, len(all_records)) :] = records
        self._problems[name] = problem or (self._problems.get(name, "") if len(starts) > 1 else "")

    def save_state(self, lists: Mapping[str, ExtractedList]) -> str:
        """Store `lists` encrypted for a run that resumes this one, and return the file's name."""
        path = self._get_state_path(f"{secrets.token_hex(6)}.bin")
        state = {name: replace(extracted, route=None) for name, extracted in lists.items()}
        list_files.write_private_data(self._settings, path, dict[str, ExtractedList], state)
        self._state_paths.append(path)
        return path.name

    def load_state(self, file_name: str) -> dict[str, ExtractedList]:
        self._state_paths.append(path := self._get_state_path(file_name))
        return list_files.read_private_data(self._settings, path, dict[str, ExtractedList]) or {}

    def write_outputs(self, result: Result) -> None:
        for name, records in self._records.items():
            path = list_files.write_records(self._settings, name, records)
            result.outputs[name] = records
            result.lists[name] = ListSummary(path=str(path), record_count=len(records), problem=self._problems[name])
        for path in self._state_paths if result.state == "done" else ():
            path.unlink(missing_ok=True)

    def _get_state_path(self, file_name: str) -> Path:
        return self._settings.ensure_directory("lists") / "unfinished" / Path(file_name).name


class ListStore:
    """The lists that one routine of a run can loop over."""

    def __init__(self, outputs: ListOutputs) -> None:
        self.lists: dict[str, ExtractedList] = {}
        self._outputs = outputs
        self._saved_state: tuple[list[int], str] = ([], "")

    def add_list(self, name: str, extracted: ExtractedList, problem: str = "") -> None:
        self.lists[name] = extracted
        self._outputs.add_records(name, extracted.scope, [record.fields for record in extracted.records], problem)

    def save_lists(self, scope: str) -> str:
        """Return the name of a file with the lists of `scope`, whose steps a resumed run would skip, or ""."""
        lists = {name: extracted for name, extracted in self.lists.items() if extracted.scope == scope}
        if (list_ids := list(map(id, lists.values()))) != self._saved_state[0]:
            self._saved_state = (list_ids, self._outputs.save_state(lists) if lists else "")
        return self._saved_state[1]

    def restore_lists(self, file_name: str) -> None:
        for name, extracted in self._outputs.load_state(file_name).items():
            self.add_list(name, extracted)
