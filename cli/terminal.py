"""Answers a run's pauses from the terminal.

    terminal = Terminal(executor.vault)
    result = await terminal.execute_run(executor, lambda ask: Runner(executor, store, routine, values, ask))

Prompts and progress go to standard error, so that standard output has only the result.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress

from surefoot.actions.executor import ActionExecutor
from surefoot.cli.progress_bar import ProgressBar
from surefoot.core.storage.vault import Vault
from surefoot.core.urls import get_origin
from surefoot.formatting import runs
from surefoot.routines.events import Answer, AnswerKind, Ask, Pause, Result
from surefoot.routines.runner import Runner
from surefoot.routines.storage.routine_store import write_file

EXIT_DONE, EXIT_FAILED, EXIT_PAUSED = 0, 1, 3
Choices = dict[str, tuple[str, Answer]]
"""The description and the answer for each word that the user can type."""
_ANSWER_DESCRIPTIONS: dict[AnswerKind, str] = {
    "accept": "this is still right",
    "retry": "check again",
    "happened": "the site has it",
    "not_happened": "the site does not have it",
    "skip": "leave it out and go on",
    "abort": "stop here",
}


class Terminal:
    def __init__(self, vault: Vault) -> None:
        self.is_interactive = sys.stdin is not None and sys.stdin.isatty()
        self.unanswered_pause: Pause | None = None
        """The pause that aborted the run because the terminal is not interactive."""
        self.is_prompting = False
        self._vault = vault
        self._pending_input: asyncio.Future[bytes] | None = None

    def print_result(self, *lines: str) -> None:
        """Print the non-empty `lines`, redacted, to standard output."""
        print(self._vault.redact("\n".join(filter(None, lines))), flush=True)

    def print_progress(self, *lines: str, end: str = "\n") -> None:
        """Print the non-empty `lines`, redacted, to standard error."""
        if text := "\n".join(filter(None, lines)):
            print(self._vault.redact(text), end=end, file=sys.stderr, flush=True)

    async def execute_run(self, executor: ActionExecutor, create_runner: Callable[[Ask], Runner]) -> Result:
        progress_bar = ProgressBar()

        async def ask(pause: Pause) -> Answer:
            async with progress_bar.suspend():
                return await self.answer_pause(executor, runner.id, pause, runner.build_screenshot_comparison(pause))

        runner = create_runner(ask)
        async with progress_bar.follow_progress(lambda: runner.progress) if sys.stderr.isatty() else nullcontext():
            return await runner.run()

    def get_exit_status(self, result: Result) -> int:
        is_done = result.state == "done" and not result.refused_count
        return EXIT_PAUSED if self.unanswered_pause else EXIT_DONE if is_done else EXIT_FAILED

    def format_result(self, result: Result, *, is_test: bool = False) -> list[str]:
        if pause := self.unanswered_pause:
            return [*runs.format_pause(result.run, pause, explanations={}), format_next_step(pause, result.url)]
        return runs.format_result(result, is_test=is_test)

    async def answer_pause(
        self,
        executor: ActionExecutor,
        run_id: str,
        pause: Pause,
        screenshot: bytes | None = None,
        *,
        disallow_approve_all: bool = False,
    ) -> Answer:
        """Prompt for an answer to `pause`. Return `abort` if the terminal is not interactive."""
        user_control = executor.browser.user_control
        if pause.reason == "user":
            self.print_progress('Waiting until you press "Hand back" in the window.')
            while not await user_control.wait_for_hand_back(60):
                pass
            return Answer("retry")
        if not self.is_interactive:
            self.unanswered_pause = pause
            return Answer("abort", is_unattended=True)
        self.print_progress("\n" + "\n".join(runs.format_pause(run_id, pause, explanations={})))
        if screenshot:
            write_file(path := executor.settings.ensure_directory() / "paused.png", screenshot)
            self.print_progress(f"the recorded and the found picture, side by side: {path}")
        if pause.reason == "signed_out" and user_control.has_window:
            self.print_progress('Sign in in the window, then press "Hand back" there.')
            while not await executor.hand_to_user("Sign in, then hand the window back.", 60):
                pass
            return Answer("retry")
        if pause.reason == "signed_out":
            self.print_progress(
                _format_sign_in_advice((await executor.browser.get_current_tab()).url) + ", in another terminal."
            )
        choices = {
            word: choice
            for word, choice in _build_choices(pause).items()
            if not (disallow_approve_all and word == "all")
        }
        answer = await self.prompt_choice(choices) or Answer("abort")
        if user_control.has_control:
            user_control.set_control_message(None)
        return answer

    async def prompt_choice(self, choices: Choices) -> Answer | None:
        """Prompt until the input is a key of `choices` or a unique prefix of one. Return None at the end of input."""
        self.print_progress(
            *(f"  {word:<13} {description}" for word, (description, _) in choices.items() if description)
        )
        while (typed := await self._read_line("> ")) is not None:
            matches = [typed] if typed in choices else [word for word in choices if typed and word.startswith(typed)]
            if len(matches) == 1:
                return choices[matches[0]][1]
            self.print_progress(f"Type one of: {', '.join(choices)}.")
        return None

    def cancel_prompt(self) -> None:
        """End a pending prompt as the end of input would."""
        if self._pending_input:
            _resolve_input(self._pending_input, b"")

    async def _read_line(self, prompt: str) -> str | None:
        """Read a line in a daemon thread, so that the event loop keeps running and a prompt never blocks the exit."""
        loop = asyncio.get_running_loop()
        pending_input = self._pending_input = loop.create_future()

        def read_stdin() -> None:
            typed = b""
            with suppress(OSError):
                typed = os.read(sys.stdin.fileno(), 4096)
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(_resolve_input, pending_input, typed)

        self.print_progress(prompt, end="")
        threading.Thread(target=read_stdin, daemon=True).start()
        self.is_prompting = True
        try:
            typed = await pending_input
        finally:
            self.is_prompting = False
        return typed.decode(errors="replace").strip().lower() if typed else None


def _resolve_input(pending_input: asyncio.Future[bytes], typed: bytes) -> None:
    if not pending_input.done():
        pending_input.set_result(typed)


def format_next_step(pause: Pause, url: str = "") -> str:
    """Return the next step for a pause that a non-interactive terminal could not answer."""
    if pause.secret_problem == "refused":
        return "next: store the right secret, or allow one more try with `surefoot secret retry NAME`"
    if pause.reason == "signed_out":
        return f"next: {_format_sign_in_advice(url)}, then run it again"
    is_as_recorded = pause.approval and pause.approval.is_as_recorded and not (pause.row and pause.row.is_repeat)
    if any(position.exceeded_limit is not None for position in pause.loops):
        return (
            "next: run it again in a terminal, "
            f"or with --max-records {max(position.record_count for position in pause.loops)}"
        )
    is_preapprovable = is_as_recorded and pause.reason == "approval" and not pause.detail
    return f"next: run it again in a terminal to answer{', or with --yes' if is_preapprovable else ''}"


def _format_sign_in_advice(url: str) -> str:
    return f"sign in with `surefoot login {get_origin(url) if url.startswith('http') else 'URL'}`"


def _build_choices(pause: Pause) -> Choices:
    """Return the choices for `pause`. `by_hand` is excluded, since only an agent's actions are recorded."""
    choices: Choices = {}
    is_repeat = pause.row and pause.row.is_repeat
    if "approve" in pause.answers:
        reversible = pause.approval and pause.approval.reversible_steps
        description = "they only read" if reversible else "send this row again" if is_repeat else "send it"
        choices["yes"] = (description, Answer("approve"))
        if pause.row and not is_repeat:
            choices["all"] = ("send it, and every recorded commit of the other rows", Answer("approve", all=True))
        elif pause.loops:
            choices["all"] = (
                "send it, and the recorded commits of the records listed above",
                Answer("approve", all=True),
            )
        elif not (is_repeat or reversible) and (pause.callee or pause.number < pause.step_count):
            choices["all"] = ("send it, and every later recorded commit", Answer("approve", all=True))
        if pause.approval and any(difference.can_vary for difference in pause.approval.differences):
            description = "send it; these follow the record, so do not ask about them again"
            choices["varies"] = (description, Answer("approve", varies=True))
        choices["no"] = ("", Answer("skip" if is_repeat else "abort"))
    if "ref" in pause.answers:
        for index, candidate in enumerate(pause.candidates):
            choices[candidate.ref] = (
                ("or another ref above: use that one" if not index else ""),
                Answer("ref", candidate.ref),
            )
    choices |= {
        word: (description, Answer(word)) for word, description in _ANSWER_DESCRIPTIONS.items() if word in pause.answers
    }
    if is_repeat:
        choices["skip all"] = ("skip it, and every other row that was sent before", Answer("skip", all=True))
    return choices
