"""The result of performing one step."""

from dataclasses import dataclass

from surefoot.actions.model import ActionResult
from surefoot.core.records import Page, Write


@dataclass
class StepResult:
    action: ActionResult
    page: Page
    missing_effect: str | None = None
    """The part of the recorded effect that did not recur."""
    outcome_mismatch: str = ""
    """How the response or the message of a commit differs from the recorded one."""

    @property
    def sent_writes(self) -> list[Write]:
        """The writes that the site may have accepted."""
        return [write for write in self.action.evidence.writes if write.state not in ("refused", "dropped")]

    @property
    def dropped_writes(self) -> list[Write]:
        return [write for write in self.action.evidence.writes if write.state == "dropped"]

    @property
    def has_navigated(self) -> bool:
        return bool(self.action.evidence.has_loaded or self.action.evidence.destination_url)
