"""What the page showed when a run paused or failed."""

import json

from surefoot.core.records import Box, Record
from surefoot.core.storage.journal import Journal


class PageEvidence(Record):
    """Its texts are redacted."""

    snapshot_lines: list[str] = []
    console_errors: list[str] = []
    failed_requests: list[str] = []
    boxes: dict[str, Box] = {}
    """By ref, the elements that the pause names, in the pixels of the screenshot."""
    problem: str = ""
    """Why the page could not be captured."""


def add_evidence(journal: Journal, evidence_id: str, run_id: str, evidence: PageEvidence, jpeg: bytes | None) -> None:
    details = json.dumps(evidence.model_dump(exclude_defaults=True))
    journal.execute_sql("insert into evidence values (?, ?, ?, ?)", evidence_id, run_id, details, jpeg)


def find_evidence(journal: Journal, evidence_id: str) -> tuple[PageEvidence, bytes | None] | None:
    """Return the evidence and its masked screenshot, or None if it is still being captured or has been pruned."""
    rows = journal.execute_sql("select details, jpeg from evidence where id = ?", evidence_id)
    return (PageEvidence(**json.loads(rows[0][0])), rows[0][1]) if rows else None


def has_evidence(journal: Journal, evidence_id: str) -> bool:
    return bool(journal.execute_sql("select 1 from evidence where id = ?", evidence_id))
