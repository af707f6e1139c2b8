"""The commit protocol, the reconciler and the interpreter, with a fake executor and a crash at every transition."""

import asyncio
import itertools
from collections import Counter
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.commit_log import CommitLog
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault
from surefoot.routines.events import Answer, Approval
from surefoot.routines.replay.commits.approval import ApprovalGrant, ApprovalScope
from surefoot.routines.replay.commits.protocol import CommitProtocol, RunCommits
from surefoot.routines.replay.event_sink import EventSink
from surefoot.routines.replay.interpreter import Cursor, Interpreter
from surefoot.routines.replay.manual_actions import ManualActionTracker
from surefoot.routines.replay.pauses import PauseHandler
from surefoot.routines.replay.postconditions import Postconditions
from surefoot.routines.replay.prompter import Prompter
from surefoot.routines.replay.reconciliation import Reconciler
from surefoot.routines.replay.state import Advance, Committed, Enter, Restart, Retry, SignIn, Stop
from surefoot.routines.schema.nodes import SignInBlock, build_program
from surefoot.routines.schema.routine import Step
from tests.kit.properties import seeded

SITE = "https://shop.test"
FAULTS = ["none", "restart", "signed_out", "denied", "rejected", "lost_request", "lost_response", "missing_effect"]
unique_ids = map(str, itertools.count())


class Crash(BaseException):
    """The process has been killed."""


class Environment:
    """What outlives a crash: the site, and a caller who answers truthfully."""

    def __init__(self, faults, crash_indexes):
        self.parameter_hash = next(unique_ids)
        self.received_step_ids = []
        self.approval_counts = Counter()
        self.crash_point_count = 0
        self.fault = "none"
        self._faults = iter(faults)
        self._crash_indexes = crash_indexes

    def select_next_fault(self):
        self.fault = next(self._faults, "none")
        return self.fault

    def pass_crash_point(self, *_):
        self.crash_point_count += 1
        if self.crash_point_count in self._crash_indexes:
            raise Crash

    def send_commit(self, step_id):
        assert self.approval_counts[step_id] > 0, f"{step_id} was sent without approval"
        self.approval_counts[step_id] = 0
        if self.fault not in ("rejected", "lost_request"):
            self.received_step_ids.append(step_id)

    async def ask(self, pause):
        self.pass_crash_point()
        if pause.reason == "unconfirmed":
            return Answer("happened" if pause.step.id in self.received_step_ids else "not_happened")
        if self.fault == "denied":
            return Answer("abort")
        self.approval_counts[pause.step.id] += 1
        return Answer("approve")


class FakeExecutor:
    """One run. It performs steps on the `Environment` instead of a browser."""

    def __init__(self, journal, vault, steps, environment):
        run_id, scope = next(unique_ids), ApprovalScope()
        self.environment = environment
        self.interpreter = Interpreter(build_program(steps), {})
        self.interpreter.listeners.append(environment.pass_crash_point)
        cursor = self.cursor = Cursor(self.interpreter, lambda: steps)
        commits = self.commits = CommitProtocol(
            RunCommits(CommitLog(journal, "order", environment.parameter_hash, run_id)), dict
        )
        events = EventSink(journal, vault, run_id)
        prompter = Prompter(
            ask=environment.ask,
            cursor=cursor,
            events=events,
            approval_scope=scope,
            redact=str,
            get_batch_row=lambda: None,
            allows_by_hand=False,
            allows_skip=False,
        )
        manual_actions = ManualActionTracker(
            cursor=cursor,
            commits=commits,
            postconditions=Postconditions(steps),
            get_page_url=str,
            detects_commits=False,
        )
        self.pauses = PauseHandler(
            cursor=cursor,
            prompter=prompter,
            events=events,
            commits=commits,
            manual_actions=manual_actions,
            save_manual_ending=lambda *_: None,
        )
        self.reconciler = Reconciler(
            cursor=cursor, commits=commits, pauses=self.pauses, approval_scope=scope, sites=[SITE], get_page_url=str
        )

    async def start_run(self):
        return await self.reconciler.reconcile_earlier_runs()

    async def open_url(self, url):
        pass

    async def finish_run(self):
        return Stop("done")

    async def execute_node(self, node, state):
        if isinstance(node, SignInBlock):
            return Enter()
        fault = self.environment.select_next_fault()
        if fault == "restart":
            return Restart()
        if fault == "signed_out":
            return SignIn(self.cursor.program.get_step_path(0))
        return await self._execute_commit(node.id, fault) if node.id.startswith("commit") else Advance()

    async def _execute_commit(self, step_id, fault):
        approval = Approval(site=SITE)
        if transition := await self.pauses.pause_until_answered("approval", ["approve"], approval=approval):
            return transition
        intent = self.commits.record_intent(ApprovalGrant(step_id, approval), [], SITE)
        assert intent
        self.environment.pass_crash_point()
        self.environment.send_commit(step_id)
        self.environment.pass_crash_point()
        if fault.startswith("lost"):
            has_happened = await self.reconciler.ask_whether_happened(intent, "the connection dropped")
            return self.reconciler.skip_current_step() if has_happened else Restart()
        self.commits.record_outcome(intent, "not_done" if fault == "rejected" else "done")
        self.environment.pass_crash_point()
        if fault == "rejected":
            return Retry()
        return Committed(SITE, Restart() if fault == "missing_effect" else Advance())


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    with closing(Journal(tmp_path_factory.mktemp("journal"))) as journal:
        yield journal


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    return Vault(Settings(home=tmp_path_factory.mktemp("vault")))


async def run_until_done(journal, vault, steps, environment):
    """Start a new run after each crash or abort, as a user would."""
    while True:
        executor = FakeExecutor(journal, vault, steps, environment)
        with suppress(Crash):
            if await executor.interpreter.run_program(executor) == "done":
                executor.commits.settle_commits()
                assert not executor.commits.has_unsettled_commit()
                return


@settings(seeded, max_examples=30)
@given(
    kinds=st.lists(st.sampled_from(["plain", "commit", "commit"]), min_size=1, max_size=4),
    faults=st.lists(st.sampled_from(FAULTS), min_size=4, max_size=8),
    second_crash_offset=st.integers(0, 8),
)
def test_each_commit_is_approved_and_sent_once_despite_crash_at_any_point(
    journal, vault, kinds, faults, second_crash_offset
):
    steps = [Step(id="signin", action="click", is_sign_in=True)]
    steps += [Step(id=f"{kind}{index}", action="click") for index, kind in enumerate(kinds)]

    async def crash_at_every_point():
        for crash_index in itertools.count(1):
            environment = Environment(faults, {crash_index, crash_index + second_crash_offset})

            await run_until_done(journal, vault, steps, environment)

            assert environment.received_step_ids == [step.id for step in steps if step.id.startswith("commit")]
            if environment.crash_point_count < crash_index:
                return

    with closing(asyncio.new_event_loop()) as loop:
        loop.run_until_complete(crash_at_every_point())


@pytest.mark.parametrize("state", ["unknown", "done"])
def test_second_intent_for_a_sent_commit_is_refused(journal, state):
    commits = CommitProtocol(RunCommits(CommitLog(journal, "order", next(unique_ids), "run")), dict)
    grant = ApprovalGrant("commit", Approval(site=SITE))
    commits.record_outcome(commits.record_intent(grant, [], SITE), state)

    with pytest.raises(SurefootError, match="already sent in this run"):
        commits.record_intent(grant, [], SITE)
