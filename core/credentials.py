"""Detection of card numbers, API keys and URL passwords in text that nobody declared as secret.

A key is recognised by its issuer's prefix, by a label before it, or by being long and random. Identifiers that an agent
needs (UUIDs, hashes, order and tracking numbers) have the same characters, so those count only after a key's label.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import Literal, NamedTuple

from surefoot.core.urls import UUID
lazy from surefoot.core import lexicon

type Kind = Literal["card", "unlabelled_card", "identifier", "key", "password"]
"""An `identifier` is a valid card number whose label says that it is something else."""


class Match(NamedTuple):
    start: int
    end: int
    kind: Kind


_CONTEXT_LENGTH = 200
_MAX_KEY_LENGTH = 512
_ESCAPE_TAIL = re.compile(r"(?<=\\)(?:[nrt]|u[0-9a-fA-F]{4})|(?<=%)[0-9A-Fa-f]{2}")

_DIGIT_GROUPS = re.compile(
    r"[2-6]\d{3}(?:\d{10,12}|(?P<gap>[ \u00a0\u202f.+-]|%20)(?:\d{6}(?P=gap)\d{4,5}|\d{4}(?P=gap)\d{4}(?P=gap)\d{4}"
    r"(?P<tail>(?P=gap)\d{3}(?!\d))?))(?![^\W_]|[.-]\d)",
    re.ASCII,
)
_ISSUER_NUMBER = re.compile(
    r"(?=\d{16}(?:\d{3})?$)(?:4|5[0-8]|2(?:20[0-4]|2[2-9]|[3-6]|7[01]|720)|35(?:2[89]|[3-8])|6(?:0|[2-5]|7))"
    r"|(?=\d{15}$)3[47]|(?=\d{14}$)3(?:0[0-5]|[689])"
)

_CANDIDATE = re.compile(r"[\w+/.~-]{16,}={0,2}", re.ASCII)
_PREFIXED_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?:[sr]k|gh[pousr]|github_pat|gl[a-z]{2,3}t|glpat|xox[a-z]|xapp|npm|pypi|hf|shp[a-z]{2}|whsec|dop_v1|ntn|lin_api"
    r"|[a-z]{1,12}_(?:live|test|secret|sk|pat))[_-](?P<body>[\w-]{16,})"
    r"|A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])|AIza[\w-]{35}|ya29\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}"
    r"|eyJ[\w-]{8,512}+\.[\w-]{8,}(?:\.[\w-]+)*)",
    re.ASCII,
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\\[nr]|[\w\s+/=])*+(?:-----END [A-Z ]*-----)?", re.A)
_MARKUP = re.compile(
    r"\[(?:ref=\w+|[a-z]+)\]|\[value=|(?:^|\n|\\n)[ +~]*- [a-z]+"
    r"|\\[nrt]|\\u[0-9a-f]{4}|</?[a-z][^<>]*>|&#?\w+;|%[0-9A-F]{2}"
)
_CHARACTER_CLASS_CHANGE = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])")
_DIGEST = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_URL_USERINFO = re.compile(r"://(?P<user>[^\s/?#:@\"<>\\]{0,512})(?::(?P<password>[^\s/?#\"<>\\]{0,512}))?@")

PLACEHOLDER = re.compile(r"(?:\[|%5B)(?P<name>(?P<card>card-ending-\d{4})|(?:key|password)-[0-9a-f]{8})(?:\]|%5D)")
"""What `masking` writes in place of a credential."""


def find_credentials(text: str) -> list[Match]:
    """Return the matches in `text`, in order. They may overlap."""
    return sorted([*_find_card_numbers(text), *_find_keys(text), *_find_url_passwords(text)])


def has_luhn_checksum(text: str) -> bool:
    digits = [int(digit) for digit in re.findall(r"\d", text)][::-1]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def extract_digits(card_number: str) -> str:
    return re.sub(r"%20|\D", "", card_number)


def _find_card_numbers(text: str) -> Iterator[Match]:
    position = 0
    while match := _DIGIT_GROUPS.search(text, position):
        start, position = match.start(), match.start() + 1
        if re.search(r"(?:[A-Za-z\d]|\d[.-])\Z", _MARKUP.sub(" ", text[max(start - 6, 0) : start])):
            continue
        for end in (match.end(), match.start("tail")) if match["tail"] else (match.end(),):
            digits = extract_digits(text[start:end])
            if _ISSUER_NUMBER.match(digits) and has_luhn_checksum(digits):
                kind = _classify_card_number(_get_context(text, start)[-40:], is_grouped=bool(match["gap"]))
                yield Match(start, end, kind)
                position = end
                break


def _classify_card_number(context: str, *, is_grouped: bool) -> Kind:
    if not is_grouped and lexicon.IDENTIFIER_LABEL.search(context):
        return "identifier"
    return "card" if is_grouped or lexicon.CARD_LABEL.search(context) else "unlabelled_card"


def _find_url_passwords(text: str) -> Iterator[Match]:
    for match in _URL_USERINFO.finditer(text):
        if match["password"]:
            if not match["password"].startswith(("{{", "[secret]")) and not PLACEHOLDER.match(match["password"]):
                yield Match(*match.span("password"), "password")
        elif _CANDIDATE.fullmatch(match["user"]) and _is_random(match["user"]):
            yield Match(*match.span("user"), "key")


def _find_keys(text: str) -> Iterator[Match]:
    yield from (Match(*match.span(), "key") for match in _PRIVATE_KEY.finditer(text))
    previous = Match(0, 0, "key")
    label_offsets: list[int] | None = None
    mentions_digest = False
    for candidate in _CANDIDATE.finditer(text):
        escape = _ESCAPE_TAIL.match(text, candidate.start())
        start = escape.end() if escape else candidate.start()
        token = text[start : candidate.end()].rstrip(".")
        if text.endswith("base64,", 0, start):
            continue
        prefixed = [
            match for match in _PREFIXED_KEY.finditer(token) if not match["body"] or _is_key_body(match["body"])
        ]
        for match in prefixed:
            yield (previous := Match(start + match.start(), start + match.end(), "key"))
        if prefixed or not 16 <= len(token) <= _MAX_KEY_LENGTH or not _is_random(token):
            continue
        if label_offsets is None:
            label_offsets = [label.start() for label in lexicon.KEY_LABEL.finditer(text)]
            mentions_digest = bool(label_offsets and lexicon.DIGEST_LABEL.search(text))
        has_label = bisect(label_offsets, start) > bisect(label_offsets, start - _CONTEXT_LENGTH - 1)
        if not has_label and not _is_key_without_label(token):
            continue
        # A label applies to one key, or to a column of keys that have one length.
        context_start = 0 if len(token) == previous.end - previous.start else previous.end
        context = _get_context(text, start, context_start)
        if _is_key_in_context(text, start, token, context, mentions_digest=mentions_digest):
            yield (previous := Match(start, start + len(token), "key"))


def _get_context(text: str, end: int, start: int = 0) -> str:
    """Return the words before `end`, without snapshot or HTML markup, and not beyond a placeholder."""
    window = text[max(end - _CONTEXT_LENGTH, start) : end]
    start = max((match.end() for match in PLACEHOLDER.finditer(window)), default=0)
    return _MARKUP.sub(" ", window[start:])


def _is_key_in_context(text: str, start: int, token: str, context: str, *, mentions_digest: bool) -> bool:
    """`mentions_digest` says that `text` is about commits or checksums, so that a hexadecimal digest is one of them."""
    is_path = "/" in token and not (_is_mixed_case(token) and re.fullmatch(r"[A-Za-z0-9+][A-Za-z0-9+/]+=*", token))
    is_file_or_email = re.search(r"\.[a-z]{2,4}$", token) or text.startswith("@", start + len(token))
    if (
        is_path
        or is_file_or_email
        or lexicon.IDENTIFIER_LABEL.search(context)
        or re.search(r"://[^\s\"?#]*\Z", context)
    ):
        return False
    if is_assigned := text.endswith("=", 0, start):
        context = re.split(r"[^\w=-]", context)[-1]  # only the name of the query parameter or variable
    labels = list(lexicon.KEY_LABEL.finditer(context))
    gap = context[labels[-1].end() :] if labels else ""
    if _DIGEST.fullmatch(token) and not re.search("[:=]", gap) and mentions_digest:
        return False
    if labels and len(re.findall(r"[^\W_]{2,}", gap)) <= 1:
        return True
    if UUID.search(token):
        return False
    if len(token) >= 20 and any(not label["adjacent_only"] for label in labels):
        return True
    return not is_assigned and _is_key_without_label(token)


def _is_key_without_label(token: str) -> bool:
    return len(token) >= 32 and _is_mixed_case(token) and _is_random(token, minimum_ratio=0.25)


def _is_mixed_case(token: str) -> bool:
    return token not in (token.lower(), token.upper())


def _is_key_body(body: str) -> bool:
    return _is_random(body) or bool(re.search(r"[A-Za-z0-9]{20}", body))


def _is_random(token: str, minimum_ratio: float = 0.17) -> bool:
    """Random text changes between digits, lower case and upper case at about 45% of its characters."""
    ratio = len(_CHARACTER_CLASS_CHANGE.findall(token)) / len(token)
    return ratio >= (minimum_ratio if any(map(str.isdigit, token)) else max(minimum_ratio, 0.22))
