"""URL validation, normalization and display, and detection of the parts that vary between visits."""

import re
import unicodedata
from urllib.parse import parse_qsl, urlsplit
from urllib.parse import quote as percent_encode

from surefoot.core.errors import SurefootError
from surefoot.core.text import quote, truncate_text

_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
_LOOPBACK_HOST = re.compile(r"(localhost|[\w.-]+\.localhost|127(\.\d+){3}|\[::1\])(:\d+)?([/?#]|$)")
_USERINFO = re.compile(r"^((?:http|ws)s?://)[^/?#]*@", re.I)
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_SESSION_KEY = re.compile(
    r"(j|php|asp)?sess(ion)?[_-]?(id|key|state)?|sid|state|nonce|sig(nature)?|auth|ticket|otp|jwt|secret|password"
    r"|(api|access)[_-]?key|[\w-]*(token|csrf|xsrf)[\w-]*",
    re.I,
)


def validate_url(url: str) -> str:
    """Return `url`, with a scheme added if it has none. Raise SurefootError unless it is an HTTP or HTTPS URL."""
    url = url.strip()
    if not re.match(r"[a-z][a-z0-9+.-]*:(?!\d+([/?#]|$))", url, re.I):
        url = ("http://" if _LOOPBACK_HOST.match(url) else "https://") + url
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"[\s\\]", parts.netloc):
        printable = quote(re.sub(r"^(\w+://)?.*@", r"\1", url))  # without a password
        raise SurefootError(f"{printable} is not an http or https URL. Give one such as https://example.com/.")
    return url


def remove_userinfo(url: str) -> str:
    """Return an HTTP or WebSocket `url` without its user name and password."""
    return _USERINFO.sub(r"\1", url)


def get_origin(url: str) -> str:
    parts = urlsplit(remove_userinfo(url))
    host = re.sub(r"^[^:]*", lambda name: _encode_punycode(name[0]), parts.netloc.rpartition("@")[2].lower())
    return f"{parts.scheme}://{host.removesuffix(f':{_DEFAULT_PORTS.get(parts.scheme)}')}"


def _encode_punycode(host: str) -> str:
    labels = unicodedata.normalize("NFKC", host).lower().split(".")
    return ".".join(label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in labels)


def format_url(url: str, site: str = "") -> str:
    """Return `url` as one word of a reply. Its origin is omitted if it equals `site`."""
    url = remove_userinfo(url)
    if site and url.startswith(site + "/"):
        url = url.removeprefix(site)
    return truncate_text(percent_encode(url, safe="%/:?#@!$&'()*+,;={}~", errors="replace"), 300)


def is_random(part: str) -> bool:
    """Return whether `part` contains a UUID or a long machine-generated token."""
    if UUID.search(part):
        return True
    return any(
        len(re.findall(r"\d+", token)) >= 3
        and re.search(r"[A-Za-z]", token)
        or len(re.findall(r"[a-z][A-Z]", token)) >= 6
        for token in re.findall(r"[A-Za-z0-9]{16,}", part)
    )


def is_id(part: str) -> bool:
    """Return whether `part`, a path segment or query value, looks like a record's identifier."""
    pattern = r"\d+|[a-z]{1,2}(?<!v)\d+|.*\d{3}.*|(?=.*\d)[0-9a-f]{6,}|(?-i:(?=.*\d)[A-Z0-9]{5,})"
    return bool(re.fullmatch(pattern, part, re.I)) or is_random(part)


def is_session_key(key: str) -> bool:
    return bool(_SESSION_KEY.fullmatch(key))


def find_session_values(url: str) -> list[tuple[str, str]]:
    """Return the (key, value) pairs of `url` that are specific to one session. A path segment's key is ""."""
    parts = urlsplit(url)
    route, _, fragment_query = parts.fragment.rpartition("?")
    pairs = parse_qsl("&".join([parts.query, fragment_query, *parts.path.split(";")[1:]]))
    segments = re.split(r"[/;]", f"{parts.path}/{route}/{fragment_query}")
    session_pairs = [(key, value) for key, value in pairs if is_session_key(key) or is_random(value)]
    return session_pairs + [
        ("", segment) for segment in segments if "=" not in segment.rstrip("=") and is_random(segment)
    ]
