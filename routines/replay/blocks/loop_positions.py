"""Describes the loops around a pause."""

from itertools import islice

from surefoot.core.settings import Settings
from surefoot.routines.events import LoopPosition, PauseReason
from surefoot.routines.replay.active_loop import ActiveLoop
from surefoot.routines.replay.commits.approval import ApprovalScope
from surefoot.routines.storage import list_files

_MAX_LABEL_CHARACTERS = 1700


def describe_loops(
    scope: ApprovalScope, reason: PauseReason, settings: Settings, *, is_test: bool
) -> list[LoopPosition]:
    """An approval that can extend to the remaining records lists them."""
    lists_records = reason in ("approval", "unexpected_write") and not (scope.covers_records or is_test)
    positions = []
    for loop in scope.loops:
        if not loop.current:
            continue
        position = LoopPosition(
            source=loop.source, number=loop.started_count, record_count=loop.record_count, label=loop.current.label
        )
        if lists_records:
            _add_remaining_records(position, loop, settings)
            if scope.covers_all and 0 < scope.max_record_count < loop.record_count:
                position.exceeded_limit = scope.max_record_count
        positions.append(position)
    return positions


def _add_remaining_records(position: LoopPosition, loop: ActiveLoop, settings: Settings) -> None:
    remaining_characters = _MAX_LABEL_CHARACTERS
    for item in islice(loop.pending, _MAX_LABEL_CHARACTERS):
        if (remaining_characters := remaining_characters - len(item.label) - 4) < 0:
            records = (item.record.fields for item in (loop.current, *loop.pending) if item)
            loop.records_path = loop.records_path or str(
                list_files.write_records(settings, f"{loop.source}-loop", records)
            )
            position.path = loop.records_path
            return
        position.next_labels.append(item.label)
