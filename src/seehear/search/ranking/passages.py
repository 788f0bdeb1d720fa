"""Lines of a transcript, and the overlapping passages by which they are found."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from seehear.search.db.rows import EvidenceLine, Passage
from seehear.search.ranking.embedding import Vectors, unit


@dataclass(frozen=True)
class Layout:
    """Passages last `window` seconds and begin every `stride`."""

    window: float
    stride: float


def cut_passages(lines: Sequence[EvidenceLine], layout: Layout) -> list[Passage]:
    """Passages that begin and end with whole lines and leave none out. `lines` are in order of track, then time."""
    passages: list[Passage] = []
    offset = 0
    for _, track in groupby(lines, key=lambda line: line.track):
        starts = [line.start for line in track]
        first = 0
        while first < len(starts):
            end = bisect_left(starts, starts[first] + layout.window)
            reach = bisect_left(starts, starts[end - 1] + layout.window)
            passages.append(Passage(offset + first, offset + end - 1, offset + reach - 1))
            first = min(bisect_left(starts, starts[first] + layout.stride), end)
        offset += len(starts)
    return passages


def weighted(line_vectors: Vectors, term_counts: Sequence[int]) -> Vectors:
    """Vectors ready to be summed. A long line counts for more than "OK", though not in proportion."""
    return line_vectors * np.sqrt(np.asarray(term_counts, dtype=np.float32))[:, None]


def passage_vectors(passages: Sequence[Passage], line_vectors: Vectors, term_counts: Sequence[int]) -> Vectors:
    vectors = weighted(line_vectors, term_counts)
    return unit(np.stack([vectors[passage.first : passage.last + 1].sum(axis=0) for passage in passages]))
