"""`surefoot serve`."""

import asyncio
from typing import Annotated

import typer
lazy from pydantic import BaseModel

from surefoot.cli.options import AllowSite, Browser, Files, Headless, Routines, Viewport, parse_routine_names
lazy from surefoot.core import settings
lazy from surefoot.server.http import serve_http
lazy from surefoot.server.stdio import serve_stdio

app = typer.Typer()


@app.command()
def serve(
    headless: Headless = False,
    viewport: Viewport = None,
    http: Annotated[int | None, typer.Option(metavar="PORT", min=0, max=65535, help="Serve HTTP on loopback.")] = None,
    browser: Browser = None,
    routines: Routines = None,
    allow_site: AllowSite = None,
    files: Files = None,
) -> None:
    """Run the MCP server, on stdio unless --http is given."""
    loaded_settings = settings.load_settings(
        headless=headless, viewport=viewport, browser=browser, allow_sites=allow_site, files=files
    )
    # The MCP SDK defines hundreds of models for each protocol version, and a session validates few of them.
    BaseModel.model_config["defer_build"] = True
    if http is None:
        asyncio.run(serve_stdio(loaded_settings, parse_routine_names(routines)))
    else:
        asyncio.run(serve_http(loaded_settings, http, parse_routine_names(routines)))
