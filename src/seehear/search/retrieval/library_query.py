"""A search of the user's own library, by what its media hold and by their names."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath

import regex

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.models import installed_path
from seehear.models.catalogue import PICTURES
from seehear.result import MissingPart
from seehear.search.db import library as store
from seehear.search.db.rows import VISUAL, EvidenceLine, Medium
from seehear.search.library.catalogue import known_media, list_own_media
from seehear.search.library.entries import current_layout, find_outdated, refresh
from seehear.search.loaded_models import NOT_LOADED, EmbeddingModel, find_embedding_model, load_reranker
from seehear.search.ranking.picture_ranker import PictureQuery
from seehear.search.retrieval.clips import Clip, Findings, SearchRequest
from seehear.search.retrieval.merging import find_clips
from seehear.search.retrieval.pictures import attach_frames, embed_request
from seehear.text.writing import fold

# Embedding this much speech takes a few seconds.
_BRIEF_SECONDS = 3600

_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}+#]+")


def search_library(
    request: SearchRequest, locations: Collection[str] | None, on_partial: Callable[[Findings], object]
) -> Findings:
    """Return the best clips at `locations`, or anywhere. `on_partial` gets what words find before a long wait."""
    media = _select(known_media(), locations)
    if not media:
        return Findings()
    has_offered = False

    def offer_early() -> None:
        nonlocal has_offered
        if current_call().on_partial and not has_offered:
            has_offered = True
            on_partial(find_clips(request, media, NOT_LOADED))

    model = EmbeddingModel()
    reranker = None
    if request.query and any(request.covers(kind) for kind in _list_kinds(media) - {VISUAL}):
        model = _prepare_embeddings(media, offer_early)
        if find_outdated(media, model):
            media = _select(list_own_media(), locations)
        reranker = load_reranker(request.query, before_fetch=offer_early)
    picture_queries, missing = _prepare_pictures(request, media, offer_early)
    findings = find_clips(request, media, model, reranker, picture_queries)
    clips = attach_frames(add_named_clips(findings.clips, request, findings.searched))
    return replace(findings, clips=clips, missing=missing)


def search_as_it_stands(request: SearchRequest, locations: Collection[str]) -> Findings:
    """Search the words that are stored so far, indexing and downloading nothing."""
    return find_clips(request, _select(list_own_media(), locations), find_embedding_model(fetch=False))


def _prepare_embeddings(media: Sequence[Medium], before_waiting: Callable[[], None]) -> EmbeddingModel:
    """Return the sentence model, once all of `media` are embedded by it."""
    model = find_embedding_model(fetch=False)
    if not model.name:
        before_waiting()
        model = find_embedding_model()
    pending = find_outdated(media, model)
    if sum(medium.covered for medium in pending) > _BRIEF_SECONDS:
        before_waiting()
    refresh(pending, model)
    return model


def _prepare_pictures(
    request: SearchRequest, media: Sequence[Medium], before_waiting: Callable[[], None]
) -> tuple[list[PictureQuery], list[MissingPart]]:
    """Return the queries for pictures, or why pictures cannot be searched though words can."""
    if not request.covers(VISUAL) or VISUAL not in _list_kinds(media):
        return [], []
    try:
        if not installed_path(PICTURES):
            before_waiting()
        return embed_request(request), []
    except SeehearError as error:
        if request.image or request.kinds == frozenset([VISUAL]):
            raise
        return [], [MissingPart(VISUAL, f"Pictures were not searched. {error.message}")]


def _list_kinds(media: Sequence[Medium]) -> set[str]:
    return {track.kind for medium in media for track in medium.tracks}


def _select(media: list[Medium], locations: Collection[str] | None) -> list[Medium]:
    return media if locations is None else [medium for medium in media if medium.location in locations]


def add_named_clips(clips: list[Clip], request: SearchRequest, media: Sequence[Medium]) -> list[Clip]:
    """Add the opening of each medium that the query names, after the good clips, unless one of those is its own."""
    good = [clip for clip in clips if clip.is_good]
    wanted = _spell(request.query)
    answered = {clip.medium.key for clip in good}
    named = {
        medium.key: medium
        for medium in media
        if wanted and wanted in _list_names(medium.location, medium.title) and medium.key not in answered
    }
    if not named or request.kinds is not None:
        return clips
    score = max(good[-1].score, 0.5) if good else 1.0
    added = [_make_opening_clip(medium, score) for medium in list(named.values())[: request.count]]
    room = request.count - len(added)
    weak = [replace(clip, score=min(clip.score, score)) for clip in clips if not clip.is_good]
    return [*good[:room], *added, *(clip for clip in weak if clip.medium.key not in named)][: request.count]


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
        return Clip(medium, 0, medium.duration, "", match, score, is_good=True, by_name=True)
    end = first.start + current_layout().window
    opening = [line for line in lines if (line.kind, line.track) == (first.kind, first.track) and line.start < end]
    text = " ".join(line.text for line in opening)
    return Clip(medium, first.start, min(opening[-1].end, end), text, first, score, is_good=True, by_name=True)
