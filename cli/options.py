"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from surefoot.core.errors import SurefootError
from surefoot.core.text import quote

Headless = Annotated[bool, typer.Option("--headless", help="Show no window.")]
Viewport = Annotated[str | None, typer.Option(metavar="WxH", help="The page size. Default 1280x720.")]
AllowSite = Annotated[list[str] | None, typer.Option(metavar="ORIGIN", help="Open only these sites. Repeatable.")]
Params = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter's value. Repeatable.")]
Files = Annotated[list[Path] | None, typer.Option(metavar="DIR", help="Allow uploads from this folder. Repeatable.")]
Browser = Annotated[
    str | None, typer.Option(metavar="chrome|URL", help="Use your own running Chrome, or the browser at a URL.")
]
Routines = Annotated[str | None, typer.Option(metavar="NAME,...", help="Offer only these routines, each as a tool.")]


def parse_routine_names(option: str | None) -> list[str]:
    """An empty option is refused, since it would otherwise offer the whole browser."""
    names = list(dict.fromkeys((option or "").replace(",", " ").split()))
    if option is not None and not names:
        raise SurefootError("--routines names no routine. Write it as --routines NAME,NAME.")
    return names


def parse_params(options: list[str] | None) -> dict[str, str]:
    """Return the values of a repeated `--param NAME=VALUE` option, by name."""
    values: dict[str, str] = {}
    for option in options or []:
        name, separator, value = option.partition("=")
        if not separator or name.strip() in values:
            raise SurefootError(f"--param {quote(name, 40)} must be given once, as NAME=VALUE.")
        values[name.strip()] = value
    return values
