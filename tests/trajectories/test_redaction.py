"""Replacement of private values in trajectories with placeholders."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.trajectories import fixtures
from surefoot.trajectories.redaction import redact_trajectory
from tests.kit.properties import seeded
from tests.kit.trajectories import SHOP_ORIGIN, build_click, build_fill, build_navigation, build_page, build_recording


def redact_text(text, *patterns):
    return redact_trajectory(build_recording(build_navigation("/", text=text)), patterns).last_page.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a@mail.example, b@mail.example, A@Mail.example", "<email_1>, <email_2>, <email_1>"),
        ("a+b@mail.example /?to=a%2Bb%40mail.example", "<email_1> /?to=<email_1>"),
        ("4111 1111 1111 1111 or 4111111111111111", "<card_1> or <card_1>"),
        ("DE89 3704 0044 0532 0130 00, DE89370400440532013000", "<iban_1>, <iban_1>"),
        ("(415) 555-0123 is 4155550123", "<phone_1> is <phone_1>"),
        ("+44 20 7946 0958 /?p=%2B44+20+7946+0958", "<phone_1> /?p=<phone_1>"),
        ("Key opensesame. /a?token=opensesame&page=2", "Key <token_1>. /a?token=<token_1>&page=2"),
        ("/in?next=%2Fa%3Fsid%3Dabc", "/in?next=%2Fa%3Fsid%3D<token_1>"),
        ("/reset/3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c/", "/reset/<token_1>/"),
        ("/cb#access_token=abcdefgh", "/cb#access_token=<token_1>"),
        ("https://bob:pw@localhost/", "https://<token_1>@localhost/"),
        ("Bearer abcdefghijklmnop", "Bearer <token_1>"),
        ("<email_1> a@mail.example", "<email_1> <email_2>"),
    ],
)
def test_all_encodings_of_value_get_same_placeholder(text, expected):
    assert redact_text(text) == expected


def test_ordinary_text_is_kept():
    text = "Order 12345 on 2026-03-04 10:30, $1,234.50, v1.2.3 /issues?state=open&q=a+b%20c internationalization"
    assert redact_text(text) == text


def test_custom_patterns_are_redacted():
    assert redact_text("ACC-12 ACC-34 ACC-12", r"ACC-\d+") == "<private_1> <private_2> <private_1>"
    assert (
        redact_text("Hi Ann Lee /?q=Ann+Lee Name: Ann Lee", r"Name: (?P<who>.+)")
        == "Hi <who_1> /?q=<who_1> Name: <who_1>"
    )
    assert redact_text("ann.lee@mail.example 7", "lee", r"\d", "z*") == "<email_1> <private_1>"


def test_every_step_field_is_redacted():
    email = "ann@mail.example"
    result_page = build_page(f"/?to={email}", email, email)
    entries = [
        build_fill("To", email, result_page),
        build_click(email, result_page, write_route=f"PUT /{email}", row=[email], attrs={"action": email}),
    ]
    fixture = redact_trajectory(build_recording(*entries))
    assert "ann" not in fixture.model_dump_json()
    assert (fixture.steps[0].value, fixture.placeholders) == ("<email_1>", ["email_1"])


def test_value_is_redacted_when_field_type_or_name_is_sensitive():
    result_page = build_page("/", text="We call 555 0123 about order 123")
    fixture = redact_trajectory(
        build_recording(build_fill("Number", "5550123", attrs={"type": "tel"}), build_fill("CVC", "123", result_page))
    )
    assert [step.value for step in fixture.steps] == ["<phone_1>", "<cvc_1>"]
    assert fixture.last_page.text == "We call <phone_1> about order 123"


def test_secret_placeholder_is_not_redacted():
    assert (
        redact_trajectory(build_recording(build_fill("Password", "{{secret:SHOP}}")), ["SHOP"]).steps[0].value
        == "{{secret:SHOP}}"
    )


PRIVATE_VALUES = st.sampled_from(["ann@mail.example", "bo@mail.example", "4111 1111 1111 1111", "+1 415 555 0123"])


@seeded
@given(st.lists(st.tuples(PRIVATE_VALUES, st.sampled_from([", ", "\n", " and ", "; "])), min_size=1))
def test_placeholders_are_equal_only_for_equal_values(value_separator_pairs):
    redacted_text = redact_text("".join(value + separator for value, separator in value_separator_pairs))
    names = [word.partition(">")[0] for word in redacted_text.split("<")[1:]]
    values = [value for value, _ in value_separator_pairs]
    assert len(set(zip(names, values, strict=True))) == len(set(names)) == len(set(values))
    assert not any(value in redacted_text for value in values)
    assert redact_text(redacted_text) == redacted_text


@seeded
@given(st.text(st.characters(codec="utf-8")) | st.just("half \ud83d"))
def test_fixture_round_trips_through_file(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "round-trip.json"
    fixture = redact_trajectory(
        build_recording(
            build_navigation("/", text, text), build_click(text, write_route=f"POST /{text}", row=[text * 30])
        )
    )
    fixtures.write_trajectory(path, fixture)
    assert fixtures.read_trajectory(path) == fixture
    assert json.loads(path.read_bytes())["steps"][0]["observation"]["url"] == SHOP_ORIGIN + "/"
