"""Detection and masking of card numbers, keys and URL passwords."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.core.masking import mask_data, mask_text, unmask_text
from tests.kit.properties import seeded

PREFIXED_KEY = "rk_live_" + "9Zq2LmX4vB7nTc1RwY8k"
UUID = "0b9e4c52-7d1a-4f36-9a08-5e2c7b6d41f3"
COMMIT_HASH = "7d3f1a9c5e2b8d4f6a0c1e3b5d7f9a2c4e6b8d0f"
CREDENTIALS = [
    ("Pay with {} today", "4242 4242 4242 4242"),
    ("{} 12/29 737", "5555-5555-5555-4444"),
    ("{} 123", "4000 0566 5566 5556"),
    ("?pan={}&x=1", "3782%20822463%2010005"),
    ("{}", "6011111111111117"),
    ("Use {}.", PREFIXED_KEY),
    ("https://a.example/hook/{}/run", "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"),
    ("{}", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjMifQ.c2lnbmF0dXJl"),
    ("{}", "-----BEGIN " + "PRIVATE KEY-----\nTUlJRXZRSUJBREFO\n-----END PRIVATE KEY-----"),
    ("Token created\nStore it now, as it is shown once.\n{}", "5c1f9e7a3b8d42c6a0e4f1b7d9c3a5e8"),
    ('- textbox "API key" [ref=e7] [readonly] [value="{}"]', "9a1d6c33-52be-47f0-8c1d-2f4a6b8c0e1d"),
    ("Ihr Schlüssel: {}", "k3j5h7g9f1d2s4a6"),
    ("Secret access key | {}", "wJa1rXU/tnF3MI+K7MDe9G/bPxR2iCYzq8LmN4vB"),
    ("Uusi tunnus\n{}", "Xk29LmQp7Rt4Vw8Zb3Nc6Hd1Jf5Gs0Ya"),
    ("https://a.example/?page=2&api_key={}", "e8b2d4f6a1c3e5b7d9f0"),
    ("postgres://app:{}@db.example/main", "p@ss-word"),
]
IDENTIFIERS = [
    f"API keys\nName | ID\nDeploy | {UUID}",
    f"Commits\nRotate the API key\n{COMMIT_HASH}",
    f"Refresh the token cache, commit {COMMIT_HASH}",
    "Order number: 4532015112830366",
    "https://shop.example/orders/4916338506082832",
    "Parcel 1Z999AA10123456784, 9400111899223197428490, 112-4455667-1234567",
    "EAN 4006381333931 at 20240115103000, 0.4111111111111111, 4111 1111 1111 1112",
    "https://docs.example/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit?cursor=Xk29LmQp7Rt4Vw8Zb3Nc6Hd1Jf5Gs0Yb",
    "Payment pi_3MtwBwLkdIwHu7ix28a3tqPa by cus_NffrFeUfNV2Hib",
    "Your token expires soon. See AbstractSingletonProxyFactoryBean2 and quarterly-report-2024-v2.pdf",
    "sk-learn-compatible-estimators",
    "http://ann:{{secret:INTRANET}}@a.example/ and mailto:ann@a.example",
]


@pytest.mark.parametrize(("template", "value"), CREDENTIALS)
def test_credential_is_masked_and_can_be_restored(template, value):
    masked = mask_text(template.format(value))

    prefix, suffix = template.split("{}")
    placeholder = masked.removeprefix(prefix).removesuffix(suffix)
    assert placeholder.startswith("[") and unmask_text(placeholder) == value.replace("%20", " ")
    assert mask_text(masked) == masked


@pytest.mark.parametrize("text", IDENTIFIERS)
def test_identifier_is_not_masked(text):
    assert mask_text(text) == text


@seeded
@given(st.text(" \n\t\"'(<,:é", min_size=1, max_size=4), st.sampled_from([PREFIXED_KEY, "4242424242424242"]))
def test_masking_json_equals_masking_its_string(delimiter, value):
    text = f"x{delimiter}{value}{delimiter}"

    assert json.loads(mask_text(json.dumps(text))) == mask_text(text)
    assert value not in mask_text(text)


def test_key_with_label_anywhere_in_record_is_masked_everywhere():
    key = "b7e1c9a3f5d2e8b4a6c0"

    masked = mask_data({"earlier": [f"Using {key}"], "params": {"api_key": key}})

    assert masked["earlier"] == [f"Using {masked['params']['api_key']}"] != [f"Using {key}"]


def test_unknown_or_ambiguous_placeholder_is_refused():
    assert mask_text("4000 0000 0000 0002, 4000 0000 0018 0002") == "[card-ending-0002], [card-ending-0002]"
    with pytest.raises(SurefootError, match="2 different values"):
        unmask_text("[card-ending-0002]")
    with pytest.raises(SurefootError, match="has not seen"):
        unmask_text("[key-00000000]")


@pytest.mark.parametrize("unit", ["4", "4111 ", "a1", "sk-", "eyJ", "://a:", "key: ", f"{UUID} ", f"{COMMIT_HASH} "])
def test_masking_time_is_linear_for_repetitive_text(unit):
    start_time = time.process_time()
    mask_text(unit * (100_000 // len(unit)))
    assert time.process_time() - start_time < 2
