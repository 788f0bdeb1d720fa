"""Searching every kind of evidence, and merging the clips into one list."""

import heapq
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from itertools import islice

from seehear.search.db.rows import Medium
from seehear.search.library.places import has_changed
from seehear.search.loaded_models import EmbeddingModel
from seehear.search.ranking.picture_ranker import PictureQuery
from seehear.search.ranking.reranker import Reranker
from seehear.search.retrieval.clips import Clip, Findings, SearchRequest
from seehear.search.retrieval.pictures import find_picture_clips
from seehear.search.retrieval.words import find_word_clips


def find_clips(
    request: SearchRequest,
    media: Sequence[Medium],
    model: EmbeddingModel,
    reranker: Reranker | None = None,
    picture_queries: Sequence[PictureQuery] = (),
) -> Findings:
    """Return the best clips of `media`. Those whose files turn out to have changed are left out, and named."""
    changed: list[Medium] = []
    while True:
        with ThreadPoolExecutor(1) as pool:
            seen = pool.submit(copy_context().run, find_picture_clips, list(picture_queries), media, request.count)
            clips = merge_clips(find_word_clips(request, media, model, reranker), seen.result(), request.count)
        stale = set(filter(has_changed, {clip.medium for clip in clips}))
        if not stale:
            return Findings(clips, media, model.unavailable_reason if media else "", changed)
        changed += sorted(stale, key=lambda medium: medium.location)
        media = [medium for medium in media if medium not in stale]


def merge_clips(by_words: list[Clip], by_pictures: list[Clip], count: int) -> list[Clip]:
    """Merge two rankings by score, so that each keeps its order and good clips come before weak ones.

    Beside words, pictures count for less. A slide that shows a question's words resembles it as much as any photo
    resembles its caption, and would push aside the place where the answer is said.
    """
    if not by_words:
        return by_pictures
    floor = by_words[-1].score
    lowered = [
        replace(clip, score=(clip.score + 0.5) / 2 if clip.is_good else min(clip.score, floor)) for clip in by_pictures
    ]
    return list(islice(heapq.merge(by_words, lowered, key=lambda clip: -clip.score), count))
