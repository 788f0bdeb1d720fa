"""A search of the user's own library, by what its media hold and by their names."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.models import installed_path
from seehear.models.catalogue import PICTURES
from seehear.result import MissingPart
from seehear.search.db.rows import VISUAL, Medium
from seehear.search.library.catalogue import list_own_media
from seehear.search.library.entries import find_outdated, refresh
from seehear.search.loaded_models import NOT_LOADED, EmbeddingModel, find_embedding_model, load_reranker
from seehear.search.ranking.picture_ranker import PictureQuery
from seehear.search.retrieval.clips import Findings, SearchRequest
from seehear.search.retrieval.merging import find_clips

# Embedding this much speech takes a few seconds.
_BRIEF_SECONDS = 3600


def search_library(request: SearchRequest, media: list[Medium], on_partial: Callable[[Findings], object]) -> Findings:
    """Return the best clips of `media`. `on_partial` gets what words find before a long wait."""
    media = request.selection.apply(media)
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
            locations = {medium.location for medium in media}
            media = [medium for medium in list_own_media() if medium.location in locations]
        reranker = load_reranker(request.query, before_fetch=offer_early)
    picture_queries, missing = _prepare_pictures(request, media, offer_early)
    findings = find_clips(request, media, model, reranker, picture_queries, by_name=True)
    if all(clip.kind != VISUAL for clip in findings.clips):
        return replace(findings, missing=missing)
    from seehear.search.retrieval.pictures import attach_frames

    return replace(findings, clips=attach_frames(findings.clips), missing=missing)


def search_as_it_stands(request: SearchRequest, media: list[Medium]) -> Findings:
    """Search the words that are stored so far, indexing and downloading nothing."""
    return find_clips(request, request.selection.apply(media), find_embedding_model(fetch=False))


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
    if not request.covers(VISUAL) or request.selection.speaker or VISUAL not in _list_kinds(media):
        return [], []
    # It brings PyAV, which a search of words does without.
    from seehear.search.retrieval.pictures import embed_request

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
