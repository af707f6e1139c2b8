"""Runs an app's server as a child process on loopback."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

HOST = "127.0.0.1"
START_TIMEOUT = 120
STOP_TIMEOUT = 15


def find_free_port(requested_port: int | None = None) -> int:
    """Return `requested_port`, or any free port. A port in use raises, or its owner would be mistaken for the app."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((HOST, requested_port or 0))
        return int(probe.getsockname()[1])


@contextmanager
def create_temp_directory(name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=f"surefoot-{name}-", ignore_cleanup_errors=True) as directory:
        yield Path(directory)


@contextmanager
def run_server(
    command: Sequence[str | Path], *, cwd: Path, ready_url: str, env: Mapping[str, str] | None = None
) -> Iterator[None]:
    """Run `command` for the duration of the block, which starts once `ready_url` responds."""
    log_path = cwd / "server.log"
    with log_path.open("wb") as output:
        server = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        if not _wait_until_ready(server, ready_url):
            raise RuntimeError(f"{ready_url} did not respond:\n{log_path.read_text(errors='replace')[-3000:]}")
        yield
    finally:
        _stop_server(server)


def _wait_until_ready(server: subprocess.Popen[bytes], url: str) -> bool:
    deadline = time.monotonic() + START_TIMEOUT
    with httpx2.Client(trust_env=False) as client:
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(httpx2.TransportError):
                if client.get(url).is_success:
                    return True
            with suppress(subprocess.TimeoutExpired):
                server.wait(0.05)
    return False


def _stop_server(server: subprocess.Popen[bytes]) -> None:
    server.terminate()
    try:
        server.wait(STOP_TIMEOUT)
    except subprocess.TimeoutExpired:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
