"""The files that hold extracted lists."""

import json
import secrets
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from surefoot.core.errors import SurefootError
from surefoot.core.masking import mask_data
from surefoot.core.settings import Settings
from surefoot.core.storage.encryption import DecryptionError, decrypt_bytes, encrypt_bytes
from surefoot.routines.storage.routine_store import write_file

type Fields = dict[str, str]


@dataclass(frozen=True, slots=True)
class ListRecord:
    fields: Fields
    links: list[str]
    page_url: str = ""
    """The URL of the page that showed it."""
    page_number: int = 1


def write_records(settings: Settings, name: str, records: Iterable[Mapping[str, str]]) -> Path:
    """Write a new JSON file with `records`, in which card numbers and keys are masked."""
    file_name = f"{name or 'list'}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}.json"
    lines = (json.dumps(mask_data(record), ensure_ascii=False) for record in records)
    write_file(
        path := settings.ensure_directory("lists") / file_name, f"[\n{',\n'.join(lines)}\n]\n".encode(errors="replace")
    )
    return path


def read_records(path: str) -> list[Fields]:
    """Return the records in the file at `path`, or [] if it has been removed or overwritten."""
    try:
        return TypeAdapter(list[Fields]).validate_json(Path(path).read_bytes())
    except OSError, ValidationError:
        return []


def write_private_data[Data](settings: Settings, path: Path, data_type: type[Data], data: Data) -> None:
    write_file(path, encrypt_bytes(settings, TypeAdapter(data_type).dump_json(data, exclude_defaults=True)))


def read_private_data[Data](settings: Settings, path: Path, data_type: type[Data]) -> Data | None:
    """Return what `write_private_data` wrote, or None if the file is missing or unreadable."""
    try:
        return TypeAdapter(data_type).validate_json(decrypt_bytes(settings, path.read_bytes()))
    except OSError, ValidationError, DecryptionError, SurefootError:
        return None
