"""Each case gets its expected verdict from the real server, and the page state and request log confirm it."""

from collections import Counter
from pathlib import Path

import pytest

from tests.cases import CASES, UPLOAD_NAME, UPLOAD_TEXT, Action


async def find_target_ref(agent, target):
    if target.role:
        return await agent.find_ref(target.role, target.name, target.row)
    snapshot = await agent.take_snapshot(find=target.name)
    lines = [line for line in snapshot.find_lines(name=target.name, row=target.row) if line.ref]
    assert lines, f"No line with a ref has the name {target.name!r} in {snapshot}"
    return min(lines, key=lambda line: line.role == "text").ref


async def find_target_refs(agent, action):
    return [await find_target_ref(agent, target) for target in action.targets]


async def perform_action(agent, site, upload_directory, action, refs):
    match action.kind:
        case "click":
            return await agent.click(refs[0], action.expect)
        case "fill":
            return await agent.fill(dict(zip(refs, action.values, strict=True)))
        case "navigate":
            return await agent.open_url(site.build_url(action.value))
        case "new_tab":
            await agent.call_tool_or_fail("tabs", action="open")
            return await agent.open_url(site.build_url(action.value))
        case "upload":
            return await agent.act("upload", refs[0], str(upload_directory / action.value))
        case "drag" if len(refs) == 2:
            return await agent.act("drag", *refs)
        case kind:
            return await agent.act(kind, *refs, value=action.value, expect=action.expect)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id.replace(": ", "-").replace(" ", "_"))
async def test_action_gets_expected_verdict_and_matches_ground_truth(case, agent, site, upload_directory):
    (upload_directory / UPLOAD_NAME).write_text(UPLOAD_TEXT)
    await agent.open_url(case.serve(site))
    for action in case.setup_actions:
        reply = await perform_action(agent, site, upload_directory, action, await find_target_refs(agent, action))
        assert reply.status == "landed", reply
    refs = await find_target_refs(agent, case.action)
    if isinstance(case.after_lookup, Action):
        await perform_action(agent, site, upload_directory, case.after_lookup, [])
    elif case.after_lookup:
        await site.evaluate(case.after_lookup)

    reply = await perform_action(agent, site, upload_directory, case.action, refs)

    assert reply.status in case.verdicts, reply
    assert reply.is_error == (reply.status != "landed")
    assert await case.find_discrepancies(site) == []
    assert [text for text in case.expected_texts if text not in reply] == [], reply
    assert len(reply.text) <= 16_000
    if case.download_text:
        assert reply.download_path, reply
        assert Path(reply.download_path).read_text() == case.download_text


def test_every_case_has_unique_id_and_ground_truth():
    assert [name for name, count in Counter(case.id for case in CASES).items() if count > 1] == []
    assert [
        case.id
        for case in CASES
        if case.hits is None and not (case.postcondition or case.request_counts or case.download_text)
    ] == []
