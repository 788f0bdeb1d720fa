"""Finding clips by what they look like."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seehear.context import Call, calling, current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.frames.stills import save_frames
from seehear.media.frames import picture_at
from seehear.search.db.index import open_index
from seehear.search.db.rows import VISUAL, EvidenceLine, Medium
from seehear.search.loaded_models import count_workers, load_description_encoder, load_picture_encoder
from seehear.search.pictures.shot_embeddings import count_frames, unpack_times
from seehear.search.ranking.embedding import EmbeddingTable
from seehear.search.ranking.picture_ranker import PictureQuery, query_by_description, query_by_example, rank_pictures
from seehear.search.ranking.siglip import DIMENSIONS
from seehear.search.ranking.terms import extract_terms
from seehear.search.retrieval.clips import Clip, SearchRequest
from seehear.search.retrieval.table_cache import TableCache
from seehear.sources.download_cache import download_dir, saved_download
from seehear.sources.resolution import Source, downloaded_source, open_source

_FRAME_WIDTH = 640


@dataclass(frozen=True)
class _FrameTable:
    media: NDArray[np.int64]
    times: NDArray[np.float64]
    embeddings: EmbeddingTable


_tables = TableCache[_FrameTable]()


def embed_request(request: SearchRequest) -> list[PictureQuery]:
    """Return the request's description and its example picture as queries, fetching the model if need be."""
    queries = []
    if request.image:
        if not open_source(request.image).info.is_still:
            raise UsageError(
                ErrorCode.BAD_IMAGE, f"{request.image} is not a picture. Take a frame of it with video_frames."
            )
        example = picture_at(request.image)
        queries.append(query_by_example(load_picture_encoder().embed(example)))
    if extract_terms(request.query):
        queries.append(query_by_description(load_description_encoder().embed(request.query)))
    return queries


def find_picture_clips(queries: list[PictureQuery], media: Sequence[Medium], count: int) -> list[Clip]:
    """Return the best frames as clips, which `attach_frames` gives their files."""
    by_id = {medium.id: medium for medium in media if VISUAL in medium.kinds}
    if not (queries and by_id):
        return []
    table = _tables.get(list(by_id.values()), lambda: _load_table(list(by_id)))
    clips = []
    for hit in rank_pictures(queries, table.embeddings, count, file_of=lambda row: by_id[table.media[row]].key):
        time, start, end = table.times[hit.row].tolist()
        match = EvidenceLine(time, time, "", VISUAL)
        clips.append(Clip(by_id[table.media[hit.row]], start, end, (), match, hit.score, hit.is_good))
    return clips


def attach_frames(clips: Sequence[Clip]) -> list[Clip]:
    """Save the frame of each picture hit whose medium is at hand, side by side."""
    outer = current_call()

    def attach(clip: Clip) -> Clip:
        call = Call(outer.caller)
        call.settings = outer.settings
        with calling(call):
            return replace(clip, frame=_save_frame(clip)) if clip.kind == VISUAL else clip

    with ThreadPoolExecutor(count_workers()) as pool:
        return list(pool.map(attach, clips))


def _save_frame(clip: Clip) -> Path | None:
    with tolerate(SeehearError, OSError):
        if source := _open_if_at_hand(clip.medium):
            [frame] = save_frames(source, [clip.match.start], _FRAME_WIDTH).frames
            return frame.path if frame else None
    return None


def _open_if_at_hand(medium: Medium) -> Source | None:
    """Open a medium's file. A search never downloads one."""
    if not medium.is_url:
        return open_source(medium.location)
    download = saved_download(download_dir(medium.location, audio_only=False))
    return downloaded_source(download) if download else None


def _load_table(media: list[int]) -> _FrameTable:
    owners: list[int] = []
    times = bytearray()
    embeddings = bytearray()
    with open_index() as index:
        for medium, pictures in index.read_pictures(media):
            if count := count_frames(pictures):
                owners += [medium] * count
                times += pictures.times
                embeddings += pictures.embeddings
    return _FrameTable(np.array(owners, dtype=np.int64), unpack_times(times), EmbeddingTable(embeddings, DIMENSIONS))
