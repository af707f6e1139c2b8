"""The commits of unfinished earlier runs that a run has taken over, indexed by scope.

A scope says for which record and in which call a commit was made. It has one segment for each enclosing loop,
`BLOCK_ID:RECORD_KEY/`, and for each enclosing call, `NODE_ID/`. The top level of a run has the scope "".
"""

import re
from collections import defaultdict

from surefoot.core.storage.commit_log import Commit


def format_loop_prefix(scope: str, block_id: str) -> str:
    return f"{scope}{block_id}:"


def format_record_scope(scope: str, block_id: str, record_key: str) -> str:
    return f"{format_loop_prefix(scope, block_id)}{record_key}/"


def format_call_scope(scope: str, node_id: str) -> str:
    return f"{scope}{node_id}/"


def list_prefixes(scope: str) -> list[str]:
    return ["", *(scope[: delimiter.end()] for delimiter in re.finditer("[:/]", scope))]


class CommitHistory:
    def __init__(self) -> None:
        self._commits_by_prefix: dict[str, list[Commit]] = defaultdict(list)

    def add_commit(self, commit: Commit) -> None:
        for prefix in list_prefixes(commit.details.scope):
            self._commits_by_prefix[prefix].append(commit)

    def list_commits(self, prefix: str) -> list[Commit]:
        """Return the commits in the scope or loop `prefix`, at any depth, oldest first."""
        return self._commits_by_prefix.get(prefix, [])

    def has_commits_in_node(self, scope: str, node_id: str) -> bool:
        """Whether a commit was made within the loop or the call `node_id`."""
        prefixes = (format_loop_prefix(scope, node_id), format_call_scope(scope, node_id))
        return any(map(self.list_commits, prefixes))

    def find_latest_commit(self, scope: str) -> Commit | None:
        """Return the latest commit that is directly in `scope`."""
        return next((commit for commit in reversed(self.list_commits(scope)) if commit.details.scope == scope), None)

    def is_record_finished(self, scope: str) -> bool:
        finished_scopes = (commit.details.finished_scope for commit in self.list_commits(scope))
        return any(finished and scope.startswith(finished) for finished in finished_scopes)
