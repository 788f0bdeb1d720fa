"""Computing the chunks that the store lacks, on all cores."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from seehear.diagnostics import tolerate
from seehear.heap import release_freed_memory
from seehear.media.audio import Samples, to_mono
from seehear.media.probe import StreamFacts
from seehear.sources.resolution import Source
from seehear.speech.audio import RATE, find_pause
from seehear.speech.channels import has_sides, separate_channels
from seehear.speech.chunk_db import find_chunk, load_chunks, save_chunk
from seehear.speech.db import load_borders, settle_border
from seehear.speech.engines.recognizer import HeardSegment
from seehear.speech.pipeline.audio_reader import AudioReader
from seehear.speech.pipeline.chunks import ChunkTranscriber, list_heard
from seehear.speech.pipeline.model_loader import ModelLoader, unload_models
from seehear.speech.pipeline.pool import RankedPool
from seehear.speech.records import ChunkPlace, StoredChunk, TranscriptKey
from seehear.store.locks import lock_path
from seehear.store.slots import model_slot
from seehear.timecode import Span

_TICK_SECONDS = 0.5
_SERVE_SECONDS = 0.02
# Declared durations are a little off in many formats.
_END_SLACK_SECONDS = 2.0
# A chunk's time is guessed until one has been timed.
_FIRST_GUESS_SECONDS = 15.0


@dataclass(frozen=True)
class ChunkJob:
    """A medium's audio tracks, and what transcribes their chunks."""

    source: Source
    streams: Mapping[int, StreamFacts]
    transcript_key: TranscriptKey
    transcriber: ChunkTranscriber
    loader: ModelLoader
    heard: list[HeardSegment]
    """What its stored chunks tell of the medium's languages."""
    on_tick: Callable[[int, float], None] = lambda *_: None
    """Gets, at least once a second, the number of chunks that are stored and an estimate that counts begun ones."""
    takes_slot: bool = True


def fill_chunks(job: ChunkJob, indices: list[int]) -> None:
    """Store every chunk in `indices`.

    A chunk has a lock of its own, so callers share the work. A long range gives way to others between its chunks.
    """
    takes_slot = job.takes_slot and not job.transcriber.is_remote
    with ExitStack() as stack:
        scheduler = _ChunkScheduler(job, stack)
        while indices:
            with model_slot("speech", unload_models) if takes_slot else nullcontext() as slot:
                indices = [
                    index for index in indices if (slot and slot.should_give_way()) or not scheduler.begin(index)
                ]
                scheduler.finish(leaving=0)
            if indices:
                scheduler.tick()
                time.sleep(_TICK_SECONDS / 2)


def _estimate_share(seconds: float, usual_seconds: float) -> float:
    """Return how much of a chunk is done after `seconds`. It slows down, but rises however long the chunk takes."""
    return seconds / (seconds + usual_seconds / 2)


@dataclass(frozen=True)
class _ChunkInFlight:
    future: Future[StoredChunk]
    lock: FileLock
    began: float = field(default_factory=time.monotonic)


class _ChunkScheduler:
    """The caller's thread decodes and stores. A thread for each chunk in flight hands model calls to the workers."""

    def __init__(self, job: ChunkJob, stack: ExitStack) -> None:
        source = job.source
        self._job = job
        self._borders = load_borders(source.key)
        self._readers = {
            number: stack.enter_context(closing(AudioReader(source.path, stream.index, source.info.duration)))
            for number, stream in job.streams.items()
        }
        self._in_flight: deque[_ChunkInFlight] = deque()
        self._depth = 1 if job.transcriber.is_remote else job.loader.cores.workers + 1
        self._done = 0
        self._heard_by_chunk: list[list[HeardSegment]] = []
        self._chunk_seconds = _FIRST_GUESS_SECONDS
        self._estimate = 0.0
        self._next_tick = 0.0
        stack.callback(self._release_all)
        self._chunk_threads = stack.enter_context(ThreadPoolExecutor(self._depth, "seehear-chunk"))
        self._workers = stack.enter_context(closing(RankedPool(job.loader.cores.workers)))
        stack.push(lambda error, *_: job.loader.caller.close() if error else None)

    def begin(self, index: int) -> bool:
        """Start on a chunk. Return False if another caller is working on it."""
        self.finish(leaving=self._depth - 1)
        lock = FileLock(lock_path(f"{self._job.transcript_key.key}-{index}"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        with ExitStack() as unless_started:
            unless_started.callback(_release, lock)
            stored = next(iter(load_chunks(self._job.transcript_key, index)), None)
            if stored and self._job.transcriber.is_done(stored):
                self._done += 1
                return True
            span, tracks = self._read(index)
            gaps = self._find_gaps(span)
            place = stored.place if stored else ChunkPlace(index, span, _hash_audio(tracks, gaps), self._is_final(span))
            stored = find_chunk(self._job.transcript_key, place)
            future = self._chunk_threads.submit(self._compute, stored, place, tracks, gaps, self._list_heard())
            self._in_flight.append(_ChunkInFlight(future, lock))
            unless_started.pop_all()
        return True

    def finish(self, *, leaving: int) -> None:
        """Store chunks in their order, so that what is covered grows from the start."""
        while self._in_flight and (len(self._in_flight) > leaving or self._in_flight[0].future.done()):
            first = self._in_flight[0]
            self._job.loader.caller.serve()
            if wait([first.future], _SERVE_SECONDS).done:
                save_chunk(self._job.transcript_key, first.future.result())
                self._heard_by_chunk.append(list_heard(first.future.result()))
                _release(self._in_flight.popleft().lock)
                self._done += 1
                self._chunk_seconds = time.monotonic() - first.began
                self._next_tick = 0.0
                release_freed_memory()
            self.tick()

    def tick(self) -> None:
        now = time.monotonic()
        if now >= self._next_tick:
            self._next_tick = now + _TICK_SECONDS
            shares = (_estimate_share(now - chunk.began, self._chunk_seconds) for chunk in self._in_flight)
            self._estimate = max(self._estimate, self._done + sum(shares))
            self._job.on_tick(self._done, self._estimate)

    def _release_all(self) -> None:
        for chunk in self._in_flight:
            _release(chunk.lock)

    def _list_heard(self) -> list[HeardSegment]:
        """Return what the chunks that are sure to be done have heard, so that no result depends on a race."""
        sure = max(len(self._heard_by_chunk) + len(self._in_flight) + 1 - self._depth, 0)
        return [*self._job.heard, *(segment for heard in self._heard_by_chunk[:sure] for segment in heard)]

    def _compute(
        self,
        stored: StoredChunk | None,
        place: ChunkPlace,
        tracks: dict[int, Samples],
        gaps: tuple[Span, ...],
        heard: list[HeardSegment],
    ) -> StoredChunk:
        transcriber = self._job.transcriber
        if stored and transcriber.is_done(stored):
            return stored
        channels = separate_channels(tracks, has_sides=has_sides(self._job.source.info.audio_streams))
        tracks.clear()
        run = partial(self._workers.map, place.index)
        chunk = stored or StoredChunk(place, transcriber.analyze(channels, gaps, run))
        return transcriber.complete(chunk, channels, heard, run)

    def _read(self, index: int) -> tuple[Span, dict[int, Samples]]:
        """Return the chunk's span and the audio of each track, settling its borders in pauses."""
        extent = Span(self._borders[index].start, self._borders[index + 1].end)
        tracks = {number: reader.read(extent) for number, reader in self._readers.items()}
        for edge in (index, index + 1):
            if self._borders[edge].seconds:
                around = self._borders[edge].shift(-extent.start)
                mix = to_mono(np.array([to_mono(track) for track in tracks.values()]))
                pause = extent.start + find_pause(mix, around.start, around.end)
                self._borders = settle_border(self._job.transcript_key.key, edge, round(pause, 2))
        span = Span(self._borders[index].start, self._borders[index + 1].end)
        within = slice(round((span.start - extent.start) * RATE), round((span.end - extent.start) * RATE))
        return span, {number: track[:, within] for number, track in tracks.items()}

    def _is_final(self, span: Span) -> bool:
        duration = self._job.source.info.duration
        return all(span.end < (duration if reader.end is None else reader.end) for reader in self._readers.values())

    def _find_gaps(self, span: Span) -> tuple[Span, ...]:
        """Return where audio is lost, in seconds from the start of `span`."""
        info = self._job.source.info
        gaps = [gap for reader in self._readers.values() for gap in reader.gaps]
        end = max(info.duration if reader.end is None else reader.end for reader in self._readers.values())
        # A picture may outlast its audio, but an audio file that stops early was cut short.
        if not info.video and end < info.duration - _END_SLACK_SECONDS:
            gaps.append(Span(end, info.duration))
        return tuple(
            Span(max(gap.start, span.start) - span.start, min(gap.end, span.end) - span.start)
            for gap in gaps
            if gap.start < span.end and gap.end > span.start
        )


def _hash_audio(tracks: Mapping[int, Samples], gaps: tuple[Span, ...]) -> str:
    digest = hashlib.sha256(repr((list(tracks), gaps)).encode())
    for track in tracks.values():
        digest.update(np.ascontiguousarray(track).data)
    return digest.hexdigest()[:20]


def _release(lock: FileLock) -> None:
    """Release a chunk's lock and delete its file. Two callers may then both take it, which only costs them time."""
    lock.release()
    with tolerate(OSError):
        Path(lock.lock_file).unlink(missing_ok=True)
