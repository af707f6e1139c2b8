"""One client's browser and routines. Heavy modules are imported only when a tool needs them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from functools import cached_property
from importlib import import_module
from pathlib import Path

from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault
from surefoot.tools.windows import UserWindows
lazy from surefoot.actions.executor import ActionExecutor
lazy from surefoot.tools.menu_history import MenuHistory
lazy from surefoot.tools.routine_manager import RoutineManager


class Session:
    def __init__(
        self, settings: Settings, vault: Vault, journal: Journal, offered_routines: Sequence[str] = ()
    ) -> None:
        self.offered_routines = offered_routines
        """If there are any, the client gets only those routines, and not the browser."""
        self.linked_files: dict[str, Path] = {}
        """By URI."""
        self.windows = UserWindows()
        self.settings = settings
        self.vault = vault
        self.journal = journal
        self.named_reads: dict[str, str] = {}
        """The text of each named read, for `{{name}}` in later values."""
        self.close_callbacks: list[Callable[[], Awaitable[None]]] = [self.windows.close]
        """Called in reverse order when the session ends."""
        self._warm_up_task: asyncio.Task[None] | None = None

    @cached_property
    def executor(self) -> ActionExecutor:
        executor = vars(self)["executor"] = ActionExecutor(self.settings, self.vault, self.journal)
        self.routine_manager.recorder.begin_task()  # starts recording the live actions
        self.close_callbacks.insert(0, executor.close)
        return executor

    @cached_property
    def routine_manager(self) -> RoutineManager:
        manager = RoutineManager(self.settings, self.vault, self.journal, lambda: self.executor)
        self.close_callbacks.append(manager.stop_runs)
        return manager

    @cached_property
    def menu_history(self) -> MenuHistory:
        return MenuHistory(self.executor.browser.refs)

    @property
    def has_executor(self) -> bool:
        return "executor" in vars(self)

    def warm_up(self) -> None:
        """Prepare the browser while the model decides what to do with it."""

        async def start_browser() -> None:
            await asyncio.to_thread(import_module, "surefoot.actions.executor")
            self.executor.browser.warm_up()
            await asyncio.to_thread(import_module, "surefoot.tools.replies")

        self._warm_up_task = self._warm_up_task or asyncio.create_task(start_browser())

    async def close(self) -> None:
        if self._warm_up_task:
            self._warm_up_task.cancel()
        while self.close_callbacks:
            await self.close_callbacks.pop()()


current_session: ContextVar[Session] = ContextVar("session")
"""The session of the tool call in progress."""
