"""Choosing the line at which an answer starts.

Each line is scored as the opening of a clip: by BM25 and by meaning, over itself and the lines that follow, which
count for less the later they come. So the best score falls where the matching words begin.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seehear.search.db.rows import EvidenceLine, Excerpt
from seehear.search.ranking.embedding import Vectors, unit, unpacked
from seehear.search.ranking.passages import Layout, weighted
from seehear.search.ranking.terms import is_pair

_K1, _B = 1.2, 0.75
# A line at the far end of the window counts e^-3, a twentieth.
_FADE = 3.0
# Below this, with no word in common, a clip has nothing to do with the query.
_UNRELATED = 0.2
_GOOD_WORDS, _GOOD_MEANING, _GOOD_TOGETHER = 0.6, 0.5, 0.75
_MAX_STARTS_PER_PASSAGE = 200


@dataclass(frozen=True)
class Query:
    weights: Mapping[str, float]
    """Each term's share of the whole, by its rarity."""
    vector: Vectors | None


@dataclass(frozen=True)
class Moment:
    medium: int
    lines: tuple[EvidenceLine, ...]
    start: float
    end: float
    words: float
    """About 1 when the opening line has each of the query's terms once."""
    meaning: float
    """The cosine to the query. 0 without embeddings."""

    @property
    def score(self) -> float:
        return self.words + self.meaning

    @property
    def is_good(self) -> bool:
        return self.words >= _GOOD_WORDS or self.meaning >= _GOOD_MEANING or self.score >= _GOOD_TOGETHER


def term_weights(passages_with: Mapping[str, int], passage_count: int) -> dict[str, float]:
    """Inverse document frequencies that sum to 1. A term that is nowhere still counts: no clip has the whole query."""
    # But a pair that is nowhere most likely straddles two words.
    counts = {term: count for term, count in passages_with.items() if count or not is_pair(term)}
    rarity = {term: math.log(1 + (passage_count - count + 0.5) / (count + 0.5)) for term, count in counts.items()}
    total = sum(rarity.values())
    return {term: value / total for term, value in rarity.items()}


def best_moments(query: Query, excerpts: Sequence[Excerpt], layout: Layout) -> Iterator[Moment]:
    """A moment for each line that could open a clip, best first. They overlap: see `without_overlap`."""
    if not excerpts:
        return
    fades = [_fading(excerpt, layout.window) for excerpt in excerpts]
    sizes = [[len(terms) for terms in excerpt.terms] for excerpt in excerpts]
    lengths = [fade @ size for fade, size in zip(fades, sizes, strict=True)]
    usual_length = max(float(np.concatenate(lengths).mean()), 1.0)
    openings = []
    for excerpt, fade, size, length in zip(excerpts, fades, sizes, lengths, strict=True):
        words = _bm25(query.weights, excerpt, fade, length / usual_length)
        meaning = np.zeros_like(words)
        if query.vector is not None and excerpt.vectors:
            meaning = unit(fade @ weighted(unpacked(excerpt.vectors, len(query.vector)), size)) @ query.vector
        openings += [(float(words[row]), float(meaning[row]), excerpt, row) for row in range(len(words))]
    for by_words, by_meaning, excerpt, row in sorted(openings, key=lambda opening: -opening[0] - opening[1]):
        if by_words > 0 or by_meaning >= _UNRELATED:
            yield _moment(excerpt.medium, excerpt.lines[row:], layout.window, by_words, by_meaning)


def without_overlap(moments: Iterable[Moment], count: int, same_as: Mapping[int, str], layout: Layout) -> list[Moment]:
    """The first `count` that leave each other room. Media with one value in `same_as` are copies of each other."""
    chosen: list[Moment] = []
    for moment in moments:
        rivals = [other for other in chosen if same_as[other.medium] == same_as[moment.medium]]
        if any(other.start <= moment.start < other.end for other in rivals):
            continue
        room = min((other.start - moment.start for other in rivals if other.start > moment.start), default=math.inf)
        # A clip that ran into a better one so soon would owe its score to that one's words.
        if room < _longest(moment.lines[0], layout.window) * 2 / 3:
            continue
        chosen.append(_moment(moment.medium, moment.lines, min(room, layout.window), moment.words, moment.meaning))
        if len(chosen) == count:
            break
    return chosen


def _longest(opening: EvidenceLine, window: float) -> float:
    """How long a clip may last. One of a slide ends with that slide."""
    return min(window, max(opening.end - opening.start, 1)) if opening.kind == "screen" else window


def _fading(excerpt: Excerpt, window: float) -> Vectors:
    """For each opening line, how much each line counts."""
    starts = np.array([line.start for line in excerpt.lines])
    openings = np.arange(min(excerpt.openings, _MAX_STARTS_PER_PASSAGE))
    later = starts[None, :] - starts[openings, None]
    longest = np.array([_longest(excerpt.lines[row], window) for row in openings])
    follows = (np.arange(len(starts))[None, :] >= openings[:, None]) & (later < longest[:, None])
    fade: Vectors = (np.exp(-_FADE * np.abs(later) / window) * follows).astype(np.float32)
    return fade


def _bm25(weights: Mapping[str, float], excerpt: Excerpt, fade: Vectors, lengths: NDArray[np.float64]) -> Vectors:
    column_of = {term: column for column, term in enumerate(weights)}
    counts = np.zeros((len(excerpt.lines), len(weights)), dtype=np.float32)
    for row, terms in enumerate(excerpt.terms):
        for term in filter(column_of.__contains__, terms):
            counts[row, column_of[term]] += 1
    frequency = fade @ counts
    saturated = frequency * (_K1 + 1) / (frequency + _K1 * (1 - _B + _B * lengths[:, None]))
    return np.asarray(saturated @ np.array(list(weights.values()), dtype=np.float32))


def _moment(medium: int, lines: Sequence[EvidenceLine], seconds: float, words: float, meaning: float) -> Moment:
    start, seconds = lines[0].start, _longest(lines[0], seconds)
    within = tuple(line for line in lines if line.start < start + seconds)
    return Moment(medium, within, start, min(max(line.end for line in within), start + seconds), words, meaning)
