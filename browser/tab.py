"""One tab: its frames, its navigations and its dialog, kept up to date from the browser's events."""

import asyncio
import json
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from playwright.async_api import Dialog, Page
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame as PlaywrightFrame

from surefoot.browser.errors import DialogOpen, PageGone, PageInterrupted, PageUnresponsive
from surefoot.browser.frame import DEFAULT_TIMEOUT, DocumentFrame
from surefoot.browser.notifier import Notifier
from surefoot.browser.playwright_internals import Session
from surefoot.browser.problem_log import ProblemLog
from surefoot.browser.response_bodies import retain_bodies
from surefoot.core.urls import get_origin

WORLD_NAME = "surefoot"

ATTACH_TIMEOUT = 2.0
_SAME_DOCUMENT_TYPES = ("sameDocument", "historySameDocument")

type Frame = DocumentFrame[Tab]


class TabHost(Protocol):
    """What a tab needs from the browser."""

    notifier: Notifier
    probe_script: str
    viewport: tuple[int, int]
    is_headless: bool

    def on_message(self, frame: Frame, message: dict[str, Any]) -> None: ...

    def track_subresources(self) -> None: ...


@dataclass
class Navigation:
    frame_id: str
    request_time: float
    """When it was requested, by `time.monotonic`."""
    is_from_input: bool = False
    """Whether a link or a form requested it."""
    has_started: bool = False
    has_ended: bool = False
    is_committed: bool = False
    is_from_page: bool = False
    """Whether the page requested it, and not the address bar or Surefoot."""

    @property
    def is_pending(self) -> bool:
        """A navigation that is requested and never starts, as for a mailto: link, ends with no event."""
        return not self.has_ended and (self.has_started or time.monotonic() < self.request_time + 0.5)


class Tab:
    def __init__(self, host: TabHost, page: Page, name: str) -> None:
        self.name = name
        self.page = page
        self.notifier = host.notifier
        self.opener: Tab | None = None
        self.session: Session
        self.main_frame_id = ""
        self.context_id = ""
        self.renderer = ""
        """Caches `Crop.renderer`."""
        self.url = page.url
        self.load_count = 0
        self.replaced_tab_url = ""
        """The last URL of the tab that this one replaced."""
        self.failed_url = ""
        """The URL that failed to load, while the browser shows its error page."""
        self.frames: dict[str, Frame] = {}
        self.parent_ids: dict[str, str] = {}
        self.dialog: Dialog | None = None
        self.problems = ProblemLog()
        self.has_crashed = False
        self.is_unresponsive = False
        self.pointer_position: tuple[float, float] | None = None
        """The pointer's position, if it is over the page."""
        # Events since the current action began:
        self.navigations: dict[str, Navigation] = {}
        self.popup_count = 0
        self.download_count = 0
        self.file_chooser: tuple[Frame, int] | None = None
        self._host = host
        self._frames_by_context: dict[tuple[Session, int], Frame] = {}
        self._cross_site_sessions: dict[PlaywrightFrame, Session] = {}
        self._attach_tasks: set[asyncio.Task[None]] = set()
        page.on("crash", lambda _: self._on_crash())
        page.on("close", lambda _: self.notifier.notify_waiters())
        page.on("framenavigated", self._on_child_frame)
        page.on("framedetached", lambda frame: self._drop_session(self._cross_site_sessions.pop(frame, None)))

    @property
    def is_closed(self) -> bool:
        return self.has_crashed or self.page.is_closed()

    @property
    def is_navigating(self) -> bool:
        return any(navigation.is_pending for navigation in self.navigations.values())

    async def attach_session(self) -> None:
        self.session = Session(await self.page.context.new_cdp_session(self.page))
        target = (await self.session.send("Target.getTargetInfo"))["targetInfo"]
        self.main_frame_id, self.context_id = target["targetId"], target["browserContextId"]
        await asyncio.gather(self._set_up_session(self.session), self.apply_viewport())
        if self._host.is_headless:
            self.notifier.start_task(self._hide_toolbar())
        for frame in self.page.frames:
            self._on_child_frame(frame)

    async def apply_viewport(self) -> None:
        width, height = self._host.viewport
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        await self.session.send("Emulation.setDeviceMetricsOverride", size)

    async def _hide_toolbar(self) -> None:
        """Headless Chrome lays out and paints its toolbar several times for each page."""
        window_id = (await self.session.send("Browser.getWindowForTarget"))["windowId"]
        await self.session.send(
            "Browser.setWindowBounds", {"windowId": window_id, "bounds": {"windowState": "fullscreen"}}
        )

    async def get_main_frame(self) -> Frame:
        await self.notifier.wait_until(
            lambda: self.main_frame_id in self.frames or self.dialog or self.is_closed, DEFAULT_TIMEOUT
        )
        self.raise_if_unavailable()
        if self.main_frame_id not in self.frames:
            raise PageUnresponsive
        return self.frames[self.main_frame_id]

    async def list_frames(self) -> list[Frame]:
        """Return the main frame, and then the child frames, each registered with its parent."""
        if self._attach_tasks:  # a cross-site frame can finish loading before its session is set up
            await asyncio.wait(self._attach_tasks, timeout=ATTACH_TIMEOUT)
            self._attach_tasks.clear()
        main = await self.get_main_frame()
        children = [frame for frame in self.frames.values() if frame is not main]
        await asyncio.gather(
            *(_ignore_interruption(child.register_with_parent()) for child in children if child.label is None)
        )
        return [main, *(child for child in children if child.label is not None and child.is_alive)]

    async def read_title(self) -> str:
        """Read from the browser process, so that a busy page or an open dialog cannot block it."""
        with suppress(PlaywrightError):
            return str((await self.session.send("Target.getTargetInfo"))["targetInfo"]["title"])
        return ""

    def reset_events(self) -> None:
        """Discard the events of the previous action, except navigations that are in progress."""
        self._host.track_subresources()
        self.navigations = {
            frame_id: navigation
            for frame_id, navigation in self.navigations.items()
            if navigation.is_pending and navigation.has_started
        }
        self.popup_count = self.download_count = 0
        self.file_chooser = None

    def raise_if_unavailable(self) -> None:
        """Raise PageGone if the tab is closed, or DialogOpen if it shows a dialog."""
        if self.is_closed:
            raise PageGone
        if self.dialog:
            raise DialogOpen(self.dialog.type, self.dialog.message)

    async def run_interruptible[Result](
        self, coroutine: Coroutine[Any, Any, Result], timeout: float, frame: Frame | None = None
    ) -> Result:
        """Await `coroutine`. Raise DialogOpen, PageGone if `frame` unloads, or PageUnresponsive after `timeout`."""
        task = self.notifier.start_task(coroutine)
        await self.notifier.wait_until(
            lambda: task.done() or self.dialog or self.is_closed or (frame and not frame.is_alive), timeout
        )
        if not task.done():
            self.raise_if_unavailable()
            if frame and not frame.is_alive:
                raise PageGone
            self.is_unresponsive = not frame or frame.is_main
            task.add_done_callback(lambda _: setattr(self, "is_unresponsive", False))
            raise PageUnresponsive
        try:
            return task.result()
        except PlaywrightError:
            raise PageGone from None

    async def send(
        self, method: str, parameters: dict[str, Any] | None = None, timeout: float = DEFAULT_TIMEOUT
    ) -> Any:
        return await self.run_interruptible(self.session.send(method, parameters), timeout)

    async def close_dialog(self, accept: bool, text: str | None = None) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog:
            if dialog.type == "beforeunload" and not accept:
                self.navigations.clear()
            with suppress(PlaywrightError):
                await (dialog.accept(dialog.default_value if text is None else text) if accept else dialog.dismiss())

    async def close(self) -> None:
        with suppress(PlaywrightError):
            await self.page.close()

    async def intercept_file_choosers(self, *, is_enabled: bool) -> None:
        await self.session.send("Page.setInterceptFileChooserDialog", {"enabled": is_enabled})

    async def _set_up_session(self, session: Session) -> None:
        handlers: dict[str, Callable[[Session, Any], None]] = {
            "Runtime.executionContextCreated": self._on_context_created,
            "Runtime.executionContextDestroyed": lambda _, event: self._drop_context(
                session, event["executionContextId"]
            ),
            "Runtime.executionContextsCleared": lambda *_: self._drop_session(session),
            "Runtime.bindingCalled": self._on_report,
            "Page.frameAttached": lambda _, event: self.parent_ids.update({event["frameId"]: event["parentFrameId"]}),
            "Page.frameDetached": self._on_detached,
            "Page.frameRequestedNavigation": self._on_navigation_requested,
            "Page.frameStartedNavigating": self._on_navigation_started,
            "Page.frameNavigated": self._on_navigated,
            "Page.navigatedWithinDocument": self._on_navigated_within_document,
            "Page.frameStoppedLoading": self._on_loading_stopped,
            "Page.javascriptDialogClosed": self._on_dialog_closed,
            "Page.windowOpen": lambda *_: setattr(self, "popup_count", self.popup_count + 1),
            "Page.fileChooserOpened": self._on_file_chooser,
        }
        for event, handler in handlers.items():
            session.on(event, self._create_listener(handler, session))
        script = {"source": self._host.probe_script, "worldName": WORLD_NAME, "runImmediately": True}
        self.notifier.start_task(retain_bodies(session))
        self.notifier.start_task(self.problems.watch_session(session))
        responses = await asyncio.gather(
            session.send("Page.enable"),
            session.send("Page.getFrameTree"),
            session.send("Runtime.addBinding", {"name": "surefootReport", "executionContextName": WORLD_NAME}),
            session.send("Runtime.enable"),
            session.send("Page.addScriptToEvaluateOnNewDocument", script),
            session.send("Page.setInterceptFileChooserDialog", {"enabled": True}),
        )
        frame_trees = [responses[1]["frameTree"]]
        for frame_tree in frame_trees:
            frame_trees += frame_tree.get("childFrames", [])
            if parent := frame_tree["frame"].get("parentId"):
                self.parent_ids[frame_tree["frame"]["id"]] = parent

    def _create_listener(self, handler: Callable[[Session, Any], None], session: Session) -> Callable[[Any], None]:
        def handle_event(event: Any) -> None:
            handler(session, event)
            self.notifier.notify_waiters()

        return handle_event

    def _on_child_frame(self, frame: PlaywrightFrame) -> None:
        """A cross-site frame runs in another process, and needs a session of its own."""
        if (
            frame.parent_frame
            and frame.url.startswith("http")
            and get_origin(frame.url) != get_origin(frame.parent_frame.url)
        ):
            self._attach_tasks.add(task := self.notifier.start_task(self._attach_child(frame)))
            task.add_done_callback(self._attach_tasks.discard)

    async def _attach_child(self, frame: PlaywrightFrame) -> None:
        if frame in self._cross_site_sessions:
            with suppress(PlaywrightError):
                await self._cross_site_sessions[frame].send("Page.getFrameTree")
                return
        self._drop_session(self._cross_site_sessions.pop(frame, None))
        session = await self.page.context.new_cdp_session(frame)  # fails if it shares its parent's process
        self._cross_site_sessions[frame] = Session(session)
        await self._set_up_session(self._cross_site_sessions[frame])

    def _on_context_created(self, session: Session, event: dict[str, Any]) -> None:
        if event["context"]["name"] == WORLD_NAME:
            frame = DocumentFrame(self, session, event["context"])
            if old_frame := self.frames.get(frame.id):
                self._drop_context(old_frame.session, old_frame.context_id)
            self.frames[frame.id] = self._frames_by_context[session, frame.context_id] = frame
            self._host.on_message(frame, {"t": "document"})

    def _drop_context(self, session: Session, context_id: int) -> None:
        if frame := self._frames_by_context.pop((session, context_id), None):
            frame.is_alive = False
            if self.frames.get(frame.id) is frame:
                del self.frames[frame.id]

    def _drop_session(self, session: Session | None) -> None:
        for key in [key for key in self._frames_by_context if key[0] is session]:
            self._drop_context(*key)

    def _on_report(self, session: Session, event: dict[str, Any]) -> None:
        if frame := self._frames_by_context.get((session, event["executionContextId"])):
            message = json.loads(event["payload"])
            if message["t"] == "download":
                self.download_count += 1
            self._host.on_message(frame, message)

    def _on_detached(self, _: Session, event: dict[str, Any]) -> None:
        if navigation := self.navigations.get(event["frameId"]):
            navigation.has_ended, navigation.is_committed = True, event["reason"] == "swap"
        if event["reason"] == "remove":
            self.parent_ids.pop(event["frameId"], None)

    def _on_navigation_requested(self, _: Session, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab":
            by_input = event["reason"].startswith(("formSubmission", "anchorClick"))
            self.navigations[event["frameId"]] = Navigation(event["frameId"], time.monotonic(), is_from_input=by_input)

    def _on_navigation_started(self, _: Session, event: dict[str, Any]) -> None:
        if event["frameId"] == self.main_frame_id and event["navigationType"] not in _SAME_DOCUMENT_TYPES:
            self.problems.clear_entries()
        previous = self.navigations.get(event["frameId"])
        self.navigations[event["frameId"]] = Navigation(
            event["frameId"],
            time.monotonic(),
            is_from_input=bool(previous and previous.is_from_input),
            has_started=True,
            is_from_page=bool(
                previous and (previous.is_from_page and not previous.has_ended or not previous.has_started)
            ),
        )

    def _on_navigated(self, _: Session, event: dict[str, Any]) -> None:
        frame = event["frame"]
        navigation = self.navigations.setdefault(frame["id"], Navigation(frame["id"], 0))
        navigation.has_ended = navigation.is_committed = True
        if frame["id"] == self.main_frame_id:
            self.failed_url = frame.get("unreachableUrl", "")
            self.url = self.failed_url or frame["url"] + frame.get("urlFragment", "")
            self.parent_ids.clear()
            self.load_count += 1

    def _on_navigated_within_document(self, session: Session, event: dict[str, Any]) -> None:
        if event["frameId"] == self.main_frame_id:
            self.url = event["url"]
        navigation = self.navigations.get(event["frameId"])
        if navigation and event.get("navigationType") != "historyApi":
            navigation.has_ended = True

    def _on_loading_stopped(self, _: Session, event: dict[str, Any]) -> None:
        if (navigation := self.navigations.get(event["frameId"])) and navigation.has_started:
            navigation.has_ended = True

    def _on_dialog_closed(self, _: Session, event: dict[str, Any]) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog and (frame := self.frames.get(self.main_frame_id)):  # the user closed it
            details = {"kind": dialog.type, "accepted": event["result"], "text": event["userInput"]}
            self._host.on_message(frame, {"t": "dialog", **details})

    def _on_file_chooser(self, _: Session, event: dict[str, Any]) -> None:
        if frame := self.frames.get(event["frameId"]):
            self.file_chooser = (frame, event.get("backendNodeId", 0))

    def _on_crash(self) -> None:
        self.has_crashed = True
        self.notifier.notify_waiters()


async def _ignore_interruption(coroutine: Coroutine[Any, Any, None]) -> None:
    with suppress(PageInterrupted):
        await coroutine
