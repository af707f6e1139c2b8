"""The agent: the SDK's tool runner over an MCP client."""

from dataclasses import dataclass
from typing import Any

import anthropic
from anthropic.lib.tools.mcp import async_mcp_tool
from mcp import Client

from surefoot.core.errors import SurefootError
from surefoot.trajectories.judge import convert_api_error, require_complete_response

MAX_TURN_COUNT = 40


@dataclass
class Usage:
    model_calls: int = 0
    tool_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def compute_cost(self, prices: tuple[float, float]) -> float:
        """Return the cost in dollars. `prices` are per million input and output tokens, with no prompt caching."""
        return (self.input_tokens * prices[0] + self.output_tokens * prices[1]) / 1e6


async def run_agent(api: anthropic.AsyncAnthropic, server: Client, model: str, task: str, usage: Usage) -> str:
    """Return the model's final text. `usage` is updated after each turn, so it is correct after an error too."""
    tools: list[Any] = [async_mcp_tool(tool, server) for tool in (await server.list_tools()).tools]
    runner = api.beta.messages.tool_runner(
        model=model,
        max_tokens=8000,
        system=server.instructions or anthropic.omit,
        messages=[{"role": "user", "content": task}],
        tools=tools,
        max_iterations=MAX_TURN_COUNT,
        thread=False,
    )
    try:
        async for response in runner:
            usage.model_calls += 1
            usage.input_tokens += response.usage.input_tokens
            usage.output_tokens += response.usage.output_tokens
            # Checked before the tools run, since a truncated tool call must not be executed.
            require_complete_response(response.stop_reason)
            usage.tool_calls += sum(block.type == "tool_use" for block in response.content)
            if response.stop_reason == "end_turn":
                return "".join(block.text for block in response.content if block.type == "text")
    except anthropic.APIError as error:
        raise convert_api_error(error) from None
    raise SurefootError(f"The model did not finish in {MAX_TURN_COUNT} turns. Try another model.")
