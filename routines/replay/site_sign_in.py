"""Signs in with the steps of the latest saved routine that has them for the site."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from surefoot.browser.browser import Browser
from surefoot.core import lexicon
from surefoot.core.records import Page, Target
from surefoot.core.text import truncate_text
from surefoot.core.urls import get_origin
from surefoot.routines.events import Answer, Candidate, RunEnding
from surefoot.routines.matching import page_match
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.sign_in_attempts import SignInAttempts
from surefoot.routines.replay.state import Restart, Stop, Transition
from surefoot.routines.replay.step_repair import StepRepairs
from surefoot.routines.schema.routine import Step
from surefoot.routines.storage import sign_in_sources
from surefoot.routines.storage.routine_store import RoutineStore
from surefoot.routines.storage.sign_in_sources import SignInSource

SIGNED_OUT_STATUSES = (401, 403, 404, 419, 440)
"""What sites answer to a request with no session, where they do not redirect it."""


@dataclass(frozen=True)
class SignInCall:
    source: SignInSource
    start_index: int
    is_probe: bool
    """The site may not be asking for a sign-in, so the call does not pause until it finds the form."""


@dataclass(kw_only=True)
class SiteSignIn:
    cursor: Cursor
    browser: Browser
    store: RoutineStore
    repairs: StepRepairs
    pauses: PauseHandler
    attempts: SignInAttempts
    run_sign_in: Callable[[SignInCall], Awaitable[RunEnding]]
    has_tried: bool = field(default=False, init=False)
    """Whether it has run, since the run last progressed or paused for a sign-in."""
    _has_signed_in_by_probe: bool = field(default=False, init=False)

    def may_be_signed_out(self, page: Page) -> bool:
        """Whether `page`, on which a step has failed and which has no sign-in form, may be due to a lost session."""
        tab = self.browser.current_tab
        if not tab or tab.dialog or not page.url.startswith("http"):
            return False
        has_refusal = any(request.status in SIGNED_OUT_STATUSES for request in tab.problems.failed_requests)
        is_elsewhere = get_origin(page.url) != self._get_expected_origin()
        return has_refusal or is_elsewhere or bool(lexicon.SIGN_IN_LINK.search(page.text))

    async def sign_in(self, page: Page) -> Transition | None:
        """Return None if no saved steps apply, or the site turns out not to ask for a sign-in."""
        is_probe = not page.credential_prompt
        if self.has_tried and self._has_signed_in_by_probe:  # the failure has another cause, and so may later ones
            self.attempts.is_probing_enabled = False
        if self.has_tried or (is_probe and not self.attempts.is_probing_enabled):
            return None
        source = await self._select_source(page)
        if not isinstance(source, SignInSource):
            return source
        old_tab, page_index = await self.browser.get_current_tab(), _find_step_on_page(source, page)
        self.attempts.has_started = self.attempts.has_found_form = False
        start_index = source.entry_index if page_index is None else page_index
        assert start_index is not None
        new_tab = await self.browser.open_tab() if is_probe else None
        ending = await self.run_sign_in(SignInCall(source, start_index, is_probe))
        has_started = self.attempts.has_started
        is_signed_out = not is_probe or self.attempts.has_found_form
        # If another run or the user has taken over the sign-in, these steps are still untried.
        self.has_tried = has_started or not self.attempts.has_found_form
        self._has_signed_in_by_probe = is_probe and has_started
        if new_tab:  # a session may belong to the tab that started it
            await (old_tab if is_signed_out else new_tab).close()
            await self.browser.switch_tab(new_tab if is_signed_out else old_tab)
        if not is_signed_out:
            return None
        return Restart() if ending == "done" else Stop(ending)

    async def _select_source(self, page: Page) -> SignInSource | Transition | None:
        routine, origin = self.repairs.routine, self._get_expected_origin()
        own_sources = list(sign_in_sources.iterate_sources(self.store, routine))
        page_origins = {get_origin(page.url)} if page.credential_prompt else set()
        sources = [
            source
            for source in (*sign_in_sources.list_sources(self.store, {origin, *page_origins}), *own_sources)
            if _find_step_on_page(source, page) is not None
            or (origin in source.origins and source.entry_index is not None)
        ]
        latest_by_account: dict[str, SignInSource] = {}
        for source in sources:
            latest_by_account.setdefault(source.account.casefold(), source)
        own_accounts = [source.account for source in own_sources if source in sources]
        if own_accounts:
            return latest_by_account[own_accounts[0].casefold()]
        if routine.account.casefold() in latest_by_account:
            return latest_by_account[routine.account.casefold()]
        if not sources or (len(latest_by_account) == 1 and not routine.account):
            return next(iter(sources), None)
        return await self._ask_for_account(list(latest_by_account.values()))

    async def _ask_for_account(self, sources: list[SignInSource]) -> SignInSource | Transition:
        sources_by_ref = {source.routine.name: source for source in sources}
        candidates = [
            Candidate(ref=ref, target=Target(role="account", name=truncate_text(source.account, 120)))
            for ref, source in sources_by_ref.items()
        ]
        while True:
            answer = await self.pauses.pause_run("account", ["ref"], candidates=candidates)
            if not isinstance(answer, Answer):
                return answer
            if source := sources_by_ref.get(answer.ref):
                self.repairs.save_account(source.account)
                return source

    def _get_expected_origin(self) -> str:
        """Return the origin of the current step's page, or else that of the latest step with one."""
        steps = self.cursor.steps[: self.cursor.step_index + 1]
        urls = (url for step in reversed(steps) if not step.is_sign_in and (url := _get_url_template(step)))
        return sign_in_sources.get_template_origin(next(urls, self.repairs.routine.site))


def _get_url_template(step: Step) -> str:
    if step.action == "navigate" and "://" in (step.value or ""):
        return step.value or ""
    return step.pages[0].url if step.pages else ""


def is_recorded_on_page(step: Step, page: Page) -> bool:
    """Whether the sign-in `step` was recorded on `page`, at the same stage of the sign-in."""
    return any(
        pattern.credential_prompt == page.credential_prompt
        and page_match.find_page_difference(pattern, page, {}) is None
        for pattern in step.pages
    )


def _find_step_on_page(source: SignInSource, page: Page) -> int | None:
    return next(
        (index for index in source.step_indexes if is_recorded_on_page(source.routine.steps[index], page)), None
    )
