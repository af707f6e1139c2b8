"""Screenshot comparison on synthetic images. tests/routines/replay/test_replay.py covers real pages."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from surefoot.browser.screenshots import Crop
from surefoot.routines.matching.image_diff import Screenshot, is_same_screenshot

FONT = ImageFont.load_default(15)


def draw_screenshot(value="Ann", badge="TEST", color="green", above="Review the order", gap=0, soften=False):
    """Draw a line with `value`, a button and `badge`, below the text `above`. Return the crop around the button."""
    page = Image.new("RGB", (700, 200), "white")
    draw = ImageDraw.Draw(page)
    draw.text((130, 62 - gap), above, "black", FONT)
    draw.text((130, 94), "For", "black", FONT)
    width = int(draw.textlength(value, FONT))
    draw.text((160, 94), value, "black", FONT)
    x = 170 + width
    draw.rectangle((x, 90, x + 60, 114), "lightgray", "black")
    draw.text((x + 10, 94), "Send", "black", FONT)
    if badge:
        draw.rectangle((x + 70, 92, x + 124, 112), color)
        draw.text((x + 76, 94), badge, "white", FONT)
    screenshot = page.crop((x - 120, 42, x + 180, 162))
    if soften:
        screenshot = Image.blend(screenshot, screenshot.filter(ImageFilter.BoxBlur(1)), 0.5)
    screenshot.save(png := io.BytesIO(), "png")
    crop = Crop(png.getvalue(), (120, 48, 60, 24), [], [(value, (280 - x, 52, width, 18))])
    return Screenshot.from_crop(crop, (x, 90, 60, 24))


@pytest.mark.parametrize(
    "overrides", [{}, {"soften": True}, {"value": "Bo"}, {"value": "Maximiliane von Habsburg"}, {"gap": 9}]
)
def test_screenshots_match_despite_blur_value_or_spacing_change(overrides):
    assert is_same_screenshot(Screenshot.from_png(draw_screenshot().png), draw_screenshot(**overrides))


@pytest.mark.parametrize("value", ["Ann", "Maximiliane"])
@pytest.mark.parametrize(
    "overrides", [{"badge": "LIVE"}, {"color": "red"}, {"badge": ""}, {"above": "Review the fraud"}]
)
def test_screenshots_differ_when_content_near_button_changes(overrides, value):
    assert not is_same_screenshot(draw_screenshot(), draw_screenshot(value, **overrides))
    assert not is_same_screenshot(draw_screenshot(value, **overrides), draw_screenshot())


def test_parameter_value_is_masked_in_screenshot():
    assert draw_screenshot().image.getpixel((100, 60)) == (0, 0, 0, 0)


def test_loading_non_image_returns_none():
    assert Screenshot.from_png(b"text") is None
