"""Atomic file replacement, so that a crash or a concurrent process never leaves a partial file."""

import os
import sys
import tempfile
import time
from pathlib import Path

REPLACE_TIMEOUT = 5.0 if sys.platform == "win32" else 0.0
"""Windows cannot replace a file while a reader or a virus scanner has it open, and does not signal its closing."""
_REPLACE_RETRY_INTERVAL = 0.02


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with an owner-only file that contains `data`. Readers see the old or the new content."""
    try:
        descriptor, temporary_path = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    except OSError as error:
        error.filename = str(path)
        raise
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace_file(Path(temporary_path), path)
    finally:
        Path(temporary_path).unlink(missing_ok=True)


def _replace_file(source: Path, destination: Path) -> None:
    deadline = time.monotonic() + REPLACE_TIMEOUT
    while True:
        try:
            source.replace(destination)
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(_REPLACE_RETRY_INTERVAL)
