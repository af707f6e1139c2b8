"""A client for the routine tools, which records, saves and replays one routine."""

import itertools

DESCRIPTION = "Use this routine in the test that made it."
_routine_numbers = itertools.count(1)


class RoutineClient:
    """Call `start_recording`, perform the task, then call `draft_and_save`."""

    def __init__(self, agent, name):
        self.agent = agent
        self.name = name

    @classmethod
    async def start_recording(cls, agent, url):
        """Open `url` and return a client whose draft will start there. A throwaway draft consumes earlier actions."""
        draft_arguments = {"name": "earlier-actions", "description": DESCRIPTION, "last": 1}
        if (await agent.call_tool("routine_draft", **draft_arguments)).is_error:
            await agent.open_url(url)
            await agent.call_tool_or_fail("routine_draft", **draft_arguments)
        await agent.open_url(url)
        return cls(agent, f"routine-{next(_routine_numbers)}")

    async def click(self, name, role="button", row=None):
        return _assert_landed(await self.agent.click(await self.agent.find_ref(role, name, row)))

    async def fill(self, name, value, role="textbox"):
        return _assert_landed(await self.agent.fill({await self.agent.find_ref(role, name): value}))

    async def act(self, action, role=None, name=None, value=None):
        return _assert_landed(await self.agent.act(action, role and await self.agent.find_ref(role, name), value))

    async def extract(self, role, element_name=None, *, next=None, **arguments):
        return await extract_list(self.agent, role, element_name, next=next, **arguments)

    async def apply_edits(self, *edits):
        return await self.agent.call_tool_or_fail("routine_edit", name=self.name, edits=edits)

    async def create_draft(self, **params):
        return await self.agent.call_tool_or_fail(
            "routine_draft", name=self.name, description=DESCRIPTION, params=params
        )

    async def edit_draft(self, op, steps=(), value=None):
        return await self.agent.call_tool(
            "routine_edit", name=self.name, edits=[{"op": op, "steps": steps, "value": value}]
        )

    async def test_draft(self, **params):
        return await self._call_until_stopped("routine_test", name=self.name, params=params)

    async def test_and_save(self):
        test_reply = await self.test_draft()
        assert test_reply.status == "done", test_reply
        await self.agent.call_tool_or_fail("routine_save", name=self.name)
        return self

    async def draft_and_save(self, **params):
        await self.create_draft(**params)
        return await self.test_and_save()

    async def replay(self, **params):
        return await self._call_until_stopped("routine_replay", name=self.name, params=params)

    async def resume(self, paused, action=None, ref=None):
        return await self.agent.call_tool("routine_resume", run=paused.run_id, action=action, ref=ref)

    async def approve(self, paused, all=None):
        assert paused.reason in ("approval", "unexpected_write"), paused
        return await self._call_until_stopped("routine_approve", run=paused.run_id, all=all)

    async def replay_and_approve(self, **params):
        """Replay with `params`, approve once, and assert that the run is done."""
        reply = await self.approve(await self.replay(**params))
        assert reply.status == "done", reply
        return reply

    async def _call_until_stopped(self, tool, **arguments):
        """Call `tool`, then resume up to ten times while the run's status is `running`."""
        reply = await self.agent.call_tool(tool, **arguments)
        for _ in range(10):
            if reply.status == "running":
                reply = await self.resume(reply)
        return reply

    @property
    def version_file_names(self):
        return sorted(path.name for path in (self.agent.home / "routines" / self.name).glob("v*.json"))


async def extract_list(agent, role, element_name=None, *, next=None, **arguments):
    """Extract the list at the first element with `role`. `next` is "scroll", or the role and name of a control."""
    page = await agent.take_snapshot()
    if element_name and not page.find_lines(role, element_name)[0].ref:
        page = await agent.take_snapshot(find=element_name)
    ref = page.find_lines(role, element_name)[0].ref
    if isinstance(next, tuple):
        next = (await agent.take_snapshot(find=next[1])).find_lines(*next)[-1].ref
    reply = await agent.call_tool("extract", ref=ref, next=next, **arguments)
    while reply.status == "running":
        reply = await agent.call_tool("routine_resume", run=reply.run_id)
    return reply


def _assert_landed(reply):
    assert reply.status == "landed", reply
    return reply
