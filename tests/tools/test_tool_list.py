"""The tool list, which every agent loads into its context."""


async def test_tool_list_is_small_and_every_tool_is_described(agent):
    tools = (await agent.client.list_tools()).tools

    assert sum(len(tool.model_dump_json(by_alias=True, exclude_none=True)) for tool in tools) < 9000
    assert all(tool.title and tool.annotations for tool in tools)
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {"snapshot", "read", "routine_list"}
    assert {tool.name for tool in tools if tool.annotations.open_world_hint is False} == {
        f"routine_{verb}" for verb in ("list", "draft", "edit", "save")
    }
