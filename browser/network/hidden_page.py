"""A hidden `chrome://` page that gives access to a browser function which has no CDP command."""

import asyncio
import itertools
import json
from importlib.resources import files
from typing import Any

from surefoot.browser.playwright_internals import Session


class HiddenPageError(Exception):
    """The page did not load, its script failed, or it was closed."""


class HiddenPage:
    """Playwright does not attach to hidden targets, so messages are tunneled through the browser's session."""

    def __init__(self, browser_session: Session, url: str, script_name: str) -> None:
        self._browser_session = browser_session
        self._url = url
        self._script_name = script_name
        self._session_id = ""
        self._message_ids = itertools.count(1)
        self._pending_replies: dict[int, asyncio.Future[dict[str, Any]]] = {}
        browser_session.on("Target.receivedMessageFromTarget", self._handle_message)

    async def open(self, context_id: str) -> None:
        """Load the page in the browser context `context_id` and run its script."""
        options = {"url": "about:blank", "browserContextId": context_id, "hidden": True, "background": True}
        target = await self._browser_session.send("Target.createTarget", options)
        self._session_id = (await self._browser_session.send("Target.attachToTarget", target))["sessionId"]
        try:
            await self._send_command("Page.navigate", {"url": self._url})
            await self.evaluate((files(__package__) / self._script_name).read_text())
        except HiddenPageError:
            await self._browser_session.send("Target.closeTarget", target)
            raise

    async def evaluate(self, expression: str) -> None:
        """Run `expression` and wait for the promise that it returns."""
        await self._send_command("Runtime.evaluate", {"expression": expression, "awaitPromise": True})

    async def _send_command(self, method: str, parameters: dict[str, Any]) -> None:
        message_id = next(self._message_ids)
        pending_reply = self._pending_replies[message_id] = asyncio.get_running_loop().create_future()
        message = json.dumps({"id": message_id, "method": method, "params": parameters})
        try:
            await self._browser_session.send(
                "Target.sendMessageToTarget", {"sessionId": self._session_id, "message": message}
            )
            reply = await pending_reply
        finally:
            del self._pending_replies[message_id]
        if "error" in reply or reply["result"].keys() & {"exceptionDetails", "errorText"}:
            raise HiddenPageError(f"{method} failed in {self._url}: {reply}")

    def _handle_message(self, event: dict[str, Any]) -> None:
        if event["sessionId"] == self._session_id:
            message = json.loads(event["message"])
            if (pending_reply := self._pending_replies.get(message.get("id"))) and not pending_reply.done():
                pending_reply.set_result(message)
