"""A file-backed keyring, which keeps tests away from the user's keyring and can be shared between processes."""

import json
import os
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import PasswordDeleteError


def build_keyring_environment(path):
    """Return the environment variables that make a process use the keyring at `path`."""
    return {
        "PYTHON_KEYRING_BACKEND": "tests.kit.keyrings.FileKeyring",
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "TEST_KEYRING": str(path),
    }


class FileKeyring(KeyringBackend):
    priority = 0.1

    def __init__(self, path=None):
        super().__init__()
        self.path = Path(path or os.environ["TEST_KEYRING"])

    def read_entries(self):
        return json.loads(self.path.read_text()) if self.path.exists() else {}

    def get_password(self, service, username):
        return self.read_entries().get(f"{service}/{username}")

    def set_password(self, service, username, password):
        self.path.write_text(json.dumps(self.read_entries() | {f"{service}/{username}": password}))

    def delete_password(self, service, username):
        entries = self.read_entries()
        if entries.pop(f"{service}/{username}", None) is None:
            raise PasswordDeleteError(username)
        self.path.write_text(json.dumps(entries))
