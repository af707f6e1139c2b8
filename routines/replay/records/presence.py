"""Decides whether a step's element is present. It is absent only on the right page, with all of that page's data."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from surefoot.actions import locator
from surefoot.actions.executor import ActionExecutor
from surefoot.browser import list_queries, queries
from surefoot.browser.errors import PageInterrupted
from surefoot.core import lexicon, templates
from surefoot.core.lexicon.lists import LOADING_TEXT
from surefoot.core.records import Page
from surefoot.core.text import collapse_whitespace, quote
from surefoot.routines.extraction import extent
from surefoot.routines.extraction.page_activity import REQUEST_TIMEOUT, PageActivity
from surefoot.routines.matching.step_checks import CheckOverrides, StepChecker
from surefoot.routines.replay.data_wait import wait_for_data
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.schema.routine import Step, list_row_templates, map_target_strings


@dataclass(frozen=True)
class Presence:
    verdict: Literal["present", "absent", "row_without_element", "unknown"]
    detail: str = ""
    """Why it is unknown."""


@dataclass(kw_only=True)
class PresenceChecker:
    action_executor: ActionExecutor
    checker: StepChecker
    baseline: RunBaseline

    async def check_presence(self, step: Step) -> Presence:
        """The page has passed the page check of `step`."""
        if await self.has_element(step):
            return Presence("present")
        if step.action == "dialog":
            return Presence("absent")
        sources = self.baseline.get_sources(step)
        expected_sources = [source.model_copy(update={"supplies_value": source.succeeded}) for source in sources]
        missing_data = await wait_for_data(self.action_executor, expected_sources, is_read=True)
        activity = PageActivity(self.action_executor, sources, step.pages)
        await activity.wait_until_idle(is_final=True, request_timeout=0 if missing_data else REQUEST_TIMEOUT)
        if await self.has_element(step):
            return Presence("present")
        page = await queries.read_page(self.action_executor.browser)
        if detail := missing_data or activity.describe_missing_data() or _describe_unready_page(page):
            return Presence("unknown", detail)
        return await self._inspect_rows(step) if list_row_templates(step) else Presence("absent")

    async def lacks_row(self, step: Step) -> bool:
        """For a step whose element is not found: whether the page has no row with the values of its parameters."""
        with suppress(PageInterrupted):
            return bool(list_row_templates(step)) and (await self._inspect_rows(step)).verdict != "row_without_element"
        return False

    async def _inspect_rows(self, step: Step) -> Presence:
        assert step.target
        values = {name: collapse_whitespace(value) for name, value in self.checker.checked_values.items()}
        target = map_target_strings(step.target, lambda text: templates.bind_values(text, values))
        inspection = await list_queries.inspect_rows(
            self.action_executor.browser, locator.build_query(target), in_child_frames=bool(target.frame)
        )
        if inspection["has_row"]:
            return Presence("row_without_element")
        for part in inspection["lists"]:
            pager, count = part["pager"], part["rendered_count"]
            if part["is_busy"]:
                return Presence("unknown", "the list is still loading")
            if part["is_partial"]:
                return Presence("unknown", "the list has rows that are not rendered")
            if sign := extent.describe_later_page(pager, [count]):
                return Presence("unknown", f"the list continues: {sign}")
            if extent.has_earlier_page(pager, count):
                return Presence("unknown", "the list begins on an earlier page")
        return Presence("absent")

    async def has_element(self, step: Step) -> bool:
        if step.action == "dialog":
            return not (await self.checker.check_step(step, CheckOverrides())).is_absent
        for target in step.targets:
            if (await self.checker.find_matches(step, target))[0]:
                return True
        return False


def _describe_unready_page(page: Page) -> str:
    if page.credential_prompt:
        return "the site asks for sign-in"
    lines = (line for line in page.text.split("\n") if len(line) < 120 and " | " not in line)
    notice = next(
        (line for line in lines if lexicon.FAILURE_PHRASES.search(line) or LOADING_TEXT.fullmatch(line)), None
    )
    return f"the page says {quote(notice, 120)}" if notice else ""
