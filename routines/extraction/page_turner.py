"""Brings a list's further records, under the write guard."""

from collections.abc import Sequence

from surefoot.actions.evidence import write_inference
from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import Action, ActionResult
from surefoot.actions.writes.action_context import WritePolicy
from surefoot.core import lexicon, templates
from surefoot.core.records import Target, Write
from surefoot.core.text import quote
from surefoot.core.urls import format_url, get_origin
from surefoot.routines.schema import url_patterns
from surefoot.routines.schema.routine import WritePattern


class PageTurner:
    def __init__(self, executor: ActionExecutor, stream: str, allowed_writes: Sequence[WritePattern] | None) -> None:
        """If `allowed_writes` is None, they are those of the first turn that brings records."""
        self.first_writes: list[Write] = []
        self.read_urls: list[str] = []
        self._executor = executor
        self._stream = stream
        self._allowed_writes = allowed_writes

    async def press_control(self, ref: str, target: Target) -> tuple[ActionResult | None, str]:
        """Click the next control. Return the result, and why the list cannot be read further, or ""."""
        if lexicon.COMMIT_LABEL.search(f"{target.name} {target.text}"):
            return None, f"the control {quote(target.name, 60)} has the label of a commit, so it was not pressed"
        return await self._execute_action(Action("click", ref))

    async def scroll_list(self, scroller_ref: str, direction: str) -> str:
        """Scroll the element `scroller_ref`, or the page if it is "". Return why that failed, or ""."""
        return (await self._execute_action(Action("scroll", scroller_ref, direction)))[1]

    def restrict_writes(self) -> None:
        """Allow from now on only the writes that paging has sent so far."""
        if self._allowed_writes is None:
            self._allowed_writes = [
                WritePattern(
                    method=write.method, url=url_patterns.build_url_pattern(write.url), operation=write.operation
                )
                for write in self.first_writes
            ]

    async def _execute_action(self, action: Action) -> tuple[ActionResult, str]:
        has_socket_write = any(pattern.method == "WS" for pattern in self._allowed_writes or ())
        policy = WritePolicy(
            self._allows_write,
            allows_socket_messages=has_socket_write or self._allowed_writes is None,
            infers_writes=False,
            context_depth="identifiers",
        )
        result = await self._executor.execute_action(action, stream=self._stream, write_policy=policy)
        self._executor.late_writes = [item for item in self._executor.late_writes if item[0] is not result]
        evidence, entry = result.evidence, result.entry
        self.read_urls += entry.read_urls[: max(0, 40 - len(self.read_urls))]
        if dropped := next((write for write in evidence.writes if write.state == "dropped"), None):
            request = f"{dropped.method} {format_url(dropped.url, get_origin(dropped.url))}"
            return result, f"paging tried to send {request}, which is no recorded read, so it was dropped"
        if self._allowed_writes is None:
            self.first_writes += [write.model_copy(update={"is_poll": True}) for write in evidence.writes]
        if evidence.writes and not evidence.has_loaded and write_inference.shows_confirmation(evidence):
            self.first_writes.clear()
            return result, "the page confirmed a change, so that control does more than bring records"
        if evidence.dialog:
            return result, f"paging opened a dialog that asks {quote(evidence.dialog[1])}"
        if evidence.page_after.credential_prompt:
            return result, "the site asks for sign-in"
        is_slow = any(write.state == "pending" for write in evidence.writes)
        if entry.verdict in ("landed", "no_effect") or is_slow:
            return result, ""
        return result, f"paging was {entry.verdict}: {entry.reason}"

    def _allows_write(self, write: Write) -> bool:
        """A page number or a cursor may be anywhere in the query, so only the path is compared."""
        if self._allowed_writes is None:
            return write.method == "POST"
        return any(
            pattern.method == write.method
            and templates.matches_template(pattern.operation, write.operation)
            and url_patterns.matches_url(pattern.url.partition("?")[0], write.url, {})
            for pattern in self._allowed_writes
        )
