"""The MCP conformance suite's scenarios that apply to any server. The others call the suite's own fixture tools."""

import asyncio
import os
import re

from evals.apps import peers
from evals.apps.cache import install_node_modules
from evals.apps.process import create_temp_directory
from tests.kit.http_server import start_relayed_server

SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]


async def run_conformance(_: float) -> bool:
    suite = install_node_modules("conformance", {"@modelcontextprotocol/conformance": "0.1.16"}) / ".bin/conformance"
    passed = []
    with create_temp_directory("home") as home:
        async with start_relayed_server(home) as url:
            for scenario in SCENARIOS:
                options = ["server", "--url", url, "--scenario", scenario]
                process = await asyncio.create_subprocess_exec(
                    suite, *options, cwd=home, env=os.environ | peers.NO_TELEMETRY_ENV, stdout=asyncio.subprocess.PIPE
                )
                output = (await process.communicate())[0].decode()
                passed.append(process.returncode == 0)
                print(f"{scenario}: {'passed' if passed[-1] else 'FAILED'}", *re.findall(r"Passed: .*", output))
    return all(passed)
