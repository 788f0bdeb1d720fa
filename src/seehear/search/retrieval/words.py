"""Finding clips by what is said or written."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seehear.search.db.index import Index, open_index
from seehear.search.db.rows import VISUAL, Medium
from seehear.search.library.entries import current_layout
from seehear.search.loaded_models import EmbeddingModel
from seehear.search.ranking.embedding import Embeddings, EmbeddingTable, find_highest
from seehear.search.ranking.ranker import Moment, choose_moments
from seehear.search.ranking.reranker import Reranker
from seehear.search.ranking.scoring import WordQuery, score_candidates, weigh_terms
from seehear.search.ranking.terms import extract_query_terms
from seehear.search.retrieval.clips import Clip, SearchRequest
from seehear.search.retrieval.table_cache import TableCache

# Passages taken by words, and as many by embeddings, to be ranked line by line.
_CANDIDATES = 50
# BM25 costs time for each passage that holds a term, so the commonest terms only rank and do not find.
_MAX_POSTINGS = 40_000


@dataclass(frozen=True)
class _PassageTable:
    ids: NDArray[np.int64]
    embeddings: EmbeddingTable


_tables = TableCache[_PassageTable]()


def find_word_clips(
    request: SearchRequest, media: Sequence[Medium], model: EmbeddingModel, reranker: Reranker | None
) -> list[Clip]:
    held = {track.kind for medium in media for track in medium.tracks} - {VISUAL}
    kinds = set(filter(request.covers, held))
    terms = extract_query_terms(request.query)
    # Bare punctuation has an embedding too, which lies close to any small talk.
    if not (kinds and terms):
        return []
    by_id = {medium.id: medium for medium in media if medium.has_words}
    embedded = {medium.id: medium for medium in by_id.values() if model.name and medium.embedder == model.name}
    known = {speaker for medium in media for speaker in medium.speakers} if request.selection.speaker else set()
    speakers = list(filter(request.selection.is_speaker, known))
    embedder = model.embedder
    embedding = embedder.embed([request.query])[0] if embedder else None
    with open_index() as index:
        passages_with = {term: index.count_passages_with(term) for term in terms}
        is_noise = not any(passages_with.values()) and embedder is not None and embedder.is_noise(request.query)
        query = WordQuery(request.query, weigh_terms(passages_with, index.count_passages()), embedding, is_noise)
        allowed = index.list_passages(list(by_id), kinds, speakers) if speakers or kinds != held else None
        passages = set(index.match_terms(_select_rarest(passages_with), list(by_id), allowed, _CANDIDATES))
        if embedding is not None and embedded:
            passages.update(_find_nearest(index, embedding, list(embedded.values()), allowed))
        excerpts = index.read_excerpts(passages, embedded, speakers)
    found = {excerpt.medium: by_id[excerpt.medium] for excerpt in excerpts}
    layout = current_layout()
    candidates = score_candidates(query, excerpts, found, layout)
    moments = choose_moments(query, candidates, layout, reranker.score if reranker else None)
    return [_make_clip(moment) for moment in moments]


def _select_rarest(passages_with: dict[str, int]) -> list[str]:
    terms: list[str] = []
    postings = 0
    for term in sorted(filter(passages_with.get, passages_with), key=passages_with.__getitem__):
        postings += passages_with[term]
        if not terms or postings <= _MAX_POSTINGS:
            terms.append(term)
    return terms


def _find_nearest(index: Index, query: Embeddings, media: list[Medium], allowed: list[int] | None) -> list[int]:
    table = _tables.get(media, lambda: _load_table(index, media, len(query)))
    ids = table.ids
    cosines = table.embeddings.compare(query)
    if allowed is not None:
        wanted = np.isin(ids, allowed)
        ids = ids[wanted]
        cosines = cosines[wanted]
    return list(ids[find_highest(cosines, _CANDIDATES)].tolist())


def _load_table(index: Index, media: list[Medium], dimensions: int) -> _PassageTable:
    ids: list[int] = []
    packed = bytearray()
    for first, embeddings in index.read_passage_embeddings([medium.id for medium in media]):
        if len(embeddings) % dimensions == 0:
            ids += range(first, first + len(embeddings) // dimensions)
            packed += embeddings
    return _PassageTable(np.array(ids, dtype=np.int64), EmbeddingTable(packed, dimensions))


def _make_clip(moment: Moment) -> Clip:
    return Clip(moment.medium, moment.start, moment.end, moment.lines, moment.match, moment.score, moment.is_good)
