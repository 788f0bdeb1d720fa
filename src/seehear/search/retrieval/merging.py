"""Searching every kind of evidence, and merging the clips into one list."""

import heapq
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath

import regex

from seehear.search.db import library as store
from seehear.search.db.rows import VISUAL, EvidenceLine, Medium
from seehear.search.library.entries import current_layout
from seehear.search.library.places import has_changed
from seehear.search.loaded_models import EmbeddingModel
from seehear.search.ranking.picture_ranker import PictureQuery
from seehear.search.ranking.reranker import Reranker
from seehear.search.retrieval.clips import Clip, Findings, SearchRequest
from seehear.search.retrieval.words import find_word_clips
from seehear.text.writing import fold

_MAX_PICTURES = 50
_WEAK_PLACES = 5
_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}+#]+")


def find_clips(
    request: SearchRequest,
    media: Sequence[Medium],
    model: EmbeddingModel,
    reranker: Reranker | None = None,
    picture_queries: Sequence[PictureQuery] = (),
    *,
    by_name: bool = False,
) -> Findings:
    """Return a page of the best clips of `media`. Those whose files have changed are left out, and named."""
    changed: list[Medium] = []
    while True:
        if picture_queries:
            from seehear.search.retrieval.pictures import find_picture_clips

            with ThreadPoolExecutor(1) as pool:
                seen = pool.submit(copy_context().run, find_picture_clips, list(picture_queries), media, _MAX_PICTURES)
                clips = merge_clips(find_word_clips(request, media, model, reranker), seen.result())
        else:
            clips = find_word_clips(request, media, model, reranker)
        # Weak clips are not counted on and on.
        clips = [clip for place, clip in enumerate(clips) if clip.is_good or place < _WEAK_PLACES]
        stale = set(filter(has_changed, {clip.medium for clip in clips[: request.skipped + request.count]}))
        if not stale:
            clips = _add_named_clips(clips, request, media) if by_name else clips
            page = clips[request.skipped : request.skipped + request.count]
            return Findings(page, media, model.unavailable_reason if media else "", changed, total=len(clips))
        changed += sorted(stale, key=lambda medium: medium.location)
        media = [medium for medium in media if medium not in stale]


def merge_clips(by_words: list[Clip], by_pictures: list[Clip]) -> list[Clip]:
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
    return list(heapq.merge(by_words, lowered, key=lambda clip: -clip.score))


def _add_named_clips(clips: list[Clip], request: SearchRequest, media: Sequence[Medium]) -> list[Clip]:
    """Add the opening of each medium that the query names, after the good clips, unless one of those is its own."""
    good = [clip for clip in clips if clip.is_good]
    wanted = _spell(request.query)
    answered = {clip.medium.key for clip in good}
    named = {
        medium.key: medium
        for medium in media
        if wanted and wanted in _list_names(medium.location, medium.title) and medium.key not in answered
    }
    if not named or request.kinds is not None or request.selection.speaker:
        return clips
    score = max(good[-1].score, 0.5) if good else 1.0
    added = [_make_opening_clip(medium, score) for medium in list(named.values())[:_WEAK_PLACES]]
    room = max(request.count - len(added), 0)
    weak = [replace(clip, score=min(clip.score, score)) for clip in clips if not clip.is_good]
    return [*good[:room], *added, *good[room:], *(clip for clip in weak if clip.medium.key not in named)]


def _spell(name: str) -> str:
    """Return a name without its case, spaces and punctuation, which people rarely type as the file has them."""
    return _NOT_OF_A_WORD.sub("", fold(name))


@lru_cache(maxsize=50_000)
def _list_names(location: str, title: str) -> tuple[str, str]:
    return _spell(title), _spell(PurePath(location).name)


def _make_opening_clip(medium: Medium, score: float) -> Clip:
    lines = store.load_lines(medium)
    first = next((line for line in lines if line.kind == medium.origin), lines[0] if lines else None)
    if first is None:
        match = EvidenceLine(0, 0, "", VISUAL if medium.tracks else medium.origin or VISUAL)
        return Clip(medium, 0, medium.duration, (), match, score, is_good=True, by_name=True)
    end = first.start + current_layout().window
    opening = [line for line in lines if (line.kind, line.track) == (first.kind, first.track) and line.start < end]
    return Clip(medium, first.start, min(opening[-1].end, end), opening, first, score, is_good=True, by_name=True)
