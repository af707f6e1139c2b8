"""An agent that tests share, because a server takes seconds to start."""

import asyncio


class SharedAgent:
    """Runs the agent in a dedicated task, because anyio requires a client to exit in the task that entered it."""

    def __init__(self, start_agent):
        self._start_agent = start_agent
        self._task = None
        self.has_used_tab = False

    async def get_agent(self):
        if self._task is None:
            self._ready = asyncio.get_running_loop().create_future()
            self._finished = asyncio.Event()
            self._task = asyncio.create_task(self._run_agent())
        await asyncio.wait([self._ready, self._task], return_when=asyncio.FIRST_COMPLETED)
        if self._task.done():
            await self.stop()  # Re-raises the task's exception.
        return self._ready.result()

    async def reset(self, blank_url=None):
        """Reset the browser, in the same tab if `blank_url` is given. On failure, the next test starts a new server."""
        agent = self._ready.result()
        try:
            self.has_used_tab = bool(blank_url) and await agent.leave_page(blank_url)
            if not self.has_used_tab:
                await agent.reset()
        except Exception:
            await self.stop()
            raise

    async def stop(self):
        task, self._task = self._task, None
        if task:
            self._finished.set()
            await task

    async def _run_agent(self):
        async with self._start_agent() as agent:
            self._ready.set_result(agent)
            await self._finished.wait()
