"""Rectangles of a picture, as people type them."""

import re
import unicodedata

from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.geometry import Rect, Size


def parse_box(text: str, name: str) -> Rect:
    """Read `x,y,w,h` in pixels. `name` is the argument to blame."""
    numbers = re.split(r"[\s,]+", unicodedata.normalize("NFKC", text).strip("[]() "))
    if len(numbers) == 4 and all(re.fullmatch(r"\d{1,9}(\.\d*)?", number) for number in numbers):
        x, y, width, height = (round(float(number)) for number in numbers)
        if width and height:
            return Rect(x, y, width, height)
    raise UsageError(
        ErrorCode.BAD_CROP, f"{name} {text!r:.100} is not x,y,w,h in whole pixels, such as 100,50,640,360."
    )


def clip_box(box: Rect, size: Size, name: str) -> Rect:
    """Return the part of `box` that lies inside a picture of `size`, or raise `bad_crop` if none does."""
    x, y, width, height = box
    if x >= size[0] or y >= size[1]:
        raise SeehearError(
            ErrorCode.BAD_CROP, f"{name} starts at {x},{y}, outside the picture, which is {size[0]}x{size[1]}."
        )
    return Rect(x, y, min(width, size[0] - x), min(height, size[1] - y))


def clip_ignored(box: Rect, size: Size) -> Rect:
    """Fit the area to ignore into a picture of `size`, and raise `bad_crop` if it leaves nothing to look at."""
    box = clip_box(box, size, "ignore")
    if box.size == size:
        raise SeehearError(ErrorCode.BAD_CROP, f"ignore covers the whole picture, which is {size[0]}x{size[1]}.")
    return box
