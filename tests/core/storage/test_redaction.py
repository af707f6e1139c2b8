"""Redaction of secrets in text and journal entries."""

import base64
import html
import json
import string
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.masking import URL_FIELDS
from surefoot.core.records import Effect, JournalEntry, Page, PickerEvent, Target, Write
from surefoot.core.settings import Settings
from surefoot.core.storage.redaction import EXEMPT_FIELDS
from surefoot.core.storage.vault import Vault
from tests.kit.properties import seeded

ENCODERS = [
    str,
    quote,
    quote_plus,
    html.escape,
    lambda value: html.escape(value, quote=False),
    lambda value: quote(quote(value, safe="")),
    lambda value: json.dumps(value)[1:-1],
    lambda value: base64.b64encode(value.encode()).decode().rstrip("="),
]


def build_redacting_vault(*values):
    vault = Vault(Settings())
    for value in values:
        vault.register_secret(value)
    return vault


def test_redaction_ignores_case():
    assert build_redacting_vault("Canary-77").redact("Hello CANARY-77") == "Hello [secret]"


@seeded
@given(st.text(string.ascii_letters + "19 &<'\"\\/%+ü😀", min_size=2, max_size=12))
def test_redaction_covers_every_encoding(middle):
    value = f"Q{middle}7"
    vault = build_redacting_vault(value)
    assert {vault.redact(f"x: {encode(value)} :y") for encode in ENCODERS} == {"x: [secret] :y"}


def test_redaction_of_short_secret_requires_word_boundaries():
    vault = build_redacting_vault("pass", "abc")
    assert vault.redact("pass passenger abc") == "[secret] passenger abc"
    assert vault.redact(r'?next=pw%3Dpass "a\npass"') == r'?next=pw%3D[secret] "a\n[secret]"'


def test_redaction_prefers_longest_secret():
    assert build_redacting_vault("hunter22", "hunter22-and-more").redact("hunter22-and-more") == "[secret]"


def test_redaction_is_idempotent():
    vault = build_redacting_vault("secret")
    assert vault.redact(vault.redact("a secret")) == "a [secret]"


@pytest.mark.parametrize("value", ["pa55", 'quo"te\\d-canary'])
def test_redaction_covers_every_entry_field(value):
    for encoded_value in (encode(value) for encode in ENCODERS):
        for entry_fields in (
            {"page_after": Page(text=f"Password\n{encoded_value}")},
            {"target": Target(role="form", attrs={"action": f"/in?pw={encoded_value}"})},
            {"value": f"is {encoded_value}"},
        ):
            entry_json = (
                build_redacting_vault(value)
                .redact_record(JournalEntry(action="click", verdict="landed", **entry_fields))
                .model_dump_json()
            )
            assert "[secret]" in entry_json and json.dumps(encoded_value)[1:-1] not in entry_json


def test_redaction_keeps_enum_values_and_placeholders():
    entry = JournalEntry(action="fill", verdict="landed", value="{{secret:PASSWORD}}", target=Target(role="textbox"))
    assert build_redacting_vault("fill", "landed", "textbox", "secret", "PASSWORD").redact_record(entry) == entry


def test_exempt_and_url_field_names_are_fields_of_stored_records():
    field_names = {
        name for model in (JournalEntry, Target, Page, Effect, Write, PickerEvent) for name in model.model_fields
    }
    assert EXEMPT_FIELDS | URL_FIELDS - {"href"} <= field_names


def test_copy_with_unknown_field_name_is_rejected():
    with pytest.raises(AttributeError, match="no field asks"):
        Page().model_copy(update={"asks": "password"})
