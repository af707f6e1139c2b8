"""The screenshot check: compares the masked crop around an element with the recorded one.

A screenshot is RGBA with the element at `MARGIN`, and its masked pixels are transparent. Two screenshots are first
compared unshifted. Each differing region is then searched for at other offsets, because a longer value or an added
notice moves content.
"""

import io
import json
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import product

lazy from PIL import Image, ImageChops, ImageFilter, ImageOps
lazy from PIL.PngImagePlugin import PngInfo

from surefoot.browser.screenshots import MARGIN, MAX_ELEMENT_SIZE, MAX_WORD_COUNT, Crop, Framing, is_overlapping
from surefoot.core.records import Box

Shift = tuple[int, int]
_CELL_SIZE = 4
_MIN_COLOUR_DIFFERENCE = 40
"""After blurring, anti-aliasing stays below this difference in a colour channel, and a changed letter does not."""
_MIN_DIFFERING_CELL_COUNT = 2
_FOCUS_RING_WIDTH = 4
_IMAGE_GAP = 8


@dataclass(frozen=True)
class _Tolerance:
    edge_offset: int
    """How many pixels an edge may move on its own."""
    drift: Shift
    """How many pixels content may move, also out of the frame, as glyph widths and widget sizes change."""


_SAME_RENDERER = _Tolerance(edge_offset=0, drift=(0, 0))
"""Ignores anti-aliasing, and detects a changed letter."""
_OTHER_RENDERER = _Tolerance(edge_offset=1, drift=(6, 1))
"""Also ignores font hinting and widget borders. It can miss a replaced word, so `_has_replaced_word` checks those."""


@dataclass
class Screenshot:
    image: Image.Image
    document_position: Shift
    """The element's position in the document."""
    widths: list[int]
    """The widths of the element and of the masked texts. Their differences are the likely offsets of nearby content."""
    viewport_position: Shift = (0, 0)
    """The element's position in the viewport, which determines the offset of fixed bars and panels."""
    pointer: Shift | None = None
    """The pointer's position, relative to the element."""
    neighbours: dict[str, Box] = field(default_factory=dict)
    """The boxes of other buttons, relative to the element, by the checksum of their caption."""
    renderer: str = ""
    """Identifies the browser build, its mode and its fonts. Empty in a screenshot of format 1."""
    words: list[tuple[int, Box]] = field(default_factory=list)
    """The checksum and the box, relative to the element, of each word that is not masked."""
    blocks: dict[str, tuple[int, list[Box]]] = field(default_factory=dict)
    """The checksum and the boxes, relative to the element, of each block of text and each image around it."""
    varying_blocks: frozenset[str] = frozenset()
    """The keys of the blocks whose content is known to change between loads. They are not compared."""
    framing: Framing | None = None
    """The page state that it was captured from. It is not stored."""

    @classmethod
    def from_crop(cls, crop: Crop, box: Box, *, in_row: bool = False, among_others: bool = False) -> Screenshot:
        """Mask `crop`. `in_row` also masks the rows of other records, and `among_others` the other buttons."""
        capture = Image.open(io.BytesIO(crop.png)).convert("RGBA")
        x, y, width, height = crop.element_box
        button_boxes = [
            (x + left, y + top, box_width, box_height)
            for left, top, box_width, box_height in crop.neighbor_boxes.values()
            if among_others
        ]
        for boxes, padding in (
            (crop.masked_boxes + button_boxes, _FOCUS_RING_WIDTH),
            ([box for _, box in crop.text_boxes], 1),
        ):
            for left, top, box_width, box_height in boxes:
                capture.paste(
                    (0, 0, 0, 0),
                    (left - padding, top - padding, left + box_width + padding, top + box_height + padding),
                )
        if in_row:
            capture.paste((0, 0, 0, 0), (0, 0, capture.width, max(y, 0)))
            capture.paste((0, 0, 0, 0), (0, min(y + height, capture.height), capture.width, capture.height))
        image = Image.new(
            "RGBA", (min(width, MAX_ELEMENT_SIZE[0]) + 2 * MARGIN[0], min(height, MAX_ELEMENT_SIZE[1]) + 2 * MARGIN[1])
        )
        image.paste(capture, (MARGIN[0] - x, MARGIN[1] - y))
        widths = [width, *(box[2] for _, box in crop.text_boxes[:6])]
        neighbours = {
            f"{zlib.crc32(caption.encode()) & 0xFFFF:x}": relative_box
            for caption, relative_box in crop.neighbor_boxes.items()
        }
        words = [
            (zlib.crc32(word.encode()) & 0xFFFF, relative_box)
            for word, relative_box in crop.words
            if _is_unmasked(image, relative_box)
        ]
        block_words = list_unmasked_words(crop)
        blocks = {
            key: (_compute_block_checksum(image, block_words[key], boxes), boxes)
            for key, (_, boxes) in crop.blocks.items()
        }
        position, pointer = crop.element_position, crop.pointer_offset
        return cls(image, box[:2], widths, position, pointer, neighbours, crop.renderer, words, blocks)

    @classmethod
    @lru_cache(maxsize=16)
    def from_png(cls, png: bytes) -> Screenshot | None:
        """Return None if `png` is not a screenshot that Surefoot wrote."""
        try:
            image = Image.open(io.BytesIO(png), formats=["PNG"])
            x, y, *widths = map(int, json.loads(image.info["surefoot"]))
            left, top, *pointer = map(int, json.loads(image.info.get("view", "[0, 0]")))
            pointer_offset = (pointer[0], pointer[1]) if len(pointer) == 2 else None
            boxes = dict(json.loads(image.info.get("neighbours", "{}"))).items()
            neighbours = {key: _parse_box(box) for key, box in boxes}
            renderer = str(image.info.get("renderer", ""))
            words = [
                (int(checksum), _parse_box(box))
                for checksum, box in json.loads(image.info.get("words", "[]"))[:MAX_WORD_COUNT]
            ]
            blocks = {
                key: (int(checksum), list(map(_parse_box, block_boxes)))
                for key, (checksum, block_boxes) in dict(json.loads(image.info.get("blocks", "{}"))).items()
            }
            varying = frozenset(map(str, json.loads(image.info.get("varying", "[]"))))
            if image.width > MAX_ELEMENT_SIZE[0] + 2 * MARGIN[0] or image.height > MAX_ELEMENT_SIZE[1] + 2 * MARGIN[1]:
                return None
            pixels = image.convert("RGBA")
            pixels.info.clear()  # image equality includes the metadata
            return cls(
                pixels, (x, y), widths[:7], (left, top), pointer_offset, neighbours, renderer, words, blocks, varying
            )
        except OSError, KeyError, ValueError, TypeError, Image.DecompressionBombError:
            return None

    @cached_property
    def png(self) -> bytes:
        metadata = PngInfo()
        metadata.add_text("surefoot", json.dumps([*self.document_position, *self.widths]))
        metadata.add_text("view", json.dumps([*self.viewport_position, *(self.pointer or ())]))
        metadata.add_text("neighbours", json.dumps(self.neighbours))
        metadata.add_text("renderer", self.renderer)
        metadata.add_text("words", json.dumps(self.words))
        metadata.add_text("blocks", json.dumps(self.blocks))
        metadata.add_text("varying", json.dumps(sorted(self.varying_blocks)))
        self.image.save(output := io.BytesIO(), "png", pnginfo=metadata, compress_level=1)
        return output.getvalue()


def _parse_box(values: Iterable[int]) -> Box:
    x, y, width, height = map(int, values)
    return x, y, width, height


def list_unmasked_words(crop: Crop) -> dict[str, list[str]]:
    """Return the words of each block of `crop`, without those that show one of the masked texts."""
    x, y, _, _ = crop.element_box
    masks = [(left - x + 2, top - y + 2, width - 6, height - 6) for _, (left, top, width, height) in crop.text_boxes]
    return {
        key: [word for word, box in words if not any(is_overlapping(box, mask) for mask in masks)]
        for key, (words, _) in crop.blocks.items()
    }


def _compute_block_checksum(image: Image.Image, words: list[str], boxes: list[Box]) -> int:
    """A block with no words is an image, whose content is its pixels."""
    content = " ".join(words).encode() or image.crop(_get_area(boxes[0])).tobytes()
    return zlib.crc32(content) & 0xFFFF


def _get_area(box: Box, padding: int = 0) -> Box:
    """Return the left, top, right and bottom in a screenshot of `box`, which is relative to the element."""
    left, top = MARGIN[0] + box[0], MARGIN[1] + box[1]
    return left - padding, top - padding, left + box[2] + padding, top + box[3] + padding


def find_changed_blocks(recorded: Screenshot, actual: Screenshot) -> frozenset[str]:
    """Return the keys of the blocks of `recorded` that have other content in `actual`, or are gone."""
    return frozenset(
        key for key, (checksum, _) in recorded.blocks.items() if actual.blocks.get(key, (None,))[0] != checksum
    )


def join_screenshots(pngs: Iterable[bytes]) -> bytes:
    """Return one PNG with `pngs` in a row, for a user or a model to compare. Masked pixels are grey."""
    images = [screenshot.image for screenshot in map(Screenshot.from_png, pngs) if screenshot]
    size = (
        sum(image.width + _IMAGE_GAP for image in images) + _IMAGE_GAP,
        max((image.height for image in images), default=0) + 2 * _IMAGE_GAP,
    )
    canvas, left = Image.new("RGB", size, "gray"), _IMAGE_GAP
    for image in images:
        canvas.paste(image, (left, _IMAGE_GAP), image)
        left += image.width + _IMAGE_GAP
    canvas.save(output := io.BytesIO(), "png")
    return output.getvalue()


def is_same_screenshot(recorded: Screenshot, actual: Screenshot) -> bool:
    if recorded.image == actual.image:
        return True
    ignored_keys = recorded.varying_blocks - _find_displaced_blocks(recorded, actual)
    recorded, actual = (_mask_blocks(screenshot, ignored_keys) for screenshot in (recorded, actual))
    if _match_pixels(recorded, actual, _SAME_RENDERER):
        return True
    return (
        _is_other_renderer(recorded, actual)
        and not _has_replaced_word(recorded, actual)
        and _match_pixels(recorded, actual, _OTHER_RENDERER)
    )


def _find_displaced_blocks(recorded: Screenshot, actual: Screenshot) -> set[str]:
    """Return the keys of the blocks of `recorded` in whose area `actual` has a new one, such as a warning."""
    new_keys = actual.blocks.keys() - recorded.blocks.keys() - recorded.varying_blocks
    new_boxes = [box for key in new_keys for box in actual.blocks[key][1]]
    return {
        key
        for key, (_, boxes) in recorded.blocks.items()
        if any(is_overlapping(box, new_box) for box in boxes for new_box in new_boxes)
    }


def _mask_blocks(screenshot: Screenshot, keys: frozenset[str]) -> Screenshot:
    image = screenshot.image.copy()
    for key in keys & screenshot.blocks.keys():
        for box in screenshot.blocks[key][1]:
            image.paste((0, 0, 0, 0), _get_area(box, _FOCUS_RING_WIDTH))
    return replace(screenshot, image=image, words=[word for word in screenshot.words if _is_unmasked(image, word[1])])


def _is_other_renderer(recorded: Screenshot, actual: Screenshot) -> bool:
    """A screenshot of format 1 names no renderer. For it, the evidence is that most words are drawn differently."""
    if recorded.renderer:
        return recorded.renderer != actual.renderer
    areas = [_get_area(box) for _, box in actual.words]
    return 2 * sum(recorded.image.crop(area) != actual.image.crop(area) for area in areas) > len(areas)


def _is_unmasked(image: Image.Image, box: Box) -> bool:
    """Return whether the middle line of `box`, which is relative to the element, is inside `image` and opaque."""
    left, middle = MARGIN[0] + box[0], MARGIN[1] + box[1] + box[3] // 2
    return not any(image.crop((left, middle, left + box[2], middle + 1)).getchannel("A").histogram()[:255])


def _has_replaced_word(recorded: Screenshot, actual: Screenshot) -> bool:
    """Return whether a word that only `actual` has overlaps a word that only `recorded` has."""
    surplus_counts = Counter(checksum for checksum, _ in actual.words)
    surplus_counts.subtract(checksum for checksum, _ in recorded.words)
    added_boxes = [box for checksum, box in actual.words if surplus_counts[checksum] > 0]
    removed_boxes = [box for checksum, box in recorded.words if surplus_counts[checksum] < 0]
    return any(is_overlapping(added, removed) for added in added_boxes for removed in removed_boxes)


def _match_pixels(recorded: Screenshot, actual: Screenshot, tolerance: _Tolerance) -> bool:
    size = (max(recorded.image.width, actual.image.width), max(recorded.image.height, actual.image.height))
    old = _Layers(_mask_moved_buttons(recorded, actual), size, tolerance)
    new = _Layers(_mask_moved_buttons(actual, recorded), size, tolerance)
    dx, dy = (
        old_value - new_value
        for old_value, new_value in zip(recorded.document_position, actual.document_position, strict=True)
    )
    width_changes = {new_value - old_value for old_value in recorded.widths[1:] for new_value in actual.widths[1:]}
    width_changes |= {
        new_value - old_value for old_value, new_value in zip(recorded.widths[:1], actual.widths[:1], strict=False)
    }
    x_offsets = {0, dx} | {
        offset for change in width_changes for offset in (change, -change, change // 2, -change // 2)
    }
    y_offsets = {0, dy, recorded.viewport_position[1] - actual.viewport_position[1]}
    likely_shifts = [
        (x, y) for x in sorted(x_offsets, key=abs) for y in y_offsets if abs(x) < size[0] and abs(y) < size[1]
    ]
    likely_shifts = [(x, y) for x, y in likely_shifts if not y or x in (0, dx)]
    drifts = product(*(sorted(range(-limit, limit + 1), key=abs) for limit in tolerance.drift))
    likely_shifts = list(
        dict.fromkeys((x + drift_x, y + drift_y) for drift_x, drift_y in drifts for x, y in likely_shifts)
    )
    return _is_within(old, new, likely_shifts) and _is_within(new, old, [(-x, -y) for x, y in likely_shifts])


def _mask_moved_buttons(screenshot: Screenshot, other: Screenshot) -> Image.Image:
    """Return the image with the buttons masked that have another position in `other`.

    They do not identify the element.
    """
    image = screenshot.image.copy()
    for key, box in screenshot.neighbours.items():
        other_box = other.neighbours.get(key)
        if other_box and max(abs(other_box[0] - box[0]), abs(other_box[1] - box[1])) > _CELL_SIZE:
            image.paste((0, 0, 0, 0), _get_area(box, _FOCUS_RING_WIDTH))
    return image


class _Layers:
    """The blurred colours of an image, and the mask of its valid pixels. The blur extends each masked area slightly."""

    def __init__(self, image: Image.Image, size: Shift, tolerance: _Tolerance) -> None:
        image = image.crop((0, 0, *size))
        self.colours = image.convert("RGB").filter(ImageFilter.BoxBlur(1))
        self.valid_mask = image.getchannel("A").filter(ImageFilter.BoxBlur(1)).point([0] * 255 + [255])
        # At the border of the frame, the blur lacks the pixels outside.
        self.valid_mask = ImageOps.expand(ImageOps.crop(self.valid_mask, 1), 1)
        self.darkest = self.lightest = self.colours
        if tolerance.edge_offset:
            self.darkest = self.colours.filter(ImageFilter.MinFilter(2 * tolerance.edge_offset + 1))
            self.lightest = self.colours.filter(ImageFilter.MaxFilter(2 * tolerance.edge_offset + 1))


def _is_within(source: _Layers, other: _Layers, likely_shifts: list[Shift]) -> bool:
    """Return whether each region of `source` occurs in `other`. Only at `likely_shifts` may it be masked or cropped."""
    area = (0, 0, *source.valid_mask.size)
    unmatched = _find_differing_cells(source, other, area, (0, 0), is_lenient=True)
    shifts = [(shift, True) for shift in likely_shifts] + [(shift, False) for shift in _iterate_search_shifts()]
    for shift, is_lenient in shifts:
        if unmatched.histogram()[255] < _MIN_DIFFERING_CELL_COUNT:
            return True
        left, top, right, bottom = unmatched.getbbox() or (0, 0, 0, 0)
        cells = (left - 2, top - 2, right + 2, bottom + 2)
        unmatched = unmatched.crop(cells)
        x, y = area[0] + cells[0] * _CELL_SIZE, area[1] + cells[1] * _CELL_SIZE
        area = (x, y, x + unmatched.width * _CELL_SIZE, y + unmatched.height * _CELL_SIZE)
        # A cell is explained only as part of a block of 3 by 3 cells that agrees throughout.
        differing = _find_differing_cells(source, other, area, shift, is_lenient=is_lenient)
        differing = differing.filter(ImageFilter.MaxFilter(3)).filter(ImageFilter.MinFilter(3))
        unmatched = ImageChops.darker(unmatched, differing)
    return unmatched.histogram()[255] < _MIN_DIFFERING_CELL_COUNT


def _iterate_search_shifts() -> Iterable[Shift]:
    yield from ((x, y) for x in (-1, 0, 1) for y in (-1, 0, 1))
    for distance in range(2, MARGIN[0]):
        yield from ((distance, 0), (-distance, 0))
        yield from ((0, distance), (0, -distance)) if distance < MARGIN[1] else ()


def _find_differing_cells(source: _Layers, other: _Layers, area: Box, shift: Shift, *, is_lenient: bool) -> Image.Image:
    """Return one pixel per cell of `area` (left, top, right, bottom), white where `other` differs after `shift`."""
    shifted_area = (area[0] + shift[0], area[1] + shift[1], area[2] + shift[0], area[3] + shift[1])
    colours = source.colours.crop(area)
    too_dark = ImageChops.subtract(other.darkest.crop(shifted_area), colours)
    too_light = ImageChops.subtract(colours, other.lightest.crop(shifted_area))
    red, green, blue = ImageChops.lighter(too_dark, too_light).split()
    difference = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    other_mask = other.valid_mask.crop(shifted_area)
    difference = (
        ImageChops.darker(difference, other_mask)
        if is_lenient
        else ImageChops.lighter(difference, ImageChops.invert(other_mask))
    )
    marked = ImageChops.darker(difference, source.valid_mask.crop(area)).point(
        [0] * _MIN_COLOUR_DIFFERENCE + [255] * (256 - _MIN_COLOUR_DIFFERENCE)
    )
    return marked.reduce(_CELL_SIZE).point([0] + [255] * 255)
