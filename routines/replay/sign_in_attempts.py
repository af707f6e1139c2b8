"""A run's attempts to sign in. One run at a time makes one, and none repeats a credential that was refused."""

import asyncio
import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from filelock import BaseFileLock, FileLock, Timeout

from surefoot.actions.executor import ActionExecutor
from surefoot.core import templates
from surefoot.core.errors import SurefootError
from surefoot.core.storage import sign_in_log
from surefoot.core.storage.encryption import compute_fingerprint
from surefoot.routines.replay.step_result import StepResult
from surefoot.routines.schema.routine import Step

_LOCK_POLL_INTERVAL = 0.05
_MAX_RELOAD_COUNT = 2
_PROMPT_ORDER = ("user", "password", "code", "")


@dataclass
class _Credential:
    fingerprint: str
    secret_name: str
    is_code: bool
    prompt: str
    """What the page asked for when it was typed."""
    is_submitted: bool = False


class SignInAttempts:
    def __init__(self, executor: ActionExecutor) -> None:
        self.has_found_form = False
        """Whether a sign-in step has found its form, since the caller last reset this."""
        self.has_started = False
        """Whether such a step has also been performed."""
        self.is_probing_enabled = True
        self._executor = executor
        self._lock: BaseFileLock | None = None
        self._reload_count = 0
        self._credentials: list[_Credential] = []
        """Those that were typed, and are not known to be accepted."""

    async def acquire_turn(self, origin: str) -> bool:
        """Wait until no other run is signing in at `origin`. Return False if one may have done so for this run too."""
        self.has_found_form = True
        if self._lock:
            return True
        name = hashlib.sha256(origin.encode(errors="replace")).hexdigest()[:16]
        lock = FileLock(self._executor.settings.ensure_directory("sign-in") / f".{name}.lock")
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0)
            except Timeout:
                await asyncio.sleep(_LOCK_POLL_INTERVAL)  # a file lock has no signal
        self._lock, auth = lock, self._executor.browser.auth
        if not (auth and auth.has_external_changes()) or self._reload_count >= _MAX_RELOAD_COUNT:
            return True
        self._reload_count += 1
        self._release_turn()
        return False

    def register_credentials(self, step: Step, prompt: str, user_names: Sequence[str]) -> str:
        """Count the secrets of `step` as tried, until they are accepted. Return why one may not be typed, or ""."""
        executor, template = self._executor, step.value or ""
        for name in templates.list_secret_names(template):
            secret = None
            with suppress(SurefootError):  # the step reports it
                secret = executor.vault.find_secret(name)
            if not secret:
                continue
            fingerprint = compute_fingerprint(executor.settings, json.dumps([secret.site, secret.value, *user_names]))
            if timestamp := sign_in_log.find_block_time(executor.journal, fingerprint):
                moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(timestamp))
                return f"the site refused the secret {name} on {moment}, so it is not tried until it is stored anew"
            sign_in_log.add_penalty(executor.journal, fingerprint, name, 1)
            is_code = name in templates.list_secret_names(template, "totp:")
            self._credentials = [
                other for other in self._credentials if other.prompt != prompt or not other.is_submitted
            ]
            self._credentials.append(_Credential(fingerprint, name, is_code, prompt))
        return ""

    async def record_result(self, result: StepResult) -> None:
        """Judge the typed credentials by the `result` of a sign-in step. A failure of the server refuses nothing."""
        evidence, prompt, journal = result.action.evidence, result.page.credential_prompt, self._executor.journal
        response = evidence.document_request and evidence.document_request.response
        statuses = [write.status or 0 for write in evidence.writes] + ([response.status] if response else [])
        for credential in [credential for credential in self._credentials if not credential.is_submitted]:
            if not (statuses or evidence.has_loaded or prompt != credential.prompt):
                continue
            credential.is_submitted = True
            has_advanced = _PROMPT_ORDER.index(prompt) > _PROMPT_ORDER.index(credential.prompt)
            if evidence.load_error or any(status >= 500 for status in statuses):
                sign_in_log.add_penalty(journal, credential.fingerprint, credential.secret_name, -1)
            elif has_advanced and result.action.entry.verdict != "rejected":
                sign_in_log.clear_credential(journal, credential.fingerprint)
            elif not credential.is_code:
                sign_in_log.add_penalty(journal, credential.fingerprint, credential.secret_name, 1)
        if not prompt and self._lock:
            await self._executor.browser.save_sign_ins()
            self._release_turn()

    def confirm_success(self) -> None:
        """The run has got past the sign-in by itself, although its page may still have shown the form at first."""
        for credential in self._credentials:
            sign_in_log.clear_credential(self._executor.journal, credential.fingerprint)
        self._credentials, self._reload_count = [], 0
        self._release_turn()

    def is_refused(self) -> bool:
        return any(
            sign_in_log.find_block_time(self._executor.journal, credential.fingerprint)
            for credential in self._credentials
            if credential.is_submitted
        )

    def end_attempt(self) -> None:
        """The run pauses or ends. A credential that it has not submitted was not tried."""
        self._release_turn()
        credentials, self._credentials = self._credentials, []
        for credential in credentials:
            if not credential.is_submitted:
                sign_in_log.add_penalty(self._executor.journal, credential.fingerprint, credential.secret_name, -1)

    def _release_turn(self) -> None:
        if self._lock:
            self._lock.release()
            self._lock = None
