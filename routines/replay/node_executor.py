"""Executes the nodes of a recorded routine. For an action step: check, approve if required, and perform."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from surefoot.routines.matching.step_checks import CheckResult
from surefoot.routines.replay import step_repair
from surefoot.routines.replay.approval_policy import ApprovalPolicy
from surefoot.routines.replay.attempt import QueuedAttempts, StepAttempt
from surefoot.routines.replay.attempt_runner import AttemptRunner
from surefoot.routines.replay.blocks.branch_executor import BranchExecutor
from surefoot.routines.replay.blocks.call_executor import CallExecutor
from surefoot.routines.replay.blocks.extract_executor import ExtractExecutor
from surefoot.routines.replay.blocks.loop_executor import LoopExecutor
from surefoot.routines.replay.check_resolution import CheckResolver
from surefoot.routines.replay.commits.approval import ApprovalGrant
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.sign_in import SignInHandler
from surefoot.routines.replay.state import Advance, Enter, RunState, Stop, Transition
from surefoot.routines.replay.step_executor import StepExecutor
from surefoot.routines.replay.unexpected_writes import UnexpectedWriteHandler
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.nodes import (
    ActionStep,
    ForEachBlock,
    IfBlock,
    IterationEnd,
    IterationStart,
    Node,
    SignInBlock,
)


@dataclass(kw_only=True)
class ReplayExecutor:
    """Implements `interpreter.NodeExecutor`."""

    cursor: Cursor
    confirm_start: Callable[[], Awaitable[Transition | None]]
    sign_in: SignInHandler
    check_resolver: CheckResolver
    approval_policy: ApprovalPolicy
    attempt_runner: AttemptRunner
    step_executor: StepExecutor
    unexpected_writes: UnexpectedWriteHandler
    queued_attempts: QueuedAttempts
    loops: LoopExecutor
    branches: BranchExecutor
    calls: CallExecutor
    extractions: ExtractExecutor
    stop_index: int | None = None
    """The step before which to end, where only a routine's sign-in steps are run."""

    async def start_run(self) -> Transition | None:
        return await self.confirm_start()

    async def open_url(self, url: str) -> None:
        await self.step_executor.open_url(url)

    async def execute_node(self, node: Node, state: RunState) -> Transition:
        if self.stop_index is not None and self.cursor.step_index >= self.stop_index:
            return Stop("done")
        return self.loops.confine_to_record(await self._dispatch_node(node, state))

    async def finish_run(self) -> Transition:
        return await self.unexpected_writes.handle_final_writes() or Stop("done")

    async def _dispatch_node(self, node: Node, state: RunState) -> Transition:
        match node:
            case SignInBlock():
                return Enter()
            case IfBlock():
                return await self.branches.execute_if(node)
            case ForEachBlock():
                return Advance() if state.is_revisiting else await self.loops.execute_loop(node)
            case IterationStart():
                return await self.loops.start_iteration()
            case IterationEnd():
                return await self.loops.end_iteration()
            case ActionStep():
                return await self._execute_action_step(node, state)

    async def _execute_action_step(self, node: ActionStep, state: RunState) -> Transition:
        step = self.cursor.step
        if transition := await self.sign_in.check_step(step, is_recovering=state.is_recovering_sign_in):
            return transition
        if step.turns_page or (
            state.is_revisiting and (step.action in ("read", "extract") or step.effect.has_download)
        ):
            return Advance()
        if state.is_revisiting and step.action == "navigate" and "://" in (step.value or ""):
            await self.step_executor.load_page(step.value or "")
            return Advance(checkpoint="before")
        if self.loops.is_redundant_navigation():
            return Advance()
        if step.call:
            return await self.calls.execute_call(step.call, node)
        if step.extraction:
            return await self.extractions.execute_step()
        attempt = self.queued_attempts.pop(step.id, None) or StepAttempt(
            step, step_repair.approve_proposed_writes(step)
        )
        while not (transition := await self._check_and_perform(attempt)):
            pass
        return transition

    async def _check_and_perform(self, attempt: StepAttempt) -> Transition | None:
        """Return None to repeat, so that the checks always run again after a pause."""
        if transition := await self.unexpected_writes.handle_late_writes():
            return transition
        check = await self.check_resolver.resolve_checks(attempt)
        if not isinstance(check, CheckResult):
            return check
        if not (attempt.step.needs_approval or commit_rules.is_commit(attempt.step)):
            return await self.attempt_runner.run_attempt(attempt, check, None)
        decision = await self.approval_policy.authorize_step(attempt, check)
        if not isinstance(decision, ApprovalGrant):
            return decision
        return await self.attempt_runner.run_attempt(attempt, check, decision)
