"""Sign-in state: one encrypted file per host, shared by every process that uses this home."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import quote, urlsplit

from filelock import BaseFileLock, FileLock

from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.atomic_write import write_atomically
from surefoot.core.storage.encryption import decrypt_bytes, encrypt_bytes

FORMAT = 2


class ItemKey(NamedTuple):
    kind: Literal["cookie", "local_storage", "indexed_db"]
    scope: str
    """A cookie's domain, or else the origin."""
    name: str


type Items = dict[ItemKey, str]
type Changes = dict[ItemKey, str | None]
"""None stands for a deleted item."""


def serialize_cookies(cookies: Collection[Mapping[str, Any]]) -> Items:
    items = {}
    for cookie in cookies:
        name = json.dumps([cookie["path"], cookie["name"], cookie.get("partitionKey")])
        items[ItemKey("cookie", cookie["domain"], name)] = json.dumps(cookie, sort_keys=True)
    return items


class AuthStateStore:
    """One browser's view of the files. It writes only the items that changed in that browser."""

    def __init__(self, settings: Settings) -> None:
        self.synced_items: Items = {}
        """What the browser and the files last agreed on."""
        self.errors: dict[Path, str] = {}
        """A message for each file that cannot be read or written. Such a file is left unchanged."""
        self._settings = settings
        self._directory = settings.ensure_directory("sign-in")
        self._file_versions: dict[Path, tuple[int, int]] = {}

    def has_external_changes(self) -> bool:
        return self._list_file_versions() != self._file_versions

    def load_changes(self) -> Changes:
        """Return how the files that changed since the last call differ from `synced_items`.

        The caller applies the changes to its browser, and passes those that it applied to `mark_synced`.
        """
        changes: Changes = {}
        with self._create_lock():
            versions = self._list_file_versions()
            for path in versions.keys() | self._file_versions.keys():
                if versions.get(path) != self._file_versions.get(path) and (items := self._read_file(path)) is not None:
                    changes |= {
                        key: None for key in self.synced_items if key not in items and self.get_path(key) == path
                    }
                    changes |= {key: value for key, value in items.items() if self.synced_items.get(key) != value}
            self._file_versions = self._list_file_versions()
        return changes

    def mark_synced(self, changes: Changes) -> None:
        self.synced_items = _apply_changes(self.synced_items, changes)

    def schedule_reload(self, key: ItemKey) -> None:
        """Make the next `load_changes` read the file of `key` again."""
        self._file_versions[self.get_path(key)] = (0, 0)

    def save_changes(self, changes: Changes, sign_in_keys: Collection[ItemKey] = ()) -> None:
        """Write the items of `changes` that differ from `synced_items`.

        If another process has changed an item meanwhile, its value wins, so that a browser with a stale session cannot
        undo a newer sign-in. The exception is a new value for a key in `sign_in_keys`.
        """
        changes_by_path: dict[Path, Changes] = defaultdict(dict)
        for key, value in changes.items():
            if value != self.synced_items.get(key):
                changes_by_path[self.get_path(key)][key] = value
        for path, file_changes in changes_by_path.items():
            with self._create_lock():
                was_current = self._list_file_versions().get(path) == self._file_versions.get(path)
                if (items := self._read_file(path)) is None:
                    continue
                accepted_changes = {
                    key: value
                    for key, value in file_changes.items()
                    if items.get(key) == self.synced_items.get(key) or (value is not None and key in sign_in_keys)
                }
                if accepted_changes and not self._write_file(path, _apply_changes(items, accepted_changes)):
                    continue
                self.mark_synced(file_changes)
                if was_current and accepted_changes == file_changes:
                    self._file_versions[path] = _get_file_version(path)
                else:
                    self.schedule_reload(next(iter(file_changes)))

    def get_path(self, key: ItemKey) -> Path:
        host = key.scope.lstrip(".") if key.kind == "cookie" else urlsplit(key.scope).hostname or ""
        return self._directory / f"{quote(host, safe='')}.json"

    def _create_lock(self) -> BaseFileLock:
        return FileLock(self._directory / ".lock")

    def _list_file_versions(self) -> dict[Path, tuple[int, int]]:
        return {path: _get_file_version(path) for path in self._directory.glob("*.json")}

    def _read_file(self, path: Path) -> Items | None:
        """Return None if the file is unreadable. A format 1 file is replaced by its encrypted form."""
        self.errors.pop(path, None)
        try:
            content = json.loads(path.read_bytes())
            file_format = content.get("format", 1)
            if file_format == 1:
                items = _parse_format_1(content)
                self._write_file(path, items)
                return items
            if file_format == FORMAT:
                plaintext = decrypt_bytes(self._settings, content["ciphertext"].encode())
                return {ItemKey(*key): value for key, value in json.loads(plaintext)}
            cause = f"it has format {file_format:d}, from a newer Surefoot"
        except FileNotFoundError:
            return {}
        except OSError as error:
            cause = str(error.strerror)
        except SurefootError as error:
            cause = str(error)
        except ValueError, TypeError, KeyError, AttributeError:
            cause = "it is corrupt"
        self.errors[path] = (
            f"The sign-in state {path} cannot be read: {cause}. The file is left unchanged, and no sign-in to that "
            "host is saved. Fix the cause and restart, or delete the file and sign in again."
        )
        return None

    def _write_file(self, path: Path, items: Items) -> bool:
        """Return whether the file was written."""
        try:
            ciphertext = encrypt_bytes(self._settings, json.dumps(list(items.items())).encode())
            write_atomically(path, json.dumps({"format": FORMAT, "ciphertext": ciphertext.decode()}).encode())
        except (OSError, SurefootError) as error:
            self.errors[path] = f"The sign-in state {path} cannot be saved: {error}"
            return False
        return True


def _get_file_version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns


def _apply_changes(items: Items, changes: Changes) -> Items:
    return {key: value for key, value in (items | changes).items() if value is not None}


def _parse_format_1(content: dict[str, Any]) -> Items:
    items = serialize_cookies(content["cookies"].values())
    for origin, values in content.get("storage", {}).items():
        items |= {ItemKey("local_storage", origin, name): value for name, value in values.items()}
    return items
