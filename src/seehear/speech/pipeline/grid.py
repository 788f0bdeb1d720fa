"""The fixed time grid on which a medium is transcribed and stored."""

from dataclasses import dataclass

from seehear.timecode import Span

CHUNK_SECONDS = 60.0
REACH_SECONDS = 5.0
"""Two chunks meet in a pause at most this far from the grid line, so that no word is cut."""


@dataclass(frozen=True)
class Grid:
    duration: float

    @property
    def chunks(self) -> int:
        """Their number. A short remainder joins the last."""
        return max(round(self.duration / CHUNK_SECONDS), 1)

    def find_border_range(self, index: int) -> Span:
        """Return where the border at the start of chunk `index` may lie."""
        if 0 < index < self.chunks:
            return Span(index * CHUNK_SECONDS - REACH_SECONDS, index * CHUNK_SECONDS + REACH_SECONDS)
        return Span(self.duration, self.duration) if index else Span(0.0, 0.0)

    def find_extent(self, index: int, borders: dict[int, float]) -> Span:
        """Return all that a chunk may hold, given the borders that are settled."""
        start = borders.get(index, self.find_border_range(index).start)
        end = borders.get(index + 1, self.find_border_range(index + 1).end)
        return Span(start, end)

    def list_chunks(self, span: Span, borders: dict[int, float]) -> list[int]:
        """Return the chunks that may hold part of `span`."""
        extents = {index: self.find_extent(index, borders) for index in range(self.chunks)}
        return [index for index, extent in extents.items() if extent.start < span.end and extent.end > span.start]
