"""A search of the user's own library."""

from collections.abc import Callable, Collection

from seehear.context import current_call
from seehear.search.db.rows import Medium
from seehear.search.library.catalogue import known_media, own_media
from seehear.search.library.embedding_model import NOT_LOADED, load_meaning
from seehear.search.library.entries import outdated, refresh
from seehear.search.library.retrieval import Findings, find_clips

# Embedding this much speech takes a few seconds.
_BRIEF_SECONDS = 3600


def search_library(
    query: str, count: int, locations: Collection[str] | None, on_partial: Callable[[Findings], object]
) -> Findings:
    """The best clips at `locations`, or anywhere. `on_partial` gets what words alone find, before any long wait."""
    media, meaning = _among(known_media(), locations), load_meaning(fetch=False)
    if not media:
        return Findings()
    pending = outdated(media, meaning)
    if current_call().on_partial and (not meaning.name or sum(medium.covered for medium in pending) > _BRIEF_SECONDS):
        on_partial(find_clips(query, media, count, NOT_LOADED))
    if not meaning.name:
        meaning = load_meaning()
        pending = outdated(media, meaning)
    if pending:
        refresh(pending, meaning)
        media = _among(own_media(), locations)
    return find_clips(query, media, count, meaning)


def search_as_it_stands(query: str, count: int, locations: Collection[str]) -> Findings:
    """A search that indexes and downloads nothing."""
    return find_clips(query, _among(own_media(), locations), count, load_meaning(fetch=False))


def _among(media: list[Medium], locations: Collection[str] | None) -> list[Medium]:
    return media if locations is None else [medium for medium in media if medium.location in locations]
