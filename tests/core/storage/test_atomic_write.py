"""Atomic file replacement."""

import os

import pytest

from surefoot.core.storage import atomic_write
from surefoot.core.storage.atomic_write import write_atomically


def test_failed_atomic_write_keeps_old_file_and_leaves_no_temporary_file(tmp_path, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError("No space left on device")

    write_atomically(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(OSError):
        write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_replacement_is_retried_while_a_reader_locks_the_file(tmp_path, monkeypatch):
    errors, replace = [PermissionError(), PermissionError()], os.replace

    def replace_unless_locked(source, destination):
        if errors:
            raise errors.pop()
        replace(source, destination)

    monkeypatch.setattr(os, "replace", replace_unless_locked)
    monkeypatch.setattr(atomic_write, "REPLACE_TIMEOUT", 60)
    write_atomically(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new" and not errors
