"""Runs a DevTools Recorder flow once, to learn what a recording would: pages, targets, effects and writes.

The flow runs on the replay's interpreter and commit protocol. Nothing is recorded for its steps yet, so they have
selectors instead of checks, and none may send a write without the user's approval.
"""

import re
import time
from collections.abc import Sequence
from typing import Unpack

from surefoot.actions import candidate_ranking, locator
from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import Action, ActionResult
from surefoot.actions.writes.action_context import WritePolicy
from surefoot.browser import queries
from surefoot.browser.probe_types import ElementMatch
from surefoot.browser.tab import Tab
from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.records import JournalEntry, Target, Write
from surefoot.core.storage.commit_log import CommitLog
from surefoot.core.text import quote
from surefoot.core.urls import get_origin
from surefoot.routines.events import Answer, AnswerKind, Approval, Ask, Candidate, FieldValue, PauseReason
from surefoot.routines.matching.step_checks import CHECK_RETRY_TIMEOUT
from surefoot.routines.recording.action_history import ActionHistory
from surefoot.routines.recording.devtools_flow import MAIN_TARGET, Flow, FlowAction
from surefoot.routines.replay.commits.approval import ApprovalGrant
from surefoot.routines.replay.commits.protocol import (
    CommitProtocol,
    RunCommits,
    classify_unrecorded_commit,
    summarize_commit,
)
from surefoot.routines.replay.interpreter import Cursor, Interpreter
from surefoot.routines.replay.prompter import PauseFields, build_pause
from surefoot.routines.replay.state import Advance, Committed, Retry, RunState, Stop, Transition
from surefoot.routines.schema import bindings, commit_rules
from surefoot.routines.schema.nodes import Node, build_program
from surefoot.routines.schema.routine import Step

_COMMIT_LOG_NAME = "flow:import"
"""The routine name under which imports log their commits. No routine can have it."""
_RESPONSE_TIMEOUT = 30
_ALLOW_NOTHING = WritePolicy(lambda _: False, allows_socket_messages=False)
_ALLOW_SOCKETS = WritePolicy(lambda _: False)
_ALLOW_ALL = WritePolicy(lambda _: True, is_commit=True)


class ImportAborted(Exception):
    """The import failed because a pause was answered with `abort`."""


class FlowImporter:
    """Implements `interpreter.NodeExecutor`, with one node for each step of the flow."""

    def __init__(self, action_executor: ActionExecutor, flow: Flow, ask: Ask) -> None:
        self.entries: list[JournalEntry] = []
        """The actions that had an effect."""
        self._action_executor, self._browser = action_executor, action_executor.browser
        self._flow, self._ask = flow, ask
        self._history = ActionHistory(action_executor)  # takes each action's screenshot
        steps = [Step(id=f"flow{number}", action=move.kind) for number, move in enumerate(flow.actions, 1)]
        self._interpreter = Interpreter(build_program(steps), {})
        self._cursor = Cursor(self._interpreter, lambda: steps)
        # A flow is identified by its site and title, so that a corrected file still finds its in-doubt commits.
        flow_hash = bindings.compute_parameter_hash({"site": flow.site, "title": flow.title})
        commit_log = CommitLog(action_executor.journal, _COMMIT_LOG_NAME, flow_hash, action_executor.stream_id)
        self._commits = CommitProtocol(RunCommits(commit_log), dict)
        self._filled_values: list[FieldValue] = []
        self._focused_element: ElementMatch | None = None
        self._tab_names: dict[str, str] = {}
        """The name of the tab that each Recorder target resolved to."""

    async def import_flow(self) -> list[JournalEntry]:
        if await self._interpreter.run_program(self) != "done":
            raise ImportAborted
        self._commits.settle_commits()
        return self.entries

    async def start_run(self) -> Transition | None:
        if stop := await self._reconcile_earlier_imports():
            return stop
        if self._flow.viewport:
            await self._browser.resize_viewport(self._flow.viewport)
        self._tab_names[MAIN_TARGET] = (await self._browser.get_current_tab()).name
        return None

    async def open_url(self, url: str) -> None:
        await self._action_executor.execute_action(
            Action("navigate", value=templates.escape(url)), write_policy=_ALLOW_SOCKETS
        )

    async def execute_node(self, node: Node, state: RunState) -> Transition:
        commit_count = len(self._commits.committed_step_ids)
        transition = await self._execute_move(self._flow.actions[self._cursor.step_index])
        dialog_count = 0
        while isinstance(transition, Advance) and (tab := self._browser.current_tab) and tab.dialog:
            dialog_count += 1
            transition = await self._accept_dialog(f"{node.id}dialog{dialog_count}", tab.dialog.message)
        has_committed = len(self._commits.committed_step_ids) > commit_count
        return Committed(None, transition) if has_committed else transition

    async def finish_run(self) -> Transition:
        return Stop("done")

    async def _reconcile_earlier_imports(self) -> Stop | None:
        """An import cannot continue after another's commit, because it learns a step only by performing it."""
        while commits := self._commits.list_in_doubt_commits():
            latest = commits[-1]
            step_index = self._cursor.program.find_step_index(latest.details.step_id.partition("dialog")[0]) or 0
            step, earlier = self._cursor.steps[step_index], summarize_commit(latest)
            answer = await self._pause_import(
                "unconfirmed", step, ["happened", "not_happened"], step_index, earlier_commit=earlier
            )
            if isinstance(answer, Stop):
                return answer
            if answer.word == "not_happened":
                self._commits.discard_commit(latest)
                continue
            self._commits.adopt_commits(commits)
            self._commits.settle_commits()
            raise SurefootError(
                f"An earlier import sent step {step_index + 1} of the flow, so nothing was sent or imported now. "
                "To send that step once more, import the flow again."
            )
        return None

    async def _execute_move(self, move: FlowAction) -> Transition:
        browser, value, element = self._browser, move.value, None
        if move.selectors:
            match = await self._find_element(move)
            if not isinstance(match, tuple):
                return match
            element, option_label = match
            value = option_label or value
        elif isinstance(is_active := await self._activate_target(move.scope.target), Stop):
            return is_active
        elif not is_active and move.kind != "press":
            number, target = self._cursor.step_index + 1, quote(move.scope.target, 100)
            raise SurefootError(f"Step {number} of the flow has the target {target}, which is no open tab.")
        elif move.kind == "press" and (focused := self._focused_element):
            element = focused if (await queries.describe_elements(browser, [focused.ref]))[0] else None
        elif move.kind == "tab":
            value = f"close:{browser.tabs.index(await browser.get_current_tab())}"
        # A flow has its own steps for a picker, so a fill only types.
        action = Action(move.kind, element.ref if element else "", value and templates.escape(value), picker_kind="")
        step = self._build_step(action, element)
        result = await self._perform_with_approval(action, step, element)
        if isinstance(result, Stop):
            return result
        self._focused_element = element if move.kind in ("fill", "click") else None
        return await self._record_result(result, step)

    async def _perform_with_approval(
        self, action: Action, step: Step, element: ElementMatch | None
    ) -> ActionResult | Stop:
        """Ask first if `step` resembles a commit. Otherwise drop its writes, and repeat it if they are approved."""
        [previous_value] = await queries.read_values(self._browser, [action.ref]) if action.kind == "fill" else [None]
        is_in_form = element and element.target.form is not None
        dropped_writes: list[Write] = []
        if not (commit_rules.is_commit(step) or (commit_rules.is_submission(step) and is_in_form)):
            result = await self._perform_without_writes(action, step)
            if not (dropped_writes := [write for write in result.evidence.writes if write.state == "dropped"]):
                return result
        grant = await self._request_approval(step, self._filled_values, dropped_writes)
        if isinstance(grant, Stop):
            return grant
        if dropped_writes and previous_value is not None:  # a field that already holds the value would not send it
            await self._perform_without_writes(Action("fill", action.ref, templates.escape(previous_value)), step)
        return await self._perform_commit(action, grant)

    async def _perform_without_writes(self, action: Action, step: Step) -> ActionResult:
        return await self._perform_action(
            action, _ALLOW_NOTHING if commit_rules.is_submission(step) else _ALLOW_SOCKETS
        )

    async def _perform_commit(self, action: Action, grant: ApprovalGrant) -> ActionResult:
        intent = self._commits.record_intent(grant, self._filled_values, self._get_page_url())
        if not intent:
            raise SurefootError(
                f"Another import of the flow {quote(self._flow.title, 100)} has a commit in doubt, so step "
                f"{self._cursor.step_index + 1} was not sent. Wait for that import to end, then import the flow again."
            )
        result = await self._perform_action(action, _ALLOW_ALL)
        self._commits.record_outcome(intent, classify_unrecorded_commit(result), result.entry.page_after.url)
        return result

    async def _perform_action(self, action: Action, write_policy: WritePolicy) -> ActionResult:
        result = await self._action_executor.execute_action(action, write_policy=write_policy)
        return await self._action_executor.wait_for_writes(_RESPONSE_TIMEOUT) or result

    async def _record_result(self, result: ActionResult, step: Step) -> Advance | Retry | Stop:
        """A flow holds every click of the user, including those with no effect, which are omitted."""
        entry = result.entry
        if entry.verdict == "unconfirmed":
            number = self._cursor.step_index + 1
            raise SurefootError(f"Step {number} may have been sent: {entry.reason}. Check the site first.")
        if entry.verdict == "no_effect":
            return Advance()
        if not result.has_landed:
            reason: PauseReason = "blocked" if entry.verdict == "blocked" else "rejected"
            answer = await self._pause_import(reason, step, ["retry", "skip"], detail=entry.reason)
            if isinstance(answer, Stop):
                return answer
            return Advance() if answer.word == "skip" else Retry()
        self.entries.append(entry)
        if entry.writes:
            self._filled_values = []
        elif entry.action == "fill" and entry.target:
            self._filled_values.append(
                FieldValue(label=entry.target.name, text=templates.render_text(entry.value or ""))
            )
        return Advance()

    def _find_tab(self, target: str) -> Tab | None:
        """Return the tab of a Recorder target. The query of a popup's URL may differ from run to run."""
        tabs = self._browser.tabs
        if target == MAIN_TARGET:
            return next((tab for tab in tabs if tab.name == self._tab_names[target]), None)
        popups = [tab for tab in tabs if tab.name != self._tab_names[MAIN_TARGET]]
        matches = (
            [tab for tab in popups if tab.url == target]
            or [tab for tab in popups if tab.name == self._tab_names.get(target)]
            or [tab for tab in popups if re.split("[?#]", tab.url)[0] == re.split("[?#]", target)[0]]
        )
        return matches[-1] if matches else None

    async def _activate_target(self, target: str) -> bool | Stop:
        """Switch to the tab of `target`, as a step of the routine. Return False if it has no tab."""
        if (tab := self._find_tab(target)) is None:
            return False
        self._tab_names[target] = tab.name
        if tab is not await self._browser.get_current_tab():
            action = Action("tab", value=f"switch:{self._browser.tabs.index(tab)}")
            step = self._build_step(action, None)
            transition = await self._record_result(await self._perform_without_writes(action, step), step)
            if isinstance(transition, Stop):
                return transition
            self._focused_element = None
        return True

    async def _find_element(self, move: FlowAction) -> tuple[ElementMatch, str | None] | Advance | Stop:
        """Return the element and the label of the option that `move` selects, or `Advance` to skip the step."""
        browser, scope = self._browser, move.scope
        deadline, is_last_try = time.monotonic() + CHECK_RETRY_TIMEOUT, False
        while not isinstance(is_tab := await self._activate_target(scope.target), Stop):
            frame_url = None if is_tab else scope.target  # a target that is no tab is a cross-site frame
            if match := await queries.find_by_selectors(
                browser, move.selectors, move.value, frame_url, scope.frame_path
            ):
                return match
            if not is_last_try:
                is_last_try = time.monotonic() > deadline or not await queries.poll_loading(browser)
                continue
            target = _infer_target(move)
            ranked = await candidate_ranking.rank_candidates(browser, target)
            candidates = [Candidate(ref=element.ref, target=element.target) for element in ranked]
            step = self._cursor.step.copy_with(targets=[target])
            answer = await self._pause_import("element", step, ["ref", "retry", "skip"], candidates=candidates)
            if isinstance(answer, Stop):
                return answer
            if answer.word == "skip":
                return Advance()
            if answer.ref and (chosen := (await queries.describe_elements(browser, [answer.ref]))[0]):
                return ElementMatch(answer.ref, chosen), None
            deadline, is_last_try = time.monotonic() + CHECK_RETRY_TIMEOUT, False
        return is_tab

    async def _accept_dialog(self, step_id: str, question: str) -> Advance | Stop:
        """The Recorder does not export how a dialog was answered."""
        step = Step(id=step_id, action="dialog", value="accept")
        grant = await self._request_approval(step, question=question)
        if isinstance(grant, Stop):
            return grant
        transition = await self._record_result(
            await self._perform_commit(Action("dialog", value="accept"), grant), step
        )
        return transition if isinstance(transition, Stop) else Advance()

    async def _request_approval(
        self,
        step: Step,
        values: Sequence[FieldValue] = (),
        dropped_writes: Sequence[Write] = (),
        question: str | None = None,
    ) -> ApprovalGrant | Stop:
        """The request names the page's own site, since a click may have left the flow's."""
        url = self._get_page_url()
        approval = Approval(
            site=get_origin(url) if url.startswith("http") else self._flow.site,
            target=step.target,
            dialog_message=question,
            values=list(values),
            dropped_writes=list(dropped_writes),
            is_unrecorded=True,
        )
        reason: PauseReason = "unexpected_write" if dropped_writes else "approval"
        answer = await self._pause_import(reason, step, ["approve"], approval=approval)
        return answer if isinstance(answer, Stop) else ApprovalGrant(step.id, approval)

    async def _pause_import(
        self,
        reason: PauseReason,
        step: Step,
        answers: Sequence[AnswerKind],
        step_index: int | None = None,
        **fields: Unpack[PauseFields],
    ) -> Answer | Stop:
        step_index = self._cursor.step_index if step_index is None else step_index
        answer = await self._ask(
            build_pause(reason, [*answers, "abort"], step, step_index, len(self._flow.actions), fields)
        )
        return answer if answer.word in answers else Stop("aborted")

    def _build_step(self, action: Action, element: ElementMatch | None) -> Step:
        """Return the step to show in a pause. It omits a password, which the vault cannot redact until it is typed."""
        is_secret = element and element.target.field_kind in ("password", "code") and action.kind == "fill"
        targets = [locator.build_template_target(element.target)] if element else []
        value = None if is_secret else action.value
        return Step(id=self._cursor.step.id, action=action.kind, targets=targets, value=value)

    def _get_page_url(self) -> str:
        return tab.url if (tab := self._browser.current_tab) else ""


def _infer_target(move: FlowAction) -> Target:
    """Return what the selectors of `move` say about its element."""
    matches = (re.fullmatch(r"(?:aria|text)/(.*?)(?:\[role=.*)?", chain[-1]) for chain in move.selectors if chain)
    name = next((match[1] for match in matches if match and match[1]), " ".join(move.selectors[0]))
    return Target(role="textbox" if move.kind == "fill" else "button", name=templates.escape(name))
