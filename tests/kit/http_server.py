"""`surefoot serve --http` for a client that sends no bearer token: a relay adds one, and changes nothing else."""

import asyncio
import re
from contextlib import asynccontextmanager

from tests.kit.agent import build_server_environment
from tests.kit.command import SUREFOOT_COMMAND

HOST = "127.0.0.1"
TOKEN = "token-of-the-relay"


@asynccontextmanager
async def start_relayed_server(home):
    """Yield the URL of the relay."""
    env = build_server_environment(home, {"SUREFOOT_TOKEN": TOKEN})
    command = [*SUREFOOT_COMMAND, "serve", "--headless", "--http", "0"]
    server = await asyncio.create_subprocess_exec(*command, env=env, stderr=asyncio.subprocess.PIPE)
    try:
        [port] = re.findall(rb":(\d+)/mcp", await server.stderr.readline())
        relay = await _start_relay(int(port))
        yield f"http://{HOST}:{relay.sockets[0].getsockname()[1]}/mcp"
        relay.close()
    finally:
        server.terminate()
        await server.wait()


async def _start_relay(port):
    async def forward_stream(source, sink):
        while data := await source.read(65_536):
            sink.write(re.sub(rb" HTTP/1\.1\r\n", rb"\g<0>Authorization: Bearer %s\r\n" % TOKEN.encode(), data))
        sink.close()

    async def handle_connection(reader, writer):
        upstream_reader, upstream_writer = await asyncio.open_connection(HOST, port)
        await asyncio.gather(
            forward_stream(reader, upstream_writer), forward_stream(upstream_reader, writer), return_exceptions=True
        )

    return await asyncio.start_server(handle_connection, HOST, 0)
