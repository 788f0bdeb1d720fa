"""Answering a query from the stored words. Site searches and the library share this."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from seehear.search.db.index import Index, open_index
from seehear.search.db.rows import Kind, Medium
from seehear.search.library.catalogue import key_on_disk
from seehear.search.library.embedding_model import EmbeddingModel
from seehear.search.library.entries import current_layout
from seehear.search.ranking.embedding import Vectors, unpacked
from seehear.search.ranking.ranker import Moment, Query, best_moments, term_weights, without_overlap
from seehear.search.ranking.terms import query_terms
from seehear.sources.links import jump_link

# Passages taken by words, and as many by meaning, to be ranked line by line.
_CANDIDATES = 60
# BM25 costs time for each passage that holds a term, so the commonest terms only rank and do not find.
_MAX_POSTINGS = 40_000

_vectors: dict[tuple[int, float], tuple[int, Vectors]] = {}
"""Each medium's first passage and vectors. Its id and time of storing never stand for other content."""


@dataclass(frozen=True)
class Clip:
    medium: Medium
    start: float
    end: float
    text: str
    kind: Kind
    score: float
    is_good: bool

    @property
    def url(self) -> str:
        return jump_link(self.medium.location, self.start)


@dataclass(frozen=True)
class Findings:
    clips: list[Clip] = field(default_factory=list)
    searched: Sequence[Medium] = ()
    words_only: str = ""
    """Why meaning played no part, if it did not."""
    changed: Sequence[Medium] = ()
    """Media that matched, but whose files no longer hold what was indexed."""

    @property
    def has_good_match(self) -> bool:
        return any(clip.is_good for clip in self.clips)


def find_clips(query: str, media: Sequence[Medium], count: int, meaning: EmbeddingModel) -> Findings:
    # Bare punctuation has a vector too, which lies close to any small talk.
    embedder = meaning.embedder if media and query_terms(query) else None
    vector = embedder.embed([query])[0] if embedder else None
    changed: list[Medium] = []
    while True:
        clips = _rank(query, vector, media, count, meaning) if media else []
        files = {clip.medium for clip in clips if not clip.medium.is_url}
        stale = {medium for medium in files if key_on_disk(medium.location) not in (None, medium.key)}
        if not stale:
            return Findings(clips, media, meaning.unavailable_reason if media else "", changed)
        changed += sorted(stale, key=lambda medium: medium.location)
        media = [medium for medium in media if medium not in stale]


def _rank(
    query: str, vector: Vectors | None, media: Sequence[Medium], count: int, meaning: EmbeddingModel
) -> list[Clip]:
    by_id, layout = {medium.id: medium for medium in media}, current_layout()
    embedded = {medium.id: medium for medium in media if meaning.name and medium.embedder == meaning.name}
    with open_index() as index:
        passages_with = {term: index.passages_with(term) for term in query_terms(query)}
        weights = term_weights(passages_with, index.passage_count())
        passages = set(index.matching(_rarest(passages_with), list(by_id), _CANDIDATES))
        if vector is not None:
            passages.update(_nearest(index, vector, list(embedded.values())))
        excerpts = index.excerpts(passages, with_vectors_of=embedded)
    moments = best_moments(Query(weights, vector), excerpts, layout)
    copies = {excerpt.medium: by_id[excerpt.medium].key for excerpt in excerpts}
    return [_clip(by_id[moment.medium], moment) for moment in without_overlap(moments, count, copies, layout)]


def _rarest(passages_with: dict[str, int]) -> list[str]:
    terms: list[str] = []
    postings = 0
    for term in sorted(filter(passages_with.get, passages_with), key=passages_with.__getitem__):
        postings += passages_with[term]
        if not terms or postings <= _MAX_POSTINGS:
            terms.append(term)
    return terms


def _nearest(index: Index, vector: Vectors, media: list[Medium]) -> list[int]:
    marks = [(medium.id, medium.stored_at) for medium in media]
    for mark in marks:
        if mark not in _vectors:
            first, data = index.vectors(mark[0])
            _vectors[mark] = first, unpacked(data, len(vector))
    if len(_vectors) > len(marks):
        alive = index.media_marks()
        for mark in _vectors.keys() - alive - set(marks):
            del _vectors[mark]
    blocks = [_vectors[mark] for mark in marks]
    if not blocks:
        return []
    cosines = np.concatenate([vectors @ vector for _, vectors in blocks])
    ids = np.concatenate([np.arange(first, first + len(vectors)) for first, vectors in blocks])
    best = np.argpartition(-cosines, _CANDIDATES)[:_CANDIDATES] if len(ids) > _CANDIDATES else slice(None)
    return list(ids[best].tolist())


def _clip(medium: Medium, moment: Moment) -> Clip:
    text = " ".join(line.text for line in moment.lines)
    return Clip(medium, moment.start, moment.end, text, moment.lines[0].kind, moment.score / 2, moment.is_good)
