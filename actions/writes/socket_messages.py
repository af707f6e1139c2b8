"""Parses WebSocket text messages into fields, and decides whether a held message of a commit may be sent."""

import re
from typing import Any, Literal

from surefoot.actions.writes import request_fields, response_errors
from surefoot.actions.writes.action_context import ActionContext
from surefoot.core import lexicon
from surefoot.core.observations import SentRequest

MAX_MESSAGE_COUNT = 50
"""Per action."""
Decision = Literal["send", "drop", "duplicate"]
"""A `duplicate` is dropped without being reported, like a double submit."""


def parse_message(context: ActionContext, report: dict[str, Any]) -> SentRequest:
    """Return the fields of the message in the hooks' `report`, with the volatile ones marked."""
    sent = SentRequest(method="WS", url=report["url"], fields=_parse_fields(report["text"]))
    request_fields.mark_volatile_fields(sent, "", context.provenance, used_random=bool(report.get("usedRandom")))
    previous_fields = _parse_fields(report.get("previousText", ""))
    for key, values in sent.fields.items():
        if key in previous_fields and _is_protocol_field(key, "".join(previous_fields[key]), "".join(values)):
            sent.volatility[key] = "generated"
    return sent


def decide_held_message(context: ActionContext, report: dict[str, Any]) -> Decision:
    """Only a direct result of the input is compared, since later messages depend on the site's replies."""
    sent = parse_message(context, report)
    if context.first_message and _get_content(context.first_message) == _get_content(sent):
        return "duplicate"
    is_first = context.first_message is None
    context.first_message = context.first_message or sent
    is_compared = is_first or report["isDirect"]
    return "drop" if context.write_policy and is_compared and not context.write_policy.accepts_content(sent) else "send"


def _parse_fields(text: str) -> dict[str, list[str]]:
    """Socket.IO puts a packet type and an acknowledgement id before the JSON. Other protocols use array positions."""
    payload = re.sub(r"^\d+(/[^,]*,\d*)?(?=[\[{])", "", text)
    data = response_errors.parse_json(payload)
    document = {f"[{index}]": item for index, item in enumerate(data)} if isinstance(data, list) else payload
    return request_fields.group_values(
        [(f"body:{path}", value) for path, value in request_fields.flatten_json(document)]
    )


def _is_protocol_field(key: str, previous: str, value: str) -> bool:
    """Whether a top-level field is a sequence number or the id of the connection, judging by the previous message."""
    if "." in key or lexicon.TENANT_HEADER_NAME.search(key):
        return False
    if re.fullmatch(r"\d{1,9}", previous) and re.fullmatch(r"\d{1,9}", value):
        return int(value) == int(previous) + 1
    return value == previous and request_fields.is_random_text(value.rpartition(":")[2])


def _get_content(sent: SentRequest) -> object:
    return sent.url, {key: values for key, values in sent.fields.items() if not _is_message_id(key, sent)}


def _is_message_id(key: str, sent: SentRequest) -> bool:
    """The first message on a socket has no predecessor by which its sequence number could be recognized."""
    return key in sent.volatility or bool(lexicon.SEQUENCE_FIELD_NAME.fullmatch(key.removeprefix("body:")))
