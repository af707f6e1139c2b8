"""An MCP client for the server command that `install` generates."""

from mcp import Client as McpClient
from mcp import StdioServerParameters

from tests.kit.agent import build_server_environment


async def list_tool_names(command, args, home, cwd):
    server = StdioServerParameters(command=command, args=args, env=build_server_environment(home), cwd=cwd)
    async with McpClient(server) as client:
        return {tool.name for tool in (await client.list_tools()).tools}
