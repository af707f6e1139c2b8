"""Saved routines: one immutable file per version in `routines/<name>/`, with screenshots beside them."""

import difflib
import json
from pathlib import Path

from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ValidationError

from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.core.json_limits import exceeds_token_limit, measure_document
from surefoot.core.settings import Settings
from surefoot.core.storage.atomic_write import write_atomically
from surefoot.core.storage.format1 import migrate_keys
from surefoot.core.storage.journal import Journal, compute_screenshot_id
from surefoot.core.text import quote
from surefoot.routines.schema import validation
from surefoot.routines.schema.migrations import migrate_routine
from surefoot.routines.schema.routine import FORMAT_VERSION, Routine, Step

MAX_FILE_BYTES = 20_000_000
MAX_JSON_TOKENS = 500_000
MAX_JSON_OBJECTS = 30_000
MAX_COLLECTION_LENGTH = 10_000
MAX_STRING_LENGTH = 1_000_000
MAX_CHOICE_COUNT = 20
MAX_ROUTINES_IN_DRAFT = 22
"""A draft holds the routine, its original, and a copy for each edit that can be undone."""


def load_json(path: Path, advice: str, routine_count: int = 1) -> object:
    """Return the parsed file. Raises SurefootError if it is too large to hold `routine_count` routines."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise SurefootError(f"{path} is over {MAX_FILE_BYTES // 1_000_000} MB, too large for a routine. {advice}")
    text = content.decode(json.detect_encoding(content), "surrogatepass")
    token_limit, object_limit = routine_count * MAX_JSON_TOKENS, routine_count * MAX_JSON_OBJECTS
    if exceeds_token_limit(text, token_limit):
        excess = f"more than {token_limit:,} JSON tokens"
    elif (size := measure_document(document := json.loads(text))).longest_collection > MAX_COLLECTION_LENGTH:
        excess = f"an array or object with more than {MAX_COLLECTION_LENGTH:,} items"
    elif size.object_count > object_limit:
        excess = f"more than {object_limit:,} JSON objects"
    elif size.longest_string > MAX_STRING_LENGTH:
        excess = f"a string of more than {MAX_STRING_LENGTH:,} characters"
    else:
        return document
    raise SurefootError(
        f"{path} has {excess}, too large for a routine of at most {validation.MAX_STEP_COUNT} steps. {advice}"
    )


def read_model[Model: BaseModel](path: Path, model: type[Model], advice: str) -> Model:
    """Return the JSON file at `path` as `model`. Raise SurefootError with the cause, followed by `advice`."""
    try:
        data = load_json(path, advice, 1 if "steps" in model.model_fields else MAX_ROUTINES_IN_DRAFT)
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT_VERSION:
            raise SurefootError(f"{path} is from a newer Surefoot. Upgrade to use it.")
        is_format1 = isinstance(data, dict) and data.get("format", 1) == 1
        return model.model_validate(migrate_keys(data, model) if is_format1 else data)
    except ValidationError as error:
        first_error = error.errors(include_url=False, include_input=False)[0]
        cause = f"{quote('.'.join(map(str, first_error['loc'])), 80)}: {first_error['msg']}"
    except ValueError, RecursionError:
        cause = "not JSON"
    except OSError as error:
        raise SurefootError(f"{path} cannot be read ({error.strerror}). {advice}") from None
    raise SurefootError(f"{path} is damaged ({cause}). {advice}")


def write_file(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, data)
    except OSError as error:
        raise SurefootError(f"{path} cannot be written ({error.strerror}). Free some space and try again.") from None


class RoutineStore:
    def __init__(self, settings: Settings, journal: Journal, redact: validation.Redact = str) -> None:
        self.directory = settings.ensure_directory("routines")
        self.settings = settings
        self.journal = journal
        self.redact = redact

    def list_names(self) -> list[str]:
        return sorted({path.parent.name for path in self.directory.glob("[a-z0-9]*/v[0-9]*.json")})

    def list_versions(self, name: str) -> list[int]:
        stems = (path.stem[1:] for path in (self.directory / validation.validate_name(name)).glob("v*.json"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    def get_version_path(self, name: str, version: int) -> Path:
        return self.directory / name / f"v{version}.json"

    def load(self, name: str, version: int | None = None) -> Routine:
        """Return `version` of the routine, by default the latest."""
        versions = self.list_versions(name)
        if not versions:
            raise SurefootError(f"There is no saved routine {name}. routine_list (`surefoot list`) shows them all.")
        if version is not None and version not in versions:
            raise SurefootError(f"{name} has no version {version}. Its latest is {versions[-1]}.")
        version = version or versions[-1]
        advice = f"Record it again, or restore an earlier version with `surefoot revert {name}`."
        return migrate_routine(read_model(self.get_version_path(name, version), Routine, advice)).copy_with(
            name=name, version=version
        )

    def load_callee(self, name: str) -> Routine:
        """Return the latest version of a routine to call. The error for an unknown one lists the others."""
        if validation.is_valid_name(name) and self.list_versions(name):
            return self.load(name)
        choices = ", ".join(difflib.get_close_matches(name[:70], self.list_names(), MAX_CHOICE_COUNT, 0)) or "none"
        raise RuleViolation(f"call: there is no saved routine {quote(name, 70)}. The saved routines are: {choices}.")

    def save_routine(self, routine: Routine, note: str = "") -> Routine:
        """Validate `routine`, and save it as the next version."""
        with self._create_lock(routine.name):
            return self._write_next_version(routine, note)

    def save_repairs(self, name: str, changes: list[tuple[Step, Step]], note: str) -> Routine | None:
        """Apply (old, new) step `changes` to the latest version, and save it.

        A step that has changed meanwhile is skipped.
        """
        with self._create_lock(name):
            latest = repaired = self.load(name)
            for old, new in changes:
                if old in latest.steps:
                    repaired = repaired.replace_step(new)
            return self._write_next_version(repaired, note) if repaired != latest else None

    def save_account(self, name: str, account: str) -> Routine:
        with self._create_lock(name):
            return self._write_next_version(self.load(name).copy_with(account=account), "the account to sign in with")

    def load_screenshots(self, name: str, step: Step) -> list[bytes]:
        """Return the step's screenshots. Those of a draft are read from the journal."""
        paths = [
            self._get_screenshot_path(name, screenshot_id)
            for screenshot_id in step.screenshot_ids or [_get_fallback_screenshot_id(step)]
        ]
        pngs = (path.read_bytes() if path.exists() else self.journal.get_screenshot(path.stem) for path in paths)
        return [png for png in pngs if png]

    def save_initial_screenshot(self, name: str, step: Step, png: bytes) -> None:
        """Store a screenshot for a step that was saved without one. It needs no new version."""
        write_file(
            self._get_screenshot_path(name, (step.screenshot_ids or [_get_fallback_screenshot_id(step)])[0]), png
        )

    def _get_screenshot_path(self, name: str, screenshot_id: str) -> Path:
        return self.directory / name / "pictures" / f"{screenshot_id}.png"

    def _write_next_version(self, routine: Routine, note: str) -> Routine:
        validation.validate_routine(routine, self.redact)
        for screenshot_id in {screenshot_id for step in routine.steps for screenshot_id in step.screenshot_ids}:
            if not (path := self._get_screenshot_path(routine.name, screenshot_id)).exists() and (
                png := self.journal.get_screenshot(screenshot_id)
            ):
                write_file(path, png)
        saved = routine.copy_with(version=max(self.list_versions(routine.name), default=0) + 1, note=note)
        write_file(self.get_version_path(saved.name, saved.version), saved.serialize_json())
        return saved

    def _create_lock(self, name: str) -> BaseFileLock:
        return FileLock(self.directory / f".{validation.validate_name(name)}.lock")


def _get_fallback_screenshot_id(step: Step) -> str:
    """Return an id that depends on the step's element, so that a retargeted step does not reuse the screenshot."""
    element_key = json.dumps(step.target and [step.target.role, step.target.name])
    return f"{step.id}-{compute_screenshot_id(element_key.encode())[:6]}"
