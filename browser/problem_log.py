"""The console errors and failed requests of a tab's current page."""

import re
from collections import deque
from dataclasses import dataclass
from typing import Any

from surefoot.browser.playwright_internals import Session

MAX_ENTRY_COUNT = 30
_MAX_MESSAGE_LENGTH = 10_000


@dataclass(frozen=True)
class FailedRequest:
    url: str
    """Without its query, which may hold a token."""
    status: int
    error: str
    """Why there was no response, if `status` is 0."""


class ProblemLog:
    """It keeps the latest entries. They are not redacted."""

    def __init__(self) -> None:
        self.console_errors: deque[str] = deque(maxlen=MAX_ENTRY_COUNT)
        self.failed_requests: deque[FailedRequest] = deque(maxlen=MAX_ENTRY_COUNT)

    async def watch_session(self, session: Session) -> None:
        session.on("Runtime.consoleAPICalled", self._on_console_call)
        session.on("Runtime.exceptionThrown", self._on_exception)
        session.on("Log.entryAdded", self._on_log_entry)
        await session.send("Log.enable")

    def clear_entries(self) -> None:
        self.console_errors.clear()
        self.failed_requests.clear()

    def _on_console_call(self, event: dict[str, Any]) -> None:
        if event["type"] in ("error", "assert"):
            self._add_error(" ".join(map(_format_remote_object, event["args"])))

    def _on_exception(self, event: dict[str, Any]) -> None:
        details = event["exceptionDetails"]
        self._add_error(f"{details['text']} {_format_remote_object(details.get('exception', {}))}".strip())

    def _on_log_entry(self, event: dict[str, Any]) -> None:
        entry = event["entry"]
        url = re.split("[?#]", entry.get("url", ""))[0]
        if entry["level"] != "error" or url.endswith("/favicon.ico"):
            return
        if failure := re.match(r"Failed to load resource: (?:net::(\w+)|.*status of (\d+))", entry["text"]):
            self.failed_requests.append(FailedRequest(url, int(failure[2] or 0), failure[1] or ""))
        else:
            self._add_error(entry["text"])

    def _add_error(self, message: str) -> None:
        if (message := message[:_MAX_MESSAGE_LENGTH]) not in self.console_errors:
            self.console_errors.append(message)


def _format_remote_object(value: dict[str, Any]) -> str:
    if "value" in value:
        return str(value["value"])
    if value.get("subtype") == "error":
        return str(value.get("description", "")).partition("\n    at ")[0]
    properties = [f"{part['name']}: {part.get('value', '')}" for part in value.get("preview", {}).get("properties", [])]
    return f"{{{', '.join(properties)}}}" if properties else str(value.get("description", ""))
