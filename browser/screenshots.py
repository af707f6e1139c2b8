"""Screenshots of the viewport and of single elements, with the areas that must be masked."""

import asyncio
import base64
import io
import zlib
from dataclasses import dataclass, field

lazy from PIL import Image, ImageDraw

from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.browser.probe_protocol import FloatBox
from surefoot.browser.refs import ElementHandle
from surefoot.browser.tab import Frame, Tab
from surefoot.core import images
from surefoot.core.records import Box

MARGIN = (120, 48)
MAX_ELEMENT_SIZE = (640, 320)
MAX_WORD_COUNT = 400


@dataclass
class Crop:
    """A screenshot of an element and its surroundings. Boxes are x, y, width and height, in its own pixels."""

    png: bytes
    element_box: Box
    masked_boxes: list[Box]
    """The fields, whose contents vary and may be secret, and the areas that are unrelated to the element."""
    text_boxes: list[tuple[str, Box]]
    """The box of each occurrence of `Framing.texts`."""
    element_position: tuple[int, int] = (0, 0)
    """The element's top left corner in the viewport."""
    pointer_offset: tuple[int, int] | None = None
    """The pointer's position relative to the element."""
    neighbor_boxes: dict[str, Box] = field(default_factory=dict)
    """Other buttons by caption, relative to the element. They may be outside the screenshot."""
    renderer: str = ""
    """Identifies the browser build, its mode and its fonts."""
    words: list[tuple[str, Box]] = field(default_factory=list, repr=False)
    """The words in the screenshot, including masked ones, with boxes relative to the element."""
    blocks: dict[str, tuple[list[tuple[str, Box]], list[Box]]] = field(default_factory=dict, repr=False)
    """The words and the boxes of each block of text and each image around the element. See `Surroundings.blocks`."""


@dataclass
class Framing:
    """Everything that a crop depends on. Two that are equal and have a `stamp` give the same crop."""

    handle: ElementHandle
    element_box: Box
    """In the viewport, as `area` is."""
    area: Box
    scroll_position: tuple[float, float]
    texts: list[str] = field(repr=False)
    pointer_position: tuple[float, float] | None
    page_version: str | None
    """See `FramingData.page_version`."""


async def measure_framing(browser: Browser, ref: str, texts: list[str], *, waits_for_animations: bool) -> Framing:
    """Scroll the element `ref` into view and measure it. With `still`, first wait for animations to end."""
    handle = queries.get_live_handle(browser, ref)
    if not handle or not (
        data := await handle.frame.probe.prepare_screenshot(handle.number, waits_for_animations=waits_for_animations)
    ):
        raise queries.build_stale_ref_error(ref)
    tab, box = handle.frame.tab, data["box"]
    offset_x, offset_y = await _get_frame_offset(handle.frame)
    viewport = data["viewport"] if handle.frame.is_main else await (await tab.get_main_frame()).probe.get_viewport()
    scroll_x, scroll_y, viewport_width, viewport_height = *viewport[:2], int(viewport[2]), int(viewport[3])
    x, y, width, height = round(box[0] + offset_x), round(box[1] + offset_y), round(box[2]), round(box[3])
    left = min(max(x - MARGIN[0], 0), viewport_width - 1)
    top = min(max(y - MARGIN[1], 0), viewport_height - 1)
    right = max(min(x + min(width, MAX_ELEMENT_SIZE[0]) + MARGIN[0], viewport_width), left + 1)
    bottom = max(min(y + min(height, MAX_ELEMENT_SIZE[1]) + MARGIN[1], viewport_height), top + 1)
    area = (left, top, right - left, bottom - top)
    is_dynamic = not handle.frame.is_main or any(is_overlapping(other, area) for other in data["dynamic_boxes"])
    page_version = None if is_dynamic else data["page_version"]
    return Framing(handle, (x, y, width, height), area, (scroll_x, scroll_y), texts, tab.pointer_position, page_version)


async def capture_crop(framing: Framing) -> Crop:
    """Capture the element and its surroundings, unmasked. Mask `fields` and `texts` before storing it."""
    handle = framing.handle
    (x, y, width, height) = framing.element_box
    (left, top, area_width, area_height) = framing.area
    clip = {
        "x": framing.scroll_position[0] + left,
        "y": framing.scroll_position[1] + top,
        "width": area_width,
        "height": area_height,
        "scale": 1,
    }
    png, masks, surroundings, renderer = await asyncio.gather(
        _capture_image(handle.frame.tab, clip=clip),
        _find_masks(handle.frame.tab, framing.texts, masks_all_fields=True),
        handle.frame.probe.read_surroundings(handle.number, MARGIN, MAX_WORD_COUNT),
        _get_renderer(handle.frame),
    )
    masks += [("", _translate_box(box, x, y)) for box in surroundings["unrelated_boxes"]]
    area_masks = [(text, _translate_box(box, -left, -top)) for text, box in masks if is_overlapping(box, framing.area)]
    fields = [box for text, box in area_masks if not text]
    texts = [(text, box) for text, box in area_masks if text]
    pointer = (
        (round(framing.pointer_position[0] - x), round(framing.pointer_position[1] - y))
        if framing.pointer_position
        else None
    )
    neighbors = {caption: _translate_box(box) for caption, box in surroundings["neighbors"]}
    words = [(word, _translate_box(box)) for word, box in surroundings["words"]]
    blocks = {
        key: ([words[index] for index in word_indexes], list(map(_translate_box, boxes)))
        for key, word_indexes, boxes in surroundings["blocks"]
    }
    element_box = (x - left, y - top, width, height)
    return Crop(png, element_box, fields, texts, (x, y), pointer, neighbors, renderer, words, blocks)


def _translate_box(box: Box, offset_x: int = 0, offset_y: int = 0) -> Box:
    """Return `box` moved by the offset, as a tuple even if it is a JSON list."""
    return box[0] + offset_x, box[1] + offset_y, box[2], box[3]


async def _get_renderer(frame: Frame) -> str:
    """The product differs between a browser and its headless shell, and the user agent between window and headless."""
    tab = frame.tab
    if not tab.renderer:
        version, font_checksum = await asyncio.gather(
            tab.send("Browser.getVersion"), frame.probe.compute_font_checksum()
        )
        tab.renderer = f"{zlib.crc32(repr((version['product'], version['userAgent'], font_checksum)).encode()):x}"
    return tab.renderer


def is_overlapping(first: FloatBox, second: FloatBox) -> bool:
    return all(
        first[axis] < second[axis] + second[axis + 2] and second[axis] < first[axis] + first[axis + 2]
        for axis in (0, 1)
    )


async def capture_viewport(browser: Browser, secrets: list[str], *, is_jpeg: bool = False) -> bytes:
    """Capture the viewport, with secret fields and each occurrence of `secrets` masked."""
    tab = await browser.get_current_tab()
    options = {"format": "jpeg", "quality": images.JPEG_QUALITY} if is_jpeg else {}
    masks, data = await asyncio.gather(
        _find_masks(tab, secrets, masks_all_fields=False), _capture_image(tab, **options)
    )
    if not masks:
        return data
    image = Image.open(io.BytesIO(data)).convert("RGB")
    for _, (x, y, width, height) in masks:
        ImageDraw.Draw(image).rectangle((x, y, x + width, y + height), fill="gray")
    if is_jpeg:
        return images.encode_jpeg(image)
    image.save(output := io.BytesIO(), "png", compress_level=1)
    return output.getvalue()


async def measure_boxes(browser: Browser, refs: list[str]) -> dict[str, Box]:
    """Return the box of each element in the tab's viewport, by ref. A stale ref is left out."""
    boxes = {}
    for ref, target in zip(refs, await queries.describe_elements(browser, refs), strict=True):
        if target and (handle := queries.get_live_handle(browser, ref)):
            scroll_x, scroll_y, _, _ = await handle.frame.probe.get_viewport()
            offset_x, offset_y = await _get_frame_offset(handle.frame)
            boxes[ref] = _translate_box(target.box, round(offset_x - scroll_x), round(offset_y - scroll_y))
    return boxes


async def _capture_image(tab: Tab, **options: object) -> bytes:
    return base64.b64decode((await tab.send("Page.captureScreenshot", {"optimizeForSpeed": True, **options}))["data"])


async def _find_masks(tab: Tab, texts: list[str], *, masks_all_fields: bool) -> list[tuple[str, Box]]:
    """Return the masks of all frames, in the tab's viewport."""
    texts = [text for text in texts if text.strip()]
    results = await queries.call_in_frames(
        await tab.list_frames(), lambda probe: probe.find_masks(texts, masks_all_fields=masks_all_fields)
    )
    masks = []
    for frame, frame_masks in results:
        offset_x, offset_y = await _get_frame_offset(frame) if frame_masks else (0, 0)
        for text, (x, y, width, height) in frame_masks:
            masks.append((text, (int(x + offset_x), int(y + offset_y), int(width) + 2, int(height) + 2)))
    return masks


async def _get_frame_offset(frame: Frame) -> tuple[float, float]:
    """Return the origin of the frame's viewport in the tab's viewport."""
    x = y = 0.0
    while parent := frame.parent:
        x, y = await parent.probe.convert_frame_point(frame.id, (x, y))
        frame = parent
    return x, y
