"""Rectangles and sizes, in pictures and on the desktop."""

import math
from collections.abc import Iterable
from typing import NamedTuple

Size = tuple[int, int]
"""Width and height."""


class Rect(NamedTuple):
    """A rectangle of pixels. On the desktop it counts from the primary monitor's corner, so x and y may be negative."""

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
    def middle(self) -> float:
        """The height of its centre."""
        return self.y + self.height / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        """Its rows and columns, to index a picture's array with."""
        return slice(max(self.y, 0), max(self.bottom, 0)), slice(max(self.x, 0), max(self.right, 0))

    @property
    def size(self) -> Size:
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

    def share_in(self, other: "Rect") -> float:
        """Return the share of this rectangle that lies inside `other`."""
        width = min(self.right, other.right) - max(self.x, other.x)
        height = min(self.bottom, other.bottom) - max(self.y, other.y)
        return width * height / self.pixels if width > 0 and height > 0 else 0.0

    def shared_with(self, other: "Rect") -> float:
        """Return the share of the smaller of the two that both cover."""
        return self.share_in(other) if self.pixels <= other.pixels else other.share_in(self)

    def padded(self, across: int, down: int, within: Size | None = None) -> "Rect":
        """Widen it on every side, but not past the picture's top and left, nor past the size `within`."""
        right, bottom = self.right + across, self.bottom + down
        if within:
            right, bottom = min(right, within[0]), min(bottom, within[1])
        return Rect.between(max(self.x - across, 0), max(self.y - down, 0), right, bottom)

    def scaled(self, size: Size, new_size: Size) -> "Rect":
        """Return the smallest rectangle that covers this one once its picture of `size` has `new_size`."""
        return Rect.between(
            self.x * new_size[0] // size[0],
            self.y * new_size[1] // size[1],
            math.ceil(self.right * new_size[0] / size[0]),
            math.ceil(self.bottom * new_size[1] / size[1]),
        )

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
        """Write it as people type it: x,y,w,h."""
        return ",".join(map(str, self))


def scaled_size(size: Size, width: int) -> Size:
    """Return the size at `width`, never enlarged. A width of 0 keeps it."""
    if not 0 < width < size[0]:
        return size
    return width, max(round(size[1] * width / size[0]), 1)
