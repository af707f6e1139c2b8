"""`surefoot install`: adds the server to an MCP client's configuration."""

import json
import os
import stat
import sys
from enum import StrEnum
from functools import reduce
from pathlib import Path
from typing import Annotated, Any

import typer

from surefoot.cli import jsonc
from surefoot.cli.options import AllowSite, Browser, Files, Headless, Routines, Viewport, parse_routine_names
from surefoot.core.errors import SurefootError
from surefoot.core.storage.atomic_write import write_atomically
lazy from surefoot.core import settings

app = typer.Typer()


class Client(StrEnum):
    CLAUDE_DESKTOP = "claude-desktop"
    CLAUDE_CODE = "claude-code"
    CURSOR = "cursor"
    VSCODE = "vscode"


@app.command()
def install(
    client: Annotated[Client, typer.Argument(case_sensitive=False)],
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Change this file, not the usual one.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the change and write nothing.")] = False,
    headless: Headless = False,
    viewport: Viewport = None,
    allow_site: AllowSite = None,
    files: Files = None,
    browser: Browser = None,
    routines: Routines = None,
) -> None:
    """Add Surefoot to Claude Desktop, Claude Code, Cursor or VS Code."""
    path = (config or get_config_path(client)).expanduser().resolve()
    byte_order_mark, text = _read_config(path)
    entry_path = ["servers" if client is Client.VSCODE else "mcpServers", "surefoot"]
    old_entry = _parse_entry(path, text, entry_path, allows_comments=client in (Client.CURSOR, Client.VSCODE))
    options = _build_serve_options(viewport, allow_site, files, headless=headless)
    options += ["--browser", settings.load_settings(browser=browser).browser or ""] if browser else []
    options += ["--routines", ",".join(names)] if (names := parse_routine_names(routines)) else []
    options = options or _get_existing_options(old_entry)
    changes = {
        keys: value
        for keys, value in _build_entry(client, options).items()
        if _get_nested_value(old_entry, keys) != value
    }
    if os.environ.get("SUREFOOT_STATE_KEY") and _get_nested_value(old_entry, ("env", "SUREFOOT_STATE_KEY")) is None:
        print(
            "SUREFOOT_STATE_KEY is set here, and is not copied into the client's configuration. Add it to the "
            "server's `env` yourself, or the server cannot read the state that this terminal encrypts."
        )
    if not changes:
        print(f"Surefoot is already in {path}. Nothing was changed.")
        return
    for keys, value in reversed(changes.items()):  # each new key is inserted first in its object
        text = jsonc.set_value(text, [*entry_path, *keys], value)
    if not dry_run:
        _write_config(path, byte_order_mark + text)
    print(f"{'Would change' if dry_run else 'Changed'} {'.'.join(entry_path)} in {path}:")
    for keys, value in changes.items():
        for sign, displayed_value in (("-", _get_nested_value(old_entry, keys)), ("+", value)):
            if displayed_value is not None:
                print(f"{sign} {'.'.join(keys)}: {json.dumps(displayed_value)}")
    if not dry_run:
        print("Restart the client to load it. `surefoot doctor` checks this computer.")


def get_config_path(client: Client, platform: str = sys.platform) -> Path:
    """Return the user-level file that lists the MCP servers of `client`."""
    home = Path.home()
    if client is Client.CLAUDE_CODE:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or home, ".claude.json")
    if client is Client.CURSOR:
        return home / ".cursor/mcp.json"
    config_directory = {
        "darwin": home / "Library/Application Support",
        "win32": Path(os.environ.get("APPDATA") or home / "AppData/Roaming"),
    }.get(platform, Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config"))
    if client is Client.VSCODE:
        return config_directory / "Code/User/mcp.json"
    # As an MSIX package, Claude Desktop reads a private copy of its directory, if one exists.
    packages = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", "Packages")
    private_directories = packages.glob("Claude_*/LocalCache/Roaming/Claude") if platform == "win32" else ()
    return min(private_directories, default=config_directory / "Claude") / "claude_desktop_config.json"


def _build_serve_options(
    viewport: str | None, sites: list[str] | None, files: list[Path] | None, *, headless: bool
) -> list[str]:
    """Return the `serve` options. They are validated here, since a client hides a server's start-up error."""
    loaded_settings = settings.load_settings(viewport=viewport, allow_sites=sites, files=files)
    pairs = [("--viewport", viewport)] if viewport else []
    pairs += [("--allow-site", site) for site in loaded_settings.allow_sites if sites]
    pairs += [("--files", str(directory)) for directory in loaded_settings.files if files]
    return (["--headless"] if headless else []) + [argument for pair in pairs for argument in pair]


def _get_existing_options(entry: dict[str, Any]) -> list[str]:
    """Return the `serve` options in `entry`. Reinstalling must not remove an earlier --allow-site."""
    args = entry.get("args")
    return args[args.index("serve") + 1 :] if isinstance(args, list) and "serve" in args else []


def _build_entry(client: Client, options: list[str]) -> dict[tuple[str, ...], object]:
    """Return the values of the server's entry, by key path."""
    entry: dict[tuple[str, ...], object] = {} if client is Client.CLAUDE_DESKTOP else {("type",): "stdio"}
    # -P keeps the client's working directory off the import path.
    entry |= {("command",): sys.executable, ("args",): ["-P", "-m", "surefoot.cli", "serve", *options]}
    for variable in ("SUREFOOT_HOME", "SUREFOOT_BROWSER_PATH"):
        if value := os.environ.get(variable):
            path = Path(value).expanduser()
            is_command = variable == "SUREFOOT_BROWSER_PATH" and path.name == value
            entry["env", variable] = value if is_command else str(path.absolute())
    return entry


def _get_nested_value(entry: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return reduce(lambda parent, key: parent.get(key, {}), keys[:-1], entry).get(keys[-1])


def _read_config(path: Path) -> tuple[str, str]:
    """Return the byte-order mark, if any, and the text. An empty or missing file is read as an empty object."""
    try:
        content = path.read_bytes().decode() if path.exists() else ""
    except UnicodeDecodeError:
        raise SurefootError(f"{path} is not UTF-8 text, and was not modified. Save it as UTF-8.") from None
    text = content.removeprefix("\ufeff")
    return content.removesuffix(text), text if jsonc.blank_extensions(text).strip() else f"{text}\n{{}}\n".lstrip()


def _parse_entry(path: Path, text: str, entry_path: list[str], *, allows_comments: bool) -> dict[str, Any]:
    advice = "The file was not modified. Correct it, then try again."
    try:
        node = jsonc.loads(text) if allows_comments else json.loads(text)
    except json.JSONDecodeError as error:
        raise SurefootError(f"{path} is not valid JSON at line {error.lineno} ({error.msg}). {advice}") from None
    nodes = {"the top level": node}
    for key in [*entry_path, "env"]:
        node = nodes[key] = node.get(key, {}) if isinstance(node, dict) else {}
    for name, node in nodes.items():
        if not isinstance(node, dict):
            raise SurefootError(f"In {path}, {name} is not an object. {advice}")
    return dict(nodes[entry_path[-1]])


def _write_config(path: Path, text: str) -> None:
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o600
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.encode())
    path.chmod(mode)
