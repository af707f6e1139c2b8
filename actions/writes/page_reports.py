"""Applies the hooks' reports of requests that the interceptor does not follow, or never sees, to their action."""

from collections.abc import Iterable
from typing import Any

from surefoot.actions.writes import classification, request_fields, socket_messages
from surefoot.actions.writes.action_context import ActionContext, Exchange
from surefoot.browser.network.interceptor import Request
from surefoot.core.records import Write

MAX_REPLY_COUNT = 5


def apply_report(context: ActionContext, message: dict[str, Any]) -> None:
    """Apply a `message` that names `context`."""
    match message["t"]:
        case "worker":
            context.reached_worker = True
        case "sent":
            _add_socket_message(context, message)
        case "replied":
            _add_socket_reply(context, message["url"], message["text"])
        case "readRequest":
            context.add_read_url(message["url"])
        case "readResponse":
            _add_read_response(context, message)
        case "scriptError":
            context.script_errors.append(message["text"])
        case "formBlocked":
            add_blocked_write(context, "POST", message["url"])


def add_blocked_write(context: ActionContext, method: str, url: str) -> None:
    reason = "the browser blocked it, as the page's security policy or CORS requires"
    context.writes.append(Write(method=method, url=url, state="refused", reason=reason))


def mark_handshakes(contexts: Iterable[ActionContext], socket_url: str) -> None:
    """A POST on load or during typing whose response names a socket only set up that connection."""
    for context in contexts:
        for exchange in [*context.exchanges, *context.candidates]:
            values = exchange.sent.response.values()
            is_incidental = exchange.write.trigger == "load" or context.kind in ("fill", "type")
            if is_incidental and any(len(text) >= 8 and text in socket_url for text in values):
                exchange.write.is_poll = True
                if exchange in context.exchanges:
                    context.notify_if_closed(exchange.write)


def _add_read_response(context: ActionContext, message: dict[str, Any]) -> None:
    url, body = message["url"].partition("#")[0], message.get("body")
    for job in [exchange for exchange in context.exchanges if exchange.write.status == 202]:
        if status := classification.apply_job_status(job.write, body or ""):
            job.sent.response["job.status"], context.has_job_status = status, True
            context.notify_if_closed(job.write)
    is_known = any(write.url == url for write in context.writes)
    if (
        is_known
        or not 200 <= message["status"] < 300
        or (context.write_policy and not context.write_policy.infers_writes)
    ):
        return
    exchange = next(
        (candidate for candidate in context.candidates if candidate.write.url == url and not candidate.request), None
    )
    if not exchange:
        sent = request_fields.parse_request(Request("GET", url, "", False, False, "", b""), "")
        exchange = Exchange(Write(method="GET", url=url, state="accepted", status=message["status"]), sent)
        context.add_candidate(exchange)
    exchange.sent.status, exchange.response_size = message["status"], message.get("size")
    if body is not None:
        exchange.response_body, exchange.is_body_read = body, True
        exchange.sent.response = request_fields.parse_response(body)


def _add_socket_reply(context: ActionContext, url: str, text: str) -> None:
    for exchange in context.exchanges:
        if exchange.write.method == "WS" and exchange.write.url == url and exchange.write.state != "dropped":
            classification.apply_socket_reply(exchange.write, text)
            if (fields := request_fields.parse_response(text)) and len(exchange.sent.replies) < MAX_REPLY_COUNT:
                exchange.sent.replies.append(fields)


def _add_socket_message(context: ActionContext, message: dict[str, Any]) -> None:
    """All the messages of one action on one socket are one write. No reply is awaited once the action is over."""
    exchange = next((candidate for candidate in context.exchanges if candidate.write.url == message["url"]), None)
    if exchange and not context.is_open:
        return
    if not exchange:
        if not (context.is_open or message["dropped"] or message["isDeferred"]):
            return
        write = Write(method="WS", url=message["url"], state="dropped" if message["dropped"] else "pending")
        if not message["open"]:
            write.state, write.reason = "refused", "the connection is closed"
        elif (message["oneWay"] or not context.is_open) and write.state == "pending":
            write.state = "accepted"
        if not context.is_open and not context.write_policy:
            write.trigger = "queue"
        context.add_exchange(exchange := Exchange(write, socket_messages.parse_message(context, message)))
    elif len(context.observation.requests) < socket_messages.MAX_MESSAGE_COUNT:
        context.observation.requests.append(socket_messages.parse_message(context, message))
    if not context.is_open:
        context.late_writes.append(exchange.write)
        context.on_late_write(exchange.write)
