"""One session's routine store, drafts, action recorder and background runs."""

from collections.abc import Callable
from functools import cached_property

from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault
from surefoot.core.text import quote
from surefoot.routines.authoring.drafts import DraftStore
from surefoot.routines.storage.catalog import Catalog
from surefoot.routines.storage.routine_store import RoutineStore
lazy from surefoot.actions.executor import ActionExecutor
lazy from surefoot.routines.background_run import BackgroundRun
lazy from surefoot.routines.batch.runner import BatchRunner
lazy from surefoot.routines.events import Ask
lazy from surefoot.routines.live_extraction import LiveExtraction
lazy from surefoot.routines.recording.action_history import ActionHistory
lazy from surefoot.routines.runner import Runner

MAX_RETAINED_RUN_COUNT = 20


class RoutineManager:
    def __init__(
        self, settings: Settings, vault: Vault, journal: Journal, get_executor: Callable[[], ActionExecutor]
    ) -> None:
        """`get_executor` is called only when the recorder is needed, since it imports the browser layer."""
        self.store = RoutineStore(settings, journal, vault.redact)
        self.drafts = DraftStore(self.store)
        self.catalog = Catalog(self.store)
        self._get_executor = get_executor
        self._runs: dict[str, BackgroundRun] = {}

    @cached_property
    def recorder(self) -> ActionHistory:
        executor = self._get_executor()  # the first call reads this property too, which caches a recorder
        return vars(self).get("recorder") or ActionHistory(executor)

    def start_run(self, create_runner: Callable[[Ask], Runner | BatchRunner]) -> BackgroundRun:
        """Start a background run. A browser executes one run at a time, so the new run aborts a paused one."""
        self.require_idle_browser()
        run = BackgroundRun(create_runner, previous_runs=list(self._runs.values()))
        self.recorder.begin_task()
        run.add_success_callback(self.recorder.begin_task)
        return self._retain_run(run)

    def start_extraction(self, extraction: LiveExtraction) -> BackgroundRun:
        """An extraction is a live action, so the recording goes on and a paused run stays paused."""
        return self._retain_run(BackgroundRun(lambda _: extraction))

    def find_active_run(self) -> BackgroundRun | None:
        return next((run for run in self._runs.values() if not (run.has_ended or run.pause)), None)

    def require_idle_browser(self) -> None:
        if active_run := self.find_active_run():
            raise SurefootError(
                f"Run {active_run.id} is in progress. "
                f"Call routine_resume with run={active_run.id} to wait, or add action=abort."
            )

    def list_recent_list_paths(self) -> dict[str, str]:
        """Return the file of each list that this session's runs have returned, by name."""
        return {name: summary.path for run in self._runs.values() for name, summary in run.runner.result.lists.items()}

    def _retain_run(self, run: BackgroundRun) -> BackgroundRun:
        ended_runs = [other for other in self._runs.values() if other.has_ended]
        for old_run in ended_runs[:-MAX_RETAINED_RUN_COUNT]:
            del self._runs[old_run.id]
        self._runs[run.id] = run
        return run

    def has_run(self, run_id: str) -> bool:
        return run_id in self._runs

    def get_run(self, run_id: str) -> BackgroundRun:
        if run := self._runs.get(run_id.strip().removeprefix("run=")):
            return run
        raise SurefootError(
            f"This server has no run {quote(run_id, 40)}. Start the routine again, which never repeats a commit."
        )

    async def stop_runs(self) -> None:
        for run in self._runs.values():
            await run.cancel_run()
