"""URL validation, origins and session values."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core import urls
from surefoot.core.errors import SurefootError
from tests.core.strategies import build_text_strategy
from tests.kit.properties import seeded


@pytest.mark.parametrize(
    ("input_url", "expected_url"),
    [
        (" example.com/a ", "https://example.com/a"),
        ("example.com:8443", "https://example.com:8443"),
        ("localhost:8000/x", "http://localhost:8000/x"),
        ("127.0.0.1", "http://127.0.0.1"),
        ("[::1]:80", "http://[::1]:80"),
        ("localhost.example.com", "https://localhost.example.com"),
    ],
)
def test_url_without_scheme_gets_default_scheme(input_url, expected_url):
    assert urls.validate_url(input_url) == expected_url


@pytest.mark.parametrize(
    "url",
    [
        "",
        "file:///a",
        "javascript:1+1",
        "chrome://flags",
        "http://",
        "http://a:99999",
        "a b",
        "http://a\\@b",
        "http://[",
    ],
)
def test_invalid_or_non_http_url_is_rejected(url):
    with pytest.raises(SurefootError, match="not an http or https URL"):
        urls.validate_url(url)


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://User:pw@Example.com:443/a?b", "https://example.com"),
        ("http://example.com:443", "http://example.com:443"),
        ("http://example.com:8080/", "http://example.com:8080"),
        ("http://[::1]:80/", "http://[::1]"),
        ("https://Bücher.example:8443/", "https://xn--bcher-kva.example:8443"),
        ("https://straße.example", "https://xn--strae-oqa.example"),
    ],
)
def test_url_origin_is_normalized_as_in_browser(url, origin):
    assert urls.get_origin(url) == origin


@seeded
@given(
    st.text()
    | build_text_strategy("http://", "a", ":", "80", "@", "[", "]", "/", "?", "#", ";", "=", "%", "ü", "℀", ".")
)
def test_any_url_input_is_rejected_or_has_origin(input_url):
    try:
        url = urls.validate_url(input_url)
    except SurefootError:
        return
    origin = urls.get_origin(url)
    assert origin.startswith(("http://", "https://")) and urls.get_origin(origin + "/x") == origin
    assert re.fullmatch(r'[^\s"\[]+', urls.format_url(url))


def test_formatted_url_omits_origin_only_when_it_is_current():
    assert urls.format_url("https://a.example/x y", "https://a.example") == "/x%20y"
    assert urls.format_url("https://a.example.org/", "https://a.example") == "https://a.example.org/"


UUID = "123e4567-e89b-12d3-a456-426614174000"


@pytest.mark.parametrize(
    ("path_and_query", "values"),
    [
        ("/orders/2024/quarterly-report?page=2&q=internationalization", []),
        (f"/orders/{UUID}/edit", [("", UUID)]),
        (f"/#/orders/{UUID}", [("", UUID)]),
        ("/a?sid=1&csrf_token=x", [("sid", "1"), ("csrf_token", "x")]),
        ("/a;jsessionid=7", [("jsessionid", "7")]),
        ("/#access_token=x", [("access_token", "x")]),
        ("/#/a?k=a8f3k2m9x7q1w5e6r4", [("k", "a8f3k2m9x7q1w5e6r4")]),
        ("/reset/a8f3k2m9x7q1w5e6r4t2yQ==/", [("", "a8f3k2m9x7q1w5e6r4t2yQ==")]),
    ],
)
def test_session_values_are_detected_in_url(path_and_query, values):
    assert urls.find_session_values("https://example.com" + path_and_query) == values


def test_url_id_segments_are_distinguished_from_words():
    parts = ["7", "INV-2024", "a3f9c1", UUID, "v2", "orders", "oauth2", "facade"]
    assert [part for part in parts if urls.is_id(part)] == parts[:4]
