"""A running `surefoot` command, with a pseudo-terminal or with no standard input."""

import asyncio
import os
import pty
import re
import signal
import subprocess
from contextlib import asynccontextmanager, suppress

from tests.kit.agent import build_server_environment
from tests.kit.command import SUREFOOT_COMMAND

READ_TIMEOUT_SECONDS = 60


class RunningCommand:
    def __init__(self, process, master_fd):
        self.process = process
        self.text = ""
        self._master_fd = master_fd
        self._read_offset = 0

    async def wait_for_output(self, expected_text):
        """Wait for `expected_text`, and return the output from the end of the previous match to the end of this one."""
        while (index := self.text.find(expected_text, self._read_offset)) < 0:
            assert await self._read_chunk(), f"The command exited without printing {expected_text!r}:\n{self.text}"
        output = self.text[self._read_offset : index + len(expected_text)]
        self._read_offset = index + len(expected_text)
        return output

    async def wait_for_prompt(self):
        return await self.wait_for_output("\n> ")

    async def has_next_prompt(self):
        """Wait for the next prompt. Return False if the command exits first."""
        while (index := self.text.find("\n> ", self._read_offset)) < 0:
            if not await self._read_chunk():
                return False
        self._read_offset = index + 1
        return True

    def read_terminal(self):
        """Return what the command has written to its terminal."""
        os.set_blocking(self._master_fd, False)
        return os.read(self._master_fd, 65536).decode(errors="replace")

    def type_line(self, line):
        os.write(self._master_fd, f"{line}\n".encode())

    async def answer_prompt(self, line):
        """Wait for the next prompt, type `line`, and return the prompt's text."""
        prompt = await self.wait_for_prompt()
        self.type_line(line)
        return prompt

    def interrupt(self):
        """Send SIGINT to the whole process group, as Ctrl-C does."""
        os.killpg(self.process.pid, signal.SIGINT)

    async def wait_for_exit(self):
        while await self._read_chunk():
            pass
        return await self.process.wait()

    async def _read_chunk(self):
        chunk = await asyncio.wait_for(self.process.stdout.read(65536), READ_TIMEOUT_SECONDS)
        self.text += chunk.decode(errors="replace")
        return chunk


@asynccontextmanager
async def start_surefoot(*arguments, home, interactive=True, has_terminal_stderr=False, env=None):
    master_fd, slave_fd = pty.openpty()
    process = await asyncio.create_subprocess_exec(
        *SUREFOOT_COMMAND,
        *map(str, arguments),
        env=build_server_environment(home, {"SUREFOOT_HEADLESS": "1"} | (env or {})),
        stdin=slave_fd if interactive else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=slave_fd if has_terminal_stderr else subprocess.STDOUT,
        start_new_session=True,
    )
    command = RunningCommand(process, master_fd)
    try:
        yield command
    finally:
        print(f"$ surefoot {' '.join(map(str, arguments))}\n{command.text[-4000:]}")
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
        os.close(master_fd)
        os.close(slave_fd)


def extract_ref(text, name):
    return re.search(rf'"{re.escape(name)}" \[ref=(e\d+)\]', text)[1]
