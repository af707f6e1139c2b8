"""The handler for each action kind. A handler dispatches input; the executor then waits and computes the verdict."""

from collections.abc import Awaitable, Callable

from surefoot.actions.attempt import Attempt
from surefoot.actions.handlers import dialog, fill, keyboard, navigation, pointer, upload, wait

type Handler = Callable[[Attempt, fill.InputValue], Awaitable[None]]

HANDLERS: dict[str, Handler] = {
    "click": pointer.click_element,
    "double_click": pointer.click_element,
    "right_click": pointer.click_element,
    "click_at": pointer.click_point,
    "hover": pointer.hover_element,
    "drag": pointer.drag_element,
    "scroll": pointer.scroll_container,
    "press": keyboard.press_key,
    "type": fill.type_text,
    "fill": fill.fill_field,
    "upload": upload.upload_files,
    "dialog": dialog.answer_dialog,
    "wait": wait.wait_for_text,
    "navigate": navigation.navigate_tab,
    "tab": navigation.run_tab_command,
}
