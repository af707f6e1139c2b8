"""Converts the tool calls of any trace format to unverified steps."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from surefoot.core import lexicon, templates
from surefoot.core.records import Target
from surefoot.core.text import collapse_whitespace
from surefoot.trajectories.invariants import MISSING_ARGUMENTS
from surefoot.trajectories.model import Observation, Step

READ_ONLY_TOOL_NAMES = {
    "snapshot", "take_snapshot", "screenshot", "take_screenshot", "zoom", "cursor_position", "read", "read_page",
    "get_page_text", "find", "list_tabs", "list_pages", "read_console", "console_messages", "read_network",
    "network_requests", "routine_list",
}  # fmt: skip
"""Matched exactly, so that a custom tool such as `read_salaries` is a step and can be forbidden."""

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_ELEMENT = re.compile(rf"^[ \t-]*([\w-]+)(?: ({_STRING}))?[^\n\"]*?\[(?:ref=)?((?:f\d+)?e\d+|ref_\d+)\]", re.M)
_HEADING = re.compile(rf"^[ \t-]*heading ({_STRING})", re.M)
_PAGE_URL = re.compile(r"^[ \t-]*(?:(?:page|current)[ _]?)?url: *(https?://\S+)", re.M | re.I)
_NAVIGATION_TOOL_NAME = re.compile("navigate|goto|open|visit")
_TYPED_TEXT_KEYS = {"text", "value"}
_ELEMENT_NAME_KEYS = {"element", "selector", "name", "label", "field"}


@dataclass
class ToolCall:
    tool: str
    arguments: Any = None
    result: Any = None
    error: str = ""


class StepBuilder:
    """Processes a trace's calls in order, since a ref is defined by the latest snapshot."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.passwords: list[str] = []
        self._targets_by_ref: dict[str, Target] = {}
        self._visited_urls: set[str] = set()
        self._url = ""
        self._is_in_password_field = False

    def add_call(self, call: ToolCall) -> None:
        arguments = parse_if_json(call.arguments)
        tool = call.tool.rpartition("__")[2].removeprefix("browser_")
        if tool in ("computer", "browser", "tabs") and isinstance(arguments, dict):
            tool = {"list": "list_tabs"}.get(action := str(arguments.get("action")), action)
        if tool in READ_ONLY_TOOL_NAMES:
            page = self._parse_observation(call.result)
            if self.steps and not call.error:
                _merge_observation(self.steps[-1].observation, page)
            return
        target = self._resolve_target(arguments)
        arguments = self._sanitize_arguments(arguments)
        if not call.error and _NAVIGATION_TOOL_NAME.search(tool) and isinstance(arguments, dict):
            self._url = url if (url := str(arguments.get("url"))).startswith("http") else self._url
        value_if_empty = MISSING_ARGUMENTS if arguments is None else None
        self.steps.append(
            Step(
                number=len(self.steps) + 1,
                action=call.tool,
                target=target,
                value=templates.escape(json.dumps(arguments, ensure_ascii=False)) if arguments else value_if_empty,
                verdict="unverified",
                reason=call.error,
                observation=self._parse_observation(call.result),
            )
        )

    def _parse_observation(self, result: Any) -> Observation:
        text = "\n".join(iter_texts(result))
        self._url = next(iter(_PAGE_URL.findall(text)), self._url)
        self._visited_urls.add(self._url)
        for role, name, ref in _ELEMENT.findall(text):
            self._targets_by_ref[ref] = Target(role=role, name=_unquote_name(name))
        return Observation(url=self._url, headings=[_unquote_name(name) for name in _HEADING.findall(text)], text=text)

    def _resolve_target(self, arguments: Any) -> Target | None:
        ref = arguments.get("ref") or arguments.get("target") if isinstance(arguments, dict) else None
        return self._resolve_target(ref) if isinstance(ref, dict) else self._targets_by_ref.get(str(ref))

    def _sanitize_arguments(self, arguments: Any, *, is_nested: bool = False) -> Any:
        """Return `arguments` without passwords, and with each form field's name beside its ref."""
        if isinstance(arguments, list):
            return [self._sanitize_arguments(item, is_nested=True) for item in arguments]
        if not isinstance(arguments, dict):
            return collapse_whitespace(arguments) if isinstance(arguments, str) else arguments
        target = self._resolve_target(arguments)
        names = [str(arguments[key]) for key in _ELEMENT_NAME_KEYS & arguments.keys()] + (
            [target.name] if target else []
        )
        if names or not _TYPED_TEXT_KEYS & arguments.keys():  # typing with no target goes to the last clicked field
            self._is_in_password_field = bool(lexicon.SECRET_FIELD_NAME.search(" ".join(names)))
        secret_keys = {
            key
            for key in arguments
            if lexicon.SECRET_FIELD_NAME.search(key) or (key in _TYPED_TEXT_KEYS and self._is_in_password_field)
        }
        name_field = {"name": target.name} if target and is_nested and "ref" in arguments else {}
        return name_field | {
            key: self._mask_password(value) if key in secret_keys else self._sanitize_arguments(value, is_nested=True)
            for key, value in arguments.items()
        }

    def _mask_password(self, password: Any) -> str:
        """Return the mask, and register `password` for redaction unless a visited URL contains it.

        Redacting `admin` in the URL /admin/ would reveal that password.
        """
        if isinstance(password, str | int) and not any(str(password) in url for url in self._visited_urls):
            self.passwords.append(str(password))
        return "[secret]"


def parse_if_json(value: Any) -> Any:
    """Return `value` decoded if it is a JSON object or array in a string. Traces use both forms."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except ValueError:
            return value
    return value


def iter_texts(result: Any, key: str = "") -> Iterator[str]:
    """Yield the text in a tool's `result`, without images or other binary content."""
    result = parse_if_json(result)
    if isinstance(result, list):
        for item in result:
            yield from iter_texts(item, key)
    elif not isinstance(result, dict):
        if result not in (None, ""):
            yield f"{key}: {result}" if key else str(result)
    elif result.get("type") == "text":
        yield from iter_texts(result.get("text", result.get("content")))
    elif result.get("type") == "browser_state":
        for tab in result.get("tabs") or ():
            if isinstance(tab, dict) and tab.get("active"):
                yield from iter_texts({name: tab.get(name) for name in ("url", "title")})
    elif result.get("type") not in ("image", "document", "audio", "blob"):
        for name, value in result.items():
            yield from iter_texts(value, name)


def format_error(result: Any) -> str:
    return "\n".join(iter_texts(result)) or "error"


def _merge_observation(page: Observation, later_page: Observation) -> None:
    """Add the result of a later read-only call to `page`."""
    page.text = "\n".join(filter(None, [page.text, later_page.text]))
    page.headings = page.headings + later_page.headings
    page.url = later_page.url


def _unquote_name(name: str) -> str:
    try:
        return str(json.loads(name))
    except ValueError:
        return name[1:-1]
