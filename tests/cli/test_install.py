"""`surefoot install`."""

import json
import sys

import pytest

from surefoot.cli import jsonc
from surefoot.cli.install import Client, get_config_path, install
from surefoot.core.errors import SurefootError
from tests.cli.mcp_client import list_tool_names
from tests.kit.command import run_surefoot

SERVER_ENTRY = {"command": sys.executable, "args": ["-P", "-m", "surefoot.cli", "serve"]}
STDIO_SERVER_ENTRY = {"type": "stdio", **SERVER_ENTRY}


@pytest.fixture
def user_directory(tmp_path, monkeypatch):
    """An empty directory that replaces the user's home directory."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in "APPDATA LOCALAPPDATA XDG_CONFIG_HOME CLAUDE_CONFIG_DIR SUREFOOT_HOME SUREFOOT_BROWSER_PATH".split():  # noqa: SIM905
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def config_file(user_directory):
    return user_directory / "config.json"


@pytest.mark.parametrize(
    ("platform", "app_data_directory"),
    [("linux", ".config"), ("darwin", "Library/Application Support"), ("win32", "AppData/Roaming")],
)
def test_config_path_matches_client_and_platform(user_directory, platform, app_data_directory):
    assert {client: get_config_path(client, platform).relative_to(user_directory).as_posix() for client in Client} == {
        "claude-desktop": f"{app_data_directory}/Claude/claude_desktop_config.json",
        "claude-code": ".claude.json",
        "cursor": ".cursor/mcp.json",
        "vscode": f"{app_data_directory}/Code/User/mcp.json",
    }


def test_config_path_follows_relocated_configuration(user_directory, monkeypatch):
    package_directory = user_directory / "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude"
    package_directory.mkdir(parents=True)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user_directory / "work"))
    assert get_config_path(Client.CLAUDE_DESKTOP, "win32").parent == package_directory
    assert get_config_path(Client.CLAUDE_CODE) == user_directory / "work/.claude.json"


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        (Client.CLAUDE_DESKTOP, {"mcpServers": {"surefoot": SERVER_ENTRY}}),
        (Client.CLAUDE_CODE, {"mcpServers": {"surefoot": STDIO_SERVER_ENTRY}}),
        (Client.CURSOR, {"mcpServers": {"surefoot": STDIO_SERVER_ENTRY}}),
        (Client.VSCODE, {"servers": {"surefoot": STDIO_SERVER_ENTRY}}),
    ],
)
def test_first_install_writes_entry_in_client_format(user_directory, client, expected, capsys):
    install(client, dry_run=True)
    assert "Would change" in capsys.readouterr().out and not list(user_directory.iterdir())
    install(client)
    assert get_config_path(client).read_text() == json.dumps(expected, indent=2) + "\n"
    install(client)
    assert "Nothing was changed" in capsys.readouterr().out


def test_install_preserves_other_bytes_and_does_not_print_them(config_file, user_directory, capsys):
    prefix = '\ufeff// "servers": {\r\n{\r\n\t"inputs": [],\r\n\t"servers": {'
    suffix = '\r\n\t\t/* mine */ "ü": {"url": "https://a.example//x", "key": "canary",}, // end }\r\n\t},\r\n}'
    symlink_target = user_directory / "dotfiles.json"
    symlink_target.write_bytes((prefix + suffix).encode())
    symlink_target.chmod(0o640)
    config_file.symlink_to(symlink_target)
    install(Client.VSCODE, config_file)
    text = symlink_target.read_bytes().decode()
    assert text.startswith(prefix + '\r\n\t\t"surefoot": {\r\n') and text.endswith(suffix)
    assert jsonc.loads(text[1:])["servers"]["surefoot"] == STDIO_SERVER_ENTRY
    assert config_file.is_symlink() and symlink_target.stat().st_mode & 0o777 == 0o640
    output = capsys.readouterr().out
    assert '+ type: "stdio"' in output and "canary" not in output


def test_reinstall_keeps_arguments_and_environment_variables(config_file, user_directory, monkeypatch, capsys):
    old_entry = {"command": "old", "args": ["serve", "--allow-site", "https://a.example"], "env": {"KEY": "canary"}}
    config_file.write_text(json.dumps({"mcpServers": {"surefoot": old_entry}}))
    monkeypatch.setenv("SUREFOOT_HOME", "~/state")
    install(Client.CLAUDE_DESKTOP, config_file)
    assert json.loads(config_file.read_text())["mcpServers"]["surefoot"] == {
        "command": sys.executable,
        "args": [*SERVER_ENTRY["args"], "--allow-site", "https://a.example"],
        "env": {"KEY": "canary", "SUREFOOT_HOME": str(user_directory / "state")},
    }
    output = capsys.readouterr().out
    assert '- command: "old"' in output and "canary" not in output


@pytest.mark.parametrize(
    ("client", "content", "message"),
    [
        (Client.CURSOR, b'{\n"mcpServers": {', "not valid JSON at line 2"),
        (Client.CURSOR, b"{} /* open", "not valid JSON"),
        (Client.CLAUDE_DESKTOP, b"{} // this client takes no comments", "not valid JSON"),
        (Client.CURSOR, b"[]", "the top level is not an object"),
        (Client.VSCODE, b'{"servers": null}', "servers is not an object"),
        (Client.CLAUDE_CODE, "{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_invalid_config_is_reported_and_left_unchanged(config_file, client, content, message):
    config_file.write_bytes(content)
    with pytest.raises(SurefootError, match=message):
        install(client, config_file)
    assert config_file.read_bytes() == content


async def test_installed_entry_starts_server_when_project_shadows_stdlib_module(tmp_path, home):
    (tmp_path / "json.py").write_text("raise SystemExit('a file of the open project was imported')")
    config_file = tmp_path / "mcp.json"
    result = run_surefoot("install", "cursor", "--config", config_file, "--headless", "--files", tmp_path, home=home)
    assert result.returncode == 0, result.stderr
    entry = json.loads(config_file.read_text())["mcpServers"]["surefoot"]
    assert entry["args"][-3:] == ["--headless", "--files", str(tmp_path)]
    assert "click_verified" in await list_tool_names(entry["command"], entry["args"], home, tmp_path)
