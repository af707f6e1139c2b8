"""The writes that one attempt at a step may send."""

from collections.abc import Mapping

from surefoot.actions.writes.action_context import WritePolicy
from surefoot.actions.writes.classification import renews_sign_in
from surefoot.core.records import Write
from surefoot.routines.matching import page_match
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Step, WritePattern


class WriteAllowance:
    """Allows the step's recorded writes. Those of a commit may each be sent at most as often as recorded."""

    def __init__(self, step: Step, variables: Mapping[str, str], refused_writes: list[tuple[Step, Write]]) -> None:
        """Each refused write is appended to `refused_writes`, which all of a run's steps share."""
        self._step = step
        self._variables = variables
        self._refused_writes = refused_writes
        self._is_counted = commit_rules.is_commit(step)
        self._remaining_counts = [pattern.max_count for pattern in step.writes]
        self._latest_write: Write | None = None
        self._latest_pattern_index = 0
        self._may_renew_session = True
        self._is_revoked = False

    def build_permit(self) -> WritePolicy:
        has_socket_write = any(write.method == "WS" for write in self._step.writes)
        return WritePolicy(
            self._admit_write,
            is_commit=self._is_counted,
            allows_socket_messages=has_socket_write or not commit_rules.may_send_change(self._step),
            is_plain_input=commit_rules.sets_field(self._step) and not (self._step.writes or self._step.polls),
            has_socket_write=has_socket_write,
            is_one_way=commit_rules.is_state_sync(self._step),
            awaits_write=self._is_expected,
            context_depth="identifiers",
        )

    def revoke_permit(self) -> None:
        """Allow no further write, not even from a timer that is still running."""
        self._is_counted, self._remaining_counts = True, [0] * len(self._remaining_counts)
        self._may_renew_session, self._is_revoked = False, True

    def _is_expected(self, write: Write) -> bool:
        return any(
            count and (self._is_counted or pattern.trigger) and self._matches_write(pattern, write)
            for pattern, count in zip(self._step.writes, self._remaining_counts, strict=True)
        )

    def _admit_write(self, write: Write) -> bool:
        """Return whether `write` may be sent, and count it if so."""
        for index, pattern in enumerate(self._step.writes):
            if (self._remaining_counts[index] or not self._is_counted) and self._matches_write(pattern, write):
                self._remaining_counts[index] = max(0, self._remaining_counts[index] - 1)
                self._latest_write, self._latest_pattern_index = write, index
                # The allowance of an earlier step may have refused the same write.
                self._refused_writes[:] = [refusal for refusal in self._refused_writes if refusal[1] is not write]
                return True
        latest = self._latest_write
        if self._may_renew_session and latest and latest.status == 401 and renews_sign_in(write):
            self._may_renew_session = False
            self._remaining_counts[self._latest_pattern_index] += 1  # the page will repeat the rejected write
            return True
        if write.method == "POST" and any(self._matches_write(poll, write) for poll in self._step.polls):
            return True
        is_retry = latest and (self._is_revoked or latest.state == "dropped") and _is_same_endpoint(latest, write)
        if not is_retry:
            self._refused_writes.append((self._step, write))
        return False

    def _matches_write(self, pattern: WritePattern, write: Write) -> bool:
        return page_match.matches_write(pattern, write, self._variables)


def _is_same_endpoint(first: Write, second: Write) -> bool:
    return (first.method, first.url, first.operation) == (second.method, second.url, second.operation)
