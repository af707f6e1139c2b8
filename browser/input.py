"""Trusted input. The events of one gesture are sent together, and the browser keeps their order."""

import asyncio
import re
import sys
from collections.abc import Awaitable, Callable
from itertools import batched
from typing import Any

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.frame import DEFAULT_TIMEOUT
from surefoot.browser.probe_protocol import TypingMode
from surefoot.browser.tab import Tab
from surefoot.core.errors import SurefootError
from surefoot.core.text import quote

type Point = tuple[float, float]
type CdpCommand = tuple[str, dict[str, Any]]

_MODIFIERS = {"ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "mod": "ControlOrMeta"}
_MODIFIERS |= {name.lower(): name for name in ("Control", "Shift", "Alt", "Meta", "ControlOrMeta")}
_KEYS = {"esc": "Escape", "return": "Enter", "del": "Delete"}
_KEYS |= {direction.lower(): f"Arrow{direction}" for direction in ("Up", "Down", "Left", "Right")}
_KEYS |= {
    name.lower(): name
    for name in (
        *"Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown Space ContextMenu".split(),  # noqa: SIM905
        *_KEYS.values(),
        *(f"F{number}" for number in range(1, 13)),
    )
}
_MAX_KEY_BATCH_SIZE = 100
_INSERTABLE_TEXT = re.compile(r"((?:[^\W\d_]| ){2,})(?=.)")
"""A run of letters and spaces before the last character. Masks and tag inputs react to the keys of other characters."""
_SYMBOL_KEYS = {
    character: (code, key_code)
    for characters, code, key_code in (
        *((symbol, f"Digit{digit}", ord(str(digit))) for digit, symbol in enumerate(")!@#$%^&*(")),
        *((" ", "Space", 32), ("\r", "Enter", 13), ("\t", "Tab", 9), (";:", "Semicolon", 186), ("=+", "Equal", 187)),
        *((",<", "Comma", 188), ("-_", "Minus", 189), (".>", "Period", 190), ("/?", "Slash", 191)),
        *(("`~", "Backquote", 192), ("[{", "BracketLeft", 219), ("\\|", "Backslash", 220)),
        *(("]}", "BracketRight", 221), ("'\"", "Quote", 222)),
    )
    for character in characters
}
"""The `code` and `keyCode` of each symbol's key on a US keyboard."""


def parse_key_combination(text: str) -> str:
    """Return the key combination `text`, such as ctrl+a, in Playwright's spelling."""
    *modifier_texts, key = re.split(r"\+(?=.)", text if len(text) == 1 else text.strip())
    modifiers = [_MODIFIERS.get(name.strip().lower()) for name in modifier_texts]
    is_literal = re.fullmatch(r"[ -~]|Key[A-Z]|Digit\d", key)
    key_name = (
        (key.lower() if modifier_texts and len(key) == 1 else key)
        if is_literal
        else (_KEYS | _MODIFIERS).get(key.strip().lower())
    )
    if not key_name or None in modifiers:
        raise SurefootError(
            f"{quote(text, 40)} is not a key name. Use one such as Enter, Escape, ArrowDown or ControlOrMeta+a."
        )
    return "+".join([*filter(None, modifiers), key_name])


def generalize_shortcut(text: str) -> str:
    """Return the key combination `text` so that it means the same on every platform, if it is this one's shortcut."""
    *names, key = re.split(r"\+(?=.)", text)
    modifiers = [_MODIFIERS.get(name.strip().lower(), name) for name in names]
    primary_modifier = "Meta" if sys.platform == "darwin" else "Control"
    if {"Meta", "Control"} & set(modifiers) != {primary_modifier}:
        return text
    return "+".join([*("ControlOrMeta" if name == primary_modifier else name for name in modifiers), key])


async def press_keys(tab: Tab, *keys: str) -> None:
    for key in keys:
        await tab.run_interruptible(tab.page.keyboard.press(key), DEFAULT_TIMEOUT)


async def type_keys(tab: Tab, text: str, mode: TypingMode = "sequential") -> None:
    async def send_keys(keys: str) -> None:
        for characters in batched(keys, _MAX_KEY_BATCH_SIZE if mode == "batched" else 1, strict=False):
            key_events = [key_event for character in characters for key_event in _build_key_events(character)]
            await asyncio.gather(*(tab.session.send("Input.dispatchKeyEvent", key_event) for key_event in key_events))

    async def send_text() -> None:
        for index, part in enumerate(_INSERTABLE_TEXT.split(text) if mode == "inserted" else [text]):
            await (tab.session.send("Input.insertText", {"text": part}) if index % 2 else send_keys(part))

    await tab.run_interruptible(send_text(), 2 * DEFAULT_TIMEOUT)


def _build_key_events(character: str) -> list[dict[str, Any]]:
    """A character that a US keyboard lacks has a key event too, as on another layout, but no code."""
    text = "\r" if character == "\n" else character
    key: dict[str, Any] = {"key": {"\r": "Enter", "\t": "Tab"}.get(text, character)}
    if character.isascii() and character.isalnum():
        key["code"] = f"{'Digit' if character.isdigit() else 'Key'}{character.upper()}"
        key["windowsVirtualKeyCode"] = ord(character.upper())
    elif text in _SYMBOL_KEYS:
        key["code"], key["windowsVirtualKeyCode"] = _SYMBOL_KEYS[text]
    return [{"type": "keyDown", "text": text, "unmodifiedText": text, **key}, {"type": "keyUp", **key}]


async def insert_text(tab: Tab, text: str, *, has_key_events: bool = True) -> None:
    """Insert `text` at once, between the key events that an input method sends, which key listeners wait for."""
    key = {"key": "Process", "windowsVirtualKeyCode": 229}
    key_down, key_up = (("Input.dispatchKeyEvent", {"type": kind, **key}) for kind in ("rawKeyDown", "keyUp"))
    insertion = ("Input.insertText", {"text": text})
    await _send_events(tab, *((key_down, insertion, key_up) if has_key_events else (insertion,)))


async def click_point(
    tab: Tab,
    point: Point,
    *,
    button: str = "left",
    count: int = 1,
    modifiers: int = 0,
    is_pointer_at_point: bool = False,
    while_pressed: Callable[[], Awaitable[None]] | None = None,
) -> None:
    """Click `count` times, as a double click does. `while_pressed` is awaited before the first release."""
    movement = [] if is_pointer_at_point else [_build_mouse_event("mouseMoved", point)]
    press, *events = (
        event for index in range(count) for event in _build_click_events(point, button, index + 1, modifiers)
    )
    tab.pointer_position = point
    if not while_pressed:
        await _send_events(tab, *movement, press, *events)
        return
    try:
        await _send_events(tab, *movement, press)
        await while_pressed()
    finally:
        await _send_events(tab, *events)


async def click_repeatedly(tab: Tab, point: Point, count: int) -> None:
    """Send `count` single clicks."""
    tab.pointer_position = point
    await _send_events(tab, _build_mouse_event("mouseMoved", point), *_build_click_events(point) * count)


def _build_click_events(
    point: Point, button: str = "left", click_count: int = 1, modifiers: int = 0
) -> list[CdpCommand]:
    details = {"button": button, "clickCount": click_count, "modifiers": modifiers}
    return [
        _build_mouse_event("mousePressed", point, **details, buttons=1 if button == "left" else 2, force=0.5),
        _build_mouse_event("mouseReleased", point, **details),
    ]


async def move_pointer(tab: Tab, point: Point) -> None:
    tab.pointer_position = point if min(point) >= 0 else None
    await _send_events(tab, _build_mouse_event("mouseMoved", point))


async def scroll_wheel(tab: Tab, point: Point, delta: Point) -> None:
    await _send_events(tab, _build_mouse_event("mouseWheel", point, deltaX=delta[0], deltaY=delta[1]))


async def drag_pointer(tab: Tab, start: Point, end: Point) -> None:
    """Use Playwright's mouse, which also drives native drag and drop."""

    async def send_drag() -> None:
        mouse = tab.page.mouse
        await mouse.move(*start)
        await mouse.down()
        try:
            await mouse.move(*end, steps=6)
            await mouse.move(*end)
        except PlaywrightError:
            return
        await mouse.up()

    await tab.run_interruptible(send_drag(), DEFAULT_TIMEOUT)


def _build_mouse_event(event_type: str, point: Point, **details: object) -> CdpCommand:
    return "Input.dispatchMouseEvent", {"type": event_type, "x": point[0], "y": point[1], **details}


async def _send_events(tab: Tab, *events: CdpCommand) -> None:
    async def send_all() -> None:
        await asyncio.gather(*(tab.session.send(*event) for event in events))

    await tab.run_interruptible(send_all(), DEFAULT_TIMEOUT)
