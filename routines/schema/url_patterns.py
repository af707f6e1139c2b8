"""URL patterns: templates that match the URL of a recorded page or request in later runs."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from urllib.parse import quote, unquote, unquote_plus

from surefoot.core import templates
from surefoot.core.records import JournalEntry
from surefoot.core.templates import WILDCARD
from surefoot.core.urls import get_origin, is_id, is_random, is_session_key
from surefoot.routines.schema.text_patterns import generalize_pattern, generalize_private_data

_URL_PARTS = re.compile(r"([^/?#]*//[^/?#]*)?([^?#]*)(?:\?([^#]*))?(?:#([^?]*)(?:\?(.*))?)?", re.S)
ANY_SEGMENT = 2 * WILDCARD
"""Unlike a single wildcard, which stands for an id, it also matches a word."""
PartTransform = Callable[[str, str | None], str]
"""Takes a decoded path segment (with the key None) or a query value (with its key), and returns its template."""


def slugify(text: str) -> str:
    """Return the lower-case letters and digits of `text`, which every URL slug of it has in common."""
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if char.isalnum())


def split_url(url: str) -> tuple[str, list[str], list[tuple[str, str]]]:
    """Return the origin, path segments and query pairs of `url`, still encoded. A fragment route continues the path."""
    match = _URL_PARTS.fullmatch(url)
    assert match
    site, path, query, route, route_query = (group or "" for group in match.groups())
    segments = [segment.partition(";")[0] for segment in path.split("/") if segment]
    if "/" in route:
        segments += ["#", *filter(None, route.split("/"))]
    pairs = [pair.partition("=")[::2] for pair in f"{query}&{route_query}".split("&") if pair]
    return site, segments, pairs


def find_url_ids(url: str) -> set[str]:
    _, segments, pairs = split_url(url)
    return {part for part in (*segments, *(value for _, value in pairs)) if is_id(part)}


def get_resource_name(url: str) -> str:
    """Return the last path segment of `url`, decoded and without a file extension."""
    return re.sub(r"\.[A-Za-z]\w*$", "", unquote("".join(split_url(url)[1][-1:])))


def get_created_name(entry: JournalEntry) -> str:
    """Return the name that the site gave to a resource which `entry` created and opened, or ""."""
    return (
        get_resource_name(entry.effect.destination_url or "")
        if any(write.status == 201 for write in entry.writes)
        else ""
    )


def slugify_without_digits(name: str) -> str:
    return re.sub(r"\d", "", slugify(name))


def build_url_pattern(url: str, parameterize: PartTransform = lambda text, key: templates.escape(text)) -> str:
    """Return the decoded `url` with placeholders from `parameterize`, and wildcards for ids and session values."""

    def build_part_pattern(text: str, key: str | None) -> str:
        template = parameterize(text, key)
        if templates.list_variable_names(template):
            template = generalize_pattern(template)
        elif (
            is_id(text)
            or generalize_private_data(template) != template
            or (key and (is_session_key(key) or "/" in text))
        ):
            return WILDCARD
        return re.sub(r"[%/?#&;+]", lambda delimiter: f"%{ord(delimiter[0]):02X}", template)

    site, segments, pairs = split_url(url)
    path = "/".join(segment if segment == "#" else build_part_pattern(unquote(segment), None) for segment in segments)
    query = "&".join(
        f"{templates.escape(key)}={build_part_pattern(unquote_plus(value), key)}"
        for key, value in _remove_cache_busters(pairs)
    )
    if query:
        return f"{get_origin(site)}/{path}?{query}"
    trailing_slash = "/" if path and url.endswith("/") else ""
    return f"{get_origin(site)}/{path}{trailing_slash}"


def generalize_tokens(pattern: str) -> str:
    """Return `pattern` with a wildcard for each path segment that mixes cases or digits as no word or name does."""

    def is_token(segment: str) -> bool:
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", segment)
        is_mixed = re.fullmatch(r"(?=.+[A-Z\d])[\w-]{6,}", segment, re.A)
        return bool(is_mixed) and len(pieces) > 2 and min(map(len, pieces)) < 3

    return _replace_segments(pattern, is_token, WILDCARD)


def generalize_slug(pattern: str, title: str) -> str:
    """Return `pattern` with any text in place of the slug of `title`."""
    return _replace_segments(pattern, lambda segment: slugify(segment) == slugify(title) != "", ANY_SEGMENT)


def _replace_segments(pattern: str, is_replaced: Callable[[str], bool], replacement: str) -> str:
    site = split_url(pattern)[0]
    return site + "/".join(replacement if is_replaced(part) else part for part in pattern[len(site) :].split("/"))


def matches_url(pattern: str, url: str, values: Mapping[str, str], *, exact: bool = False) -> bool:
    """Return whether `url` matches `pattern`. Unless `exact`, `url` may have additional query parameters."""
    site, segments, pairs = split_url(pattern)
    actual_site, actual_segments, actual_pairs = split_url(url)
    if site != get_origin(actual_site) or len(segments) != len(actual_segments):
        return False
    for segment, actual in zip(segments, actual_segments, strict=True):
        is_word = re.fullmatch(r"[a-z_-]+", actual) and not re.fullmatch(r"[a-f]{6,}", actual)
        if is_word if segment == WILDCARD else not _matches_part(segment, unquote(actual), values):
            return False
    actual_pairs = _remove_cache_busters(actual_pairs)
    if exact and {key for key, _ in actual_pairs} - {templates.render_text(key) for key, _ in pairs}:
        return False
    for key, value in pairs:
        actual_values = [unquote_plus(actual) for name, actual in actual_pairs if name == templates.render_text(key)]
        if not (value == WILDCARD or any(_matches_part(value, actual, values) for actual in actual_values or [""])):
            return False
    return True


def _remove_cache_busters(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return `pairs` without cache busters, which are keys with no value that are numeric or random."""
    return [(key, value) for key, value in pairs if value or not (key.isdigit() or is_random(key))]


def _matches_part(template: str, text: str, values: Mapping[str, str]) -> bool:
    normalize = slugify if templates.list_variable_names(template) else str
    bound = templates.bind_values(
        templates.map_literals(template, lambda literal: templates.escape(unquote(literal))), values
    )
    return templates.matches_template(
        templates.map_literals(bound, lambda literal: templates.escape(normalize(literal))), normalize(text)
    )


def resolve_url(pattern: str, values: Mapping[str, str]) -> str | None:
    """Return the URL that `pattern` denotes with `values`, or None if a placeholder or wildcard remains."""
    bound = templates.bind_values(pattern, encode_values(values))
    return None if any(name for _, name in templates.split_template(bound)) else templates.render_text(bound)


def encode_values(values: Mapping[str, str]) -> dict[str, str]:
    """Percent-encode `values`, so that each can fill only one path segment or query value."""
    return {name: quote(value, safe="", errors="replace") for name, value in values.items()}


def map_url_parts(template: str, transform: PartTransform) -> str:
    """Apply `transform` to each decoded segment and query value. One that gains no placeholder keeps its encoding."""

    def transform_part(match: re.Match[str]) -> str:
        key, encoded_text = match["key"], match["raw"]
        if "{{" in encoded_text:
            return match[0]
        transformed = transform(unquote_plus(encoded_text) if key else unquote(encoded_text), key)
        if not templates.list_variable_names(transformed):
            return match[0]
        return (f"{key}=" if key else "") + templates.map_literals(transformed, lambda text: quote(text, safe=""))

    site = split_url(template)[0]
    part_pattern = r"(?:(?<=[?&])(?P<key>[^=&#]+)=|(?<=[/#]))(?P<raw>(?(key)[^&#]+|[^/?#]+))"
    return site + re.sub(part_pattern, transform_part, template[len(site) :])
