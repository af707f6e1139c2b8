"""Observes what the agent and the user do in the browser during a run, and detects commits among it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from surefoot.actions.model import ActionResult
from surefoot.actions.writes.classification import is_session_request
from surefoot.core import templates
from surefoot.core.records import Write
from surefoot.core.storage.commit_log import CommitState
from surefoot.routines.matching import page_match
from surefoot.routines.replay.commits.protocol import CommitIntent, CommitProtocol
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.postconditions import Postconditions
from surefoot.routines.schema import commit_rules, url_patterns
from surefoot.routines.schema.routine import Step


@dataclass(frozen=True)
class ManualCommit:
    intent: CommitIntent
    action: ActionResult | None
    """The agent's action, or None for the user's input in the window."""


@dataclass(kw_only=True)
class ManualActionTracker:
    cursor: Cursor
    commits: CommitProtocol
    postconditions: Postconditions
    get_page_url: Callable[[], str]
    detects_commits: bool
    actions: list[ActionResult] = field(default_factory=list, init=False)
    """The agent's actions since the run's latest action."""
    pending_commits: list[ManualCommit] = field(default_factory=list, init=False)
    """The commits that may have been made, until `PauseHandler` reconciles them."""

    def on_agent_action(self, action: ActionResult) -> None:
        """A write from the page of the next commit may be that commit, even if it is not the recorded write."""
        self.actions.append(action)
        entry = action.entry
        if (
            not self.detects_commits
            or entry.verdict not in ("landed", "unconfirmed")
            or entry.effect.dialog_message is not None
        ):
            return
        remaining = self._list_remaining_commits()
        step = next((step for step in remaining if self._matches_step(action, step)), None)
        state: CommitState = "done" if step and action.has_landed else "unknown"
        has_write = not entry.page_before.credential_prompt and any(write.state == "accepted" for write in entry.writes)
        if not step and remaining and has_write and entry.action != "fill":
            is_on_page = any(
                page_match.find_page_difference(page, entry.page_before, {}) is None for page in remaining[0].pages
            )
            step = remaining[0] if is_on_page else None
        if step:
            intent = self.commits.record_manual_commit(step.id, entry.page_after.url, state)
            self.pending_commits.append(ManualCommit(intent, action))

    def on_user_write(self, write: Write) -> None:
        """Any write from the page of the next commit may be that commit, sent by another control."""
        remaining = self._list_remaining_commits()
        step = next((step for step in remaining if self.postconditions.list_sent_writes(step, [write], {})), None)
        if not step and remaining and not is_session_request(write) and self._is_on_page_of(remaining[0]):
            step = remaining[0]
        if step:
            self._record_user_commit(step)

    def on_user_input(self) -> None:
        """The interceptor sees neither a socket message nor a queued write, so any input may have made that commit."""
        step = self.cursor.step
        is_unobservable = all(write.method == "WS" or write.trigger == "queue" for write in step.writes)
        if commit_rules.is_commit(step) and is_unobservable and self._is_on_page_of(step):
            self._record_user_commit(step)

    def _list_remaining_commits(self) -> list[Step]:
        indexes = range(self.cursor.checkpoint_index, self.cursor.body_indexes.stop)
        steps = [self.cursor.steps[index] for index in indexes if self.cursor.is_directly_in_body(index)]
        committed_ids = self.commits.committed_step_ids
        return [step for step in steps if commit_rules.is_commit(step) and step.id not in committed_ids]

    def _matches_step(self, action: ActionResult, step: Step) -> bool:
        entry = action.entry
        if step.writes:
            return bool(self.postconditions.list_sent_writes(step, action.evidence.writes, {}))
        if step.confirms_dialog or not entry.target:
            return step.confirms_dialog and entry.action == "dialog" and entry.value == "accept"
        name = entry.target.name
        return entry.action == step.action and any(
            templates.matches_template(target.name, name) for target in step.targets
        )

    def _is_on_page_of(self, step: Step) -> bool:
        url = self.get_page_url()
        return not step.pages or any(url_patterns.matches_url(page.url, url, {}) for page in step.pages)

    def _record_user_commit(self, step: Step) -> None:
        is_pending = any(commit.intent.step_id == step.id for commit in self.pending_commits)
        if self.detects_commits and not is_pending and step.id not in self.commits.committed_step_ids:
            intent = self.commits.record_manual_commit(step.id, self.get_page_url(), "unknown")
            self.pending_commits.append(ManualCommit(intent, None))
