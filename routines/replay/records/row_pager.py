"""Turns a list's pages to the row that a step's parameters name, if the current page lacks it."""

from dataclasses import dataclass

from surefoot.actions import locator
from surefoot.actions.executor import ActionExecutor
from surefoot.browser import list_queries, queries
from surefoot.browser.probe_types import ElementMatch
from surefoot.core import templates
from surefoot.core.records import Target
from surefoot.routines.extraction import extent
from surefoot.routines.extraction.page_turner import PageTurner
from surefoot.routines.matching.step_checks import CheckOverrides, StepChecker
from surefoot.routines.schema.routine import Step, list_row_templates

MAX_PAGE_COUNT = 200


@dataclass(kw_only=True)
class RowPager:
    action_executor: ActionExecutor
    checker: StepChecker
    run_id: str

    async def turn_to_row(self, step: Step) -> bool:
        """Return whether a later page has the element of `step`. Paging may send no write."""
        if not (step.target and list_row_templates(step)) or step.is_optional or step.list_end or step.record_list:
            return False
        browser = self.action_executor.browser
        turner = PageTurner(self.action_executor, self.run_id, allowed_writes=())
        first_page = page = await queries.read_page(browser)
        for page_number in range(1, MAX_PAGE_COUNT):
            if not (control := await self._find_next_control(step, step.target, page_number)):
                break
            _, problem = await turner.press_control(control.ref, control.target)
            previous_text, page = page.text, await queries.read_page(browser)
            if problem or page.headings[:1] != first_page.headings[:1] or page.text == previous_text:
                break
            self.checker.accept_page(step, page)
            if not (await self.checker.check_step(step, CheckOverrides())).is_absent:
                return True
        return False

    async def _find_next_control(self, step: Step, target: Target, page_number: int) -> ElementMatch | None:
        """Return None if the row is on this page, or unless exactly one list continues."""
        browser = self.action_executor.browser
        query = locator.build_query(self.checker.bind_target(step, target))
        inspection = await list_queries.inspect_rows(browser, query, in_child_frames=bool(target.frame))
        labels = {
            control["label"]
            for part in inspection["lists"]
            if (control := extent.find_next_control(part["pager"], page_number))
        }
        for role in ("link", "button", "clickable") if len(labels) == 1 and not inspection["has_row"] else ():
            control_target = Target(role=role, name=templates.escape(min(labels)))
            matches, _ = await queries.search_elements(
                browser, locator.build_query(control_target), in_child_frames=bool(target.frame)
            )
            if matches := [match for match in matches if not match.target.attrs.get("column")]:
                return matches[0]
        return None
