"""Detection and replacement of personally identifiable information."""

import pytest
from hypothesis import given

from surefoot.core import pii
from tests.core.strategies import build_text_strategy
from tests.kit.properties import seeded

UUID = "123e4567-e89b-12d3-a456-426614174000"


PII_SAMPLES = [
    ("email", "a.b+c@mail.example.com"),
    ("email", "a%40example.com"),
    ("iban", "DE89 3704 0044 0532 0130 00"),
    ("iban", "BE68 5390 0754 7034"),
    ("iban", "GB82WEST12345698765432"),
    ("card", "4111 1111 1111 1111"),
    ("card", "378282246310005"),
    ("phone", "+44 20 7946 0958"),
    ("phone", "(202) 555-0143"),
]


@pytest.mark.parametrize("sentence", ["{}", "Use {}.", "({})", "to {} from here", "{} 12/27", "{} 2025 and on"])
def test_pii_is_detected_and_replaced_in_sentence(sentence):
    for kind, value in PII_SAMPLES:
        assert pii.find_pii_kind(sentence.format(value)) == kind, value
        replaced = pii.replace_pii(sentence.format(value), lambda kind, matched_text: f"<{kind}>")
        assert f"<{kind}>" in replaced and value[-4:] not in replaced


@pytest.mark.parametrize(
    "ordinary_text",
    ["2024-01-15 10:30", "1,234,567.89", "4111 1111 1111 1112", "DE00 3704 0044 0532 0130 00", UUID, "@team"],
)
def test_ordinary_text_is_not_pii(ordinary_text):
    assert pii.find_pii_kind(ordinary_text) is None


@seeded
@given(build_text_strategy(" ", ", ", "\n", "12", "from", *(value for _, value in PII_SAMPLES)))
def test_pii_replacement_with_identity_function_keeps_text(original):
    assert pii.replace_pii(original, lambda kind, matched_text: matched_text) == original
