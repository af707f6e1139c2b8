"""The checks before a step: page, element and screenshot. They run cheapest first, and stop at the first failure."""

import asyncio
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from surefoot.actions import candidate_ranking, locator
from surefoot.actions.executor import ActionExecutor
from surefoot.actions.writes.request_fields import Provenance
from surefoot.browser import queries
from surefoot.browser.errors import DialogOpen
from surefoot.browser.probe_protocol import SearchQuery
from surefoot.browser.probe_types import ElementMatch
from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.observations import PageContext
from surefoot.core.records import Page, Target
from surefoot.core.text import collapse_whitespace, quote
from surefoot.routines.events import Candidate, Check, PauseReason
from surefoot.routines.matching import element_screenshot, image_diff, page_match, row_selection, text_match
from surefoot.routines.matching.image_diff import Screenshot
from surefoot.routines.matching.readiness import ReadinessWaiter
from surefoot.routines.schema import commit_rules, text_patterns, url_patterns
from surefoot.routines.schema.routine import Step, map_target_strings
from surefoot.routines.storage.routine_store import RoutineStore

CHECK_RETRY_TIMEOUT = 15.0
"""The seconds for which a failing check is retried while the page is loading."""
_SCREENSHOT_RETRY_TIMEOUT = 2.0
_SLOW_START_THRESHOLD = 0.5
"""An element that appears later than this many seconds indicates an application that is still starting."""


@dataclass
class CheckOverrides:
    """The caller's answers to the failed checks of one step."""

    ref: str = ""
    """The element that the caller selected."""
    discriminator: str = ""
    """The property that distinguishes that element from its duplicates."""
    is_among_duplicates: bool = False
    is_page_accepted: bool = False
    accepted_screenshot: Screenshot | None = None
    """The changed screenshot that the caller accepted."""
    is_context_accepted: bool = False
    """Whether the caller accepted a page whose data or list state differs from the baseline."""
    waits_for_transitions: bool = False
    """Whether the element has just been clicked, so that its hover or focus style may still be changing."""


@dataclass
class CheckResult:
    page: Page = field(default_factory=Page)
    checks: list[Check] = field(default_factory=list)
    failure_reason: PauseReason | None = None
    detail: str = ""
    element: ElementMatch | None = None
    drop_element: ElementMatch | None = None
    matches: list[ElementMatch] = field(default_factory=list)
    screenshot: Screenshot | None = None
    question: str | None = None
    context: PageContext = field(default_factory=PageContext)
    provenance: Provenance | None = None
    is_absent: bool = False
    """Whether the step's element or dialog does not exist."""

    def get_check_result(self, name: str) -> str | None:
        return next((check.result for check in self.checks if check.name == name), None)

    def mark_failed(self, reason: PauseReason, detail: str = "") -> CheckResult:
        self.failure_reason, self.detail = reason, detail
        return self


class StepChecker:
    def __init__(
        self,
        executor: ActionExecutor,
        store: RoutineStore,
        routine: str,
        values: Mapping[str, str],
        recorded_texts: Mapping[str, str],
    ) -> None:
        """`recorded_texts` has, by step id, the text of the page on which a draft's step was recorded."""
        self.compares_screenshots = True
        self.is_restyled = False
        """Whether the caller has accepted a changed screenshot, so that later ones may differ too."""
        self.ignored_parameters: set[str] = set()
        """The parameters that a selected element contradicted, and that page checks no longer compare."""
        self._accepted_page_keys: list[object] = []
        self._last_matching_screenshot: Screenshot | None = None
        self._readiness = ReadinessWaiter(executor, values)
        self._executor = executor
        self._store = store
        self._routine_name = routine
        self._values = values
        self._recorded_texts = recorded_texts

    @property
    def checked_values(self) -> Mapping[str, str]:
        return {name: value for name, value in self._values.items() if name not in self.ignored_parameters}

    def bind_target(self, step: Step, target: Target) -> Target:
        return _bind_target(step, target, self._values)

    def accept_page(self, step: Step, page: Page) -> None:
        """Accept `page` for every step that was recorded on the same page as `step`."""
        self._accepted_page_keys.append(_build_page_key(step, page))

    def load_recorded_screenshots(self, step: Step) -> list[bytes]:
        return self._store.load_screenshots(self._routine_name, step)

    async def check_step(self, step: Step, overrides: CheckOverrides) -> CheckResult:
        """Run the checks of `step`, and retry them while the page is loading.

        A record that the page has not rendered is searched for by scrolling.
        """
        result = await self._check_while_loading(step, overrides)
        if result.failure_reason == "element" and result.is_absent and await self._scroll_to_target(step):
            return await self._check_while_loading(step, overrides)
        return result

    async def _scroll_to_target(self, step: Step) -> bool:
        target = step.target
        if not target or step.list_end or not (target.row or templates.list_variable_names(target.name)):
            return False
        bound_target = self.bind_target(step, target)
        column = templates.build_regex(bound_target.attrs.get("column", "")) if target.discriminator == "column" else ""
        async with self._executor.action_lock:
            return await queries.scroll_to_match(
                self._executor.browser, locator.build_query(bound_target), column, in_child_frames=bool(target.frame)
            )

    async def _check_while_loading(self, step: Step, overrides: CheckOverrides) -> CheckResult:
        """If the element appears after _SLOW_START_THRESHOLD, the application is still starting, so this waits for it
        and checks again before any input.
        """
        start_time = time.monotonic()
        is_last_attempt = appeared_late = False
        await self._readiness.wait_for_data(step)
        while True:
            async with self._executor.action_lock:
                result = await self._run_checks(step, overrides)
            if not result.failure_reason and await self._readiness.wait_for_unexpected_work(
                step, result.page, result.element, start_time
            ):
                continue
            if appeared_late and not result.failure_reason:
                appeared_late = False
                await self._readiness.wait_for_startup(time.monotonic() - start_time)
                continue
            timeout = (
                _SCREENSHOT_RETRY_TIMEOUT if result.failure_reason in ("picture", "signed_out") else CHECK_RETRY_TIMEOUT
            )
            if not result.failure_reason or is_last_attempt or time.monotonic() > start_time + timeout:
                return result
            is_last_attempt = not await self.is_loading(self.build_first_query(step) if result.is_absent else None)
            appeared_late = (
                result.failure_reason in ("page", "element") and time.monotonic() > start_time + _SLOW_START_THRESHOLD
            )

    async def wait_for_loads(self) -> bool:
        return await self._readiness.wait_for_loads()

    def list_unusual_requests(self, page: Page) -> list[str]:
        return self._readiness.list_unusual_requests(page)

    async def is_loading(self, until: SearchQuery | None = None) -> bool:
        try:
            return await queries.poll_loading(self._executor.browser, until)
        except DialogOpen:
            return False

    async def list_candidates(self, step: Step, result: CheckResult) -> list[Candidate]:
        """Return the elements to offer the caller. Ambiguous exact matches come first."""
        target = step.drop_target if result.element and step.drop_target else step.target
        if not target or self._get_dialog_message() is not None:
            return []
        labels = [
            feature.removeprefix("label ")
            for page in step.pages
            for feature in page.features
            if feature.startswith("label ")
        ]
        ranked = await candidate_ranking.rank_candidates(self._executor.browser, self.bind_target(step, target), labels)
        refs = {match.ref for match in result.matches}
        elements = [element for element in ranked if element.ref in refs] + result.matches + ranked
        best = list({element.ref: element for element in elements}.values())[: candidate_ranking.MAX_CANDIDATE_COUNT]
        return [Candidate(ref=element.ref, target=element.target) for element in best]

    def build_first_query(self, step: Step) -> SearchQuery | None:
        """Return the first query that `check_step` will send to the main frame, for prefetching."""
        if not step.target or step.target.frame or step.record_list:
            return None
        return self._build_query(step, step.target, self.bind_target(step, step.target))

    def _build_query(self, step: Step, target: Target, bound_target: Target) -> SearchQuery:
        needs_screenshot = bool(self.compares_screenshots and step.target and _requires_screenshot(step, step.target))
        query = locator.build_query(
            bound_target,
            needs_screenshot=needs_screenshot,
            end=None if templates.list_variable_names(target.name) else step.list_end,
        )
        return query | {"row": [], "row_hint": "", "in_marked_record": True} if step.record_list else query

    async def find_matches(self, step: Step, target: Target) -> tuple[list[ElementMatch], Page]:
        bound_target = self.bind_target(step, target)
        bound_target.attrs.pop("href", None)
        elements, page = await locator.find_matches(
            self._executor.browser, bound_target, self._build_query(step, target, bound_target)
        )
        path = target.attrs.get("href", "").partition("?")[0]
        path = row_selection.generalize_link_url(target, path) if step.list_end else path
        elements = self._filter_by_link_url(elements, path) or self._filter_by_link_url(
            elements, url_patterns.generalize_tokens(path)
        )
        if step.action == "read":
            elements = [
                element
                for element in elements
                if text_match.is_recorded_text(bound_target, element.target, is_picked=bool(step.list_end))
            ]
        if step.list_end:
            elements = row_selection.select_end_row(target, step.list_end, elements, page, self.checked_values)
        return elements, page

    def _filter_by_link_url(self, elements: list[ElementMatch], pattern: str) -> list[ElementMatch]:
        return [element for element in elements if self._matches_link_url(pattern, element.target) is not False]

    async def _run_checks(self, step: Step, overrides: CheckOverrides) -> CheckResult:
        await self._executor.browser.get_current_tab()
        question, result = self._get_dialog_message(), CheckResult()
        if step.action == "dialog":
            return self._check_dialog(step, overrides, question)
        if question is not None and step.action not in ("navigate", "tab"):
            return result.mark_failed("blocked", f"a dialog is open: {quote(question)}")
        if not step.pages and not step.targets:
            return result
        await self._find_elements(step, overrides, result)
        self._check_page(step, result)
        if not result.failure_reason and step.targets:
            await self._check_element(step, overrides, result)
        if not result.failure_reason and result.element and self._needs_screenshot(step, result.element.target):
            await self._check_screenshot(step, overrides, result, result.element)
        return result

    def _get_dialog_message(self) -> str | None:
        tab = self._executor.browser.current_tab
        return tab.dialog.message if tab and tab.dialog else None

    def _check_dialog(self, step: Step, overrides: CheckOverrides, question: str | None) -> CheckResult:
        tab = self._executor.browser.current_tab
        result = CheckResult(Page(url=tab.url if tab else ""), question=question, is_absent=question is None)
        if question is None:
            return result.mark_failed("page", "no dialog is open")
        if (
            not overrides.is_page_accepted
            and step.dialog_message is not None
            and not text_patterns.matches_text(step.dialog_message, question, self.checked_values)
        ):
            return result.mark_failed("page", f"the dialog now asks {quote(question)}")
        return result

    async def _find_elements(self, step: Step, overrides: CheckOverrides, result: CheckResult) -> None:
        """Set the page and the matching elements of `result`, which one round trip returns together."""
        browser = self._executor.browser
        if overrides.ref or not step.targets:
            result.page = await queries.read_page(browser)
            [selected_target] = await queries.describe_elements(browser, [overrides.ref]) if overrides.ref else [None]
            result.matches = [ElementMatch(overrides.ref, selected_target)] if selected_target else []
        for target in [] if overrides.ref else step.targets:
            elements, result.page = await self.find_matches(step, target)
            if len(elements) == 1 or not result.matches:
                result.matches = elements
            if len(elements) == 1 or (elements and step.action != "read"):
                break
        result.page = self._executor.vault.redact_record(result.page)
        result.is_absent = bool(step.targets) and not result.matches

    def _check_page(self, step: Step, result: CheckResult) -> None:
        if not step.pages or (step.record_list and result.matches):  # the record was found on this page of its list
            return
        patterns = step.pages
        if len(result.matches) == 1 and result.page.headings == [result.matches[0].target.dialog]:
            # Only the element's dialog has a heading, so a fixed one in the recording was that of a transient panel.
            patterns = [page if "{{" in page.heading else page.model_copy(update={"heading": ""}) for page in patterns]
        differences = [
            page_match.find_page_difference(pattern, result.page, self.checked_values) for pattern in patterns
        ]
        has_no_own_write = not step.writes or commit_rules.sends_only_autosaves(step)
        fills_own_field = (
            step.action == "fill" and has_no_own_write and len(result.matches) == 1 and step.target and step.target.name
        )
        if fills_own_field and not result.page.credential_prompt:  # the panels around a field do not identify its page
            differences = [None if difference == "features" else difference for difference in differences]
        if None in differences or _build_page_key(step, result.page) in self._accepted_page_keys:
            result.checks.append(Check(name="page", result="ok" if None in differences else "accepted"))
            return
        result.checks.append(Check(name="page", result="differs", differing_part=differences[0] or ""))
        result.mark_failed(
            "signed_out" if result.page.credential_prompt and not step.pages[0].credential_prompt else "page"
        )

    async def _check_element(self, step: Step, overrides: CheckOverrides, result: CheckResult) -> None:
        if len(result.matches) == 1:
            if not overrides.ref and (question := self._find_changed_question(step, result.matches[0].target)):
                result.checks.append(Check(name="element", result="none"))
                result.mark_failed("element", f"its dialog now asks {quote(question)}")
                return
            [result.element] = result.matches
            if step.drop_target:
                result.matches, _ = await self.find_matches(step.copy_with(pick=None), step.drop_target)
                result.drop_element = result.matches[0] if result.matches else None
        if len(result.matches) == 1:
            result.checks.append(Check(name="element", result="chosen" if overrides.ref else "ok"))
        else:
            result.checks.append(Check(name="element", result="several" if result.matches else "none"))
            result.mark_failed("element", "of the place to drop on" if result.element else "")

    def _find_changed_question(self, step: Step, observed: Target) -> str:
        """Return the dialog's text if it no longer contains a parameter that it did when recorded, or else "".

        Numeric values are not compared, because the site may reformat them.
        """
        question = observed.attrs.get("question", "")
        names = templates.list_variable_names(step.target.attrs.get("question", "")) if step.target else []
        text_values = [value for name in names if any(map(str.isalpha, value := self.checked_values.get(name, "")))]
        patterns = (rf"(?<![a-z0-9]){re.escape(collapse_whitespace(value))}(?![a-z0-9])" for value in text_values)
        return "" if all(re.search(pattern, question, re.I) for pattern in patterns) else question

    def _needs_screenshot(self, step: Step, observed: Target) -> bool:
        if not step.target or not all(observed.box[2:]):
            return False
        has_new_url = (
            observed.role == "link" and self._matches_link_url(step.target.attrs.get("href", ""), observed) is False
        )
        return _requires_screenshot(step, observed, has_new_url=has_new_url)

    def _matches_link_url(self, pattern: str, observed: Target) -> bool | None:
        """Return whether the link's URL matches `pattern`, or None if either is missing."""
        href = observed.attrs.get("href")
        return url_patterns.matches_url(pattern, href, self.checked_values) if pattern and href else None

    async def _check_screenshot(
        self, step: Step, overrides: CheckOverrides, result: CheckResult, element: ElementMatch
    ) -> None:
        if not self.compares_screenshots:
            result.checks.append(Check(name="picture", result="off"))
            return
        recorded = [
            screenshot for screenshot in map(Screenshot.from_png, self.load_recorded_screenshots(step)) if screenshot
        ]
        has_parameter_name = bool(step.target and templates.list_variable_names(step.target.name))
        is_record = has_parameter_name and element.target.role != "button"
        is_in_row = bool(element.target.row or is_record)
        must_be_stable = self.is_restyled or not recorded or overrides.waits_for_transitions
        try:
            values = self._values.values()
            result.screenshot = await element_screenshot.capture_element(
                self._executor,
                element,
                result.page,
                values,
                in_row=is_in_row,
                among_others=has_parameter_name,
                still=must_be_stable,
                earlier=self._last_matching_screenshot,
                recorded_text="" if recorded else self._recorded_texts.get(step.id, ""),
            )
        except SurefootError:
            result.checks[-1:], result.matches, result.element = [Check(name="element", result="none")], [], None
            result.mark_failed("element")
            return
        check = Check(name="picture", result="ok")
        if overrides.ref or not recorded:
            check.result = "chosen" if overrides.ref else "new"
        elif identical := next(
            (screenshot for screenshot in recorded if screenshot.image == result.screenshot.image), None
        ):
            result.screenshot.png = identical.png  # avoids encoding the PNG again
        elif not await _matches_any_screenshot(result.screenshot, recorded):
            is_accepted = overrides.accepted_screenshot and await _matches_any_screenshot(
                result.screenshot, [overrides.accepted_screenshot]
            )
            check.result = "accepted" if is_accepted else "renewed" if self.is_restyled else "differs"
            result.screenshot.varying_blocks = recorded[0].varying_blocks
            if check.result != "renewed":  # takes effect only once the caller accepts this screenshot
                result.screenshot.varying_blocks |= image_diff.find_changed_blocks(recorded[0], result.screenshot)
        result.checks.append(check)
        self._last_matching_screenshot = result.screenshot if check.result == "ok" else None
        if check.result == "differs":
            result.mark_failed("picture")
            await element_screenshot.restore_pointer(self._executor, recorded[0], result.screenshot)


def _requires_screenshot(step: Step, target: Target, *, has_new_url: bool = False) -> bool:
    """Return whether the step needs a screenshot check. `has_new_url` means that a link's URL has changed."""
    if step.action == "read" or not step.target:
        return False
    return commit_rules.is_commit(step) or (
        step.target.discriminator != "column" and (has_new_url or element_screenshot.needs_screenshot(target))
    )


def _build_page_key(step: Step, page: Page) -> object:
    """Return the key under which an accepted page is remembered."""
    return (
        [(pattern.url, pattern.heading) for pattern in step.pages[:1]],
        url_patterns.split_url(page.url)[:2],
        page.headings[:1],
    )


async def _matches_any_screenshot(actual: Screenshot, recorded: list[Screenshot]) -> bool:
    return await asyncio.to_thread(
        lambda: any(image_diff.is_same_screenshot(screenshot, actual) for screenshot in recorded)
    )


def _bind_target(step: Step, target: Target, values: Mapping[str, str]) -> Target:
    """Return `target` with `values` bound, as the element to search for."""
    if step.list_end:
        target = row_selection.generalize_row_target(target)
    normalized_values = {name: collapse_whitespace(value) for name, value in values.items()}
    return map_target_strings(target, lambda text: templates.bind_values(text, normalized_values))
