"""Idempotency keys. All the runs of a routine that have one key are one job, which is sent once."""

from collections.abc import Mapping

from surefoot.core.errors import SurefootError
from surefoot.core.storage import run_log
from surefoot.core.text import quote
from surefoot.routines.storage.routine_store import RoutineStore

MAX_KEY_LENGTH = 200


def validate_key(key: str) -> str:
    """An empty key is refused, since it is usually an unset variable in a scheduler's command."""
    if not 0 < len(key.strip()) <= MAX_KEY_LENGTH or not key.isprintable():
        raise SurefootError(f"The key {quote(key, 60)} must have 1 to {MAX_KEY_LENGTH} printable characters.")
    return key.strip()


def resolve_key_parameters(
    store: RoutineStore, routine_name: str, key: str, arguments: Mapping[str, str], parameters: Mapping[str, str]
) -> dict[str, str]:
    """Return the values of a run with `key`. Once the key has sent anything, a default such as `today` is fixed."""
    use = run_log.find_key_use(store.journal, routine_name, key)
    if not use or not (use.is_done or use.has_commit):
        return dict(parameters)
    earlier = run_log.decrypt_parameters(store.settings, use.ciphertext)
    if name := next((name for name in arguments if earlier.get(name, parameters[name]) != parameters[name]), None):
        raise SurefootError(
            f"Run {use.run_id} used the key {quote(key, 60)} with another value for {name}. "
            "Give the same values to retry it, or another key for another job."
        )
    if not use.is_done and earlier.keys() != parameters.keys():
        raise SurefootError(
            f"Run {use.run_id} left the key {quote(key, 60)} unfinished, and the routine's parameters have changed "
            "since. Check the site, and finish the job by hand."
        )
    return {name: earlier.get(name, value) for name, value in parameters.items()}
