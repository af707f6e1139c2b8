"""Classifies a request as a read, analytics or a write, and derives its state from the response."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from surefoot.actions.writes import request_fields, response_errors
from surefoot.browser.network.interceptor import Request, Response
from surefoot.core import lexicon
from surefoot.core.records import Write

SIGN_IN_PATH = re.compile(
    r"(log|sign)[ _-]?(in|on)(?![a-z])|/(sso|saml|oauth2?/authorize|sessions?/new)(?![a-z])|/auth/?(?![^\s?])", re.I
)
_TOKEN_RENEWAL_PATH = re.compile(
    r"(auth|token|session|jwt)[/_-](refresh|renew)|/refresh([_-]?token)?/?$|/oauth2?/token/?$", re.I
)
_COLLECTOR_HOSTS = re.compile(
    r"(^|\.)(google-analytics\.com|analytics\.google\.com|doubleclick\.net|googletagmanager\.com|clarity\.ms"
    r"|api\.segment\.io|api(-js|-eu)?\.mixpanel\.com|api2?\.amplitude\.com|ingest\.(\w+\.)?sentry\.io|nr-data\.net"
    r"|hotjar\.io|i\.posthog\.com|rs\.fullstory\.com|heapanalytics\.com|browser-intake-[\w.-]*datadoghq\.\w+"
    r"|(sessions|notify)\.bugsnag\.com|bat\.bing\.com|cloudflareinsights\.com|events\.launchdarkly\.com)$"
)
_COLLECTOR_PATHS = re.compile(
    r"/[gjr]/collect|/api/\d+/envelope/?|/cdn-cgi/rum|/_vercel/(speed-)?insights/\w+|/(matomo|piwik)\.php|/gen_204"
    r"|(/api)?(/v\d+)?/_?(analytics|telemetry|beacon|rum|vitals)(/(events?|track|collect|batch|page(view)?|log))?/?",
    re.I,
)
_REPORT_PATHS = re.compile(r"/_?(track(ing)?|collect|logs?|metrics|events?|stats|analytics|telemetry)/?$", re.I)
_ANALYTICS_PATH_WORDS = re.compile(
    r"analytic|telemetry|beacon|heartbeat|\b(track(ing)?|collect|logs?|metrics|events?|stats|ping|pixel|poll|health)\b",
    re.I,
)
_READ_PATH = re.compile(
    r"/(\w+[._-])?(search|query|list|lookup|count|filter|(get|fetch|find|list|search|load)([_-]|(?-i:[A-Z]))[\w-]*)/?$",
    re.I,
)
SAFE_METHODS = ("PROPFIND", "REPORT", "SEARCH", "QUERY")
"""The methods with a body that IANA's registry lists as safe."""
_OPERATION_FIELDS = ("__EVENTTARGET", "_method", "action", "_action", "op", "cmd", "intent")


def is_query(request: Request) -> bool:
    """Whether `request` is a GraphQL query, which only reads."""
    calls = [] if request.is_document else _parse_calls(request)
    return bool(calls) and all(map(_is_query, calls))


def has_read_path(write: Write) -> bool:
    """Whether the path of `write` ends in a word such as `search` or `list`. That alone does not make it a read."""
    return bool(_READ_PATH.search(urlsplit(write.url).path))


def is_third_party_report(request: Request) -> bool:
    """Whether `request` goes to an analytics service, or is a beacon to another site. Neither changes this site."""
    if request.is_document or request.method != "POST":
        return False
    host, sender = urlsplit(request.url).hostname or "", urlsplit(request.headers.get("origin", "")).hostname or ""
    is_cross_site = bool(sender) and host.split(".")[-2:] != sender.split(".")[-2:]
    return is_cross_site and bool(_COLLECTOR_HOSTS.search(host) or request.is_ping)


def looks_like_report(request: Request) -> bool:
    """Whether `request` has the form of analytics. It is still a write if it carries input or has a visible result."""
    if request.is_document or request.method != "POST":
        return False
    path, calls = urlsplit(request.url).path, _parse_calls(request)
    is_log_line = bool(calls and _REPORT_PATHS.search(path)) and all(map(_is_log_line, calls))
    return request.is_ping or is_log_line or bool(_COLLECTOR_PATHS.fullmatch(path))


def is_session_request(write: Write) -> bool:
    return renews_sign_in(write) or names_session_change(urlsplit(write.url).path)


def may_be_analytics(url: str) -> bool:
    """Whether the host or path of `url` suggests analytics or a heartbeat."""
    parts = urlsplit(url)
    return bool(_COLLECTOR_HOSTS.search(parts.hostname or "") or _ANALYTICS_PATH_WORDS.search(parts.path))


def find_operation_name(request: Request, submitter: str) -> str:
    """Return the GraphQL or RPC name of `request`, its postback target, or `submitter`, the submit button's name."""
    if calls := _parse_calls(request):
        return ",".join(filter(None, map(_get_call_name, calls)))[:200]
    if "multipart" in request.content_type:
        pairs = re.findall(r'; name="([^"]*)"\r\n\r\n([^\r]{0,200})\r\n', request.body.decode(errors="replace"))
    else:
        pairs = parse_qsl(request.body.decode(errors="replace")) if "urlencoded" in request.content_type else []
    fields = dict(pairs)
    names = [
        f"{key}={fields[key]}" for key in _OPERATION_FIELDS if re.fullmatch(r"[\w$:.-]{1,100}", fields.get(key, ""))
    ]
    return " ".join([*names, submitter] if submitter and (request.is_document or submitter in fields) else names)


def apply_response(write: Write, response: Response, request: Request) -> None:
    """Set the state of `write` from `response`. A redirect means acceptance, unless it leads to sign-in."""
    write.status = response.first_status or None
    is_redirected = response.first_status != response.status and response.first_status not in (307, 308)
    expects_sign_in = request.is_document or names_session_change(urlsplit(request.url).path)
    if response.error == "ConnectionRefused" and not response.first_status:
        write.state, write.reason = "refused", "the server could not be reached"
    elif response.error:
        write.state, write.reason = "unknown", f"no answer ({response.error})"
    elif response.status >= 400:
        write.status, write.reason = response.status, response_errors.extract_error_message(response.body)
        write.state = "unknown" if response.status >= 500 or response.status == 408 or is_redirected else "refused"
    elif (
        is_redirected and is_sign_in_url(response.url) or response_errors.asks_for_password(response.body)
    ) and not expects_sign_in:
        write.state, write.reason = "refused", "it was sent on to sign-in"
    elif response_errors.reports_error(response.body):
        write.state = "unknown" if response_errors.is_partial_failure(response.body) else "refused"
        write.reason = response_errors.extract_error_message(response.body) or "an error body"
    else:
        write.state = "accepted"


def apply_socket_reply(write: Write, reply: str) -> None:
    """Set the state of a WebSocket `write`. Any reply accepts it, and any error reply refuses it for good."""
    if response_errors.reports_error(reply):
        write.state, write.reason = "refused", response_errors.extract_error_message(reply) or "an error message"
    elif write.state != "refused":
        write.state, write.reason = "accepted", ""


def apply_job_status(write: Write, body: str) -> str:
    """Update `write`, which was answered 202, from a later response `body`. Return the job status in it, or ""."""
    fields = request_fields.parse_response(body)
    statuses = [value for name, value in fields.items() if lexicon.STATUS_FIELD_NAME.search(name) and "[" not in name]
    if any(map(lexicon.JOB_FAILED_STATUS.fullmatch, statuses)):
        write.state, write.reason = "unknown", f"its job did not succeed: {response_errors.extract_error_message(body)}"
    elif any(map(lexicon.JOB_RUNNING_STATUS.fullmatch, statuses)) and write.state != "unknown":
        write.state, write.reason = "pending", "its job is still running"
    elif statuses and write.state == "pending":
        write.state, write.reason = "accepted", ""
    return "".join(statuses[:1])


def renews_sign_in(write: Write) -> bool:
    return write.method == "POST" and bool(_TOKEN_RENEWAL_PATH.search(urlsplit(write.url).path))


def remove_renewal_retries(writes: Sequence[Write]) -> list[Write]:
    """Return `writes` without each attempt that got a 401 and was repeated, and the token renewal between the two."""
    remaining = list(writes)
    for index in reversed(range(len(remaining) - 2)):
        if len(triple := remaining[index : index + 3]) == 3 and triple[0].status == 401 and renews_sign_in(triple[1]):
            attempt, renewal, retry = triple
            if renewal.state == "accepted" and (attempt.method, attempt.url) == (retry.method, retry.url):
                del remaining[index : index + 2]
    return remaining


def is_sign_in_url(url: str) -> bool:
    return bool(SIGN_IN_PATH.search(urlsplit(url).path))


def names_session_change(text: str) -> bool:
    """Whether `text`, a URL path or a label, names signing in, out or up, after which a sign-in page is expected."""
    return bool(SIGN_IN_PATH.search(text) or lexicon.SESSION_CHANGE_TEXT.search(text))


def _parse_calls(request: Request) -> list[dict[str, Any]]:
    if request.content_type.startswith("application/graphql"):
        return [{"query": request.body.decode(errors="replace")}]
    body = response_errors.parse_json(request.body) if request.body[:1] in b"{[" else None
    calls: list[Any] = body if isinstance(body, list) else [body]
    return calls if all(isinstance(call, dict) for call in calls) else []


def _is_log_line(call: dict[str, Any]) -> bool:
    """Whether `call` is a log line. A path such as /events may also accept real records."""
    names = (name for name in (call.get("event"), call.get("metric")) if isinstance(name, str))
    has_event_name = any(re.fullmatch(r"[\w$.:-]+", name) for name in names)
    return has_event_name or call.get("level") in ("debug", "info", "warn", "warning", "error")


def _is_query(call: dict[str, Any]) -> bool:
    query = call.get("query")
    if not isinstance(query, str) or not call.keys() <= {"query", "variables", "operationName", "extensions", "id"}:
        return False
    source = re.sub(r'"(?:[^"\\]|\\.)*"|#.*', "", query)
    query_start = re.match(r"\s*(query\b[^{]*|fragment\b[^{]*)?\{\s*[A-Za-z_.]", source)
    return bool(query_start) and not re.search(r"(^|\})\s*mutation\b", source)


def _get_call_name(call: dict[str, Any]) -> str:
    mutation = re.search(r"\bmutation\s*(?:\([^)]*\)\s*)?\{?\s*(\w+)", str(call.get("query", "")))
    names = [
        call.get("operationName"),
        mutation and mutation[1],
        *(call.get(key) for key in ("method", "action", "op")),
    ]
    return next((name for name in names if isinstance(name, str) and re.fullmatch(r"[\w./:-]{1,100}", name)), "")
