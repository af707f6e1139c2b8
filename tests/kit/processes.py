"""Lookup of a child server process and its browser processes."""

import asyncio

import psutil


def find_server_process(home):
    children = psutil.Process().children()
    [server] = [
        process for process in children if is_alive(process) and process.environ().get("SUREFOOT_HOME") == str(home)
    ]
    return server


def list_browser_processes(server, process_type=None):
    """Return the processes of `process_type`, such as `renderer`, or the main browser process if it is None."""
    if process_type:
        return [
            process
            for process in server.children(recursive=True)
            if f"--type={process_type}" in _get_command_line(process)
        ]
    candidates = [
        process
        for process in server.children(recursive=True)
        if "--remote-debugging-pipe" in _get_command_line(process)
    ]
    # Earlier matches are launcher scripts.
    return [process for process in candidates if "--type=" not in _get_command_line(process)][-1:]


def _get_command_line(process):
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def wait_for_exit(processes):
    async with asyncio.timeout(20):
        while any(map(is_alive, processes)):
            await asyncio.sleep(0.05)
