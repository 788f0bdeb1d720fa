"""Rectangles on the desktop."""

import math
from collections.abc import Iterable
from typing import NamedTuple


class Rect(NamedTuple):
    """An area in true pixels from the primary monitor's top left corner, so x and y may be negative."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> "Rect":
        return cls(left, top, right - left, bottom - top)

    @classmethod
    def around(cls, rects: Iterable["Rect"]) -> "Rect":
        lefts, tops, rights, bottoms = zip(*((rect.x, rect.y, rect.right, rect.bottom) for rect in rects), strict=True)
        return cls.between(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def pixels(self) -> int:
        return self.width * self.height

    def overlap(self, other: "Rect") -> "Rect | None":
        common = Rect.between(
            max(self.x, other.x), max(self.y, other.y), min(self.right, other.right), min(self.bottom, other.bottom)
        )
        return common if common.width > 0 and common.height > 0 else None

    def contains(self, other: "Rect") -> bool:
        return self.overlap(other) == other

    def minus(self, other: "Rect") -> list["Rect"]:
        """Return up to four rectangles that make up what `other` leaves of this one."""
        if not (hole := self.overlap(other)):
            return [self]
        sides = [
            Rect.between(self.x, self.y, self.right, hole.y),
            Rect.between(self.x, hole.bottom, self.right, self.bottom),
            Rect.between(self.x, hole.y, hole.x, hole.bottom),
            Rect.between(hole.right, hole.y, self.right, hole.bottom),
        ]
        return [side for side in sides if side.pixels]

    def slices_in(self, outer: "Rect", density: float = 1.0) -> tuple[slice, slice]:
        """Return this rectangle's rows and columns in a picture of `outer` with `density` pixels for each of ours."""
        return (
            slice(math.floor((self.y - outer.y) * density), math.ceil((self.bottom - outer.y) * density)),
            slice(math.floor((self.x - outer.x) * density), math.ceil((self.right - outer.x) * density)),
        )

    def __str__(self) -> str:
        """Write it as a region is written."""
        return ",".join(map(str, self))


def scaled_size(size: tuple[int, int], width: int) -> tuple[int, int]:
    """Return the size at `width`, never enlarged. A width of 0 keeps it."""
    if not 0 < width < size[0]:
        return size
    return width, max(round(size[1] * width / size[0]), 1)
