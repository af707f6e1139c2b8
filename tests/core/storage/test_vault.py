"""Storage, lookup and origin binding of secrets."""

import keyring.backends.fail
import keyring.core
import pytest

from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.vault import MissingSecret, Vault
from tests.kit.keyrings import FileKeyring

BANK_ORIGIN = "https://bank.example"


@pytest.fixture
def file_keyring(tmp_path, monkeypatch):
    file_keyring = FileKeyring(tmp_path / "keyring.json")
    monkeypatch.setattr(keyring.core, "_keyring_backend", file_keyring)
    return file_keyring


@pytest.fixture
def vault(home, file_keyring):
    return Vault(Settings(home=home))


def test_stored_secret_expands_only_for_its_origin(vault, home):
    vault.store_secret("bank-pw", "bank.example/login", "{{canary}}-1")
    reopened_vault = Vault(Settings(home=home))
    assert reopened_vault.list_secret_sites() == {"BANK_PW": BANK_ORIGIN}
    assert reopened_vault.expand_secrets("a {{secret:bank_pw}}", f"{BANK_ORIGIN}/x") == "a {{canary}}-1"
    assert reopened_vault.redact("{{canary}}-1") == "[secret]"
    for other_origin in (
        "http://bank.example",
        f"{BANK_ORIGIN}:8443",
        f"{BANK_ORIGIN}.org",
        f"{BANK_ORIGIN}@other.example",
    ):
        with pytest.raises(MissingSecret, match=f"is for {BANK_ORIGIN},"):
            reopened_vault.expand_secrets("{{secret:BANK_PW}}", other_origin)
    assert not any(b"canary" in path.read_bytes() for path in home.iterdir())


def test_missing_secret_error_gives_command_to_store_it(vault):
    with pytest.raises(MissingSecret, match=f"surefoot secret set PIN --site {BANK_ORIGIN}"):
        vault.expand_secrets("{{secret:PIN}}", BANK_ORIGIN)


def test_secret_can_be_removed_when_missing_from_keyring(vault, file_keyring):
    vault.store_secret("PIN", BANK_ORIGIN, "4711")
    file_keyring.path.unlink()
    vault.remove_secret("PIN")
    assert vault.list_secret_sites() == {}


def test_store_fails_without_keyring(vault, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", keyring.backends.fail.Keyring())
    with pytest.raises(SurefootError, match="SUREFOOT_SECRET_PIN"):
        vault.store_secret("PIN", BANK_ORIGIN, "4711")
    assert vault.list_secret_sites() == {}


@pytest.mark.parametrize("content", ["{", "[1]", '{"A": 1}'])
def test_corrupt_secret_index_is_reported(vault, home, content):
    vault.list_secret_sites()
    (home / "secrets.json").write_text(content)
    with pytest.raises(SurefootError, match="secrets.json is damaged"):
        vault.list_secret_sites()


def test_environment_variable_defines_secret_and_origin(home, monkeypatch):
    monkeypatch.setenv("SUREFOOT_SECRET_PW", f"{BANK_ORIGIN}/ two words")
    vault = Vault(Settings(home=home))
    assert vault.redact("two+words") == "[secret]"
    assert vault.expand_secrets("{{secret:PW}}", BANK_ORIGIN) == "two words"
    assert vault.capture_secret("two words", BANK_ORIGIN, "password") == "{{secret:PW}}"


@pytest.mark.parametrize("variable_value", ["canary", BANK_ORIGIN, "https://[canary x", "https://canary:x y"])
def test_variable_without_origin_is_rejected_without_printing_value(monkeypatch, variable_value):
    monkeypatch.setenv("SUREFOOT_SECRET_PW", variable_value)
    with pytest.raises(SurefootError, match="must name its site") as error:
        Vault(Settings())
    assert "canary" not in str(error.value)


def test_distinct_typed_passwords_get_distinct_names(home, monkeypatch):
    monkeypatch.setenv("SUREFOOT_SECRET_BANK_EXAMPLE_PASSWORD", f"{BANK_ORIGIN} given")
    vault = Vault(Settings(home=home))
    placeholders = {
        value: vault.capture_secret(value, BANK_ORIGIN, "password") for value in ("first", "second", "third")
    }
    vault.discard_captured_secret(*templates.list_secret_names(placeholders.pop("second")))
    placeholders["fourth"] = vault.capture_secret("fourth", BANK_ORIGIN, "password")
    assert [vault.expand_secrets(placeholder, BANK_ORIGIN) for placeholder in placeholders.values()] == list(
        placeholders
    )
    assert vault.capture_secret("first", BANK_ORIGIN, "password") == placeholders["first"]
    assert vault.redact("second") == "[secret]"
