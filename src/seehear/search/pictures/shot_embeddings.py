"""An embedding for each distinct shot of a medium. They are cached in chunks, so that stopped work resumes."""

import base64
import math
from collections.abc import Iterator
from itertools import tee

import numpy as np
from numpy.typing import NDArray

from seehear.context import current_call
from seehear.frames.shots import sample_shots
from seehear.frames.stills import require_video
from seehear.media.frames import picture_at
from seehear.media.pictures import fit_size
from seehear.search.db.rows import PackedPictures
from seehear.search.loaded_models import count_workers, load_picture_encoder
from seehear.search.ranking.embedding import pack
from seehear.search.ranking.siglip import DIMENSIONS
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.timecode import Span

STAGE = "Embedding pictures"
_CHUNK_SECONDS = 300
# Far larger than the model sees: black bars are still to be cut off, and each scaling blurs.
_SAMPLE_EDGE = 1280
_TIME = np.dtype("<f8")
_TIMES_PER_FRAME = 3


def embed_chunks(source: Source, span: Span) -> Iterator[PackedPictures]:
    """Yield the embeddings of each chunk that overlaps `span`, in order of time."""
    if source.info.is_still:
        embedding = load_picture_encoder().embed(picture_at(source.path))
        yield PackedPictures(np.zeros(_TIMES_PER_FRAME, dtype=_TIME).tobytes(), pack(embedding))
        return
    call = current_call()
    first = int(span.start // _CHUNK_SECONDS)
    for chunk in range(first, max(math.ceil(span.end / _CHUNK_SECONDS), first + 1)):
        start = chunk * _CHUNK_SECONDS
        entry = CacheEntry(source.key, tuple[bytes, bytes], "shot embeddings", chunk)
        with entry.lock(while_waiting=lambda: call.progress(STAGE)):
            if (stored := entry.load()) is None:
                pictures = _embed_span(source, Span(start, min(start + _CHUNK_SECONDS, source.info.duration)), span)
                stored = entry.save((base64.b64encode(pictures.times), base64.b64encode(pictures.embeddings)))
        yield PackedPictures(*map(base64.b64decode, stored))


def join_pictures(parts: list[PackedPictures]) -> PackedPictures:
    return PackedPictures(b"".join(part.times for part in parts), b"".join(part.embeddings for part in parts))


def unpack_times(times: bytes | bytearray) -> NDArray[np.float64]:
    """Return a row for each frame: its own time, and the start and end of what it stands for."""
    return np.frombuffer(times, dtype=_TIME).reshape(-1, _TIMES_PER_FRAME)


def count_frames(pictures: PackedPictures) -> int:
    """Return how many frames there are, or 0 where the times and the embeddings do not agree."""
    count = len(pictures.embeddings) // DIMENSIONS
    sizes = (count * _TIMES_PER_FRAME * _TIME.itemsize, count * DIMENSIONS)
    return count if (len(pictures.times), len(pictures.embeddings)) == sizes else 0


def _embed_span(source: Source, span: Span, whole: Span) -> PackedPictures:
    call = current_call()
    encoder = load_picture_encoder()
    size = fit_size(require_video(source), max_edge=_SAMPLE_EDGE)
    samples, ahead = tee(sample_shots(source, span, size))
    frames = []
    for embedding, sample in zip(
        encoder.embed_each((each.image for each in ahead), count_workers()), samples, strict=True
    ):
        times = np.array([sample.time, sample.span.start, sample.span.end], dtype=_TIME)
        frames.append(PackedPictures(times.tobytes(), pack(embedding)))
        call.progress(STAGE, max(sample.span.end - whole.start, 0), whole.seconds)
    return join_pictures(frames)
