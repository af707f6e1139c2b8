"""Fixtures that run the CLI with a temporary keyring."""

import pytest

from tests.kit import keyrings
from tests.kit.command import run_surefoot


@pytest.fixture
def file_keyring(tmp_path):
    return keyrings.FileKeyring(tmp_path / "keyring.json")


@pytest.fixture
def run_with_keyring(home, file_keyring):
    def run_with_keyring(*arguments, stdin="", **env):
        return run_surefoot(
            *arguments, home=home, env=keyrings.build_keyring_environment(file_keyring.path) | env, stdin=stdin
        )

    return run_with_keyring
