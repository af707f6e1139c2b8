"""Which items of local storage and IndexedDB are sign-in state. Others, such as a cart, stay in their own browser."""

import re
from collections.abc import Collection, Mapping

from surefoot.core.urls import is_random

MAX_VALUE_LENGTH = 200_000
CREDENTIAL_NAME = re.compile(r"auth|token|session|jwt|oidc|msal|log.?in|sign.?in|credential|user|account", re.I)
_APPLICATION_DATA_NAME = re.compile(r"cart|basket|draft|outbox|queue", re.I)
_CREDENTIAL_VALUE = re.compile(r"token|eyJ[\w-]+\.eyJ", re.I)
_SINGLE_WORD = re.compile(r'"?[\w+/=.|~-]{16,4096}"?')
_EMPTY_VALUE = re.compile(r'|""|null|\[\]|\{\}|\["(Array|Object)",\[\]\]')
_CREDENTIAL_HEADER = re.compile(r"authorization|(?!.*[cx]srf).*(auth(?!ority)|token|session|api-?key).*")
_CALLBACK_URL = re.compile(r"[?&#](code|ticket|\w*token)=", re.I)


def is_sign_in_item(name: str, value: str, *, changed_in_sign_in: bool, sent_credentials: Collection[str]) -> bool:
    """`sent_credentials` are values from `extract_credentials`."""
    if len(value) > MAX_VALUE_LENGTH or _EMPTY_VALUE.fullmatch(value):
        return False
    if any(credential in value for credential in sent_credentials):
        return True
    if _APPLICATION_DATA_NAME.search(name):
        return False
    if changed_in_sign_in or CREDENTIAL_NAME.search(name) or _CREDENTIAL_VALUE.search(value):
        return True
    return bool(_SINGLE_WORD.fullmatch(value)) and is_random(value)


def extract_credentials(headers: Mapping[str, str]) -> list[str]:
    """Return the tokens with which a request authenticates. `headers` has lower-case names."""
    tokens = (value.rpartition(" ")[2] for name, value in headers.items() if _CREDENTIAL_HEADER.fullmatch(name))
    return [token for token in tokens if len(token) >= 6 and token != "undefined"]


def is_sign_in_callback(url: str) -> bool:
    """Return whether `url` delivers a credential, as an OAuth redirect or a sign-in link does."""
    return bool(_CALLBACK_URL.search(url))
