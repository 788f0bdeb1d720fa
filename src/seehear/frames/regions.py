"""Rectangles of a picture, as people type them and as algorithms combine them."""

import math
import re
import unicodedata

from seehear.errors import ErrorCode, SeehearError, UsageError

Box = tuple[int, int, int, int]
"""x, y, width and height."""

Size = tuple[int, int]


def parse_box(text: str, name: str) -> Box:
    """Read `x,y,w,h` in pixels. `name` is the argument to blame."""
    numbers = re.split(r"[\s,]+", unicodedata.normalize("NFKC", text).strip("[]() "))
    if len(numbers) == 4 and all(re.fullmatch(r"\d{1,9}(\.\d*)?", number) for number in numbers):
        x, y, width, height = (round(float(number)) for number in numbers)
        if width and height:
            return x, y, width, height
    raise UsageError(
        ErrorCode.BAD_CROP, f"{name} {text!r:.100} is not x,y,w,h in whole pixels, such as 100,50,640,360."
    )


def clip_box(box: Box, size: Size, name: str) -> Box:
    """Return the part of `box` that lies inside a picture of `size`, or raise `bad_crop` if none does."""
    x, y, width, height = box
    if x >= size[0] or y >= size[1]:
        raise SeehearError(
            ErrorCode.BAD_CROP, f"{name} starts at {x},{y}, outside the picture, which is {size[0]}x{size[1]}."
        )
    return x, y, min(width, size[0] - x), min(height, size[1] - y)


def clip_ignored(box: Box, size: Size) -> Box:
    """Fit the area to ignore into a picture of `size`, and raise `bad_crop` if it leaves nothing to look at."""
    box = clip_box(box, size, "ignore")
    if box[2:] == size:
        raise SeehearError(ErrorCode.BAD_CROP, f"ignore covers the whole picture, which is {size[0]}x{size[1]}.")
    return box


def format_box(box: Box) -> str:
    return ",".join(map(str, box))


def scale_box(box: Box, size: Size, new_size: Size) -> Box:
    """Return the smallest box that covers `box` once its picture has `new_size`."""
    x, y, width, height = box
    left = x * new_size[0] // size[0]
    top = y * new_size[1] // size[1]
    right = math.ceil((x + width) * new_size[0] / size[0])
    bottom = math.ceil((y + height) * new_size[1] / size[1])
    return left, top, right - left, bottom - top


def pad_box(box: Box, margin: tuple[int, int], size: Size) -> Box:
    """Widen `box` on every side, as far as a picture of `size` allows."""
    x, y, width, height = box
    left = max(x - margin[0], 0)
    top = max(y - margin[1], 0)
    return left, top, min(x + width + margin[0], size[0]) - left, min(y + height + margin[1], size[1]) - top


def as_slices(box: Box) -> tuple[slice, slice]:
    """Return the rows and columns of `box`, to index an array with."""
    x, y, width, height = box
    return slice(y, y + height), slice(x, x + width)


def overlap(one: Box, other: Box) -> bool:
    both = join_boxes(one, other)
    return both[2] < one[2] + other[2] and both[3] < one[3] + other[3]


def join_boxes(one: Box, other: Box) -> Box:
    left = min(one[0], other[0])
    top = min(one[1], other[1])
    right = max(one[0] + one[2], other[0] + other[2])
    bottom = max(one[1] + one[3], other[1] + other[3])
    return left, top, right - left, bottom - top
