"""Decides when the steps of a sign-in block run, and recovers from an expired session."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.core import templates
from surefoot.core.records import Page
from surefoot.core.urls import get_origin
from surefoot.routines.events import Skipped
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.sign_in_attempts import SignInAttempts
from surefoot.routines.replay.site_sign_in import SiteSignIn, is_recorded_on_page
from surefoot.routines.replay.state import Advance, Restart, SignIn, Stop, Transition
from surefoot.routines.replay.step_executor import StepExecutor
from surefoot.routines.schema import url_patterns
from surefoot.routines.schema.bindings import bind_step_value
from surefoot.routines.schema.routine import Step


@dataclass(kw_only=True)
class SignInHandler:
    """Each sign-in step gets one try until the run has progressed, so that a wrong password locks no account."""

    cursor: Cursor
    browser: Browser
    step_executor: StepExecutor
    pauses: PauseHandler
    events: EventSink
    sites: Sequence[str]
    attempts: SignInAttempts
    site_sign_in: SiteSignIn | None
    """None while these steps are run for another routine."""
    _tried_step_ids: set[str] = field(default_factory=set, init=False)
    _furthest_step_index: int = field(default=-1, init=False)

    async def check_step(self, step: Step, *, is_recovering: bool) -> Transition | None:
        """Return None if the current `step` is to be performed. Recovery ends at a step that has become a commit."""
        if not step.is_sign_in:
            return Restart() if is_recovering else None
        page = await queries.read_page(self.browser)
        if not page.credential_prompt:
            if not is_recovering:
                await self._skip_step(step, page)
            return Advance()
        if step.id in self._tried_step_ids:
            return await self.request_manual_sign_in()
        if not await self.attempts.acquire_turn(get_origin(page.url)):
            return Restart() if self.site_sign_in else Stop("done")
        self.attempts.has_started = True
        self._tried_step_ids.add(step.id)
        if refusal := self.attempts.register_credentials(step, page.credential_prompt, self._list_user_names()):
            return await self.request_manual_sign_in(refusal, secret_problem="refused")
        return None

    async def recover_session(self, page: Page) -> Transition:
        """Sign in from the first untried step that was recorded on `page`, or else with the site's latest steps."""
        for index, step in enumerate(self.cursor.steps):
            if step.is_sign_in and step.id not in self._tried_step_ids and is_recorded_on_page(step, page):
                return SignIn(self.cursor.program.get_step_path(index))
        if (
            self.site_sign_in
            and not self.attempts.is_refused()
            and (transition := await self.site_sign_in.sign_in(page))
        ):
            return transition
        return await self.request_manual_sign_in()

    async def probe_session(self, page: Page) -> Transition | None:
        """A step has failed on `page`, which has no sign-in form. Return a transition if the session had expired."""
        if self.site_sign_in and not self.cursor.step.is_sign_in and self.site_sign_in.may_be_signed_out(page):
            return await self.site_sign_in.sign_in(page)
        return None

    async def request_manual_sign_in(
        self, detail: str = "", *, secret_problem: Literal["", "missing", "refused"] = ""
    ) -> Transition:
        if not secret_problem and self.attempts.is_refused():
            secret_problem = "refused"
            detail = "; ".join(filter(None, [detail, "the secret is not tried again until it is stored anew"]))
        if transition := await self.pauses.pause_until_answered(
            "signed_out", ["retry"], detail=detail, secret_problem=secret_problem
        ):
            return transition
        self._allow_attempts()
        self.attempts.has_started = False
        return Restart() if self.site_sign_in else Stop("done")

    def record_progress(self, step: Step) -> None:
        """Called when the current `step` has succeeded."""
        if step.is_sign_in or not step.pages or step.pages[0].credential_prompt or not self.site_sign_in:
            return
        if self.cursor.step_index > self._furthest_step_index:
            self._furthest_step_index = self.cursor.step_index
            self._allow_attempts()
            self.attempts.confirm_success()

    def _allow_attempts(self) -> None:
        self._tried_step_ids.clear()
        if self.site_sign_in:
            self.site_sign_in.has_tried = False

    def _list_user_names(self) -> list[str]:
        values = (bind_step_value(step, self.cursor.variables) for step in self.cursor.steps if step.is_sign_in)
        return [value for value in values if value and not templates.list_secret_names(value)][:1]

    def reset_progress(self) -> None:
        """Called for each record of a loop, whose steps are progress although earlier records have performed them."""
        self._furthest_step_index = -1

    async def _skip_step(self, step: Step, page: Page) -> None:
        """Skipping the last step of a block opens its recorded destination, if that is on a recorded site."""
        self.events.emit_event(Skipped(number=self.cursor.step_index + 1, reason="signed_in"))
        variables, next_step = self.cursor.variables, self.cursor.next_step
        destination = step.effect.destination_url and url_patterns.resolve_url(step.effect.destination_url, variables)
        if not self.site_sign_in or not destination or not next_step or next_step.is_sign_in or not next_step.pages:
            return
        is_on_page = any(url_patterns.matches_url(pattern.url, page.url, variables) for pattern in next_step.pages)
        if not is_on_page and get_origin(destination) in self.sites:
            await self.step_executor.open_url(destination)
