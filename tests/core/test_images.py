"""Screenshots within a size limit."""

import io
import random

from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from surefoot.core.images import fit_image


@settings(max_examples=15)
@given(st.integers(100, 400), st.integers(100, 400), st.integers(2000, 600_000))
def test_image_fits_and_keeps_its_proportions(width, height, max_bytes):
    noise = Image.frombytes("RGB", (width, height), random.Random(0).randbytes(width * height * 3))
    noise.save(original := io.BytesIO(), "png")
    data = fit_image(original.getvalue(), max_bytes)
    image = Image.open(io.BytesIO(data))
    assert len(data) <= max_bytes and 0.85 < image.width / image.height * height / width < 1.15
    assert (data == original.getvalue()) == (len(original.getvalue()) <= max_bytes)
