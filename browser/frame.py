"""One document in one frame, and the transport for calls into its probe."""

import asyncio
import json
import time
from collections.abc import Coroutine, Mapping
from typing import Any, Protocol

from surefoot.browser.errors import PageGone
from surefoot.browser.notifier import Notifier
from surefoot.browser.playwright_internals import Session
from surefoot.browser.probe import Probe
from surefoot.core.errors import SurefootError

DEFAULT_TIMEOUT = 15.0
PREFETCH_LIFETIME = 0.015
"""The seconds for which a result that the probe prefetched replaces the call."""
QUEUED_CALL_DELAY = 0.015


class FrameHost(Protocol):
    """What a frame needs of its tab."""

    @property
    def frames(self) -> Mapping[str, Any]: ...
    @property
    def parent_ids(self) -> Mapping[str, str]: ...
    @property
    def main_frame_id(self) -> str: ...
    @property
    def dialog(self) -> object: ...
    @property
    def notifier(self) -> Notifier: ...
    async def run_interruptible[Result](
        self, coroutine: Coroutine[Any, Any, Result], timeout: float, frame: Any
    ) -> Result: ...


class DocumentFrame[Host: FrameHost]:
    """Other modules use it as `tab.Frame`, whose host is a `Tab`."""

    def __init__(self, tab: Host, session: Session, context: dict[str, Any]) -> None:
        """`context` is the CDP description of the execution context of the isolated world."""
        self.tab = tab
        self.session = session
        self.context_id: int = context["id"]
        self.id: str = context["auxData"]["frameId"]
        self.probe = Probe(self, DEFAULT_TIMEOUT)
        self.is_alive = True
        self.label: str | None = None
        """The name of its element in the parent frame. None until `register_with_parent`."""
        self.refs_by_number: dict[int, str] = {}
        self._unique_context_id: str = context["uniqueId"]
        self._prefetched: list[tuple[list[object], Any]] = []
        self._prefetch_deadline = 0.0
        self._queued_calls: list[list[Any]] = []

    @property
    def parent(self) -> DocumentFrame[Host] | None:
        return self.tab.frames.get(self.tab.parent_ids.get(self.id, ""))

    @property
    def is_main(self) -> bool:
        return self.id == self.tab.main_frame_id

    async def send(self, method: str, parameters: dict[str, Any], timeout: float = DEFAULT_TIMEOUT) -> Any:
        return await self.tab.run_interruptible(self.session.send(method, parameters), timeout, self)

    async def call_probe(self, name: str, arguments: tuple[object, ...], timeout: float) -> Any:
        """Run the queued calls and then this one, and return its result. Only `Probe` calls this."""
        if not self.is_alive:
            raise PageGone
        call = [name, *arguments]
        prefetched = next((entry for entry in self._prefetched if entry[0] == call), None)
        if prefetched and time.monotonic() < self._prefetch_deadline and not self.tab.dialog:
            self._prefetched.remove(prefetched)
            return prefetched[1]
        expression = f"surefoot({json.dumps([*self._queued_calls, call])})"
        self._queued_calls, self._prefetched = [], []
        request = {"expression": expression, "uniqueContextId": self._unique_context_id, "awaitPromise": True}
        response = await self.send("Runtime.evaluate", request, timeout)
        if details := response.get("exceptionDetails"):
            description = json.dumps(details.get("exception", {}).get("description", "")[:300])
            raise SurefootError(f"Surefoot's page script failed in {name} ({description}). Take a snapshot.")
        result, self._prefetched = json.loads(response["result"]["value"])
        self._prefetch_deadline = time.monotonic() + PREFETCH_LIFETIME
        return result

    def queue_probe_call(self, name: str, *arguments: object) -> None:
        """Send a call whose result is not needed, together with the next call or after `QUEUED_CALL_DELAY`."""
        queued_calls = self._queued_calls
        queued_calls.append([name, *arguments])

        def flush_calls() -> None:
            if self._queued_calls is queued_calls and self.is_alive:
                last_name, *last_arguments = queued_calls.pop()
                self.tab.notifier.start_task(self.call_probe(last_name, tuple(last_arguments), DEFAULT_TIMEOUT))

        asyncio.get_running_loop().call_later(QUEUED_CALL_DELAY, flush_calls)

    async def evaluate_object_id(self, expression: str) -> str | None:
        """Return the CDP id of the object that `expression` gives in the isolated world, or None for a primitive."""
        request = {"expression": expression, "uniqueContextId": self._unique_context_id}
        object_id: str | None = (await self.send("Runtime.evaluate", request))["result"].get("objectId")
        return object_id

    async def call_with_object(self, function_name: str, object_id: str, value: object) -> Any:
        arguments = [{"objectId": object_id}, {"value": value}]
        request = {"functionDeclaration": function_name, "objectId": object_id, "arguments": arguments}
        return (await self.send("Runtime.callFunctionOn", request))["result"].get("value")

    async def register_with_parent(self) -> None:
        """Tell the parent's probe which of its elements holds this frame, and set `label`."""
        if self.label is not None or not (parent := self.parent):
            return
        owner = await parent.send("DOM.getFrameOwner", {"frameId": self.id})
        node = {"backendNodeId": owner["backendNodeId"], "executionContextId": parent.context_id}
        element_id = (await parent.send("DOM.resolveNode", node))["object"]["objectId"]
        self.label = await parent.probe.register_frame_owner(element_id, self.id) or "frame"
        self.tab.notifier.start_task(parent.session.send("Runtime.releaseObject", {"objectId": element_id}))

    async def set_files(self, paths: list[str], chooser_node_id: int | None = None) -> None:
        """Set the files of the input behind a file chooser, or else of the current action's element."""
        node: dict[str, Any] = {"backendNodeId": chooser_node_id}
        if chooser_node_id is None:
            node = {"objectId": await self.probe.get_action_element_id()}
        await self.send("DOM.setFileInputFiles", {"files": paths, **node})

    async def read_chosen_files(self) -> list[str]:
        """Return the paths of the files that the user has just chosen."""
        paths: list[str] = []
        while file_id := await self.probe.get_chosen_file_id(len(paths)):
            paths.append((await self.send("DOM.getFileInfo", {"objectId": file_id}))["path"])
        return paths
