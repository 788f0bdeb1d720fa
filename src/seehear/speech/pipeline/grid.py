"""The fixed time grid on which a medium is transcribed and stored."""

from dataclasses import dataclass

from seehear.timecode import Span

PIECE_SECONDS = 60.0
REACH_SECONDS = 5.0
"""Two pieces meet in a pause at most this far from the grid line, so that no word is cut."""


@dataclass(frozen=True)
class Grid:
    duration: float

    @property
    def pieces(self) -> int:
        """A short remainder joins the last piece."""
        return max(round(self.duration / PIECE_SECONDS), 1)

    def border(self, index: int) -> Span:
        """Where the border at the start of piece `index` may lie."""
        if 0 < index < self.pieces:
            return Span(index * PIECE_SECONDS - REACH_SECONDS, index * PIECE_SECONDS + REACH_SECONDS)
        return Span(self.duration, self.duration) if index else Span(0.0, 0.0)

    def extent(self, index: int, borders: dict[int, float]) -> Span:
        """All that a piece may hold, given the borders that are settled."""
        return Span(borders.get(index, self.border(index).start), borders.get(index + 1, self.border(index + 1).end))

    def pieces_for(self, span: Span, borders: dict[int, float]) -> list[int]:
        extents = {index: self.extent(index, borders) for index in range(self.pieces)}
        return [index for index, extent in extents.items() if extent.start < span.end and extent.end > span.start]
