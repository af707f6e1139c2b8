"""Runs the `surefoot` command to completion in a subprocess."""

import subprocess
import sys

from tests.kit.agent import build_server_environment

SUREFOOT_COMMAND = [sys.executable, "-m", "surefoot.cli"]


def run_surefoot(*arguments, home, env=None, stdin=""):
    return subprocess.run(
        [*SUREFOOT_COMMAND, *map(str, arguments)],
        env=build_server_environment(home, env),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
