"""Lines of a transcript, and the overlapping passages by which they are found."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from seehear.search.db.rows import EvidenceLine, Passage
from seehear.search.ranking.embedding import Embeddings, normalize


@dataclass(frozen=True)
class Layout:
    """The shape of passages: they last `window` seconds, and one begins every `stride`."""

    window: float
    stride: float


def cut_passages(lines: Sequence[EvidenceLine], layout: Layout) -> list[Passage]:
    """Cut lines, given by track and time, into passages that begin and end with whole lines and leave none out."""
    passages: list[Passage] = []
    offset = 0
    for _, track in groupby(lines, key=lambda line: (line.kind, line.track)):
        starts = [line.start for line in track]
        first = 0
        while first < len(starts):
            end = bisect_left(starts, starts[first] + layout.window)
            reach = bisect_left(starts, starts[end - 1] + layout.window)
            passages.append(Passage(offset + first, offset + end - 1, offset + reach - 1))
            first = min(bisect_left(starts, starts[first] + layout.stride), end)
        offset += len(starts)
    return passages


def weigh_lines(line_embeddings: Embeddings, term_counts: Sequence[int]) -> Embeddings:
    """Scale embeddings for summing. A long line counts for more than "OK", though not in proportion."""
    return line_embeddings * np.sqrt(np.asarray(term_counts, dtype=np.float32))[:, None]


def pool_passages(passages: Sequence[Passage], line_embeddings: Embeddings, term_counts: Sequence[int]) -> Embeddings:
    """Return each passage's embedding, made from those of its lines."""
    embeddings = weigh_lines(line_embeddings, term_counts)
    return normalize(np.stack([embeddings[passage.first : passage.last + 1].sum(axis=0) for passage in passages]))
