"""Images as a model may be sent them."""

import io
import math
from pathlib import Path

from PIL import Image

from seehear.result import Picture

MAX_EDGE = 1568
MAX_BYTES = 1_000_000


def fit_size(size: tuple[int, int], max_pixels: float = math.inf, max_edge: int = MAX_EDGE) -> tuple[int, int]:
    """Return the largest size of the same shape within both limits, never above the original."""
    width, height = size
    scale = min(1.0, max_edge / max(size), math.sqrt(max_pixels / (width * height)))
    return max(int(width * scale + 1e-6), 1), max(int(height * scale + 1e-6), 1)


def to_picture(
    image: Image.Image, *, path: Path | None = None, max_pixels: float = math.inf, lossless: bool = False
) -> Picture:
    """Encode as JPEG, or PNG when `lossless`, shrinking until every host accepts it."""
    size = fit_size(image.size, max_pixels)
    while True:
        scaled = image.convert("RGB").resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
        buffer = io.BytesIO()
        scaled.save(buffer, "PNG" if lossless else "JPEG", quality=85)
        if buffer.tell() <= MAX_BYTES:
            return Picture(buffer.getvalue(), "image/png" if lossless else "image/jpeg", *size, path)
        size = fit_size(size, size[0] * size[1] * 0.9 * MAX_BYTES / buffer.tell())


def picture_from_file(path: Path, *, max_pixels: float = math.inf) -> Picture:
    """Load an image that seehear saved, and encode it again only when it is too large."""
    data = path.read_bytes()
    with Image.open(io.BytesIO(data), formats=("JPEG", "PNG")) as image:
        if len(data) <= MAX_BYTES and fit_size(image.size, max_pixels) == image.size:
            return Picture(data, f"image/{str(image.format).lower()}", *image.size, path)
        image.draft("RGB", fit_size(image.size, max_pixels))
        return to_picture(image, path=path, max_pixels=max_pixels)
