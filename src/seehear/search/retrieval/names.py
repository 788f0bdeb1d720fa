"""Finding media by their names."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath

import regex

from seehear.search.db import library as store
from seehear.search.db.rows import VISUAL, EvidenceLine, Medium
from seehear.search.library.entries import current_layout
from seehear.search.retrieval.clips import Clip, SearchRequest
from seehear.text.writing import fold

_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}+#]+")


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
