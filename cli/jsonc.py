"""Sets one value in JSON with comments and trailing commas, and preserves all other characters."""

import json
import re
from collections.abc import Sequence
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.S)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_SEPARATORS = re.compile(r"[\s,:]*")


def loads(text: str) -> Any:
    return json.loads(blank_extensions(text))


def blank_extensions(text: str) -> str:
    """Return `text` as plain JSON with the same offsets: comments and trailing commas become spaces."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    return text


def set_value(text: str, path: Sequence[str], value: object) -> str:
    """Return `text` with `value` at `path`. The root and each existing parent in `path` must be an object."""
    plain_json = blank_extensions(text)
    start, end = plain_json.index("{"), plain_json.rindex("}") + 1
    indent_unit = indent_match[1] if (indent_match := re.search(r'^([ \t]+)"', text, re.M)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    for depth, key in enumerate(path):
        members = _find_member_spans(plain_json, start)
        if key not in members:
            for inner_key in reversed(path[depth + 1 :]):
                value = {inner_key: value}
            line_prefix = newline + indent_unit * (depth + 1)
            member = f"{line_prefix}{json.dumps(key)}: " + json.dumps(value, indent=indent_unit).replace(
                "\n", line_prefix
            )
            suffix = "," if members else "" if "\n" in text[start:end] else newline + indent_unit * depth
            return text[: start + 1] + member + suffix + text[start + 1 :]
        start, end = members[key]
    return text[:start] + json.dumps(value) + text[end:]


def _find_member_spans(plain_json: str, start: int) -> dict[str, tuple[int, int]]:
    """Return the start and end offsets of each value in the object that begins at `start`."""
    decode = json.JSONDecoder().raw_decode
    members = {}
    offset = _skip_separators(plain_json, start + 1)
    while plain_json[offset] != "}":
        key, offset = decode(plain_json, offset)
        value_start = _skip_separators(plain_json, offset)
        members[key] = value_start, decode(plain_json, value_start)[1]
        offset = _skip_separators(plain_json, members[key][1])
    return members


def _skip_separators(plain_json: str, offset: int) -> int:
    match = _SEPARATORS.match(plain_json, offset)
    return match.end() if match else offset
