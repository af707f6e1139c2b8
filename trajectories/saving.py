"""Converts a journal stream or a trace file to a redacted trajectory."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import MissingSecret, Vault
from surefoot.trajectories import fixtures
from surefoot.trajectories.model import Trajectory, build_trajectory
from surefoot.trajectories.redaction import redact_trajectory


def load_from_journal(settings: Settings, stream_id: str = "last", patterns: Sequence[str] = ()) -> Trajectory:
    with closing(Journal(settings.ensure_directory())) as journal:
        stream = journal.get_stream(stream_id)
        if stream.kind == "batch":
            raise SurefootError(f"Run {stream.id} is a batch. Save the run of one of its rows.")
        trajectory = build_trajectory(journal.list_entries(stream.id), stream.kind)
    if not trajectory.steps:
        raise SurefootError(f"Run {stream.id} has no steps, since a read is not a step. Save a run that has an action.")
    return redact_trajectory(trajectory, patterns, redact_secrets=_open_loaded_vault(settings).redact_secrets)


def load_from_trace(
    settings: Settings, path: Path, trace_id: str | None = None, patterns: Sequence[str] = ()
) -> Trajectory:
    redact_secrets = _open_loaded_vault(settings).redact_secrets
    trajectory = fixtures.read_trajectory(path, trace_id, patterns, redact_secrets)
    # A fixture file, unlike a trace, is not redacted while it is read.
    return redact_trajectory(trajectory, patterns, redact_secrets=redact_secrets)


def _open_loaded_vault(settings: Settings) -> Vault:
    """Return a vault with every stored secret loaded, since a page can show one that the recording never typed."""
    vault = Vault(settings)
    for name, site in vault.list_secret_sites().items():
        with suppress(MissingSecret):
            vault.expand_secrets(templates.format_placeholder(f"secret:{name}"), site)
    return vault
