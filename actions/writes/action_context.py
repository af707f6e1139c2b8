"""The requests of one action, and what a step of a replay is permitted to send."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urljoin

from surefoot.actions.writes import classification, request_fields
from surefoot.actions.writes.request_fields import Provenance
from surefoot.browser.network.interceptor import InterceptDecision, Request, Response
from surefoot.browser.tab import Frame
from surefoot.core.observations import Observation, SentRequest
from surefoot.core.records import Write
from surefoot.core.urls import get_origin

MAX_CANDIDATE_COUNT = 40
Signature = tuple[str, str, str]


def get_signature(write: Write) -> Signature:
    return write.method, write.url.partition("?")[0], write.operation


@dataclass(frozen=True)
class WritePolicy:
    """What one step of a replay may send, now or later. A live action has none, and may send anything."""

    allows_write: Callable[[Write], bool]
    """Asked once for each HTTP write, just before it would leave."""
    is_commit: bool = False
    """Whether its writes must reach the site at most once."""
    allows_socket_messages: bool = True
    """Whether it may send WebSocket messages. The page has to know beforehand, so `allows` is not asked."""
    is_plain_input: bool = False
    """Whether it sets a field, and was recorded with no write."""
    has_socket_write: bool = False
    """Whether it was recorded with a WebSocket message, which a loop of the page may then send for it."""
    is_one_way: bool = False
    """Whether its WebSocket messages are known to get no reply, so that none is awaited."""
    awaits_write: Callable[[Write], bool] = lambda _: False
    """Whether this is a write that the step has yet to send."""
    accepts_content: Callable[[SentRequest], bool] = lambda _: True
    """Asked after `allows`. Whether the request's fields are those that were approved."""
    infers_writes: bool = True
    """False if the recording has already shown which of the step's requests are writes."""
    provenance: Provenance | None = None
    context_depth: Literal["identifiers", "page"] = "page"
    """How much of the element's context the action reads. A replay has read the page's already."""


@dataclass(eq=False)
class Exchange:
    """A request and its response."""

    write: Write
    sent: SentRequest
    request: Request | None = None
    response_body: str = ""
    response_size: int | None = None
    is_body_read: bool = False

    def follow_response(self, on_settled: Callable[[], None]) -> None:
        """Give the write its state when the response arrives, and then call `on_settled`."""
        request = self.request
        assert request

        def on_response(response: Response) -> None:
            classification.apply_response(self.write, response, request)
            self.response_body, self.sent.status = response.body, response.first_status
            self.sent.response = request_fields.parse_response(response.body)
            on_settled()

        request.on_response = on_response


@dataclass(eq=False)
class ActionContext:
    """The requests that are attributed to one action. It outlives the action, whose timers may still send some."""

    id: str
    write_policy: WritePolicy | None
    kind: str = ""
    is_open: bool = True
    start_time: float = field(default_factory=time.monotonic)
    observation: Observation = field(default_factory=lambda: Observation(timestamp=time.time()))
    provenance: Provenance = field(default_factory=Provenance)
    writes: list[Write] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    late_writes: list[Write] = field(default_factory=list)
    """Those of its writes that began after its result was returned."""
    senders: list[tuple[Write, Frame, int]] = field(default_factory=list)
    queued_writes: list[Write] = field(default_factory=list)
    """Writes of a loop that was already running, which carry its input or follow its confirmation."""
    candidates: list[Exchange] = field(default_factory=list)
    """Requests that are writes only if their result shows it. See `evidence.write_inference`."""
    first_message: SentRequest | None = None
    """The first WebSocket message that was held for it."""
    read_urls: list[str] = field(default_factory=list)
    script_errors: list[str] = field(default_factory=list)
    has_job_status: bool = False
    """Whether the page has fetched the status of a write that was answered 202."""
    awaits_queue: bool = False
    """The page confirmed the action and has sent nothing yet."""
    last_queue_time: float = -math.inf
    """The monotonic time at which a loop last sent a write for it."""
    reached_worker: bool = False
    has_background_writes: bool = False
    """Whether the page sent a write by itself meanwhile."""
    start_url: str = ""
    """The tab's URL when the action began."""
    is_on_sign_in_page: bool = False
    submitter: str = ""
    dialog_frame: Frame | None = None
    """The frame whose script went on after the dialog that this action answered."""
    on_late_write: Callable[[Write], None] = lambda _: None
    on_late_candidate: Callable[[], None] = lambda: None

    @property
    def is_commit(self) -> bool:
        return bool(self.write_policy and self.write_policy.is_commit)

    def has_opened_route(self, url: str) -> bool:
        """Whether the tab is now at another route, `url`, by following the action's link or after its write."""
        route, link = (text.partition("?")[0].rstrip("/") for text in (url, self.link_url))
        start_route = self.start_url.partition("?")[0].rstrip("/")
        is_followed = link not in ("", start_route) and not start_route.startswith(link) and route.startswith(link)
        return route != start_route and (is_followed or route == link or self.has_accepted_write)

    @property
    def has_accepted_write(self) -> bool:
        return any(write.state == "accepted" for write in self.writes)

    @property
    def link_url(self) -> str:
        href = self.observation.context.identifiers.get("0:href")
        return urljoin(self.start_url, href) if href else ""

    def add_exchange(self, exchange: Exchange) -> None:
        (self.queued_writes if exchange.write.trigger == "queue" else self.writes).append(exchange.write)
        self.exchanges.append(exchange)
        self.observation.requests.append(exchange.sent)

    def add_candidate(self, exchange: Exchange) -> None:
        if len(self.candidates) < MAX_CANDIDATE_COUNT:
            self.candidates.append(exchange)

    def follow_candidate(self, exchange: Exchange) -> InterceptDecision:
        if self.write_policy and not self.write_policy.infers_writes:
            return "pass"
        self.add_candidate(exchange)
        exchange.follow_response(self.notify_candidate)
        return "follow"

    def add_read_url(self, url: str) -> None:
        if url not in self.read_urls and len(self.read_urls) < MAX_CANDIDATE_COUNT:
            self.read_urls.append(url)
            self.notify_candidate()

    def is_repeated_by(self, exchange: Exchange, states: tuple[str, ...]) -> bool:
        """Whether `exchange` is a double submit or a retry of a write of this action that is in one of `states`."""

        def get_content(sent: SentRequest) -> object:
            return (
                sent.method,
                get_origin(sent.url),
                {key: sent.fields[key] for key in sent.fields.keys() - sent.volatility},
            )

        if exchange.write.method not in ("POST", "PATCH", "GET") or exchange.sent.is_opaque:
            return False
        earlier = (previous.sent for previous in self.exchanges if previous.write.state in states)
        return any(get_content(sent) == get_content(exchange.sent) for sent in earlier)

    def notify_candidate(self) -> None:
        if not self.is_open:
            self.on_late_candidate()

    def notify_if_closed(self, write: Write) -> None:
        if not self.is_open:
            self.on_late_write(write)

    def release_memory(self) -> None:
        """Drop the response bodies, which only the latest actions need."""
        self.provenance, self.candidates = Provenance(), []
        for exchange in self.exchanges:
            exchange.request, exchange.response_body = None, ""
