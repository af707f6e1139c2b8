"""An in-memory index of the saved routines, so that a home with thousands of them is quick to list."""

import os
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import BaseModel

from surefoot.core.errors import SurefootError
from surefoot.routines.schema.routine import Parameter
from surefoot.routines.storage.routine_store import RoutineStore, read_model


class _RoutineHeader(BaseModel):
    description: str
    site: str
    other_sites: list[str] = []
    params: dict[str, Parameter] = {}


@dataclass(frozen=True)
class Listing:
    name: str
    version: int
    description: str = ""
    site: str = ""
    other_sites: list[str] = field(default_factory=list)
    params: dict[str, Parameter] = field(default_factory=dict)
    is_damaged: bool = False

    def matches_query(self, query: str) -> bool:
        text = " ".join([self.name, self.description, self.site, *self.other_sites, *self.params]).casefold()
        return all(word in text for word in query.casefold().split())


class Catalog:
    def __init__(self, store: RoutineStore) -> None:
        self._store = store
        self._cache: dict[tuple[str, int], Listing | None] = {}

    def list_routines(self) -> list[Listing]:
        """Return the listings, sorted by name. A directory is read again only if its modification time changed."""
        with os.scandir(self._store.directory) as directories:
            cache_keys = sorted(
                (directory.name, directory.stat().st_mtime_ns) for directory in directories if directory.is_dir()
            )
        self._cache = {
            cache_key: self._cache.get(cache_key) or self._read_listing(cache_key[0]) for cache_key in cache_keys
        }
        return [listing for listing in self._cache.values() if listing]

    def _read_listing(self, name: str) -> Listing | None:
        version = 0
        with suppress(SurefootError):
            version = max(self._store.list_versions(name), default=0)
            return Listing(
                name, version, **dict(read_model(self._store.get_version_path(name, version), _RoutineHeader, ""))
            )
        return Listing(name, version, is_damaged=True) if version else None
