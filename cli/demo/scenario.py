"""The demo's scenario. Each stage is verified against the site's data."""

from surefoot.cli.demo.client import DemoError, ScriptedAgent, connect_agent
from surefoot.cli.demo.site import DemoSite

ROUTINE_NAME = "add-group"


async def run_scenario(site: DemoSite, home: str, *, show_window: bool) -> str:
    """Run all stages, and return the failure message, or "" on success."""
    for stages in ([_perform_task, _save_routine], [_replay_routine, _replay_with_renamed_button, _show_failed_clicks]):
        async with connect_agent(home, show_window=show_window) as agent:
            try:
                for stage in stages:
                    await stage(agent, site)
            except DemoError as error:
                return str(error)
    return ""


async def _perform_task(agent: ScriptedAgent, site: DemoSite) -> None:
    print("1. An agent does a task once. Every action is verified.")
    await agent.call_tool("navigate", "landed", url=site.url)
    await agent.call_tool("click_verified", "landed", ref=agent.find_ref("Add group"))
    save_ref = agent.find_ref("Save")
    fields = [
        {"ref": agent.find_ref("Name"), "value": "Editors"},
        {"ref": agent.find_ref("Permissions"), "value": ["Read", "Write"]},
    ]
    await agent.call_tool("fill_verified", "landed", 2, fields=fields)
    await agent.call_tool("click_verified", "landed", 2, ref=save_ref)
    _verify_groups(site, ["Editors"])


async def _save_routine(agent: ScriptedAgent, site: DemoSite) -> None:
    print("\n2. It makes a routine of it. The test stops before the write.")
    params = {"group": "Editors", "permission": "Write"}
    await agent.call_tool(
        "routine_draft", "draft", 7, name=ROUTINE_NAME, description="Add a group that can read.", params=params
    )
    await agent.call_tool(
        "routine_edit", "draft", name=ROUTINE_NAME, edits=[{"op": "expect", "steps": [5], "value": "Added {{group}}"}]
    )
    await agent.call_tool("routine_test", "done", name=ROUTINE_NAME)
    await agent.call_tool("routine_save", "saved", name=ROUTINE_NAME)
    _verify_groups(site, ["Editors"])


async def _replay_routine(agent: ScriptedAgent, site: DemoSite) -> None:
    print("\n3. A new server replays it with no model, and asks before the write.")
    await _start_replay(agent, "Authors", "approval", 9)
    await agent.call_tool("routine_approve", "done", run=agent.run_id)
    _verify_groups(site, ["Editors", "Authors"])


async def _replay_with_renamed_button(agent: ScriptedAgent, site: DemoSite) -> None:
    print("\n4. The site renames its button. The replay does not guess, and is helped once.")
    site.button_label = "Create"
    await _start_replay(agent, "Reviewers", "element", 5)
    await agent.call_tool("routine_resume", "paused", run=agent.run_id, ref=agent.find_ref("Create"))
    await agent.call_tool("routine_approve", "done", 2, run=agent.run_id)
    await _start_replay(agent, "Guests", "approval", 1)
    await agent.call_tool("routine_approve", "done", run=agent.run_id)
    _verify_groups(site, ["Editors", "Authors", "Reviewers", "Guests"])


async def _show_failed_clicks(agent: ScriptedAgent, site: DemoSite) -> None:
    print("\n5. A dead button and a transparent overlay are not called clicked.")
    await agent.call_tool("snapshot", "page", 0)
    await agent.call_tool("click_verified", "no_effect", ref=agent.find_ref("Export"))
    site.has_overlay = True
    await agent.call_tool("navigate", "landed", 0, url=site.url)
    await agent.call_tool("click_verified", "blocked", 2, ref=agent.find_ref("Add group"))


async def _start_replay(agent: ScriptedAgent, group: str, expected_reason: str, line_count: int) -> None:
    params = {"group": group, "permission": "Publish"}
    await agent.call_tool(
        "routine_replay", rf"paused run=\w+ reason={expected_reason}", line_count, name=ROUTINE_NAME, params=params
    )


def _verify_groups(site: DemoSite, names: list[str]) -> None:
    expected = [(name, ["Read", "Write" if name == "Editors" else "Publish"]) for name in names]
    if site.groups != expected:
        raise DemoError(f"site.groups is {site.groups}, expected {expected}")
    print(f"The site's own data: {', '.join(names)}")
