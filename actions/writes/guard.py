"""Decides whether a request may leave the browser.

A write is attributed to the action that caused it, and dropped if that action's `WritePolicy` forbids it. A write that
the page sends by itself is held while it carries input that nobody has approved.
"""

import itertools
import time
from collections import deque
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from surefoot.actions.writes import classification, page_reports, request_fields, socket_messages
from surefoot.actions.writes.action_context import (
    MAX_CANDIDATE_COUNT,
    ActionContext,
    Exchange,
    WritePolicy,
    get_signature,
)
from surefoot.actions.writes.attribution import Announcement, Attribution
from surefoot.actions.writes.input_tracker import InputTracker
from surefoot.actions.writes.policy import RunPolicy
from surefoot.actions.writes.request_fields import Provenance
from surefoot.browser.browser import Browser
from surefoot.browser.network.interceptor import InterceptDecision, Request
from surefoot.browser.tab import Frame, Tab
from surefoot.core import lexicon
from surefoot.core.records import Write

PAGE_LOAD_WINDOW = 5.0
"""Seconds after the start of a navigation, or until its action ends, in which a request counts as sent on load."""
QUEUE_WINDOW = 35.0
"""Seconds after an action in which the page's own queue may deliver its write."""
QUEUE_GAP = 1.5
"""The most seconds between two writes that one turn of a page's queue delivers."""
HOLD_TIMEOUT = 3600
_ABSENT_ENDPOINT_STATUSES = (404, 405, 501)
_PASSIVE_KINDS = ("navigate", "tab", "wait", "hover", "scroll")


class WriteGuard:
    def __init__(self) -> None:
        self.browser: Browser
        self.latest_context: ActionContext | None = None
        self.run_policy: RunPolicy | None = None
        """That of the latest run. It outlives the run, whose inputs may still be on the page."""
        self.is_recording_user = False
        """Whether the user's own input is being recorded."""
        self.inputs = InputTracker()
        self._latest_input: ActionContext | None = None
        self._latest_commit: ActionContext | None = None
        self._recent_contexts: deque[ActionContext] = deque()
        self._attribution = Attribution()
        self._commit_writes: WeakKeyDictionary[Frame, list[Write]] = WeakKeyDictionary()
        """For each document, the writes of the latest commit that a run made in it."""
        self._typing_runs: WeakKeyDictionary[Frame, RunPolicy] = WeakKeyDictionary()
        """For each main document with unapproved input, the run that typed it."""
        self._latest_commit_run: RunPolicy | None = None
        self._context_numbers = itertools.count(1)

    def begin_action(self, write_policy: WritePolicy | None, name: str = "", *, kind: str = "") -> ActionContext:
        opener = self._latest_input
        context = ActionContext(name or f"w{next(self._context_numbers)}", write_policy, kind)
        context.start_url = self.browser.current_tab.url if self.browser.current_tab else ""
        self.latest_context = context
        if kind == "dialog" and opener:  # an open dialog blocks the page, so its context is that of its opener
            context.observation.context = opener.observation.context
            context.provenance = opener.provenance
        context.provenance = (write_policy and write_policy.provenance) or context.provenance
        self._attribution.add_context(context)
        self._recent_contexts.append(context)
        if len(self._recent_contexts) > 8:
            self._recent_contexts.popleft().release_memory()
        if kind not in _PASSIVE_KINDS:
            self._latest_input = context
        if context.is_commit:
            self._latest_commit, self._latest_commit_run = context, self.run_policy
        document = _get_main_document(self.browser.current_tab)
        if document and write_policy and self.run_policy and kind in ("fill", "type"):
            self._typing_runs[document] = self.run_policy
        if context.is_commit or (not write_policy and kind not in _PASSIVE_KINDS):
            self.inputs.approve_all()
            if document:
                self._typing_runs.pop(document, None)
            self.browser.notifier.notify_waiters()
        return context

    def on_message(self, frame: Frame, message: dict[str, Any]) -> None:
        match message["t"]:
            case "request":
                self._attribution.add_announcement(frame, message)
            case "submit" if self.latest_context:
                self.latest_context.submitter = message["name"]
            case "watch" if self.latest_context and self.latest_context.is_open:
                self.latest_context.id, self.latest_context.dialog_frame = message["id"], frame
                self._attribution.add_context(self.latest_context)
            case "abandoned" if self.latest_context:
                self._attribution.abandon_request(self.latest_context, frame, message)
            case "messageHeld":
                owner = self._attribution.get_context(message["watch"])
                decision = socket_messages.decide_held_message(owner, message) if owner else "drop"
                frame.probe.release_message(message["id"], decision)
            case "socketOpened":
                page_reports.mark_handshakes(self._recent_contexts, message["url"])
            case "input" if self.run_policy and self.run_policy.is_active and self._is_user_in_control():
                self.run_policy.on_user_input()
            case _ if context := self._attribution.get_context(message.get("watch") or ""):
                page_reports.apply_report(context, message)

    async def decide_request(self, request: Request) -> InterceptDecision:
        write, policy = Write(method=request.method, url=request.url), self.run_policy
        is_recorded = bool(policy and policy.is_active and policy.is_recorded(write))
        if request.method == "GET" and not is_recorded:
            return self._decide_read(request, write)
        is_safe = request.method in classification.SAFE_METHODS and not is_recorded
        if is_safe or classification.is_query(request) or classification.is_third_party_report(request):
            # Its announcement must not be taken for that of a later write to the same URL.
            self.browser.notifier.start_task(self._attribution.take_announcement(request, self.browser.notifier))
            return "pass"
        announcement = (
            None
            if request.method == "GET"
            else await self._attribution.take_announcement(request, self.browser.notifier)
        )
        await self.browser.interceptor.wait_for_response_reports()
        write.operation = classification.find_operation_name(
            request, self.latest_context.submitter if self.latest_context else ""
        )
        exchange = Exchange(write, request_fields.parse_request(request, write.operation), request)
        tab = self.browser.current_tab
        carried = self.inputs.find_carried(exchange.sent, tab.url if tab else "")
        is_report = classification.looks_like_report(request) and not carried and not is_recorded
        if self._is_user_in_control():
            if is_report or not (policy and policy.is_active):
                return "pass"
            policy.on_user_write(write)
            return "once"
        if request.method == "GET":
            return self._decide_recorded_get(exchange)
        # Two tabs that post to one URL at once can get each other's announcement, so the frame is the request's own.
        senders = (open_tab.frames.get(request.frame_id) for open_tab in self.browser.tabs)
        if any(sender and self._is_abandoned(sender) for sender in senders):
            return "drop"
        if policy and policy.is_active and not carried and not is_recorded and policy.is_known_background(write):
            self._attribution.add_background(write)
        context = self._attribution.find_owner(request, announcement, write, self.latest_context)
        if is_report:
            return context.follow_candidate(exchange) if context else "pass"
        if context and not (carried or is_recorded) and self._is_fetching_view(context, announcement, write):
            return await self._decide_view_fetch(context, exchange)
        context = context or self._find_awaiting_context(write, carried)
        if policy and not (context or carried) and self._is_recorded_on_load(write, policy):
            return await self._decide_background_write(exchange, announcement, carried)
        if policy and policy.is_autosave(write) and self._is_outside_step(write, context):
            return await self._decide_autosave(exchange, announcement, policy, carried)
        if policy and context and self._is_unrecorded_autosave(context, write, carried):
            self._drop_autosave(write, policy, carried)
            return "drop"
        if not context:
            return await self._decide_background_write(exchange, announcement, carried)
        self._note_if_carried_for_latest(exchange, context, carried)
        return self._decide_action_write(context, exchange, announcement)

    def _is_fetching_view(self, context: ActionContext, announcement: Announcement | None, write: Write) -> bool:
        """Whether a script's POST loads the route that the action opened, or reloads data after the action's write.

        Like a POST on page load, it is a write only if its result shows that. One from the input's own handler is one.
        After a write or a sign-in it may be the next part of that work, so it must be known to read or be named so.
        """
        if write.method != "POST" or not (announcement and announcement.details["depth"]):
            return False
        if any(get_signature(own) == get_signature(write) for own in context.writes):
            return False
        if context.has_accepted_write:
            return self._attribution.is_background(write) or classification.has_read_path(write)
        is_after_sign_in = context.is_on_sign_in_page and classification.has_read_path(write)
        return is_after_sign_in or context.has_opened_route(announcement.page_url)

    async def _decide_view_fetch(self, context: ActionContext, exchange: Exchange) -> InterceptDecision:
        """In a replay, only one that the recording saw may leave. One that fails after a write puts that in doubt."""
        write, policy = exchange.write, self.run_policy
        if policy and context.write_policy and policy.is_active and policy.is_new_background(write):
            if context.is_commit:
                return self._decide_action_write(context, exchange, None)
            write.trigger = "load"
            policy.add_dropped_write(write)
            return "drop"
        decision = await self._decide_background_write(exchange, None, set())
        if decision == "drop" or not context.has_accepted_write:
            return decision

        def report_failure() -> None:
            if write.state != "accepted" and write.status not in (None, *_ABSENT_ENDPOINT_STATUSES):
                context.writes.append(write)
                context.notify_if_closed(write)
            context.notify_candidate()

        exchange.follow_response(report_failure)
        return "follow"

    def _drop_autosave(self, write: Write, policy: RunPolicy, carried: set[str]) -> None:
        write.trigger = "queue"
        policy.add_dropped_autosave(write, lambda: self.inputs.has_unsent(carried))

    def _is_unrecorded_autosave(self, owner: ActionContext, write: Write, carried: set[str]) -> bool:
        """Whether a timer of a replayed input sends `write`, or a timer of the page's load sends it with an input.

        The recording may have moved on before that timer fired.
        """
        if owner.is_open or not owner.write_policy or self._find_awaiting_context(write, carried):
            return False
        is_page_timer = owner.kind == "navigate" and not owner.is_commit and self.inputs.has_unapproved(carried)
        return owner.write_policy.is_plain_input or is_page_timer

    def _is_recorded_on_load(self, write: Write, policy: RunPolicy) -> bool:
        """Whether a page that has had no input sends `write` by itself, as it did when recorded."""
        latest = self.latest_context
        return bool(latest and latest.kind == "navigate" and latest.is_open) and policy.is_known_background(write)

    def _is_outside_step(self, write: Write, owner: ActionContext | None) -> bool:
        """Whether a run's page is sending `write`, and neither `owner` nor the latest step has yet to send it."""
        policies = [context.write_policy for context in (owner, self.latest_context) if context]
        return any(policies[:1]) and not any(policy and policy.awaits_write(write) for policy in policies)

    async def _decide_autosave(
        self, exchange: Exchange, announcement: Announcement | None, policy: RunPolicy, carried: set[str]
    ) -> InterceptDecision:
        """Hold an autosave until its run has begun a commit, and the input that it carries is approved."""
        assert exchange.request

        def is_approved() -> bool:
            return self._latest_commit_run is policy and not self.inputs.has_unapproved(carried)

        await self._hold_request(exchange.request, announcement, lambda: is_approved() or not policy.is_active)
        provenance = self.latest_context.provenance if self.latest_context else Provenance()
        _mark_volatile_fields(exchange, provenance, announcement)
        return "pass" if is_approved() and policy.accepts_autosave(exchange.write, exchange.sent) else "drop"

    async def _hold_request(
        self, request: Request, announcement: Announcement | None, is_released: Callable[[], bool]
    ) -> None:
        if is_released():
            return
        request.on_hold()
        if announcement:
            announcement.frame.probe.set_request_held(announcement.details["id"], is_held=True)
        await self.browser.notifier.wait_until(is_released, HOLD_TIMEOUT)
        if announcement:
            announcement.frame.probe.set_request_held(announcement.details["id"], is_held=False)

    def _is_user_in_control(self) -> bool:
        return self.browser.user_control.has_control and not self.is_recording_user

    def _is_abandoned(self, frame: Frame) -> bool:
        """Whether `frame` is in a background tab where a commit failed, or where an ended run left unapproved input.

        The page's sync loop or autosave would still deliver either.
        """
        has_failed = any(write.state not in ("accepted", "pending") for write in self._commit_writes.get(frame, []))
        typing_run = self._typing_runs.get(_get_main_document(frame.tab) or frame)
        has_leftover = bool(typing_run and not typing_run.is_active)
        return (has_failed or has_leftover) and frame.tab is not self.browser.current_tab

    def _is_retry_of_dropped_write(
        self, write: Write, announcement: Announcement | None, latest: ActionContext
    ) -> bool:
        """Whether a loop is repeating a commit's dropped write. After a live action, the agent may have meant it."""
        commit = self._latest_commit
        if not commit or not (latest.write_policy or commit is self._latest_input):
            return False
        is_same_run = self._latest_commit_run and self._latest_commit_run.is_active
        if announcement and not is_same_run and self._commit_writes.get(announcement.frame) is not commit.writes:
            return False
        return any(
            earlier.state == "dropped" and get_signature(earlier) == get_signature(write) for earlier in commit.writes
        )

    def _decide_read(self, request: Request, write: Write) -> InterceptDecision:
        context = self.latest_context
        if not (request.is_document and context and context.is_open):
            is_write = self._is_reload_of_failed_write(request) or self._is_new_autosave(request, write)
            return "drop" if is_write else "pass"
        if context.kind != "navigate":
            context.add_read_url(request.url)  # a redirect would hide it
        return context.follow_candidate(Exchange(write, request_fields.parse_request(request, ""), request))

    def _is_new_autosave(self, request: Request, write: Write) -> bool:
        """Whether an unrecorded GET names a change in its URL, and carries unapproved input."""
        policy = self.run_policy
        if request.is_document or not (policy and policy.is_active and lexicon.WRITE_URL_WORD.search(request.url)):
            return False
        carried = self.inputs.find_carried(request_fields.parse_request(request, ""))
        is_in_input = any(map(lexicon.WRITE_URL_WORD.search, carried))
        if is_in_input or not (self.inputs.has_unapproved(carried) and policy.is_new_read(request.url)):
            return False
        self._drop_autosave(write, policy, carried)
        return True

    def _is_reload_of_failed_write(self, request: Request) -> bool:
        """Chromium reloads its error page by itself, which would repeat a write by GET after its run has ended."""
        contexts = self._recent_contexts if request.is_document else ()
        writes = (write for context in contexts for write in context.writes)
        return any(write.method == "GET" and write.url == request.url and write.state == "unknown" for write in writes)

    def _decide_recorded_get(self, exchange: Exchange) -> InterceptDecision:
        """Outside the action of a step, such a request is a prefetch or a reload, and would repeat the write."""
        context = self.latest_context
        assert exchange.request
        exchange.request.read_body = True
        if context and (
            context.is_open or (context.write_policy and context.write_policy.awaits_write(exchange.write))
        ):
            return self._decide_action_write(context, exchange, None)
        return "drop"

    def _decide_action_write(
        self, context: ActionContext, exchange: Exchange, announcement: Announcement | None
    ) -> InterceptDecision:
        write = exchange.write
        _mark_volatile_fields(exchange, context.provenance, announcement)
        if context.is_commit and context.is_repeated_by(exchange, ("pending", "unknown", "accepted", "dropped")):
            return "drop"
        is_allowed = not context.write_policy or context.write_policy.allows_write(write)
        if (
            not is_allowed
            and (current := self.latest_context)
            and current is not context
            and (write_policy := current.write_policy)
        ):
            # A queue that an earlier action started may be carrying this one's write, also after its result.
            is_allowed = (current.is_open or write_policy.is_commit) and write_policy.allows_write(write)
            context = current if is_allowed else context
        if is_allowed and context.write_policy and not context.write_policy.accepts_content(exchange.sent):
            is_allowed, write.reason = False, "its content differs from what was approved"
        context.queued_writes[:] = [queued for queued in context.queued_writes if queued is not write]
        context.add_exchange(exchange)
        if announcement:
            context.senders.append((write, announcement.frame, announcement.details["id"]))
        if announcement and context.is_commit:
            self._commit_writes[announcement.frame] = context.writes
        if not context.is_open:
            context.late_writes.append(write)
        if is_allowed:
            self.inputs.mark_sent(exchange.sent)
            exchange.follow_response(lambda: self._notify_owners(context, write))
        else:
            write.state = "dropped"
        context.notify_if_closed(write)
        return "once" if is_allowed else "drop"

    def _notify_owners(self, context: ActionContext, write: Write) -> None:
        context.notify_if_closed(write)
        if (
            (latest := self.latest_context)
            and latest is not context
            and any(queued is write for queued in latest.queued_writes)
        ):
            latest.notify_if_closed(write)

    async def _decide_background_write(
        self, exchange: Exchange, announcement: Announcement | None, carried: set[str]
    ) -> InterceptDecision:
        """For a write that no action caused: one sent on load, by a timer of the page's own, or by a sync loop."""
        write, latest, policy = exchange.write, self.latest_context, self.run_policy
        if not latest:
            return "pass"
        latest.has_background_writes = True
        if self._is_retry_of_dropped_write(write, announcement, latest):
            return "drop"
        is_on_load = self._is_page_loading(latest) and not carried
        is_unapproved = self.inputs.has_unapproved(carried)
        if policy and is_unapproved and policy.is_queued(write):
            return await self._hold_until_approved(exchange, announcement, policy, carried)
        source = self._latest_input
        is_unguarded = not (source and source.write_policy) or (
            source.write_policy.is_commit and source.write_policy.infers_writes
        )
        if (
            source
            and is_unguarded
            and not is_unapproved
            and self._is_queued_by(source, exchange, announcement, carried)
        ):
            return self._attach_queued(source, exchange, announcement)
        if policy and (is_unapproved or latest.write_policy):
            _mark_volatile_fields(exchange, Provenance(), None)
            commit = self._latest_commit
            if commit and commit.is_repeated_by(exchange, ("pending", "unknown")):
                return "drop"
            write.trigger = "queue" if carried else "load" if is_on_load else ""
            if is_unapproved:
                self._drop_autosave(write, policy, carried)
                return "drop"
            if not policy.allows_background(write):
                return "drop"
        self._note_background(latest, write)
        if is_on_load and write.method == "POST" and not classification.is_session_request(write):
            write.trigger = "load"
            return latest.follow_candidate(exchange)
        return "pass"

    def _attach_queued(
        self, context: ActionContext, exchange: Exchange, announcement: Announcement | None
    ) -> InterceptDecision:
        exchange.write.trigger, context.awaits_queue = "queue", False
        context.last_queue_time = time.monotonic()
        _mark_volatile_fields(exchange, context.provenance, announcement)
        context.add_exchange(exchange)
        exchange.follow_response(lambda: context.notify_if_closed(exchange.write))
        return "once"

    async def _hold_until_approved(
        self, exchange: Exchange, announcement: Announcement | None, policy: RunPolicy, carried: set[str]
    ) -> InterceptDecision:
        """Keep a commit's recorded write in the browser until that commit is approved. Its loop ran early."""
        assert exchange.request
        await self._hold_request(
            exchange.request, announcement, lambda: not (policy.is_active and self.inputs.has_unapproved(carried))
        )
        context = None if self.inputs.has_unapproved(carried) else self._find_awaiting_context(exchange.write, carried)
        return self._decide_action_write(context, exchange, announcement) if context else "drop"

    def _is_page_loading(self, context: ActionContext) -> bool:
        tab = self.browser.current_tab
        has_navigated = bool(tab and any(navigation.is_committed for navigation in tab.navigations.values()))
        has_navigated |= bool(tab and context.has_opened_route(tab.url))
        return has_navigated and (context.is_open or time.monotonic() < context.start_time + PAGE_LOAD_WINDOW)

    def _is_queued_by(
        self, context: ActionContext, exchange: Exchange, announcement: Announcement | None, carried: set[str]
    ) -> bool:
        """Whether the write carries the action's input, or directly follows one that did.

        So does a loop's first write after a confirmation with no write.
        """
        write = exchange.write
        if self.inputs.mark_carried_by(get_signature(write), carried):
            return True
        is_from_loop = bool(announcement and announcement.details["depth"]) and not classification.may_be_analytics(
            write.url
        )
        is_recent = time.monotonic() < context.start_time + QUEUE_WINDOW
        if write.method != "POST" and time.monotonic() < context.last_queue_time + QUEUE_GAP:
            return True
        return context.awaits_queue and is_recent and is_from_loop and not self._attribution.is_background(write)

    def _note_background(self, context: ActionContext, write: Write) -> None:
        self._attribution.add_background(write)
        urls = context.observation.background_urls
        if (url := write.url.partition("?")[0]) not in urls and len(urls) < MAX_CANDIDATE_COUNT:
            urls.append(url)

    def _note_if_carried_for_latest(self, exchange: Exchange, owner: ActionContext, carried: set[str]) -> None:
        """A queue that an earlier action started may carry the input of the action that is under way."""
        latest, signature = self.latest_context, get_signature(exchange.write)
        if (
            not (carried and latest and latest.is_open)
            or latest is owner
            or self._attribution.is_background(exchange.write)
        ):
            return
        if all(get_signature(write) != signature for write in owner.writes):  # otherwise it is retrying its own write
            latest.queued_writes.append(exchange.write)

    def _find_awaiting_context(self, write: Write, carried: set[str]) -> ActionContext | None:
        """Return the step whose write the page is sending by itself. A known poll that carries no input is not that."""
        write_policy, policy = self.latest_context and self.latest_context.write_policy, self.run_policy
        is_poll = write.method == "POST" and self._attribution.is_background(write) and not carried
        is_expected = not is_poll or bool(policy and policy.is_sent_on_load(write))
        return self.latest_context if write_policy and is_expected and write_policy.awaits_write(write) else None


def _mark_volatile_fields(exchange: Exchange, provenance: Provenance, announcement: Announcement | None) -> None:
    assert exchange.request
    used_random = bool(announcement and announcement.details.get("usedRandom"))
    request_fields.mark_volatile_fields(
        exchange.sent, exchange.request.cookie_header, provenance, used_random=used_random
    )


def _get_main_document(tab: Tab | None) -> Frame | None:
    return tab.frames.get(tab.main_frame_id) if tab else None
