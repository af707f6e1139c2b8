"""Fixes the records of a loop before its first iteration."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass

from surefoot.core.errors import SurefootError
from surefoot.core.text import quote, truncate_text
from surefoot.routines.events import LoopSummary
from surefoot.routines.extraction import identity
from surefoot.routines.replay.active_loop import ActiveLoop, LoopItem
from surefoot.routines.replay.commits.history import CommitHistory, format_loop_prefix, format_record_scope
from surefoot.routines.replay.interpreter import Cursor
from surefoot.routines.replay.records.condition_check import ConditionChecker
from surefoot.routines.replay.records.lists import ListStore
from surefoot.routines.replay.state import Transition
from surefoot.routines.schema import bindings
from surefoot.routines.schema.conditions import Notation, infer_notation
from surefoot.routines.schema.nodes import ForEachBlock
from surefoot.routines.storage.list_files import ListRecord

_MAX_LABEL_LENGTH = 120


@dataclass(kw_only=True)
class LoopPlanner:
    cursor: Cursor
    lists: ListStore
    conditions: ConditionChecker
    history: CommitHistory
    get_scope: Callable[[], str]

    async def plan_loop(self, node: ForEachBlock, summary: LoopSummary) -> ActiveLoop | Transition:
        """Return the loop with the records that pass `where` and that no unfinished run has done.

        A record that such a run left half done comes first, whatever the list says about it now.
        """
        source, scope = node.block.source, self.get_scope()
        is_over_list = source in self.lists.lists or source not in self.cursor.variables
        records = self._list_records(source, is_over_list=is_over_list)
        commits = self.history.list_commits(format_loop_prefix(scope, node.id))
        earlier = {record.key: record for commit in commits if (record := commit.details.records.get(node.id))}
        # The keys of the earlier run stay valid only under its choice of identity.
        names = next((record.identity_names for record in earlier.values()), None)
        loop = ActiveLoop(
            block_id=node.id,
            source=source,
            where=node.block.where,
            is_over_list=is_over_list,
            identity_names=names or identity.select_identity_names(records),
            pending=deque(),
            summary=summary,
        )
        loop.notations = self._infer_notations(node, loop, records)
        for key, record in earlier.items():
            if not self.history.is_record_finished(format_record_scope(scope, node.id, key)):
                loop.pending.append(LoopItem(key, record.label, ListRecord(record.fields, record.links)))
        finished_count, variables = len(earlier) - len(loop.pending), dict(self.cursor.variables)
        for item in _build_items(records, loop.identity_names):
            if item.key in earlier:
                continue
            values, subject = variables | loop.build_variables(item.record), f"for {quote(item.label, 80)}, "
            holds = await self.conditions.check_conditions(node.block.where, values, loop.notations, subject)
            if not isinstance(holds, bool):
                return holds
            if holds:
                loop.pending.append(item)
        summary.earlier_count += finished_count
        summary.record_count += len(loop.pending)
        return loop

    def _list_records(self, source: str, *, is_over_list: bool) -> list[ListRecord]:
        if not is_over_list:
            return [
                ListRecord({source: value}, []) for value in bindings.parse_list(source, self.cursor.variables[source])
            ]
        if source not in self.lists.lists:
            raise SurefootError(
                f"This run has not extracted the list {source}, so its loop cannot start. Finish the task by hand."
            )
        return self.lists.lists[source].records

    def _infer_notations(self, node: ForEachBlock, loop: ActiveLoop, records: list[ListRecord]) -> dict[str, Notation]:
        """A column in which one value is unambiguous shows how to read the others."""
        names = {condition.name for condition in node.block.where if condition.operator != "contains"}
        field_names = zip(loop.build_variables(records[0]), records[0].fields, strict=False) if records else ()
        return {
            variable: infer_notation(record.fields[name] for record in records)
            for variable, name in field_names
            if variable in names
        }


def _build_items(records: list[ListRecord], identity_names: list[str]) -> list[LoopItem]:
    identities = [identity.get_identity(record, identity_names) for record in records]
    counts, label_names = Counter(identities), identity.select_label_names(records)
    return [
        LoopItem(
            identity.compute_record_key(record_identity, later_count),
            truncate_text(" | ".join(filter(None, identity.get_identity(record, label_names))), _MAX_LABEL_LENGTH),
            record,
            later_count,
            counts[record_identity] > 1,
        )
        for record, record_identity, later_count in zip(
            records, identities, identity.count_later_duplicates(identities), strict=True
        )
    ]
