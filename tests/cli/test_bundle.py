"""`surefoot bundle`."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from evals.apps.cache import install_node_modules
from tests.kit.agent import Agent
from tests.kit.command import run_surefoot


@pytest.fixture(scope="module")
def bundle_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("bundle")
    result = run_surefoot("bundle", directory / "s.mcpb", home=directory / "home")
    assert result.returncode == 0, result.stderr
    zipfile.ZipFile(directory / "s.mcpb").extractall(directory / "unpacked")
    return directory / "unpacked"


@pytest.mark.skipif(not shutil.which("npm"), reason="The validator needs Node.js.")
def test_bundle_passes_mcpb_validator(bundle_directory):
    validator = install_node_modules("mcpb", {"@anthropic-ai/mcpb": "2.1.2"}) / ".bin/mcpb"
    result = subprocess.run([validator, "validate", bundle_directory / "manifest.json"], capture_output=True, text=True)
    assert result.returncode == 0 and "validation passes" in result.stdout, result


def substitute_variables(template, variables):
    """Return the values that a client makes of `template`: one for each item of a list."""
    if isinstance(values := variables.get(template[2:-1]), list):
        return values
    return [re.sub(r"\$\{(.+?)\}", lambda match: variables.get(match[1], match[0]), template)]


async def test_manifest_command_starts_the_server_with_its_settings(bundle_directory, site, home, tmp_path):
    config = json.loads((bundle_directory / "manifest.json").read_text())["server"]["mcp_config"]
    (upload_directory := tmp_path / "My uploads").mkdir()
    (upload_path := upload_directory / "a.txt").write_text("Text")
    variables = {"__dirname": str(bundle_directory), "user_config.headless": "true"}
    variables["user_config.upload_directories"] = [str(tmp_path / "unmounted"), str(upload_directory)]
    variables["user_config.allowed_sites"] = site.origin
    # Only what locates the package index and the browser is inherited.
    env = {name: value for name, value in os.environ.items() if re.match("UV_|SSL_|SUREFOOT_BROWSER_PATH", name)}
    env |= {name: substitute_variables(template, variables)[0] for name, template in config["env"].items()}
    server = StdioServerParameters(
        command=shutil.which(config["command"], path=Path(sys.executable).parent),
        args=[value for template in config["args"] for value in substitute_variables(template, variables)],
        env=env | {"SUREFOOT_HOME": str(home), "SUREFOOT_STATE_KEY": "bundle-test"},
        cwd=tmp_path,
    )
    async with Client(server) as client:
        agent = Agent(client, home, None)
        page = await agent.open_url(site.serve_page("<input type=file aria-label=Receipt>"))
        assert (await agent.act("upload", page.find_ref("button", "Receipt"), str(upload_path))).status == "landed"
        reply = await agent.call_tool("navigate", url=site.build_url("/other").replace("127.0.0.1", "localhost"))
        assert reply.is_error and not site.get_requests("/other")
    assert (bundle_directory / ".venv").is_dir()
