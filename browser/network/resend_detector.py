"""Detects a resend that `connections.py` could not prevent, in a trace of Chromium's network log."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.notifier import Notifier
from surefoot.browser.playwright_internals import Session

CONCURRENT_REQUEST_TIMEOUT_SECONDS = 3
TRACE_TIMEOUT_SECONDS = 10


@dataclass
class _Trace:
    unanswered_ids: set[str] = field(default_factory=set)
    events: list[dict[str, Any]] = field(default_factory=list)
    is_complete: bool = False


class ResendDetector:
    """A browser records one trace at a time, so concurrent requests share it."""

    def __init__(self, browser_session: Session, notifier: Notifier) -> None:
        self._session = browser_session
        self._notifier = notifier
        self._lock = asyncio.Lock()
        self._trace: _Trace | None = None
        browser_session.on("Tracing.dataCollected", self._collect_events)
        browser_session.on("Tracing.tracingComplete", self._complete_trace)

    async def track_request(self, request_id: str) -> None:
        """Include a paused request in the trace. If no trace can start, `is_sent_once` returns False."""
        async with self._lock:
            with suppress(PlaywrightError):
                if not self._trace:
                    categories = {"includedCategories": ["netlog"], "excludedCategories": ["*"]}
                    await self._session.send("Tracing.start", {"traceConfig": categories})
                    self._trace = _Trace()
                self._trace.unanswered_ids.add(request_id)

    async def is_sent_once(self, request_id: str, method: str, url: str) -> bool:
        """Return whether a tracked request, which has its response or error, is known to have had one attempt."""
        trace = self._trace
        if not trace or request_id not in trace.unanswered_ids:
            return False
        trace.unanswered_ids.remove(request_id)
        await self._notifier.wait_until(lambda: not trace.unanswered_ids, CONCURRENT_REQUEST_TIMEOUT_SECONDS)
        async with self._lock:
            if self._trace is trace:
                with suppress(PlaywrightError):
                    await self._session.send("Tracing.end")
                    await self._notifier.wait_until(lambda: trace.is_complete, TRACE_TIMEOUT_SECONDS)
                self._trace = None
        return trace.is_complete and _has_single_attempt(trace.events, method, url)

    def _collect_events(self, message: dict[str, Any]) -> None:
        if self._trace:
            self._trace.events += message["value"]

    def _complete_trace(self, message: dict[str, Any]) -> None:
        if self._trace:
            self._trace.is_complete = True
            self._notifier.notify_waiters()


def _has_single_attempt(events: list[dict[str, Any]], method: str, url: str) -> bool:
    """Return whether `events` show a finished job for `method` and `url`, and no restart of such a job."""
    open_jobs: set[str] = set()
    has_finished_job = False
    for event in sorted((event for event in events if "id2" in event), key=lambda event: event["ts"]):
        job_id, parameters = str(event["id2"]), event["args"].get("params", {})
        match event["name"], event["ph"]:
            case "URL_REQUEST_START_JOB", "b":
                if parameters["method"] == method and _strip_url(parameters["url"]) == _strip_url(url):
                    open_jobs.add(job_id)
            case ("URL_REQUEST_START_JOB", "e") | ("URL_REQUEST_DELEGATE_RECEIVED_REDIRECT", "b") if (
                job_id in open_jobs
            ):
                open_jobs.remove(job_id)
                has_finished_job = True
            case "HTTP_TRANSACTION_RESTART_AFTER_ERROR", _ if job_id in open_jobs:
                return False
    return has_finished_job


def _strip_url(url: str) -> tuple[str | None, int | None, str, str]:
    """Return `url` without its credentials and fragment, which the log and CDP report differently."""
    parts = urlsplit(url)
    return parts.hostname, parts.port, parts.path, parts.query
