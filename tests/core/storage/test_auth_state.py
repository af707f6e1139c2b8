"""The encrypted sign-in files and their key."""

import json
import stat
import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.settings import Settings
from surefoot.core.storage.auth_state import AuthStateStore, ItemKey
from surefoot.core.storage.encryption import DecryptionError, decrypt_bytes, encrypt_bytes, get_key_path
from tests.kit.properties import seeded

KEY = ItemKey("local_storage", "https://a.example", "token")
OTHER_HOST_KEY = ItemKey("local_storage", "https://b.example", "token")


def open_store(home, **settings):
    store = AuthStateStore(Settings(home=home, **settings))
    store.mark_synced(store.load_changes())
    return store


@pytest.fixture
def keyless_settings(tmp_path, monkeypatch):
    monkeypatch.delenv("SUREFOOT_STATE_KEY")
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path / "user")
    return Settings(home=tmp_path / "home")


def test_key_file_is_owner_only_and_independent_of_xdg_variables(keyless_settings, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    ciphertext = encrypt_bytes(keyless_settings, b"plaintext")
    monkeypatch.delenv("XDG_CONFIG_HOME")

    assert decrypt_bytes(keyless_settings, ciphertext) == b"plaintext"
    assert stat.S_IMODE(get_key_path().stat().st_mode) == 0o600


def test_decryption_without_key_file_fails_and_creates_none(keyless_settings):
    with pytest.raises(DecryptionError, match="state.key cannot be read"):
        decrypt_bytes(keyless_settings, b"ciphertext")
    assert not get_key_path().exists()


def test_change_and_deletion_reach_another_process_once(home):
    writer, reader = open_store(home), open_store(home)
    for value in ("canary-value", None):
        writer.save_changes({KEY: value})
        assert b"canary" not in writer.get_path(KEY).read_bytes()
        assert (writer.has_external_changes(), reader.has_external_changes()) == (False, True)
        assert (changes := reader.load_changes()) == {KEY: value}
        reader.mark_synced(changes)
        assert reader.load_changes() == {}


@pytest.mark.parametrize(
    ("value", "sign_in_keys", "expected"), [(None, [KEY], "new"), ("stale", [], "new"), ("newest", [KEY], "newest")]
)
def test_only_a_sign_in_overrides_the_change_of_another_process(home, value, sign_in_keys, expected):
    open_store(home).save_changes({KEY: "old"})
    stale_store = open_store(home)
    open_store(home).save_changes({KEY: "new"})

    stale_store.save_changes({KEY: value}, sign_in_keys)

    stale_store.mark_synced(stale_store.load_changes())
    assert open_store(home).synced_items == stale_store.synced_items == {KEY: expected}


@seeded
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from("ab"), st.sampled_from([None, "1", "2"])), max_size=5))
def test_processes_converge_after_any_interleaving(writes):
    with tempfile.TemporaryDirectory() as home:
        stores = [open_store(home), open_store(home)]
        for index, name, value in writes:
            stores[index].save_changes({KEY._replace(name=name): value})
        for store in stores:
            store.mark_synced(store.load_changes())
            assert store.synced_items == open_store(home).synced_items


def test_format_1_file_is_replaced_by_its_encrypted_form(home):
    path = open_store(home).get_path(KEY)
    path.write_text(json.dumps({"format": 1, "cookies": {}, "storage": {KEY.scope: {KEY.name: "canary-value"}}}))

    assert open_store(home).synced_items == {KEY: "canary-value"}

    assert not any(b"canary" in file.read_bytes() for file in path.parent.iterdir())
    assert open_store(home).synced_items == {KEY: "canary-value"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "a key other than SUREFOOT_STATE_KEY"),
        ('{"format": 3}', "newer Surefoot"),
        *((content, "corrupt") for content in ("", "{", "[1]", '{"cookies": {"a": 1}}', '{"format": 2}')),
    ],
)
def test_unreadable_file_is_reported_and_left_unchanged(home, content, cause):
    open_store(home, state_key="another key").save_changes({KEY: "value"})
    path = open_store(home).get_path(KEY)
    if content is not None:
        path.write_text(content)
    original = path.read_bytes()

    store = open_store(home)
    store.save_changes({KEY: "replacement", OTHER_HOST_KEY: "value"}, [KEY])

    assert cause in store.errors[path]
    assert path.read_bytes() == original
    assert open_store(home).synced_items == {OTHER_HOST_KEY: "value"}
