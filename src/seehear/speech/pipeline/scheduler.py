"""Computing the pieces that the store lacks, on all cores."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing

from filelock import FileLock, Timeout

from seehear.sources.resolution import Source
from seehear.speech.audio import Floats, Mapper, cut, quietest_moment
from seehear.speech.db import StoredPiece, TranscriptKey, load_borders, load_pieces, save_piece, settle_border
from seehear.speech.pipeline.audio_reader import AudioReader
from seehear.speech.pipeline.chunks import ChunkTranscriber
from seehear.speech.pipeline.cores import Cores
from seehear.speech.pipeline.grid import Grid
from seehear.speech.pipeline.memory import release_freed_memory
from seehear.store.locks import lock_path
from seehear.timecode import Span

_TICK_SECONDS = 1.0
# Declared durations are a little off in many formats.
_END_SLACK_SECONDS = 2.0


def fill_pieces(
    source: Source,
    transcript_key: TranscriptKey,
    indices: list[int],
    listener: ChunkTranscriber,
    cores: Cores,
    on_tick: Callable[[int], None],
) -> None:
    """Store every piece in `indices`. `on_tick` gets the number that are done, at least once a second.

    A piece has a lock of its own, so callers share the work and a short range never waits for a long one.
    """
    with ExitStack() as stack:
        filler = _ChunkScheduler(source, transcript_key, listener, cores, on_tick, stack)
        while indices := [index for index in indices if not filler.begin(index)]:
            filler.finish(leaving=0)
            on_tick(filler.done)
            time.sleep(_TICK_SECONDS / 4)
        filler.finish(leaving=0)


class _ChunkScheduler:
    """The caller's thread decodes and stores. A thread for each piece in flight hands model calls to the lanes."""

    def __init__(
        self,
        source: Source,
        transcript_key: TranscriptKey,
        listener: ChunkTranscriber,
        cores: Cores,
        on_tick: Callable[[int], None],
        stack: ExitStack,
    ) -> None:
        self._source, self._transcript_key, self._listener, self._on_tick = source, transcript_key, listener, on_tick
        self._grid = Grid(source.info.duration)
        self._borders = load_borders(source.key)
        self._audio_reader = stack.enter_context(closing(AudioReader(source.path, source.info.duration)))
        self._in_flight: deque[tuple[Future[StoredPiece], FileLock]] = deque()
        self._depth = cores.lanes + 1
        self._locks = stack.enter_context(ExitStack())
        self._pieces = stack.enter_context(ThreadPoolExecutor(self._depth, "seehear-piece"))
        lanes = ThreadPoolExecutor(cores.lanes, "seehear-lane")
        stack.callback(lanes.shutdown, cancel_futures=True)
        self._run: Mapper = lanes.map
        self.done = 0

    def begin(self, index: int) -> bool:
        """False when another caller is working on the piece."""
        self.finish(leaving=self._depth - 1)
        lock = FileLock(lock_path(f"{self._transcript_key.key}-{index}"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        self._locks.callback(lock.release)
        stored = load_pieces(self._transcript_key, index).get(index)
        if self._listener.is_done(stored):
            self._release(lock)
        else:
            span, sound = self._sound_of(index)
            piece = stored or StoredPiece(index, span, [], self._gaps_in(span))
            self._in_flight.append((self._pieces.submit(self._listen, piece, sound, is_new=not stored), lock))
        return True

    def finish(self, *, leaving: int) -> None:
        """Store pieces in their order, so that what is covered grows from the start."""
        while self._in_flight and (len(self._in_flight) > leaving or self._in_flight[0][0].done()):
            future, lock = self._in_flight[0]
            if wait([future], _TICK_SECONDS).done:
                save_piece(self._transcript_key, future.result())
                self._in_flight.popleft()
                self._release(lock)
                release_freed_memory()
            self._on_tick(self.done)

    def _release(self, lock: FileLock) -> None:
        lock.release()
        self.done += 1

    def _listen(self, piece: StoredPiece, sound: Floats, *, is_new: bool) -> StoredPiece:
        if is_new:
            piece = StoredPiece(piece.index, piece.span, self._listener.find(sound, self._run), piece.gaps)
        return self._listener.complete(piece, sound, self._run)

    def _sound_of(self, index: int) -> tuple[Span, Floats]:
        extent = self._grid.extent(index, self._borders)
        sound = self._audio_reader.read(extent)
        for edge in (index, index + 1):
            if 0 < edge < self._grid.pieces and edge not in self._borders:
                around = self._grid.border(edge)
                pause = extent.start + quietest_moment(sound, around.start - extent.start, around.end - extent.start)
                self._borders[edge] = settle_border(self._transcript_key.key, edge, round(pause, 2))
        span = self._grid.extent(index, self._borders)
        return span, cut(sound, span.start - extent.start, span.end - extent.start)

    def _gaps_in(self, span: Span) -> list[list[float]]:
        gaps, info, end = list(self._audio_reader.gaps), self._source.info, self._audio_reader.end
        # A picture may outlast its sound, but a sound file that stops early was cut short.
        if end is not None and not info.video and end < info.duration - _END_SLACK_SECONDS:
            gaps.append(Span(end, info.duration))
        return [
            [max(gap.start, span.start) - span.start, min(gap.end, span.end) - span.start]
            for gap in gaps
            if gap.start < span.end and gap.end > span.start
        ]
