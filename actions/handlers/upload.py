"""File uploads, restricted to the directories in the `files` setting."""

from pathlib import Path

from surefoot.actions.attempt import Attempt
from surefoot.actions.field_values import parse_labels
from surefoot.actions.handlers import fill
from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.text import quote


def resolve_upload_paths(value: str, settings: Settings) -> list[str]:
    """Return the absolute paths for `value`, a path or a JSON list.

    A relative path is resolved in each allowed directory.
    """
    if not (names := parse_labels(value)):
        raise SurefootError("An upload needs the file's path as its value.")
    return [str(_resolve_upload_path(name, settings)) for name in names]


def _resolve_upload_path(name: str, settings: Settings) -> Path:
    paths = [(directory / Path(name.replace("\0", "")).expanduser()).resolve() for directory in settings.files]
    allowed_paths = [path for path in paths if any(map(path.is_relative_to, settings.files))]
    if not allowed_paths:
        raise SurefootError(
            f"Upload path {quote(name)} is outside the allowed directories. "
            "The user can add one with --files, or in the extension's settings."
        )
    if any(path.is_relative_to(settings.ensure_directory()) for path in allowed_paths):
        raise SurefootError(f"{quote(name)} is part of Surefoot's own state, which is never uploaded.")
    if not (files := [path for path in allowed_paths if path.is_file()]):
        raise SurefootError(f"There is no file {quote(name)}. Check the path.")
    return files[0]


async def upload_files(attempt: Attempt, input_value: fill.InputValue) -> None:
    browser, tab = attempt.browser, attempt.tab
    paths = resolve_upload_paths(input_value.display_text, browser.settings)
    await attempt.hit_test(attempt.require_ref(), is_guarded=False, skips_hit_test=True)
    if attempt.frame and attempt.input_plan["field"] == "file":
        await attempt.dispatch_input(attempt.frame.set_files(paths))
    else:
        await attempt.click(await attempt.hit_test(attempt.require_ref()))
        await browser.notifier.wait_until(lambda: tab.file_chooser or tab.dialog, 1.5)
        if not tab.file_chooser:
            attempt.evidence.expect = "a file chooser"
            return
        (frame, chooser), tab.file_chooser = tab.file_chooser, None
        await attempt.dispatch_input(frame.set_files(paths, chooser))
    attempt.evidence.is_satisfied = True
