"""One execution of one routine within a run: the routine that was started, or one that it calls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from surefoot.actions.executor import ActionExecutor
from surefoot.core.errors import SurefootError
from surefoot.core.records import JournalEntry
from surefoot.core.storage.commit_log import CommitLog
from surefoot.routines.events import Acted, Ask, CallSummary, Event, Result, RunEnding, Skipped
from surefoot.routines.extraction.reader import ListReader
from surefoot.routines.matching.step_checks import StepChecker
from surefoot.routines.matching.viewport import is_similar_viewport
from surefoot.routines.replay.approval_policy import ApprovalPolicy, DryRunApproval, InteractiveApproval
from surefoot.routines.replay.attempt import QueuedAttempts
from surefoot.routines.replay.attempt_runner import AttemptRunner
from surefoot.routines.replay.blocks.branch_executor import BranchExecutor
from surefoot.routines.replay.blocks.call_executor import CallExecutor, CallRequest, CallResult
from surefoot.routines.replay.blocks.extract_executor import ExtractExecutor
from surefoot.routines.replay.blocks.loop_executor import LoopExecutor
from surefoot.routines.replay.blocks.loop_planner import LoopPlanner
from surefoot.routines.replay.blocks.loop_positions import describe_loops
from surefoot.routines.replay.check_resolution import CheckResolver
from surefoot.routines.replay.commits.approval import ApprovalScope
from surefoot.routines.replay.commits.form_values import FormValues
from surefoot.routines.replay.commits.position import CommitPosition
from surefoot.routines.replay.commits.protocol import CommitProtocol, RunCommits
from surefoot.routines.replay.context_check import ContextChecker
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.evidence import EvidenceRecorder
from surefoot.routines.replay.interpreter import Cursor, Interpreter
from surefoot.routines.replay.manual_actions import ManualActionTracker
from surefoot.routines.replay.node_executor import ReplayExecutor
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.postconditions import Postconditions
from surefoot.routines.replay.prompter import Prompter
from surefoot.routines.replay.reconciliation import Reconciler
from surefoot.routines.replay.records.condition_check import ConditionChecker
from surefoot.routines.replay.records.lists import ListOutputs, ListStore
from surefoot.routines.replay.records.presence import PresenceChecker
from surefoot.routines.replay.records.record_finder import RecordFinder
from surefoot.routines.replay.records.row_pager import RowPager
from surefoot.routines.replay.recovery import StepRecovery
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.replay.run_policy import ReplayPolicy
from surefoot.routines.replay.sign_in import SignInHandler
from surefoot.routines.replay.sign_in_attempts import SignInAttempts
from surefoot.routines.replay.site_sign_in import SignInCall, SiteSignIn
from surefoot.routines.replay.state import Committed, EndIteration, SkipThrough, StartIteration, Transition
from surefoot.routines.replay.step_completion import StepCompletion
from surefoot.routines.replay.step_executor import StepExecutor
from surefoot.routines.replay.step_repair import StepRepairs
from surefoot.routines.replay.unexpected_writes import DroppedWriteRecovery, UnexpectedWriteHandler
from surefoot.routines.replay.write_policy import RunWritePolicy
from surefoot.routines.schema import bindings, calls
from surefoot.routines.schema.nodes import END, build_program
from surefoot.routines.schema.routine import Routine
from surefoot.routines.storage.baseline import BaselineStore
from surefoot.routines.storage.routine_store import RoutineStore

_MAX_REPORTED_WRITE_COUNT = 8


@dataclass(kw_only=True)
class RunContext:
    """What the activations of one run share."""

    action_executor: ActionExecutor
    store: RoutineStore
    ask: Ask
    policy: ReplayPolicy
    result: Result
    approval_scope: ApprovalScope
    commits: RunCommits
    list_outputs: ListOutputs
    callees: dict[str, Routine]
    """The versions that the run started with, and the repairs that it has made to them."""
    listeners: list[Callable[[Event], None]]
    is_batch_row: bool
    evidence: EvidenceRecorder
    sign_in_attempts: SignInAttempts
    activations: list[Activation] = field(default_factory=list)
    """The call stack."""
    has_needed_help: bool = False


class Activation:
    """Constructs the engine's collaborators for one routine, none of which refers back to it."""

    def __init__(
        self,
        context: RunContext,
        routine: Routine,
        parameters: Mapping[str, str],
        call: CallRequest | None = None,
        sign_in_call: SignInCall | None = None,
    ) -> None:
        """`call` is None for the routine that the run started. With `sign_in_call`, only sign-in steps run."""
        self._sign_in_call = sign_in_call
        actor, store, policy, redact = (
            context.action_executor,
            context.store,
            context.policy,
            context.action_executor.vault.redact,
        )
        self.id, self.routine = context.result.run, routine
        self.result = context.result if not call else Result(run=self.id, routine=routine.name, total_count=0)
        """Collects what is reported by step number. A callee's numbers would mean nothing in the run's result."""
        self._context, self._call, self._action_executor, self._policy = context, call, actor, policy
        self._interpreter = Interpreter(build_program(routine.steps, routine.blocks), parameters)
        variables = self.variables = self._interpreter.variables
        self.repairs = StepRepairs(store, routine, variables, saves_versions=not policy.is_test)
        self.cursor = Cursor(self._interpreter, lambda: self.repairs.routine.steps)
        self.events = EventSink(actor.journal, actor.vault, self.id, routine.name if call else "")
        self.checker = StepChecker(actor, store, routine.name, variables, policy.recorded_texts)
        self._postconditions = Postconditions(routine.steps)
        self._baseline = RunBaseline(BaselineStore(store, routine.name), variables, redact)
        self._write_policy = RunWritePolicy(lambda: self.cursor.steps, self._get_page_url, variables, self._baseline)
        self._form_values = FormValues(actor.browser, self.checker, variables, redact)
        self._approval_scope = context.approval_scope
        self.lists = ListStore(context.list_outputs)
        self._position = CommitPosition(
            cursor=self.cursor,
            loops=self._approval_scope.loops,
            get_commit_indexes=self._list_commit_indexes,
            save_lists=self.lists.save_lists,
            base_scope=call.scope if call else "",
            finishable_scope=call.finishable_scope if call else "",
        )
        callee_log = (
            CommitLog(
                store.journal,
                routine.name,
                bindings.compute_parameter_hash(parameters),
                self.id,
                context.commits.log.idempotency_key,
            )
            if call
            else None
        )
        self.commits = CommitProtocol(context.commits, lambda: self.cursor.outputs, self._position, callee_log)
        self._manual_actions = ManualActionTracker(
            cursor=self.cursor,
            commits=self.commits,
            postconditions=self._postconditions,
            get_page_url=self._get_page_url,
            detects_commits=not policy.is_test,
        )
        self._prompter = Prompter(
            ask=context.ask,
            cursor=self.cursor,
            events=self.events,
            approval_scope=self._approval_scope,
            redact=redact,
            get_batch_row=policy.get_batch_row,
            allows_by_hand=policy.allows_by_hand and not (policy.is_test or sign_in_call),
            is_test=policy.is_test,
            evidence=context.evidence,
            is_silent=lambda: bool(
                sign_in_call and sign_in_call.is_probe and not context.sign_in_attempts.has_found_form
            ),
            allows_skip=context.is_batch_row,
            describe_loops=lambda reason: describe_loops(
                self._approval_scope, reason, store.settings, is_test=policy.is_test
            ),
        )
        self._pauses = PauseHandler(
            cursor=self.cursor,
            prompter=self._prompter,
            events=self.events,
            commits=self.commits,
            manual_actions=self._manual_actions,
            save_manual_ending=self._save_manual_ending,
        )
        self._reconciler = Reconciler(
            cursor=self.cursor,
            commits=self.commits,
            pauses=self._pauses,
            approval_scope=self._approval_scope,
            sites=routine.sites,
            get_page_url=self._get_page_url,
            base_scope=self._position.base_scope,
            continues_earlier_runs=policy.continues_earlier_runs,
            restore_lists=self.lists.restore_lists,
        )
        self._node_executor = self._build_node_executor()

        self._write_policy.on_user_input = self._manual_actions.on_user_input
        self._write_policy.on_user_write = self._manual_actions.on_user_write
        self._interpreter.listeners.append(self._on_transition)
        self.events.listeners += [self._on_event, *context.listeners]

    @property
    def is_test(self) -> bool:
        return self._policy.is_test

    @property
    def reader(self) -> ListReader | None:
        """The reader of the extraction in progress."""
        return self._node_executor.extractions.reader

    async def execute_routine(self) -> RunEnding:
        with self._control_browser():
            return await self._interpreter.run_program(self._node_executor)

    def close(self) -> None:
        """Save what this execution has learned, and add it to the run's result."""
        result, run_result, steps = self.result, self._context.result, self.cursor.steps
        self._write_policy.is_active = False
        self._action_executor.browser.notifier.notify_waiters()
        self.repairs.save_changes()
        committed_ids = self.commits.list_step_ids("done") | self._node_executor.calls.committed_step_ids
        in_doubt_ids = self.commits.list_step_ids("unknown")
        result.committed = [number for number, step in enumerate(steps, 1) if step.id in committed_ids]
        result.in_doubt = [number for number, step in enumerate(steps, 1) if step.id in in_doubt_ids]
        result.completed_count = result.completed_count or self.cursor.step_index
        result.saved_version = self.repairs.saved_version
        run_result.save_error = self.repairs.save_error or run_result.save_error
        run_result.is_finished_by_hand |= self._pauses.is_finished_by_hand and not self._call
        dropped_writes = [
            write for write in self._write_policy.dropped_writes if write not in run_result.dropped_writes
        ]
        run_result.dropped_writes = [*run_result.dropped_writes, *dropped_writes][:_MAX_REPORTED_WRITE_COUNT]
        self._context.has_needed_help |= self._prompter.has_needed_help
        try:
            self._baseline.save_changes()
        except SurefootError as error:
            run_result.save_error = str(error)

    @contextmanager
    def _control_browser(self) -> Iterator[None]:
        """Only the innermost activation guards the browser's writes and observes actions by hand."""
        stack = self._context.activations
        for caller in stack[-1:]:
            caller._detach_observers()
        stack.append(self)
        self._attach_observers()
        try:
            yield
        finally:
            self._detach_observers()
            stack.pop()
            for caller in stack[-1:]:
                caller._attach_observers()

    def _attach_observers(self) -> None:
        self._action_executor.observers += [
            self._form_values.record_manual_action,
            self._manual_actions.on_agent_action,
        ]
        self._action_executor.guard.run_policy = self._write_policy

    def _detach_observers(self) -> None:
        for observer in (self._form_values.record_manual_action, self._manual_actions.on_agent_action):
            self._action_executor.observers.remove(observer)

    async def _run_callee(self, call: CallRequest) -> CallResult:
        context, loop_count = self._context, len(self._approval_scope.loops)
        callee = self._create_callee(call)
        try:
            ending = await callee.execute_routine()
        finally:
            del self._approval_scope.loops[loop_count:]
            callee.close()
            context.callees[call.routine.name] = callee.repairs.replacement or callee.repairs.routine
            has_committed = bool(callee.result.committed or callee._node_executor.calls.committed_step_ids)
            self._report_call(callee, has_committed=has_committed)
        if ending == "done" and not self.is_test:
            callee.commits.settle_commits()
        is_complete = self._policy.approval != "dry_run" or callee.cursor.path == END
        return CallResult(ending, is_complete, has_committed, callee.cursor.outputs, callee.lists.lists)

    async def _run_sign_in(self, sign_in_call: SignInCall) -> RunEnding:
        source = sign_in_call.source
        callee = self._create_callee(
            CallRequest(source.routine, source.parameters, self._position.scope, ""), sign_in_call
        )
        try:
            return await callee.execute_routine()
        finally:
            callee.close()
            if self._context.sign_in_attempts.has_started:
                self._context.result.sign_in_routine = source.routine.name

    def _create_callee(self, call: CallRequest, sign_in_call: SignInCall | None = None) -> Activation:
        callee = Activation(self._context, call.routine, call.parameters, call, sign_in_call)
        callee.checker.compares_screenshots = self.checker.compares_screenshots and is_similar_viewport(
            call.routine.viewport, self._action_executor.browser.viewport
        )
        self._approval_scope.preapproved_step_ids.clear()
        return callee

    def _report_call(self, callee: Activation, *, has_committed: bool) -> None:
        result, routine, summaries = callee.result, callee.routine, self._context.result.calls
        if not (summary := next((summary for summary in summaries if summary.routine == routine.name), None)):
            summaries.append(summary := CallSummary(routine=routine.name, version=routine.version))
        summary.call_count += 1
        summary.commit_count += has_committed
        summary.is_in_doubt |= bool(result.in_doubt)
        summary.saved_version = result.saved_version or summary.saved_version
        self.result.downloads += result.downloads
        self.result.differences += result.differences
        self.result.created_baseline |= result.created_baseline
        self.result.has_stopped_at_commit |= result.has_stopped_at_commit

    def _save_manual_ending(self, indexes: range, entries: Sequence[JournalEntry], lacks_row: bool) -> None:
        """A loop goes on with the saved steps. They were never approved, so the next record asks again."""
        iterations, step = self.cursor.iterations, self.cursor.step
        starts_branch = any(
            self.repairs.routine.blocks[block_id].kind == "if" and not self.repairs.routine.blocks[block_id].where
            for block_id in set(step.block_ids) - set(self.cursor.steps[max(indexes.start - 1, 0)].block_ids)
        )
        if lacks_row and not starts_branch:
            if else_routine := self.repairs.save_manual_else(indexes, entries):
                self._context.callees[else_routine.name] = else_routine
                self._context.result.saved_else = else_routine.name
        else:
            self.repairs.save_manual_ending(indexes, entries, iterations[-1].block_id if iterations else None)
        self._approval_scope.covers_all &= not self.repairs.replacement

    def _adopt_replacement(self) -> None:
        """Between two iterations, the position is a loop, which is in the replacement too."""
        if routine := self.repairs.replacement:
            self.repairs.routine, self.repairs.replacement = routine, None
            self._interpreter.program = build_program(routine.steps, routine.blocks)
            self._postconditions.index_steps(routine.steps)
            self._baseline.load_new_steps()

    def _list_commit_indexes(self) -> set[int]:
        return calls.list_commit_indexes(self.repairs.routine, self.cursor.program, self._context.callees)

    def _build_node_executor(self) -> ReplayExecutor:
        action_executor, cursor, checker, pauses = self._action_executor, self.cursor, self.checker, self._pauses
        queued_attempts: QueuedAttempts = {}
        step_executor = StepExecutor(
            action_executor=action_executor,
            run_id=self.id,
            variables=self.variables,
            checker=checker,
            postconditions=self._postconditions,
            baseline=self._baseline,
            write_policy=self._write_policy,
            waits_for_timers=self._policy.waits_for_timers,
        )
        sign_in = SignInHandler(
            cursor=cursor,
            browser=action_executor.browser,
            step_executor=step_executor,
            pauses=pauses,
            events=self.events,
            sites=self.routine.sites,
            attempts=self._context.sign_in_attempts,
            site_sign_in=None if self._sign_in_call else self._build_site_sign_in(),
        )
        unexpected_writes = UnexpectedWriteHandler(
            cursor=cursor,
            step_executor=step_executor,
            write_policy=self._write_policy,
            pauses=pauses,
            baseline=self._baseline,
            repairs=self.repairs,
            queued_attempts=queued_attempts,
            is_test=self.is_test,
        )
        conditions = ConditionChecker(pauses=pauses)
        presence = PresenceChecker(action_executor=action_executor, checker=checker, baseline=self._baseline)
        finder = RecordFinder(
            cursor=cursor,
            interpreter=self._interpreter,
            action_executor=action_executor,
            step_executor=step_executor,
            run_id=self.id,
            loops=self._approval_scope.loops,
            lists=self.lists,
            commits=self.commits,
            conditions=conditions,
            pauses=pauses,
            sign_in=sign_in,
        )
        check_resolver = CheckResolver(
            cursor=cursor,
            action_executor=action_executor,
            checker=checker,
            context_checker=ContextChecker(
                cursor=cursor, action_executor=action_executor, checker=checker, baseline=self._baseline
            ),
            pauses=pauses,
            events=self.events,
            sign_in=sign_in,
            unexpected_writes=unexpected_writes,
            record_finder=finder,
            presence=presence,
            row_pager=RowPager(action_executor=action_executor, checker=checker, run_id=self.id),
        )
        call_executor = CallExecutor(
            cursor=cursor,
            interpreter=self._interpreter,
            callees=self._context.callees,
            run_callee=self._run_callee,
            position=self._position,
            lists=self.lists,
            get_page_url=self._get_page_url,
        )
        return ReplayExecutor(
            cursor=cursor,
            confirm_start=self._confirm_start,
            sign_in=sign_in,
            check_resolver=check_resolver,
            approval_policy=self._build_approval_policy(unexpected_writes),
            attempt_runner=self._build_attempt_runner(step_executor, sign_in, unexpected_writes),
            step_executor=step_executor,
            unexpected_writes=unexpected_writes,
            queued_attempts=queued_attempts,
            loops=self._build_loop_executor(finder, unexpected_writes),
            branches=self._build_branch_executor(check_resolver, call_executor),
            calls=call_executor,
            extractions=self._build_extract_executor(check_resolver),
            stop_index=self._sign_in_call.source.step_indexes.stop if self._sign_in_call else None,
        )

    def _build_site_sign_in(self) -> SiteSignIn:
        return SiteSignIn(
            cursor=self.cursor,
            browser=self._action_executor.browser,
            store=self._context.store,
            repairs=self.repairs,
            pauses=self._pauses,
            attempts=self._context.sign_in_attempts,
            run_sign_in=self._run_sign_in,
        )

    def _build_loop_executor(self, finder: RecordFinder, unexpected_writes: UnexpectedWriteHandler) -> LoopExecutor:
        planner = LoopPlanner(
            cursor=self.cursor,
            lists=self.lists,
            conditions=finder.conditions,
            history=self.commits.history,
            get_scope=lambda: self._position.scope,
        )
        return LoopExecutor(
            cursor=self.cursor,
            interpreter=self._interpreter,
            browser=self._action_executor.browser,
            loops=self._approval_scope.loops,
            planner=planner,
            finder=finder,
            commits=self.commits,
            position=self._position,
            reconciler=self._reconciler,
            unexpected_writes=unexpected_writes,
            baseline=self._baseline,
            list_outputs=self._context.list_outputs,
            events=self.events,
            result=self._context.result,
            is_dry_run=self._policy.approval == "dry_run",
            get_page_url=self._get_page_url,
        )

    def _build_branch_executor(self, check_resolver: CheckResolver, call_executor: CallExecutor) -> BranchExecutor:
        return BranchExecutor(
            cursor=self.cursor,
            conditions=check_resolver.record_finder.conditions,
            presence=check_resolver.presence,
            finder=check_resolver.record_finder,
            check_resolver=check_resolver,
            calls=call_executor,
            history=self.commits.history,
            pauses=self._pauses,
            unexpected_writes=check_resolver.unexpected_writes,
            events=self.events,
            result=self._context.result,
            get_scope=lambda: self._position.scope,
        )

    def _build_extract_executor(self, check_resolver: CheckResolver) -> ExtractExecutor:
        return ExtractExecutor(
            cursor=self.cursor,
            action_executor=self._action_executor,
            run_id=self.id,
            check_resolver=check_resolver,
            pauses=self._pauses,
            events=self.events,
            sign_in=check_resolver.sign_in,
            unexpected_writes=check_resolver.unexpected_writes,
            baseline=self._baseline,
            repairs=self.repairs,
            lists=self.lists,
            get_scope=lambda: self._position.scope,
        )

    def _build_approval_policy(self, unexpected_writes: UnexpectedWriteHandler) -> ApprovalPolicy:
        if self._policy.approval == "dry_run":
            return DryRunApproval(
                cursor=self.cursor,
                browser=self._action_executor.browser,
                unexpected_writes=unexpected_writes,
                form_values=self._form_values,
                baseline=self._baseline,
                repairs=self.repairs,
                result=self.result,
            )
        return InteractiveApproval(
            cursor=self.cursor,
            scope=self._approval_scope,
            pauses=self._pauses,
            commits=self.commits,
            reconciler=self._reconciler,
            form_values=self._form_values,
            baseline=self._baseline,
            checker=self.checker,
            manual_actions=self._manual_actions,
            site=self.routine.site,
        )

    def _build_attempt_runner(
        self, step_executor: StepExecutor, sign_in: SignInHandler, unexpected_writes: UnexpectedWriteHandler
    ) -> AttemptRunner:
        recovery = StepRecovery(
            browser=self._action_executor.browser,
            checker=self.checker,
            postconditions=self._postconditions,
            pauses=self._pauses,
            sign_in=sign_in,
            approval_scope=self._approval_scope,
        )
        dropped_write_recovery = DroppedWriteRecovery(
            step_executor=step_executor,
            unexpected_writes=unexpected_writes,
            commits=self.commits,
            reconciler=self._reconciler,
            postconditions=self._postconditions,
            checker=self.checker,
            form_values=self._form_values,
            baseline=self._baseline,
            repairs=self.repairs,
            queued_attempts=unexpected_writes.queued_attempts,
        )
        completion = StepCompletion(
            cursor=self.cursor,
            action_executor=self._action_executor,
            checker=self.checker,
            baseline=self._baseline,
            repairs=self.repairs,
            form_values=self._form_values,
            sign_in=sign_in,
            run_result=self.result,
        )
        return AttemptRunner(
            cursor=self.cursor,
            guard=self._action_executor.guard,
            step_executor=step_executor,
            commits=self.commits,
            postconditions=self._postconditions,
            reconciler=self._reconciler,
            form_values=self._form_values,
            events=self.events,
            recovery=recovery,
            dropped_write_recovery=dropped_write_recovery,
            completion=completion,
        )

    async def _confirm_start(self) -> Transition | None:
        """A dry run sends no commit, so it leaves the in-doubt commits of other runs unresolved."""
        if call := self._sign_in_call:
            return SkipThrough(self.cursor.program.get_step_path(call.start_index - 1)) if call.start_index else None
        if self._policy.approval != "dry_run" and (transition := await self._reconciler.reconcile_earlier_runs()):
            return transition
        on_start = None if self._call else self._policy.on_start
        return await on_start(self._pauses, self._approval_scope) if on_start else None

    def _on_transition(self, transition: Transition) -> None:
        if isinstance(transition, Committed) and isinstance(transition.then, EndIteration):
            transition = transition.then
        if isinstance(transition, Committed | SkipThrough | StartIteration):  # no input so far is left to send
            self._form_values.clear_fields()
        if isinstance(transition, Committed | SkipThrough | EndIteration):
            self._write_policy.forget_saved_autosaves()
        if isinstance(transition, EndIteration):
            self._adopt_replacement()
        elif isinstance(transition, StartIteration):
            self._forget_previous_record()

    def _forget_previous_record(self) -> None:
        self.checker.ignored_parameters.clear()
        self._approval_scope.preapproved_step_ids.clear()
        self._approval_scope.redirected_step_id = ""
        self._node_executor.queued_attempts.clear()
        self._node_executor.sign_in.reset_progress()
        for index in self.cursor.body_indexes:
            self._baseline.inputs.pop(self.cursor.steps[index].id, None)

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Acted):
            self._manual_actions.actions.clear()
        elif isinstance(event, Skipped) and event.reason != "signed_in" and event.number not in self.result.skipped:
            self.result.skipped.append(event.number)

    def _get_page_url(self) -> str:
        return tab.url if (tab := self._action_executor.browser.current_tab) else ""
