"""Filters the DevTools protocol, so that its client sees a browser with only the tabs that it has opened.

- The browser attaches to every new tab, which is the only way to guard a popup from its start. A tab of the user's is
  released at once, and the client is not told of it.
- Interception for the whole browser becomes interception in each own tab and frame.
- Downloads keep the user's settings. An own one is moved to where the client expects it.
"""

import asyncio
import itertools
import json
import shutil
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

type Message = dict[str, Any]

_FIRST_OWN_ID = 1_000_000_000
_WINDOW_FRAME_HEIGHT = 140


class TabScope:
    def __init__(
        self, send_to_browser: Callable[[str], None], send_to_client: Callable[[str], None], viewport: tuple[int, int]
    ) -> None:
        self._send_to_browser = send_to_browser
        self._send_to_client = send_to_client
        self._viewport = viewport
        self._own_ids = itertools.count(_FIRST_OWN_ID)
        self._callbacks: dict[int, Callable[[Message], None]] = {}
        self._browser_sessions: set[str | None] = {None}
        self._tabs_by_session: dict[str, str] = {}
        self._guarded_sessions: set[str] = set()
        """Those of the own tabs, and of their cross-site frames."""
        self._frame_ids: set[str] = set()
        self._document_urls: deque[str] = deque(maxlen=50)
        self._creation_count = 0
        self._undecided_attachments: list[Message] = []
        """A new tab is attached before the response that says whether it is the one that the client asked for."""
        self._interception: Message | None = None
        """The client's latest `Fetch.enable`."""
        self._paused_sessions: dict[str, str] = {}
        """By request id."""
        self._download_directory = Path()
        self._download_ids: set[str] = set()
        self._is_closing = False
        self._has_no_tabs = asyncio.Event()

    def handle_client_message(self, text: str) -> None:
        message = json.loads(text)
        method, parameters = message["method"], message.get("params", {})
        if self._is_closing:
            return
        if method == "Network.getAllCookies":
            self._forward_command(message, {"urls": list(self._document_urls)}, method="Network.getCookies")
        elif message.get("sessionId") not in self._browser_sessions:
            self._send_to_browser(text)
        elif method == "Target.setAutoAttach":
            self._forward_command(message, parameters | {"filter": [{"type": "page"}]})
        elif method == "Target.createTarget":
            self._create_target(message)
        elif method == "Browser.setDownloadBehavior":
            self._download_directory = Path(parameters.get("downloadPath", ""))
            self._forward_command(message, {"behavior": "default", "eventsEnabled": True})
        elif method == "Fetch.enable":
            self._enable_interception(message)
        elif method.startswith("Fetch."):
            self._forward_to_paused_session(message)
        elif method == "Browser.close":
            self._reply(message, {"result": {}})
        else:
            self._send_to_browser(text)

    def handle_browser_message(self, text: str) -> None:
        message = json.loads(text)
        if callback := self._callbacks.pop(message.get("id", 0), None):
            callback(message)
        elif "id" in message or self._accept_event(message):
            self._send_to_client(text)

    async def close_tabs(self) -> None:
        """Abort the requests that are paused, and close the own tabs."""
        self._is_closing = True
        for request_id, session_id in self._paused_sessions.items():
            self._abort_request(request_id, session_id)
        for target_id in self._tabs_by_session.values():
            self._send_command("Target.closeTarget", {"targetId": target_id})
        if self._tabs_by_session:
            await self._has_no_tabs.wait()

    def _accept_event(self, event: Message) -> bool:
        """Return whether to pass `event` on as it is."""
        parameters, session_id = event["params"], event.get("sessionId", "")
        match event["method"]:
            case "Target.attachedToTarget":
                return self._accept_attachment(event)
            case "Target.detachedFromTarget":
                self._forget_session(parameters["sessionId"])
            case "Fetch.requestPaused" if session_id in self._guarded_sessions and self._interception:
                self._report_paused_request(event, self._interception)
                return False
            case "Page.frameAttached":
                self._frame_ids.add(parameters["frameId"])
            case "Page.frameDetached" if parameters["reason"] == "remove":
                self._frame_ids.discard(parameters["frameId"])
            case "Browser.downloadWillBegin":
                if parameters["frameId"] in self._frame_ids:
                    self._download_ids.add(parameters["guid"])
                return parameters["guid"] in self._download_ids
            case "Browser.downloadProgress":
                return parameters["guid"] in self._download_ids and self._collect_download(event)
        return True

    def _accept_attachment(self, event: Message) -> bool:
        target, session_id = event["params"]["targetInfo"], event["params"]["sessionId"]
        if target["type"] == "browser":
            self._browser_sessions.add(session_id)
        elif "sessionId" in event:
            if event["sessionId"] in self._guarded_sessions and target["type"] == "iframe":
                self._guard_session(session_id)
        elif target.get("openerId") in self._tabs_by_session.values():
            self._adopt_tab(event)
        else:
            self._undecided_attachments.append(event)
            self._release_other_tabs()
            return False
        return True

    def _adopt_tab(self, attachment: Message) -> None:
        session_id, target_id = attachment["params"]["sessionId"], attachment["params"]["targetInfo"]["targetId"]
        self._tabs_by_session[session_id] = target_id
        self._frame_ids.add(target_id)
        self._has_no_tabs.clear()
        self._guard_session(session_id)
        self._send_command("Page.setPrerenderingAllowed", {"isAllowed": False}, session_id)
        if self._is_closing:
            self._send_command("Target.closeTarget", {"targetId": target_id})

    def _guard_session(self, session_id: str) -> None:
        self._guarded_sessions.add(session_id)
        self._send_command("Network.setBypassServiceWorker", {"bypass": True}, session_id)
        if self._interception:
            self._send_command("Fetch.enable", self._interception["params"], session_id)

    def _forget_session(self, session_id: str) -> None:
        self._guarded_sessions.discard(session_id)
        self._paused_sessions = {key: other for key, other in self._paused_sessions.items() if other != session_id}
        if self._tabs_by_session.pop(session_id, None) and not self._tabs_by_session:
            self._has_no_tabs.set()

    def _release_other_tabs(self) -> None:
        while self._undecided_attachments and not self._creation_count:
            parameters = self._undecided_attachments.pop()["params"]
            if parameters["waitingForDebugger"]:
                self._send_command("Runtime.runIfWaitingForDebugger", {}, parameters["sessionId"])
            self._send_command("Target.detachFromTarget", {"sessionId": parameters["sessionId"]})

    def _create_target(self, command: Message) -> None:
        """Without a new window, the tab would open in the one that the user is working in."""
        parameters = {name: value for name, value in command["params"].items() if name != "browserContextId"}
        if not parameters.get("hidden"):
            width, height = self._viewport
            parameters |= {"newWindow": True, "background": True, "width": width}
            parameters["height"] = height + _WINDOW_FRAME_HEIGHT

        def finish_creation(response: Message) -> None:
            self._creation_count -= 1
            for attachment in self._undecided_attachments.copy():
                if attachment["params"]["targetInfo"]["targetId"] == response.get("result", {}).get("targetId"):
                    self._undecided_attachments.remove(attachment)
                    self._adopt_tab(attachment)
                    self._send_to_client(json.dumps(attachment))
            self._release_other_tabs()
            self._reply(command, response)

        self._creation_count += 1
        self._send_command(command["method"], parameters, command.get("sessionId"), finish_creation)

    def _enable_interception(self, command: Message) -> None:
        """The reply waits for no session, since a frozen page would hold it up. Later commands keep their order."""
        self._interception = command
        for session_id in self._guarded_sessions:
            self._send_command("Fetch.enable", command["params"], session_id)
        self._reply(command, {"result": {}})

    def _report_paused_request(self, event: Message, interception: Message) -> None:
        parameters = event["params"]
        if self._is_closing:
            self._abort_request(parameters["requestId"], event["sessionId"])
            return
        if parameters["resourceType"] == "Document":
            self._document_urls.append(parameters["request"]["url"])
        self._paused_sessions[parameters["requestId"]] = event["sessionId"]
        self._send_to_client(json.dumps(event | {"sessionId": interception["sessionId"]}))

    def _forward_to_paused_session(self, command: Message) -> None:
        method, request_id = command["method"], command["params"].get("requestId", "")
        if not (session_id := self._paused_sessions.get(request_id)):
            self._reply(command, {"error": {"code": -32602, "message": "The request is not paused."}})
            return
        if method != "Fetch.getResponseBody":
            del self._paused_sessions[request_id]
        self._send_command(method, command["params"], session_id, lambda response: self._reply(command, response))

    def _abort_request(self, request_id: str, session_id: str) -> None:
        self._send_command("Fetch.failRequest", {"requestId": request_id, "errorReason": "Aborted"}, session_id)

    def _collect_download(self, event: Message) -> bool:
        """Return whether to pass `event` on. A file that cannot be moved is reported as cancelled."""
        parameters = event["params"]
        if parameters["state"] != "inProgress":
            self._download_ids.remove(parameters["guid"])
        if parameters["state"] == "completed":
            try:
                shutil.move(parameters["filePath"], self._download_directory / parameters["guid"])
            except OSError, KeyError:
                self._send_to_client(json.dumps(event | {"params": parameters | {"state": "canceled"}}))
                return False
        return True

    def _forward_command(self, command: Message, parameters: Message, method: str = "") -> None:
        self._send_to_browser(json.dumps(command | {"method": method or command["method"], "params": parameters}))

    def _send_command(
        self,
        method: str,
        parameters: Message,
        session_id: str | None = None,
        callback: Callable[[Message], None] = lambda _: None,
    ) -> None:
        self._callbacks[command_id := next(self._own_ids)] = callback
        address = {"sessionId": session_id} if session_id else {}
        self._send_to_browser(json.dumps({"id": command_id, "method": method, "params": parameters, **address}))

    def _reply(self, command: Message, response: Message) -> None:
        address = {key: command[key] for key in ("id", "sessionId") if key in command}
        self._send_to_client(
            json.dumps(address | {key: response[key] for key in ("result", "error") if key in response})
        )
