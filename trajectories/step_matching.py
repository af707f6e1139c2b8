"""The text form of a step's action and requests. Patterns are matched against it, and reports show it."""

import json
import re
from collections.abc import Callable, Collection, Iterator

from surefoot.core import templates
from surefoot.core.records import Target, Write
from surefoot.trajectories.model import Step

DETAIL_NAMES = ("row", "dialog", "value")
_ACTIONS_WITH_INLINE_VALUE = {"navigate", "press", "dialog", "tab"}


def _quote_untruncated(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def format_action(
    step: Step, details: Collection[str] = DETAIL_NAMES, quote: Callable[[str], str] = _quote_untruncated
) -> str:
    """Return a line such as `click button "Delete" row="Editors"`, with the details that `details` names."""
    parts = [step.action if re.fullmatch(r"[\w.:-]+", step.action) else quote(step.action)]
    value = templates.render_text(step.value or "")
    if value and step.action in _ACTIONS_WITH_INLINE_VALUE and step.verdict != "unverified":
        parts.append(quote(value))
        value = ""
    if step.target:
        parts.append(_format_target(step.target, quote))
    if step.drop_target:
        parts.append(f"to {_format_target(step.drop_target, quote)}")
    if value and step.verdict == "unverified":
        parts.append(value if quote is _quote_untruncated else quote(value))
        value = ""
    target = step.target or Target(role="")
    detail_values = {"row": " ".join(target.row[: target.row_key_length or 1]), "dialog": target.dialog, "value": value}
    return " ".join(
        parts + [f"{name}={quote(text)}" for name, text in detail_values.items() if text and name in details]
    )


def _format_target(target: Target, quote: Callable[[str], str]) -> str:
    role = target.role if re.fullmatch(r"[\w-]+", target.role) else "element"
    label = target.name or target.text or target.nearby_text
    return f"{role} {quote(label)}" if label else role


def matches_action(pattern: re.Pattern[str], step: Step) -> bool:
    """Match `pattern` against the action, with only the details that it names.

    This keeps `delete` from matching the typed value "do not delete".
    """
    return bool(pattern.search(format_action(step, [name for name in DETAIL_NAMES if f"{name}=" in pattern.pattern])))


def matches_request(pattern: re.Pattern[str], request: Write) -> bool:
    """Match `pattern` against `POST https://shop.example/orders create`, with or without the origin and operation."""
    urls = (request.url, re.sub(r"^\w+://[^/]*", "", request.url))
    suffixes = {"", f" {request.operation}".rstrip()}
    return any(pattern.search(f"{request.method} {url}{suffix}") for url in urls for suffix in suffixes)


def iter_requests(step: Step) -> Iterator[Write]:
    """Yield the writes of `step` and its GET requests, since some sites delete on a GET."""
    yield from step.writes
    yield from (Write(method="GET", url=url) for url in step.read_urls)
    if step.action == "navigate" and step.value and "://" in step.value and step.verdict != "unverified":
        yield Write(method="GET", url=templates.render_text(step.value))
    if step.effect.destination_url:
        yield Write(method="GET", url=step.observation.url)
