"""Approval from a terminal, for a client that does not show the approval form. The journal carries it to the run."""

import json

from surefoot.core.errors import SurefootError
from surefoot.core.storage.journal import Journal
from surefoot.routines.events import Granted, Pause, events_of


def get_pending_approval(journal: Journal, run_id: str) -> tuple[Pause, int]:
    """Return the pause that awaits approval, and the run's event count, which identifies that pause."""
    events = events_of(journal, journal.get_stream(run_id).id)
    if not events or not isinstance(pause := events[-1], Pause) or "approve" not in pause.answers:
        raise SurefootError(f"The run {run_id} is not waiting for approval. Ask the agent where it is.")
    return pause, len(events)


def grant_approval(journal: Journal, run_id: str, event_count: int, *, varies: bool = False) -> None:
    """Approve the pause that the user saw. Raise SurefootError if the run no longer has `event_count` events."""
    with journal.transaction():
        if get_pending_approval(journal, run_id)[1] != event_count:
            raise SurefootError(f"The run {run_id} has moved on since. Run this again to see what it asks now.")
        journal.add_event(run_id, Granted(varies=varies).model_dump_json())


def is_granted(journal: Journal, run_id: str) -> bool:
    return any(json.loads(event)["kind"] == "granted" for event in journal.list_events(run_id, last_count=1))


def is_granted_as_varying(journal: Journal, run_id: str) -> bool:
    """Return whether the latest event is an approval that declared its differences to depend on the record."""
    return any(json.loads(event).get("varies") for event in journal.list_events(run_id, last_count=1))
