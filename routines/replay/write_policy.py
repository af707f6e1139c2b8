"""A run's rules for the requests that a page sends by itself."""

from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from urllib.parse import unquote

from surefoot.actions.evidence.context import get_source_name
from surefoot.actions.writes.action_context import Signature, get_signature
from surefoot.actions.writes.classification import is_session_request
from surefoot.core.observations import PageContext, SentRequest
from surefoot.core.records import Write
from surefoot.core.templates import WILDCARD
from surefoot.core.urls import get_origin, is_id
from surefoot.routines.matching import autosave_diff, inputs, page_match
from surefoot.routines.matching.substitution import ValueMatcher
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.schema import commit_rules, url_patterns
from surefoot.routines.schema.routine import Step, WritePattern
from surefoot.routines.storage.baseline import redact_model


class RunWritePolicy:
    """Implements `actions.writes.policy.RunPolicy`."""

    def __init__(
        self,
        get_steps: Callable[[], Sequence[Step]],
        get_page_url: Callable[[], str],
        values: Mapping[str, str],
        baseline: RunBaseline,
    ) -> None:
        self.is_active = True
        self.dropped_writes: list[Write] = []
        """The unrecorded writes that pages attempted by themselves, one for each signature."""
        self._dropped_autosaves: list[tuple[Write, Callable[[], bool]]] = []
        """Those whose input no commit has sent since, each with a test for that."""
        self.latest_step: Step | None = None
        self.on_user_input: Callable[[], None] = lambda: None
        self.on_user_write: Callable[[Write], None] = lambda _: None
        self._load_routes: dict[Signature, list[str]] = {}
        self._get_steps, self._get_page_url, self._values, self._baseline = get_steps, get_page_url, values, baseline

    def is_recorded(self, write: Write) -> bool:
        return bool(self._find_patterns(write, self._get_steps()))

    def is_queued(self, write: Write) -> bool:
        return any(pattern.trigger == "queue" for pattern in self._find_patterns(write, self._get_steps()))

    def is_autosave(self, write: Write) -> bool:
        patterns = (pattern for step in self._get_steps() for pattern in step.autosaves)
        return any(page_match.matches_write(pattern, write, self._values) for pattern in patterns)

    def is_sent_on_load(self, write: Write) -> bool:
        return any(pattern.trigger == "load" for pattern in self._find_patterns(write, self._get_steps()))

    def is_new_background(self, write: Write) -> bool:
        has_baseline = bool(self.latest_step and self.latest_step.id in self._baseline.steps)
        return has_baseline and not (is_session_request(write) or self.is_known_background(write))

    def allows_background(self, write: Write) -> bool:
        if not (is_harmless := self._is_harmless(write)):
            self.add_dropped_write(write)
        return is_harmless

    def accepts_autosave(self, write: Write, sent: SentRequest) -> bool:
        if key := self.find_unexplained_field(sent):
            write.reason = f"its field {key.partition(':')[2]} differs from the recording"
            self.add_dropped_write(write)
        return not key

    def find_unexplained_field(self, autosave: SentRequest) -> str:
        """Return the key of a field that keeps `autosave` from being sent, or ""."""
        recorded = [request for step in self._baseline.steps.values() for request in step.observation.requests]
        typed_texts = [text for entered in self._baseline.inputs.values() for text in entered.typed_texts]
        known_texts = [*self._baseline.values.values(), *typed_texts]
        redacted = redact_model(autosave, self._baseline.redact)
        return autosave_diff.find_unexplained_field(redacted, recorded, known_texts, self._build_matcher())

    def _build_matcher(self) -> ValueMatcher:
        """Return the substitutions that hold after the steps that the run has performed."""
        baseline = self._baseline
        steps = [step for step in self._get_steps() if step.id in baseline.inputs and step.id in baseline.steps]
        if not steps:
            return ValueMatcher([])
        context = PageContext(url=self._get_page_url())
        return inputs.build_matcher(baseline.steps[steps[-1].id], steps, baseline.values, baseline.inputs, context)

    def add_dropped_autosave(self, write: Write, is_input_unsent: Callable[[], bool]) -> None:
        self._dropped_autosaves.append((write, is_input_unsent))
        self.add_dropped_write(write)

    def forget_saved_autosaves(self) -> None:
        """After a commit, keep only a dropped autosave whose input no write has carried."""
        self._dropped_autosaves = [(write, is_unsent) for write, is_unsent in self._dropped_autosaves if is_unsent()]

    def take_unsaved_write(self) -> Write | None:
        """Remove the dropped autosaves that no commit has superseded, and return the latest."""
        autosaves, self._dropped_autosaves = self._dropped_autosaves, []
        return autosaves[-1][0] if autosaves else None

    def add_dropped_write(self, write: Write) -> None:
        if write.trigger == "load":
            self._load_routes[get_signature(write)] = self._get_route()
        if all(get_signature(dropped) != get_signature(write) for dropped in self.dropped_writes):
            self.dropped_writes.append(write)

    def take_load_writes(self) -> list[Write]:
        """Remove and return the dropped writes that the current page sent as it loaded."""
        route = self._get_route()
        writes = [write for write in self.dropped_writes if self._load_routes.get(get_signature(write)) == route]
        self.dropped_writes = [write for write in self.dropped_writes if write not in writes]
        return writes

    def _get_route(self) -> list[str]:
        return url_patterns.split_url(self._get_page_url())[1]

    def _is_harmless(self, write: Write) -> bool:
        """Return whether `write`, which carries no unapproved input, may be sent."""
        steps = self._get_steps()
        commit_patterns = self._find_patterns(write, [step for step in steps if commit_rules.is_commit(step)])
        if any(pattern.trigger == "load" for pattern in commit_patterns):
            return False
        if not self.is_active or not self.latest_step or self.latest_step.id not in self._baseline.steps:
            return True
        if is_session_request(write) or self.is_known_background(write):
            return True
        if commit_patterns and write.method == "POST":
            return any(pattern.trigger == "queue" for pattern in commit_patterns)
        if self.is_recorded(write):
            return True
        return write.trigger != "queue" and not (
            write.trigger == "load" and self._is_new_on_load(write, self.latest_step)
        )

    def _is_new_on_load(self, write: Write, step: Step) -> bool:
        """Only a recorded page is limited to the POSTs that it sent on load.

        After a commit, that is a page from before the commit, whose load the recording has also seen without it.
        """
        page_url, steps = self._get_page_url(), self._get_steps()
        if write.method != "POST" or step.is_sign_in or get_origin(write.url) != get_origin(page_url):
            return False
        if commit_rules.is_commit(step):
            steps = [*takewhile(lambda earlier: earlier.id != step.id, steps), step]
        pages = [page for recorded in steps if not recorded.is_sign_in for page in recorded.pages]
        return any(url_patterns.matches_url(page.url, page_url, self._values) for page in pages)

    def is_new_read(self, url: str) -> bool:
        recorded = self._baseline.steps.values()
        source_names = {source.name for step in recorded for source in step.observation.context.sources}
        return bool(recorded) and get_source_name(url) not in source_names

    def is_known_background(self, write: Write) -> bool:
        recorded = self._baseline.steps.values()
        values = [*self._values.values(), *(text for step in recorded for text in step.values.values())]
        names = {url_patterns.slugify(value) for value in values}

        def generalize_url(url: str) -> list[str]:
            segments = map(unquote, url_patterns.split_url(url)[1])
            return [
                WILDCARD
                if is_id(segment) or url_patterns.slugify(url_patterns.get_resource_name(segment)) in names
                else segment
                for segment in segments
            ]

        known_urls = [url for step in recorded for url in step.observation.background_urls]
        poll_urls = [poll.url for step in self._get_steps() for poll in step.polls]
        is_poll = any(url_patterns.matches_url(pattern, write.url, self._values) for pattern in poll_urls)
        return is_poll or generalize_url(write.url) in map(generalize_url, known_urls)

    def _find_patterns(self, write: Write, steps: Sequence[Step]) -> list[WritePattern]:
        return [
            pattern
            for step in steps
            for pattern in step.writes
            if pattern.method == write.method
            and url_patterns.matches_url(pattern.url, write.url, self._values, exact=True)
        ]
