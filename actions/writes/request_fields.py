"""Parses a request or a response into named fields, and establishes which values are volatile."""

import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

lazy import python_multipart

from surefoot.actions.writes import response_errors
from surefoot.browser.network.interceptor import Request
from surefoot.core import lexicon
from surefoot.core.observations import SentRequest, Volatility

MAX_VALUE_LENGTH = 20_000
MAX_FIELD_COUNT = 20_000
MAX_RESPONSE_FIELD_COUNT = 60
MIN_DOCUMENT_FIELD_COUNT = 12
TIMESTAMP_TOLERANCE = 1800
"""Seconds. A form's timestamp is that of its page load, which an approval can follow by minutes."""
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_QUERY_STRING = re.compile(r"[\w%.\[\]-]+=[^\s&]*(&[\w%.\[\]-]+=[^\s&]*)*")
_RANDOM_KEY = re.compile(r"\w*(key|nonce|uid)=[a-z]{8,}")
"""A short random key has no digit once in about 20 times."""
_RANDOM_TEXT = re.compile(r"(?=.*(\d|[a-z][A-Z].*[a-z][A-Z]))(?=.*[A-Za-z])[\w.+/=-]{8,}|0?\.\d{10,}|\d{9,}")


@dataclass
class Provenance:
    """Where the values of a page came from, as of the moment before an action."""

    tokens: set[str] = field(default_factory=set)
    """The values of its form tokens."""
    site_texts: list[str] = field(default_factory=list)
    """Its URL, markup and storage, and the data that it received."""
    resources: dict[str, str] = field(default_factory=dict)
    """The latest response body for each URL path."""


def limit_value(value: str) -> str:
    """Return `value` with normalized line endings, or its digest if it is longer than MAX_VALUE_LENGTH."""
    value = value.replace("\r\n", "\n")
    if len(value) <= MAX_VALUE_LENGTH:
        return value
    return f"{value[:40]}… sha256 {hashlib.sha256(value.strip().encode(errors='replace')).hexdigest()}"


def flatten_json(data: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each scalar in `data`. The scalars of one array share a path."""
    if isinstance(data, str) and data[:1] in ("{", "[") and (nested := response_errors.parse_json(data)) is not None:
        data = nested
    if isinstance(data, dict) and depth < 40:
        for name, value in data.items():
            yield from flatten_json(value, f"{path}.{name}" if path else name, depth + 1)
    elif isinstance(data, list) and depth < 40:
        for index, value in enumerate(data):
            yield from flatten_json(value, f"{path}[{index}]" if isinstance(value, dict | list) else path, depth + 1)
    else:
        yield path, "" if data is None else str(data).lower() if isinstance(data, bool) else str(data)


def parse_request(request: Request, operation: str) -> SentRequest:
    url = urlsplit(request.url)
    pairs = [(f"path:{index}", unquote(segment)) for index, segment in enumerate(filter(None, url.path.split("/")))]
    pairs += [(f"query:{name}", value) for name, value in parse_qsl(url.query)]
    pairs += [(f"header:{name}", value) for name, value in request.headers.items() if _names_tenant(name)]
    body_pairs, has_file = _parse_body(request)
    pairs += [(f"body:{path}", text) for name, value in body_pairs for path, text in flatten_json(value, name)]
    return SentRequest(
        method=request.method,
        url=request.url,
        operation=operation,
        fields=group_values(pairs),
        is_opaque=has_file or (bool(request.content_type) and not request.body),
    )


def parse_response(body: str) -> dict[str, str]:
    """Return the scalars in the top three levels of a JSON `body`, or a short plain text under the key "".

    Of the items of an array, only the status fields are returned.
    """
    data = response_errors.parse_json(body)
    if not isinstance(data, dict | list):
        return {"": body.strip()} if 0 < len(body) <= 200 and "<" not in body else {}
    scalars = [
        (path, text)
        for path, text in flatten_json(data)
        if path and path.count(".") < 3 and ("[" not in path or lexicon.STATUS_FIELD_NAME.search(path))
    ]
    scalars.sort(key=lambda pair: ("[" in pair[0], pair[0].count(".")))
    return {path: text[:200] for path, text in scalars[:MAX_RESPONSE_FIELD_COUNT]}


def mark_volatile_fields(sent: SentRequest, cookie_header: str, provenance: Provenance, *, used_random: bool) -> None:
    """Fill in `sent.volatility`. `used_random` says whether the page has called a random number generator."""
    tokens = provenance.tokens | _find_cookie_tokens(cookie_header)
    fetched = _find_fetched_values(sent, provenance)
    for key, values in sent.fields.items():
        name, value = _get_leaf_name(key), "".join(values)
        volatility: Volatility | None = None
        if not value:
            continue
        if value in tokens or lexicon.FORM_TOKEN_NAME.search(name):
            volatility = "token"
        elif is_current_time(value):
            volatility = "timestamp"
        elif key.startswith("body:") and all((name, text) in fetched for text in values):
            volatility = "unchanged"
        elif (
            used_random
            and (is_random_text(value) or _RANDOM_KEY.fullmatch(f"{name}={value}"))
            and provenance.site_texts
        ):
            volatility = None if any(value in text for text in provenance.site_texts) else "generated"
        if volatility:
            sent.volatility[key] = volatility


def _find_fetched_values(sent: SentRequest, provenance: Provenance) -> set[tuple[str, str]]:
    """Return the leaf names and values of the resource that `sent` writes back. A POST must repeat most of it."""
    resource = response_errors.parse_json(provenance.resources.get(urlsplit(sent.url).path, ""))
    fetched = {(_get_leaf_name(path), text) for path, text in flatten_json(resource)}
    if sent.method in ("PUT", "PATCH"):
        return fetched
    leaves = [(_get_leaf_name(key), values[0]) for key, values in sent.fields.items() if key.startswith("body:")]
    is_document = len(leaves) >= MIN_DOCUMENT_FIELD_COUNT and len(fetched.intersection(leaves)) >= 0.6 * len(fetched)
    return fetched if is_document else set()


def is_random_text(value: str) -> bool:
    return len(value) <= 200 and bool(_RANDOM_TEXT.fullmatch(value))


def is_current_time(value: str) -> bool:
    """Whether `value` is an epoch, ISO 8601 or compact timestamp within TIMESTAMP_TOLERANCE of now."""
    if not 10 <= len(value) <= 35 or not value[0].isdecimal():
        return False
    readings = []
    if re.fullmatch(r"\d+(\.\d+)?", value):
        readings += [float(value) / unit for unit in (1, 1e3, 1e6)]
    iso_text = re.sub(r"^(\d{8})(\d{6})\d*$", r"\1T\2", value)
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(iso_text)
        if len(iso_text) > 10:
            readings += [moment.timestamp(), moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()]
    return any(abs(reading - time.time()) < TIMESTAMP_TOLERANCE for reading in readings)


def _get_leaf_name(key: str) -> str:
    return re.split(r"[.:]", key)[-1]


def _names_tenant(header_name: str) -> bool:
    return bool(lexicon.TENANT_HEADER_NAME.search(header_name)) and not re.search("token|key|auth|^sec-", header_name)


def _find_cookie_tokens(header: str) -> set[str]:
    """A cookie can also hold the id of a tenant, so a short value or a UUID counts only under a token's name."""
    cookies = (cookie.strip().partition("=") for cookie in header.split(";"))
    return {
        unquote(value)
        for name, _, value in cookies
        if lexicon.FORM_TOKEN_NAME.search(name)
        or (len(value) >= 12 and not _UUID.fullmatch(value) and not lexicon.TENANT_HEADER_NAME.search(name))
    }


def group_values(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    fields = defaultdict(list)
    for key, value in pairs[:MAX_FIELD_COUNT]:
        fields[key].append(limit_value(value))
    return dict(fields)


def _parse_body(request: Request) -> tuple[list[tuple[str, str]], bool]:
    """Return the name and value of each part of the body, and whether one of them is a file."""
    if "multipart/form-data" in request.content_type:
        return _parse_multipart(request)
    try:
        text = request.body.decode()
    except UnicodeDecodeError:
        return [], True
    is_form = "urlencoded" in request.content_type or _QUERY_STRING.fullmatch(text)
    if is_form and response_errors.parse_json(text) is None:
        return parse_qsl(text, keep_blank_values=True), False
    return ([("", text)] if text else []), "\0" in text


def _parse_multipart(request: Request) -> tuple[list[tuple[str, str]], bool]:
    texts: list[tuple[bytes | None, bytes | None]] = []
    files: list[tuple[bytes | None, bytes | None]] = []
    with suppress(ValueError):
        python_multipart.parse_form(
            {"Content-Type": request.headers.get("content-type", "").encode()},
            BytesIO(request.body),
            lambda part: texts.append((part.field_name, part.value)),
            lambda part: files.append((part.field_name, part.file_name)),
        )
    pairs = [
        ((name or b"").decode(errors="replace"), (value or b"").decode(errors="replace"))
        for name, value in texts + files
    ]
    return pairs, any(file_name for _, file_name in files)
