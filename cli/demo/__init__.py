"""`surefoot demo`."""

import asyncio
import tempfile
from typing import Annotated

import typer

lazy from surefoot.cli.demo.scenario import run_scenario
lazy from surefoot.cli.demo.site import DemoSite

app = typer.Typer()


@app.command()
def demo(window: Annotated[bool, typer.Option("--window", help="Show the browser.")] = False) -> None:
    """Do a task once and replay it, on a bundled site, through a real MCP client. Nothing is kept."""
    with tempfile.TemporaryDirectory() as home, DemoSite() as site:
        failure = asyncio.run(run_scenario(site, home, show_window=window))
    if failure:
        raise SystemExit(f"The demo stopped: {failure}")
