"""Stores the property that distinguishes an element from its duplicates, which is found before the action."""

from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import ActionResult


def record_discriminator(executor: ActionExecutor, result: ActionResult, discriminator: str) -> None:
    """Store `discriminator` in the journal entry of `result`."""
    if discriminator and result.entry.target:
        result.entry.target = result.entry.target.model_copy(update={"discriminator": discriminator})
        if result.entry_id:
            executor.journal.update_entry(result.entry_id, result.entry)
