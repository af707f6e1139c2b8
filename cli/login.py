"""`surefoot login`."""

import asyncio
from contextlib import closing

import typer

from surefoot.cli.options import Viewport
lazy from surefoot.actions.sign_in_window import wait_for_sign_in
lazy from surefoot.core import log, settings, urls
lazy from surefoot.core.storage.journal import Journal

app = typer.Typer()


@app.command()
def login(url: str, viewport: Viewport = None) -> None:
    """Sign in by hand, in a window. Agents and routines are then signed in too."""
    checked_url, loaded_settings = urls.validate_url(url), settings.load_settings(viewport=viewport)
    log.set_log_level(loaded_settings.log_level)

    def print_instruction() -> None:
        print('Sign in, then press "Hand back" in the window.', flush=True)

    with closing(Journal(loaded_settings.ensure_directory())) as journal:
        asyncio.run(wait_for_sign_in(loaded_settings, journal, checked_url, on_open=print_instruction))
    print(f"Kept the sign-in for {urls.get_origin(checked_url)}.")
