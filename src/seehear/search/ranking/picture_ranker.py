"""Judging how well frames match a description or an example, and choosing distinct ones."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from seehear.search.ranking.embedding import Embeddings, EmbeddingTable, find_highest

_CANDIDATES_PER_HIT = 200
# Frames of one file that lie this close show the same thing: a shot that goes on, or a slide that comes back.
_SAME_VIEW = 0.95


@dataclass(frozen=True)
class PictureQuery:
    """An embedding, with the cosine at which a frame is as likely to match it as not, and how sharp that border is."""

    embedding: Embeddings
    threshold: float
    softness: float


@dataclass(frozen=True)
class PictureHit:
    """A row of the table. `score` lies between 0 and 1, and is over a half for a good match."""

    row: int
    score: float

    @property
    def is_good(self) -> bool:
        return self.score >= 0.5


def query_by_description(embedding: Embeddings) -> PictureQuery:
    """Make the query for a text. Among 500 photos, the best for a thing that none shows rarely passes the threshold."""
    return PictureQuery(embedding, threshold=0.098, softness=0.03)


def query_by_example(embedding: Embeddings) -> PictureQuery:
    """Make the query for a picture. Fewer than one pair of photos in 200 passes the threshold."""
    return PictureQuery(embedding, threshold=0.8, softness=0.06)


def rank_pictures(
    queries: list[PictureQuery], table: EmbeddingTable, count: int, file_of: Callable[[int], Hashable]
) -> list[PictureHit]:
    """Return the `count` rows that best match all `queries`, leaving out repeats within one file."""
    log_odds = np.mean([(table.compare(each.embedding) - each.threshold) / each.softness for each in queries], axis=0)
    chosen: list[int] = []
    for row in find_highest(log_odds, count * _CANDIDATES_PER_HIT):
        rivals = (other for other in chosen if file_of(other) == file_of(row))
        if all(table.read(row) @ table.read(other) < _SAME_VIEW for other in rivals):
            chosen.append(row)
        if len(chosen) == count:
            break
    return [PictureHit(row, float(1 / (1 + np.exp(-log_odds[row])))) for row in chosen]
