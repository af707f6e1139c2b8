"""Keeps what the page showed at a run's pauses and at its failure."""

import asyncio
import secrets
import weakref
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from surefoot.actions import page_capture
from surefoot.actions.executor import ActionExecutor
from surefoot.core.errors import SurefootError
from surefoot.core.storage import evidence_log
from surefoot.routines.events import NO_RESPONSE, Pause


class EvidenceRecorder:
    def __init__(self, executor: ActionExecutor, run_id: str) -> None:
        self._executor = executor
        self._run_id = run_id
        self._initial_result = weakref.ref(executor.last_result) if executor.last_result else None
        """A strong reference would keep the previous run alive, and through it every earlier one."""

    @property
    def _has_acted(self) -> bool:
        return self._executor.last_result is not (self._initial_result and self._initial_result())

    @asynccontextmanager
    async def capture_pause(self, pause: Pause) -> AsyncIterator[None]:
        """Capture the page for `pause`. An approval is asked for meanwhile, since no action precedes its answer."""
        if not (self._has_acted or pause.checked):
            yield  # the page is not of this run
            return
        pause.evidence_id, pause.failure_status = secrets.token_hex(8), self._find_failure_status()
        candidates = [] if pause.reason == "account" else [*pause.covering_elements, *pause.candidates]
        refs = [*(candidate.ref for candidate in candidates), *filter(None, [pause.element_ref])]
        task = asyncio.create_task(self._store_evidence(pause.evidence_id, list(filter(None, refs))))
        try:
            if pause.reason != "approval":
                await task
            yield
            await task
        finally:
            task.cancel()

    async def capture_failure(self) -> str:
        """Return the id of the evidence, or "" if the run has not opened a page."""
        if not self._has_acted:
            return ""
        await self._store_evidence(evidence_id := secrets.token_hex(8), [])
        return evidence_id

    async def _store_evidence(self, evidence_id: str, refs: list[str]) -> None:
        evidence, screenshot = await page_capture.capture_evidence(self._executor.browser, refs)
        with suppress(SurefootError):  # the run's next event reports a journal error
            evidence_log.add_evidence(self._executor.journal, evidence_id, self._run_id, evidence, screenshot)

    def _find_failure_status(self) -> int:
        """Return the error status of the page or of the last action's write, NO_RESPONSE, or 0 if neither failed."""
        result, tab = self._executor.last_result, self._executor.browser.current_tab
        if not result or not tab:
            return 0
        document = self._executor.browser.interceptor.documents.get(tab.main_frame_id)
        statuses = [write.status or 0 for write in result.evidence.all_writes]
        statuses += [document.response.status] if document and document.response else []
        statuses += [request.status for request in tab.problems.failed_requests if request.status >= 500]
        lacks_response = tab.failed_url or result.evidence.load_error or (document and not document.response)
        return next((status for status in statuses if status >= 400), NO_RESPONSE if lacks_response else 0)
