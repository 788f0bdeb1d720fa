"""The bytes of a conversation's images."""

import base64

from seehear.diagnostics import tolerate
from seehear.replay.rows import MB
from seehear.replay.timeline import Image

MAX_IMAGE_BYTES = 32 * MB


def image_bytes(image: Image) -> bytes:
    """Return the encoded image, or nothing when it is gone, damaged or too large."""
    with tolerate(OSError, ValueError):
        if image.file:
            return image.file.read_bytes() if image.file.stat().st_size <= MAX_IMAGE_BYTES else b""
        return base64.b64decode(image.base64, validate=True)
    return b""


def image_base64(image: Image) -> str:
    """Encode the image afresh, so that nothing but Base64 from a log can reach a page."""
    return base64.b64encode(image_bytes(image)).decode()
