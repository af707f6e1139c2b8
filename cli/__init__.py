"""The `surefoot` command. Each module has one command family, and imports its dependencies lazily."""

import atexit
import gc
import io
import re
import sys
from importlib import import_module

lazy import typer

from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.core.version import VERSION
lazy from surefoot.core.masking import mask_text
lazy from surefoot.core.settings import load_settings
lazy from surefoot.core.storage.home_migration import migrate_default_home

COMMANDS_BY_MODULE = {
    "serve": ["serve"],
    "demo": ["demo"],
    "login": ["login"],
    "record": ["record"],
    "run": ["run"],
    "routines": ["list", "show", "revert", "lint"],
    "history": ["runs", "delete"],
    "drafts": ["edit", "test", "save"],
    "export_import": ["export", "import"],
    "report": ["report"],
    "install": ["install"],
    "bundle": ["bundle"],
    "doctor": ["doctor"],
    "approve": ["approve"],
    "secret": ["secret"],
    "trajectory": ["trajectory"],
}
"""The command names of each module. Each module defines a Typer `app`."""
_BROWSERLESS_COMMANDS = ("list", "show", "revert", "lint", "runs", "delete", "edit", "export", "report", "approve")
"""They use little of what their modules import, so all imports of the `_LAZY_PACKAGES` are lazy in them."""
_LAZY_PACKAGES = ("surefoot", "typer", "pydantic_settings", "filelock", "jinja2", "argparse", "tokenize")


def _format_error(error: Exception) -> str:
    """Return the message of `error`, with each MCP tool name replaced by the equivalent command."""
    tool_pattern = r"\broutine_(list|edit|test|save|draft)\b( \(`surefoot list`\))?"
    return re.sub(
        tool_pattern, lambda match: f"`surefoot {match[1].replace('draft', 'record')}`", mask_text(str(error))
    )


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"surefoot {VERSION}")
        raise typer.Exit


def main() -> None:
    gc.set_threshold(20_000, 2, 2)  # imports allocate many objects and no garbage
    atexit.register(gc.freeze)  # the collections at exit would only free memory
    if sys.argv[1:2] and sys.argv[1] in _BROWSERLESS_COMMANDS:
        sys.set_lazy_imports_filter(lambda importer, *_: (importer or "").partition(".")[0] in _LAZY_PACKAGES)
        sys.set_lazy_imports("all")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the locale's encoding may not cover page text
    app = typer.Typer(
        help="A browser that agents can trust.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    version_option = typer.Option(False, "--version", is_eager=True, callback=_print_version, help="Print the version.")

    @app.callback()
    def read_global_options(version: bool = version_option) -> None:
        if sys.platform == "win32":
            migrate_default_home(load_settings())

    requested_modules = [
        module for module, commands in COMMANDS_BY_MODULE.items() if sys.argv[1:2] and sys.argv[1] in commands
    ]
    for module in requested_modules or (() if sys.argv[1:] == ["--version"] else COMMANDS_BY_MODULE):
        app.add_typer(import_module(f"surefoot.cli.{module}").app)
    try:
        app(prog_name="surefoot")
    except RuleViolation as error:
        sys.exit(f"refused: {_format_error(error)}")
    except (SurefootError, OSError) as error:
        print(_format_error(error), file=sys.stderr)
        sys.exit(2)
