"""Scoring each line as the start of the answer.

A line is scored by BM25 and by embeddings, over itself and the lines that follow, which count for less the later they
come. So the best score falls where the matching words begin.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from seehear.search.db.rows import LINES_BEFORE, SCREEN, EvidenceLine, Excerpt, Medium
from seehear.search.ranking.embedding import Embeddings, find_highest, normalize, unpack
from seehear.search.ranking.passages import Layout, weigh_lines
from seehear.search.ranking.terms import extract_terms, is_pair

Scores = NDArray[np.float32]

_K1 = 1.2
_B = 0.75
# A line at the far end of the window counts e^-3, a twentieth.
_FADE = 3.0
# Below this cosine, with no word in common, a clip has nothing to do with the query.
_UNRELATED = 0.2
_MAX_STARTS_PER_PASSAGE = 200
_MAX_CANDIDATES = 300

# What each measure adds to a line's log odds. `benchmarks/search.py` tells on which questions they may be tuned.
_WEIGHTS = {
    "words": 3.6,
    "meaning": 4.8,
    "own words": 1.8,
    "own meaning": 1.2,
    "earlier words": 2.0,
    "phrase": 5.0,
    "title": 1.5,
}


@dataclass(frozen=True)
class WordQuery:
    """A query.

    Attributes:
        weights: Each of its terms, with a share of the whole by its rarity.
        is_noise: Whether neither the library nor the model knows its words, so that no match can be good.
    """

    text: str
    weights: Mapping[str, float]
    embedding: Embeddings | None
    is_noise: bool = False


@dataclass(frozen=True)
class ClipCandidate:
    """A line at which a clip may start.

    Attributes:
        lines: It and the lines that follow it.
        line_scores: How well each of those matches by itself.
        words: About 1 when the line has each of the query's terms once.
        meaning: The cosine of the clip to the query. 0 without embeddings.
        relevance: The reranker's log odds, where it has read the clip or one close by.
    """

    medium: Medium
    lines: Sequence[EvidenceLine]
    line_scores: Sequence[float]
    words: float
    meaning: float
    log_odds: float
    relevance: float | None = None

    @property
    def start(self) -> float:
        return self.lines[0].start


def weigh_terms(passages_with: Mapping[str, int], passage_count: int) -> dict[str, float]:
    """Return inverse document frequencies that sum to 1. A term that is nowhere counts: no clip has the whole query."""
    # But a pair that is nowhere most likely straddles two words.
    counts = {term: count for term, count in passages_with.items() if count or not is_pair(term)}
    rarity = {term: math.log(1 + (passage_count - count + 0.5) / (count + 0.5)) for term, count in counts.items()}
    total = sum(rarity.values())
    return {term: value / total for term, value in rarity.items()}


def limit_seconds(first: EvidenceLine, window: float) -> float:
    """Return how long a clip may last. One of a slide ends with that slide."""
    return min(window, max(first.end - first.start, 1)) if first.kind == SCREEN else window


def score_candidates(
    query: WordQuery, excerpts: Sequence[Excerpt], media: Mapping[int, Medium], layout: Layout
) -> list[ClipCandidate]:
    """Return the likeliest candidates among `excerpts`, the best first. Their clips overlap."""
    if not excerpts:
        return []
    table = _LineTable(excerpts, layout.window)
    measures, line_scores = _measure(query, table, media)
    log_odds = np.sum([weight * measures[name] for name, weight in _WEIGHTS.items()], axis=0)
    words = measures["words"]
    meaning = measures["meaning"]
    related = np.flatnonzero((words > 0) | (meaning >= _UNRELATED))
    candidates = []
    for number in related[find_highest(log_odds[related], _MAX_CANDIDATES)].tolist():
        excerpt, row = table.candidates[number]
        first = table.candidate_lines[number]
        lines = excerpt.lines[row:]
        scores = (float(words[number]), float(meaning[number]), float(log_odds[number]))
        candidates.append(ClipCandidate(media[excerpt.medium], lines, line_scores[first : first + len(lines)], *scores))
    return candidates


class _LineTable:
    """The lines of all excerpts in one series, and sums of their values for each candidate."""

    def __init__(self, excerpts: Sequence[Excerpt], window: float) -> None:
        self.excerpts = excerpts
        self.terms = [terms for excerpt in excerpts for terms in excerpt.terms]
        self.candidates: list[tuple[Excerpt, int]] = []
        self.candidate_lines: list[int] = []
        self._spans: list[slice] = []
        self._following: list[Scores] = []
        self._preceding: list[Scores] = []
        offset = 0
        for excerpt in excerpts:
            rows = excerpt.starts[:_MAX_STARTS_PER_PASSAGE]
            self.candidates += [(excerpt, row) for row in rows]
            self.candidate_lines += [offset + row for row in rows]
            self._spans.append(slice(offset, offset := offset + len(excerpt.lines)))
            self._add_fades(excerpt.lines, rows, window)

    def sum_following(self, values: Scores) -> Scores:
        """Sum for each candidate the values of its clip's lines, which fade with time."""
        return np.concatenate([fade @ values[span] for fade, span in zip(self._following, self._spans, strict=True)])

    def sum_preceding(self, values: Scores) -> Scores:
        """Sum for each candidate the values of the few lines before it."""
        return np.concatenate([fade @ values[span] for fade, span in zip(self._preceding, self._spans, strict=True)])

    def unpack_embeddings(self, dimensions: int) -> Embeddings:
        """Return each line's embedding. It is zero where an excerpt's are absent or damaged."""
        sizes = [len(excerpt.lines) * dimensions for excerpt in self.excerpts]
        parts = zip((excerpt.embeddings for excerpt in self.excerpts), sizes, strict=True)
        return unpack(b"".join(packed if len(packed) == size else bytes(size) for packed, size in parts), dimensions)

    def _add_fades(self, lines: Sequence[EvidenceLine], rows: range, window: float) -> None:
        starts = np.array([line.start for line in lines])
        later = starts - starts[rows, None]
        steps = np.arange(len(lines)) - np.array(rows)[:, None]
        longest = np.array([[limit_seconds(lines[row], window)] for row in rows])
        fade = np.exp(-_FADE * np.abs(later) / window).astype(np.float32)
        self._following.append(fade * ((steps >= 0) & (later < longest)))
        self._preceding.append(fade * ((steps < 0) & (steps >= -LINES_BEFORE)))


def _measure(query: WordQuery, table: _LineTable, media: Mapping[int, Medium]) -> tuple[dict[str, Scores], list[float]]:
    """Return each measure for every candidate, and how well every line matches by itself."""
    counts, pair_shares = _count_matches(query, table.terms)
    sizes = np.array([len(terms) for terms in table.terms], dtype=np.float32)
    shares = np.array(list(query.weights.values()), dtype=np.float32)
    line_words = _apply_bm25(counts, sizes) @ shares
    line_meaning = np.zeros_like(line_words)
    meaning = np.zeros(len(table.candidates), dtype=np.float32)
    if query.embedding is not None:
        embeddings = table.unpack_embeddings(len(query.embedding))
        line_meaning = embeddings @ query.embedding
        meaning = normalize(table.sum_following(weigh_lines(embeddings, sizes.tolist()))) @ query.embedding
    titles = {
        number: sum(query.weights.get(term, 0) for term in set(extract_terms(medium.title)))
        for number, medium in media.items()
    }
    measures = {
        "words": _apply_bm25(table.sum_following(counts), table.sum_following(sizes)) @ shares,
        "meaning": meaning,
        "own words": line_words[table.candidate_lines],
        "own meaning": line_meaning[table.candidate_lines],
        "earlier words": _apply_bm25(table.sum_preceding(counts), table.sum_preceding(sizes)) @ shares,
        # Squared, so that a pair which any sentence might have counts for little beside the whole phrase.
        "phrase": pair_shares[table.candidate_lines] ** 2,
        "title": np.array([titles[excerpt.medium] for excerpt, _ in table.candidates], dtype=np.float32),
    }
    return measures, (line_words + line_meaning).tolist()


def _count_matches(query: WordQuery, terms_by_line: Sequence[Sequence[str]]) -> tuple[Scores, Scores]:
    """Return how often each line has each of the query's terms, and its share of the query's adjacent pairs."""
    column_of = {term: column for column, term in enumerate(query.weights)}
    counts = np.zeros((len(terms_by_line), len(column_of)), dtype=np.float32)
    pairs = set(pairwise(extract_terms(query.text)))
    pair_shares = np.zeros(len(terms_by_line), dtype=np.float32)
    for row, terms in enumerate(terms_by_line):
        matched = [column_of[term] for term in terms if term in column_of]
        for column in matched:
            counts[row, column] += 1
        if matched and pairs:
            pair_shares[row] = len(pairs.intersection(pairwise(terms))) / len(pairs)
    return counts, pair_shares


def _apply_bm25(frequencies: Scores, lengths: Scores) -> Scores:
    """Saturate the frequencies of terms, the sooner the longer a text is than the others."""
    relative = lengths[:, None] / max(float(lengths.mean()), 1.0)
    return np.asarray(frequencies * (_K1 + 1) / (frequencies + _K1 * (1 - _B + _B * relative)), dtype=np.float32)
