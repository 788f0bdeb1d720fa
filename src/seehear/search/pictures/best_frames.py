"""The frames of one file that best show a query, whether or not the file is indexed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seehear.search.db import library as store
from seehear.search.db.rows import VISUAL, PackedPictures
from seehear.search.extractors.visual import VisualExtractor
from seehear.search.loaded_models import load_description_encoder
from seehear.search.pictures.shot_embeddings import count_frames, embed_chunks, join_pictures, unpack_times
from seehear.search.ranking.embedding import EmbeddingTable
from seehear.search.ranking.picture_ranker import PictureQuery, query_by_description, rank_pictures
from seehear.search.ranking.siglip import DIMENSIONS
from seehear.sources.resolution import Source
from seehear.timecode import Span


@dataclass(frozen=True)
class FrameMatch:
    """The frame at `time`, which stands for `span`. `score` lies between 0 and 1."""

    time: float
    span: Span
    score: float
    is_good: bool


def find_best_frames(
    source: Source,
    query: str,
    count: int,
    span: Span | None = None,
    on_partial: Callable[[list[FrameMatch]], object] | None = None,
) -> list[FrameMatch]:
    """Return at most `count` distinct frames of `span`, the best first. Where none `is_good`, nothing shows the query.

    The first call fetches the model and embeds the shots, and resumes if it is stopped. Meanwhile `on_partial` gets
    the best frames so far. The file is not added to the library.
    """
    span = span or Span(0, source.info.duration)
    description = query_by_description(load_description_encoder().embed(query))
    if indexed := _load_indexed(source):
        return _rank(description, indexed, span, count)
    parts = []
    for part in embed_chunks(source, span):
        parts.append(part)
        if on_partial:
            on_partial(_rank(description, join_pictures(parts), span, count))
    return _rank(description, join_pictures(parts), span, count)


def _load_indexed(source: Source) -> PackedPictures | None:
    for medium in store.media_with_key(source.key):
        if medium.versions.get(VISUAL) == VisualExtractor.version:
            pictures = store.load_contents(medium).pictures
            return pictures if count_frames(pictures) else None
    return None


def _rank(query: PictureQuery, pictures: PackedPictures, span: Span, count: int) -> list[FrameMatch]:
    times = unpack_times(pictures.times)
    within = ((times[:, 1] < span.end) & (times[:, 2] > span.start)) | (span.seconds == 0)
    embeddings = np.frombuffer(pictures.embeddings, dtype=np.int8).reshape(-1, DIMENSIONS)[within]
    matches = []
    for hit in rank_pictures([query], EmbeddingTable(embeddings.tobytes(), DIMENSIONS), count, file_of=lambda _: 0):
        time, start, end = times[within][hit.row].tolist()
        shown = Span(max(start, span.start), min(end, span.end))
        time = time if span.start <= time <= span.end else (shown.start + shown.end) / 2
        matches.append(FrameMatch(time, shown, hit.score, hit.is_good))
    return matches
