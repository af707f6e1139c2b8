"""Attributes a request to an action. The page's hooks announce each request, with its cause, before it is sent."""

import time
from collections import deque
from dataclasses import dataclass
from typing import Any

from surefoot.actions.writes import classification, page_reports
from surefoot.actions.writes.action_context import ActionContext, Signature, get_signature
from surefoot.browser.network.interceptor import Request
from surefoot.browser.notifier import Notifier
from surefoot.browser.tab import Frame
from surefoot.core.records import Write

ANNOUNCEMENT_LAG = 0.15
ANNOUNCEMENT_LIFETIME = 10
MAX_CONTEXT_COUNT = 100
MAX_SIGNATURE_COUNT = 2000


@dataclass(eq=False)
class Announcement:
    frame: Frame
    details: dict[str, Any]
    timestamp: float
    page_url: str
    """The tab's URL when the page made the request."""


class Attribution:
    def __init__(self) -> None:
        self._contexts: dict[str, ActionContext] = {}
        self._announcements: deque[Announcement] = deque(maxlen=200)
        self._background: dict[Signature, None] = {}

    def get_context(self, watch_id: str) -> ActionContext | None:
        return self._contexts.get(watch_id)

    def add_context(self, context: ActionContext) -> None:
        self._contexts[context.id] = context
        if len(self._contexts) > MAX_CONTEXT_COUNT:
            del self._contexts[next(iter(self._contexts))]

    def add_announcement(self, frame: Frame, message: dict[str, Any]) -> None:
        self._announcements.append(Announcement(frame, message, time.monotonic(), frame.tab.url))

    def is_background(self, write: Write) -> bool:
        """Whether a page has sent such a request by itself before."""
        return get_signature(write) in self._background

    def add_background(self, write: Write) -> None:
        self._background[get_signature(write)] = None
        if len(self._background) > MAX_SIGNATURE_COUNT:
            del self._background[next(iter(self._background))]

    def abandon_request(self, context: ActionContext, frame: Frame, message: dict[str, Any]) -> None:
        """The page's request has failed. One that never reached the interceptor was blocked inside the browser."""
        for write, sender, work_id in context.senders:
            if sender is frame and work_id == message["id"] and write.state == "pending":
                write.state, write.reason = "unknown", "the page gave up waiting for the answer"
        unseen = next(
            (
                announcement
                for announcement in self._announcements
                if announcement.frame is frame and announcement.details["id"] == message["id"]
            ),
            None,
        )
        if unseen and not message["isAborted"] and unseen.details["kind"] == "action" and context.is_open:
            self._announcements.remove(unseen)
            if not classification.may_be_analytics(unseen.details["url"]):
                page_reports.add_blocked_write(context, unseen.details["method"], unseen.details["url"])

    async def take_announcement(self, request: Request, notifier: Notifier) -> Announcement | None:
        def find_announcement() -> Announcement | None:
            for announcement in self._announcements:
                is_recent = announcement.timestamp > time.monotonic() - ANNOUNCEMENT_LIFETIME
                if is_recent and (announcement.details["method"], announcement.details["url"]) == (
                    request.method,
                    request.url,
                ):
                    return announcement
            return None

        if request.is_document or not self._contexts:
            return None
        await notifier.wait_until(find_announcement, ANNOUNCEMENT_LAG)
        if announcement := find_announcement():
            self._announcements.remove(announcement)
        return announcement

    def find_owner(
        self, request: Request, announcement: Announcement | None, write: Write, latest: ActionContext | None
    ) -> ActionContext | None:
        is_known_background = self.is_background(write)
        if request.is_document or not latest:
            return latest
        if not announcement:
            worker_users = [context for context in self._contexts.values() if context.reached_worker]
            return worker_users[-1] if worker_users and not is_known_background else None
        kind, context = announcement.details["kind"], self._contexts.get(announcement.details["watch"])
        if kind == "doubt" and not announcement.details.get("imported"):
            return latest if latest.is_open and not is_known_background else None
        if kind == "background" or not context or (kind == "doubt" and is_known_background):
            return None
        # An action may start a poll. Its first request belongs to the action, and the rest to the page.
        # A commit that is retried after no response is not a poll.
        states = (
            ("accepted",)
            if context.write_policy and context.write_policy.is_commit
            else ("accepted", "pending", "refused", "unknown")
        )
        poll_requests = [
            earlier
            for earlier in context.late_writes
            if get_signature(earlier) == get_signature(write) and earlier.state in states
        ]
        if not poll_requests or announcement.details["depth"] <= 1:
            return context
        if poll_requests[0].state == "accepted" and write.method == "POST" and not poll_requests[0].is_poll:
            poll_requests[0].is_poll = True
            context.on_late_write(poll_requests[0])
        return None
