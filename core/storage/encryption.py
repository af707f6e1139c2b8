"""Authenticated encryption for stored state.

The key is `SUREFOOT_STATE_KEY`, or else an owner-only file outside the home. The system keyring is not used, because
a scheduled run has no keyring session.
"""

import base64
import hashlib
import hmac
import secrets
from pathlib import Path

lazy from cryptography.fernet import Fernet, InvalidToken
lazy from filelock import FileLock

from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.atomic_write import write_atomically

KEY_VARIABLE = "SUREFOOT_STATE_KEY"


class DecryptionError(SurefootError):
    """The data was encrypted with another key, is corrupt, or the key is unavailable."""


def get_key_path() -> Path:
    """Return the key file's path. It ignores the XDG variables, which MCP clients and cron do not pass on."""
    return Path.home() / ".config" / "surefoot-key" / "state.key"


def encrypt_bytes(settings: Settings, plaintext: bytes) -> bytes:
    _ensure_key(settings)
    return _create_cipher(settings).encrypt(plaintext)


def compute_fingerprint(settings: Settings, text: str) -> str:
    """Return a hash of `text` that cannot be tested against guesses without the key."""
    _ensure_key(settings)
    return hmac.new(_read_key(settings), text.encode(errors="replace"), "sha256").hexdigest()[:32]


def decrypt_bytes(settings: Settings, ciphertext: bytes) -> bytes:
    try:
        return _create_cipher(settings).decrypt(ciphertext)
    except InvalidToken:
        key_source = KEY_VARIABLE if settings.state_key else f"the one in {get_key_path()}"
        raise DecryptionError(f"it is corrupt, or was encrypted with a key other than {key_source}") from None


def _create_cipher(settings: Settings) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(_read_key(settings)).digest()))


def _ensure_key(settings: Settings) -> None:
    if not settings.state_key and not get_key_path().exists():
        _create_key_file(get_key_path())


def _read_key(settings: Settings) -> bytes:
    return (
        settings.state_key.get_secret_value().encode().strip() if settings.state_key else _read_key_file(get_key_path())
    )


def _read_key_file(key_path: Path) -> bytes:
    try:
        if key := key_path.read_bytes().strip():
            return key
        cause = "it is empty"
    except OSError as error:
        cause = str(error.strerror)
    raise DecryptionError(f"{KEY_VARIABLE} is not set, and the key file {key_path} cannot be read ({cause})")


def _create_key_file(key_path: Path) -> None:
    try:
        key_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(key_path.with_suffix(".lock")):
            if not key_path.exists():
                write_atomically(key_path, secrets.token_urlsafe(32).encode())
    except OSError as error:
        message = f"The key file {key_path} cannot be created ({error.strerror}). Set {KEY_VARIABLE} instead."
        raise SurefootError(message) from None
