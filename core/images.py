"""Encodes a screenshot within a size limit."""

import io

lazy from PIL import Image

JPEG_QUALITY = 75


def encode_jpeg(image: Image.Image) -> bytes:
    image.convert("RGB").save(output := io.BytesIO(), "jpeg", quality=JPEG_QUALITY)
    return output.getvalue()


def fit_image(data: bytes, max_bytes: int) -> bytes:
    """Return `data` if it fits. Otherwise return a JPEG that does, with fewer pixels if necessary."""
    if len(data) <= max_bytes:
        return data
    image: Image.Image = Image.open(io.BytesIO(data))
    while len(data := encode_jpeg(image)) > max_bytes:
        image = image.resize((image.width * 3 // 4, image.height * 3 // 4))
    return data


def get_mime_type(data: bytes) -> str:
    return "image/png" if data.startswith(b"\x89PNG") else "image/jpeg"
