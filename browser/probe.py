"""The typed client of the probe, the script in each document's isolated world (page/src/probe/main.js).

Each method that calls `_call` or `queue_probe_call` has a JavaScript function with the same name in camel case and the
same parameters in order. `./dev build` generates their declarations. A `number` identifies an element in its document.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from surefoot.browser.list_protocol import (
    FieldLocatorData,
    ListDescription,
    ListLocatorData,
    ListView,
    NextControlData,
    RowInspection,
)
from surefoot.browser.probe_protocol import (
    ActionOptions,
    AimOptions,
    AimResult,
    ContextData,
    FloatBox,
    FramingData,
    HoverResult,
    InputPlan,
    LoadingLimits,
    LoadResult,
    PageActionResult,
    Point,
    PointResult,
    PresetResult,
    ReceivedDataResult,
    ScrollerData,
    SearchQuery,
    SearchResult,
    SelectorMatch,
    SettleOptions,
    SettleResult,
    SnapshotData,
    Surroundings,
    TargetData,
    TextResult,
    TypingMode,
    WidgetKind,
)
from surefoot.browser.widget_protocol import WidgetState
from surefoot.core.records import Page


class ProbeTransport(Protocol):
    """Delivers calls to one document's probe. `Frame` implements it."""

    async def call_probe(self, name: str, arguments: tuple[object, ...], timeout: float) -> Any: ...

    def queue_probe_call(self, name: str, *arguments: object) -> None: ...

    async def evaluate_object_id(self, expression: str) -> str | None: ...

    async def call_with_object(self, function_name: str, object_id: str, value: object) -> Any: ...


@dataclass(frozen=True)
class Probe:
    transport: ProbeTransport
    timeout: float

    def with_timeout(self, timeout: float) -> Probe:
        """Return a client whose calls raise `PageUnresponsive` after `timeout` seconds."""
        return replace(self, timeout=timeout)

    async def _call[Result](self, name: str, *arguments: object) -> Result:
        result: Result = await self.transport.call_probe(name, arguments, self.timeout)
        return result

    # Queries

    async def read_page(self) -> Page:
        return Page.model_validate(await self._call("readPage"))

    async def read_text(self, number: int | None, max_length: int) -> TextResult | None:
        """Return the text or value of an element, or the text of the document. None if `number` is stale."""
        return await self._call("readText", number, max_length)

    async def take_snapshot(
        self, number: int | None, search_text: str, max_characters: int, start_index: int
    ) -> SnapshotData:
        """Return the lines of an element or of the document. A non-empty `search_text` filters them."""
        return await self._call("takeSnapshot", number, search_text, max_characters, start_index)

    async def describe_elements(self, numbers: list[int]) -> list[TargetData | None]:
        """Return the target of each element, or None for a stale number."""
        return await self._call("describeElements", numbers)

    async def read_values(self, numbers: list[int]) -> list[str | None]:
        """Return the value of each field, or None for one that was removed."""
        return await self._call("readValues", numbers)

    async def is_same_widget(self, number: int, other_number: int) -> bool:
        """Return whether two inputs are drawn as one widget, as those of a range are."""
        return await self._call("isSameWidget", number, other_number)

    async def search_elements(self, query: SearchQuery) -> SearchResult:
        return await self._call("searchElements", query)

    async def scroll_to_match(self, query: SearchQuery, column: str, timeout_ms: float) -> bool:
        """Scroll virtual lists until one renders a match. `column` is a pattern for its column's heading, or ""."""
        return await self._call("scrollToMatch", query, column, timeout_ms)

    async def list_candidates(self, role: str, words: list[str]) -> list[TargetData]:
        """Return the elements that may replace a lost one. On a large page, those with `role` or `words` are kept."""
        return await self._call("listCandidates", role, words)

    async def find_by_selectors(self, chains: list[list[str]], option_value: str | None) -> SelectorMatch | None:
        """Return the element of the first DevTools Recorder selector chain that matches exactly one."""
        return await self._call("findBySelectors", chains, option_value)

    async def read_context(self, number: int | None) -> ContextData:
        """Return the full context of an element, or of the one that a key press would reach."""
        return await self._call("readContext", number)

    async def take_received_data(self, *, waits_for_activity: bool) -> ReceivedDataResult:
        """Return the responses and pushed messages that no earlier call has returned."""
        return await self._call("takeReceivedData", waits_for_activity)

    async def read_local_storage(self) -> dict[str, dict[str, str]]:
        """Return the items by origin. The result is empty unless the origin is HTTP or HTTPS."""
        return await self._call("readLocalStorage")

    async def has_session_storage(self) -> bool:
        return await self._call("hasSessionStorage")

    # Lists

    async def describe_list(
        self, number: int, examples: list[tuple[str, str]], next_number: int | None
    ) -> ListDescription | None:
        """Describe the list at an element. Each example is a field's name and its text. None if a number is stale."""
        return await self._call("describeList", number, examples, next_number)

    async def describe_next_control(self, locator: ListLocatorData, number: int) -> NextControlData | None:
        return await self._call("describeNextControl", locator, number)

    async def read_list(
        self,
        locator: ListLocatorData,
        fields: list[FieldLocatorData],
        next_control: NextControlData | None,
        mode: str,
        page_number: int,
    ) -> ListView | Literal["ambiguous"] | None:
        """Return what the list has rendered, or None if it is missing. This removes the mark of `mark_record`."""
        return await self._call("readList", locator, fields, next_control, mode, page_number)

    def mark_record(self, index: int) -> None:
        """Mark the row at `index` in the latest result of `read_list`, for the searches of record steps."""
        self.transport.queue_probe_call("markRecord", index)

    async def renew_mark(self, texts: list[str]) -> bool:
        """Return whether the marked row is still that of the record with `texts`. If not, remove the mark."""
        return await self._call("renewMark", texts)

    async def inspect_rows(self, row: list[str], columns: list[str]) -> RowInspection:
        """`row` and `columns` are as in `SearchQuery`."""
        return await self._call("inspectRows", row, columns)

    # Loading

    async def wait_for_load(self, *, skips_content: bool, next_query: SearchQuery | None = None) -> LoadResult:
        """Wait for the load event and, unless `skips_content`, for the content that the page then fetches."""
        return await self._call("waitForLoad", skips_content, next_query)

    async def poll_loading(self, limits: LoadingLimits, query: SearchQuery | None) -> bool:
        """Return False if the page is idle, else True after a short wait. `query` is the awaited search."""
        return await self._call("pollLoading", limits, query)

    async def wait_for_text(self, text: str, timeout_ms: float) -> bool:
        return await self._call("waitForText", text, timeout_ms)

    async def wait_for_work_end(self, name: str, timeout_ms: float) -> None:
        """Wait until one piece of pending work with `name`, as `Page` lists it, has ended."""
        return await self._call("waitForWorkEnd", name, timeout_ms)

    async def list_background_delays(self) -> list[float]:
        """Return the delays, in milliseconds, of the intervals and of the timers that no action started."""
        return await self._call("listBackgroundDelays")

    # Screenshots

    async def get_viewport(self) -> FloatBox:
        """Return the scroll position and the size."""
        return await self._call("getViewport")

    async def convert_frame_point(self, frame_id: str, point: Point) -> Point:
        """Convert a point in the child frame `frame_id` to one in this frame."""
        return await self._call("convertFramePoint", frame_id, point)

    async def prepare_screenshot(self, number: int, *, waits_for_animations: bool) -> FramingData | None:
        """Scroll an element into view and measure it. None if `number` is stale."""
        return await self._call("prepareScreenshot", number, waits_for_animations)

    async def find_masks(self, texts: list[str], *, masks_all_fields: bool) -> list[tuple[str, FloatBox]]:
        """Return the box of each occurrence of `texts`, and with "" that of each secret field or of every field."""
        return await self._call("findMasks", texts, masks_all_fields)

    async def read_surroundings(self, number: int, margin: Point, max_word_count: int) -> Surroundings:
        return await self._call("readSurroundings", number, margin, max_word_count)

    async def compute_font_checksum(self) -> int:
        """Return a checksum of sample text in the generic fonts, which changes with the installed fonts."""
        return await self._call("computeFontChecksum")

    # Actions

    async def aim_at_element(self, number: int, options: AimOptions, action: ActionOptions | None) -> AimResult:
        """Find where to click an element, waiting while the page loads. If it is reachable, start `action` on it."""
        return await self._call("aimAtElement", number, options, action)

    async def aim_through_frame(self, frame_id: str, point: Point, action: ActionOptions | None) -> PointResult:
        """Scroll `point` of the child frame `frame_id` into view, hit-test it and convert it. Then start `action`."""
        return await self._call("aimThroughFrame", frame_id, point, action)

    async def start_action(self, action: ActionOptions) -> bool:
        """Start observing an action whose input goes to another frame. Return True."""
        return await self._call("startAction", action)

    async def start_page_action(self, action: ActionOptions, *, refocuses_field: bool) -> PageActionResult:
        """Start an action with no element. `refocuses_field` first focuses the field that the last fill blurred."""
        return await self._call("startPageAction", action, refocuses_field)

    async def wait_for_hover(self) -> HoverResult:
        """Wait for the pointer and the page's immediate reaction."""
        return await self._call("waitForHover")

    async def wait_for_blur(self) -> None:
        """Wait for the frames and short timers in which a field that has lost the focus commits its value."""
        return await self._call("waitForBlur")

    async def find_scroller(self, *, uses_element: bool, is_horizontal: bool, is_forward: bool) -> ScrollerData:
        """Describe what a wheel event scrolls over the action's element, or else over the page."""
        return await self._call("findScroller", uses_element, is_horizontal, is_forward)

    async def choose_typing_mode(self, expected_value: str | None) -> TypingMode:
        """Call this after a text's first key. `inserted` requires that the focused field holds `expected_value`."""
        return await self._call("chooseTypingMode", expected_value)

    async def settle_action(self, options: SettleOptions) -> SettleResult | None:
        """Wait for the action's work and return its result. None if no action is in progress."""
        return await self._call("settleAction", options)

    async def collect_changes(self, next_query: SearchQuery | None) -> SettleResult | None:
        """Return the result of an action whose input went to another frame."""
        return await self._call("collectChanges", next_query)

    def end_action(self, action_id: str) -> None:
        self.transport.queue_probe_call("endAction", action_id)

    def release_message(self, message_id: int, decision: str) -> None:
        """Apply `decision` to a held socket message: `send`, `drop` or `duplicate`."""
        self.transport.queue_probe_call("releaseMessage", message_id, decision)

    def set_request_held(self, request_id: int, *, is_held: bool) -> None:
        """A request that the write guard holds is no sign that the page is loading."""
        self.transport.queue_probe_call("setRequestHeld", request_id, is_held)

    # The action's field

    async def has_focus(self) -> bool:
        """Return whether this document has the focus, and not one of its child frames."""
        return await self._call("hasFocus")

    async def focus_field(self, *, selects_all: bool, is_secret: bool) -> bool:
        """Focus the action's element, and return whether it took the focus."""
        return await self._call("focusField", selects_all, is_secret)

    async def mark_focused_field_secret(self) -> None:
        """Treat the focused field as a password field from now on."""
        return await self._call("markFocusedFieldSecret")

    async def paste_text(self, text: str) -> bool:
        """Paste `text` if the action's element is an editor that would alter typed text. Return whether it did."""
        return await self._call("pasteText", text)

    async def preselect_option(self, index: int) -> str:
        """Select the option before that at `index` with no event, and return the character that types ahead to it."""
        return await self._call("preselectOption", index)

    async def scroll_to_option(self, index: int) -> Point:
        """Scroll the option at `index` of a list box into view, and return its click point."""
        return await self._call("scrollToOption", index)

    async def preset_value(self, value: str) -> PresetResult:
        """Set a date, time or range with no event, and withhold input from the page until `unmute_input`.

        These are typed differently in every locale. The caller steps away from the value while input is muted and back
        afterwards, so that the page receives one trusted change to the right value.
        """
        return await self._call("presetValue", value)

    async def unmute_input(self) -> None:
        return await self._call("unmuteInput")

    async def force_value(self, value: str) -> None:
        """Set `value` with synthetic events if keys did not: a color, an empty date, or a value with no neighbor."""
        return await self._call("forceValue", value)

    async def wait_for_value_change(self, old_value: float) -> str | None:
        """Return the slider's value, after a short wait if it is still `old_value`."""
        return await self._call("waitForValueChange", old_value)

    async def focus_character_box(self, index: int) -> None:
        """Focus the one-character input at `index`, counting from the action's element."""
        return await self._call("focusCharacterBox", index)

    # The action's widget. A `part_id` comes from its `WidgetState`.

    async def start_widget(self, kind: WidgetKind, *, is_compared: bool) -> WidgetState:
        """`is_compared` keeps the widget's text in later contexts, as a recording of clicks through it did."""
        return await self._call("startWidget", kind, is_compared)

    async def inspect_widget(self, *, skips_timers: bool, min_wait_ms: float) -> WidgetState:
        """Wait for the work of the last gesture, after up to `min_wait_ms` for any activity."""
        return await self._call("inspectWidget", skips_timers, min_wait_ms)

    async def aim_at_part(self, part_id: int, *, is_choice: bool) -> Point | None:
        """Scroll a part into view and return its click point. Presses that reach anything else are then stopped."""
        return await self._call("aimAtPart", part_id, is_choice)

    async def aim_outside_widget(self) -> Point | None:
        """Return a point of the widget's form or dialog at which a click does nothing but close a popup."""
        return await self._call("aimOutsideWidget")

    async def focus_part(self, part_id: int | None) -> bool:
        """Prepare for keys. Focus a part and select its text, unless `part_id` is None. Return whether it worked."""
        return await self._call("focusPart", part_id)

    async def blur_widget(self) -> bool:
        """Take the focus from the widget, and return whether it had it."""
        return await self._call("blurWidget")

    async def scroll_options(self, part_id: int, *, is_rewind: bool) -> bool:
        """Scroll the list of an option down by its height, or else to its top. Return whether it moved."""
        return await self._call("scrollOptions", part_id, is_rewind)

    async def enter_inner_field(self, options: AimOptions, *, skips_timers: bool) -> InputPlan | None:
        """Make the field in the action's cell or wrapper the action's element. None if there is no such field."""
        return await self._call("enterInnerField", options, skips_timers)

    async def is_inner_field_open(self, *, skips_timers: bool) -> bool:
        """Return whether the inner field still exists. From now on, the action reports the outer element's value."""
        return await self._call("isInnerFieldOpen", skips_timers)

    # The user

    async def show_banner(self, message: str | None) -> None:
        """Show `message` beside the button that hands control back. None removes the banner."""
        return await self._call("showBanner", message)

    async def set_recording(self, *, is_enabled: bool) -> None:
        return await self._call("setRecording", is_enabled)

    # Calls that take or return a CDP object id, which JSON cannot carry

    async def register_frame_owner(self, element_id: str, frame_id: str) -> str:
        """Record that the element `element_id` holds the frame `frame_id`, and return the element's label."""
        return str(await self.transport.call_with_object("surefootRegisterFrameOwner", element_id, frame_id) or "")

    async def get_action_element_id(self) -> str | None:
        return await self.transport.evaluate_object_id("surefootGetActionElement()")

    async def get_chosen_file_id(self, index: int) -> str | None:
        """Return the file at `index` among those that the user has just chosen, or None past the last."""
        return await self.transport.evaluate_object_id(f"surefootGetChosenFile({index})")
