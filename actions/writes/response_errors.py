"""Detects an error in a response body, and extracts its message."""

import json
import re
from typing import Any

from surefoot.core.text import collapse_whitespace, truncate_text

_FAILURE_STATES = ("error", "fail", "failed", "failure", "false", "ko", "nok")
_ERROR_FIELDS = ("error", "errors", "errormessage", "errormsg", "errorcode", "errcode", "exception")
_PAYLOAD_FIELDS = ("result", "data", "response", "d")


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return None


def reports_error(text: str) -> bool:
    body = parse_json(text)
    if body is None or isinstance(body, str):
        return len(text) < 500 and bool(re.match(r"\W*(error|fail(ed|ure)?)\b(?! report)", text, re.I))
    return _is_error_body(body)


def asks_for_password(text: str) -> bool:
    """Whether the HTML `text` is a sign-in form: one password field and one other field."""
    fields = re.findall(r"<input\b(?![^>]*type=.?(?:hidden|checkbox|submit))[^>]*>", text[:200_000], re.I)
    passwords = [field for field in fields if re.search("type=.?password", field, re.I)]
    return len(fields) == 2 and len(passwords) == 1 and "new-password" not in passwords[0]


def is_partial_failure(text: str) -> bool:
    """Whether the body `text` reports errors beside results, as GraphQL and batch responses can."""
    body = parse_json(text)
    if isinstance(body, list):
        return not all(map(_is_error_body, body))
    return isinstance(body, dict) and bool(body.get("errors")) and any(_list_graphql_results(body))


def extract_error_message(text: str) -> str:
    body = parse_json(text)
    if body is None:
        text = re.sub(r"<(script|style)\b.*?</\1>|<[^>]*>", " ", text[:20_000], flags=re.S)
    else:
        text = _extract_message(_list_user_errors(body) or body if isinstance(body, dict) else body)
    return truncate_text(collapse_whitespace(text), 200)


def _normalize_field_names(body: dict[str, Any]) -> dict[str, Any]:
    return {name.lower().replace("_", ""): value for name, value in body.items()}


def _list_success_flags(fields: dict[str, Any]) -> list[bool]:
    values = (str(fields.get(name)).lower() for name in ("success", "ok", "issuccess", "succeeded"))
    return [value == "true" for value in values if value in ("true", "false")]


def _is_error_body(body: Any) -> bool:
    """Whether the JSON `body` reports an error. A record with an id may have an `error` field of its own."""
    if isinstance(body, list):
        parts = (part for part in body if isinstance(part, dict))
        return any(
            ("errors" in part or "jsonrpc" in part or [*part] == ["error"]) and _is_error_body(part) for part in parts
        )
    if not isinstance(body, dict):
        return False
    fields = _normalize_field_names(body)
    if flags := _list_success_flags(fields):
        return not any(flags)
    payloads = [_normalize_field_names(fields[name]) for name in _PAYLOAD_FIELDS if isinstance(fields.get(name), dict)]
    if _list_user_errors(body) or any(
        False in _list_success_flags(payload) and "id" not in payload for payload in payloads
    ):
        return True
    state = str(fields.get("status", fields.get("result", fields.get("type", "")))).lower()
    if "id" in fields and "jsonrpc" not in fields:
        return state == "error" and fields.keys() <= {"id", "status", "type", "message", "error", "payload"}
    has_error_code = any(re.fullmatch(r"[45]\d\d", str(fields.get(name))) for name in ("code", "status", "statuscode"))
    has_error_field = any(fields.get(name) and fields[name] != "0" for name in _ERROR_FIELDS)
    return has_error_code or has_error_field or state in _FAILURE_STATES


def _list_graphql_results(body: dict[str, Any]) -> list[Any]:
    return list(body["data"].values()) if isinstance(body.get("data"), dict) else []


def _list_user_errors(body: dict[str, Any]) -> list[Any]:
    results = (result for result in _list_graphql_results(body) if isinstance(result, dict))
    return list(filter(None, (result.get("userErrors") or result.get("errors") for result in results)))


def _extract_message(part: Any) -> str:
    if isinstance(part, dict):
        fields = _normalize_field_names(part)
        messages = [fields[name] for name in ("message", "detail", *_ERROR_FIELDS, "msg", "title") if fields.get(name)]
        return _extract_message(messages[:2] or list(part.values()))
    if isinstance(part, list):
        return "; ".join(filter(None, map(_extract_message, part[:5])))
    return part if isinstance(part, str) else ""
