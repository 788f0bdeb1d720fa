"""Getting each part's subtitles or sound, on a thread that runs ahead of the transcription."""

import math
import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from seehear.context import Call, Progress, calling, current_call
from seehear.errors import SeehearError
from seehear.search.db import library as store
from seehear.search.db.rows import EvidenceLine, Medium
from seehear.search.library.catalogue import SITE_KEY_PREFIX
from seehear.search.library.extraction import words_of_page
from seehear.search.sites.candidates import Candidate
from seehear.sources.downloads import download_visited, open_page
from seehear.sources.resolution import Source, downloaded_source
from seehear.sources.sites import Hit

MAX_PARTS = 8
_LEAST_SPEECH_SECONDS = 10


@dataclass(frozen=True)
class Stored:
    """A part of which enough is known already."""

    medium: Medium


@dataclass(frozen=True)
class Subtitled:
    medium: Medium
    lines: list[EvidenceLine]


@dataclass(frozen=True)
class Spoken:
    """A part whose first `seconds` are to be transcribed."""

    medium: Medium
    source: Source
    seconds: float


Fetched = tuple[Candidate, Stored | Subtitled | Spoken | SeehearError | None]
"""None follows the last part of a video."""


class StoppedError(Exception):
    """Ends work that is no longer wanted, from inside its report of progress."""


@contextmanager
def fetching(candidates: Sequence[Candidate], audio_seconds: float) -> Iterator[Iterator[Fetched]]:
    """The parts as they arrive. The wait for one reports progress, which is where a caller can end it."""
    call = current_call()
    fetcher = _Fetcher(call)
    # As a daemon, so that a server which never answers cannot keep the process alive.
    thread = threading.Thread(target=fetcher.run, args=(candidates, audio_seconds), name="seehear-fetch", daemon=True)
    thread.start()
    try:
        yield fetcher.arrivals(len(candidates))
    finally:
        fetcher.stopped.set()
        thread.join(timeout=1)


class _Fetcher:
    def __init__(self, call: Call) -> None:
        self.stopped = threading.Event()
        self._call = call
        self._latest = Progress("Opening the first video")
        self._arrived: queue.SimpleQueue[Fetched | Exception] = queue.SimpleQueue()

    def arrivals(self, videos: int) -> Iterator[Fetched]:
        while videos:
            try:
                arrival = self._arrived.get(timeout=0.2)
            except queue.Empty:
                self._call.progress(self._latest.stage, self._latest.done, self._latest.total)
                continue
            if isinstance(arrival, Exception):
                raise arrival
            videos -= arrival[1] is None
            yield arrival

    def run(self, candidates: Sequence[Candidate], audio_seconds: float) -> None:
        own = Call(self._call.caller, on_progress=self._note)
        own.settings = self._call.settings
        try:
            with calling(own):
                for candidate in candidates:
                    for part in _parts_of(candidate, audio_seconds or math.inf):
                        self._arrived.put((candidate, part))
                    self._arrived.put((candidate, None))
        except Exception as error:
            self._arrived.put(error)

    def _note(self, progress: Progress) -> None:
        if self.stopped.is_set():
            raise StoppedError
        self._latest = progress


def _parts_of(candidate: Candidate, allowance: float) -> Iterator[Stored | Subtitled | Spoken | SeehearError]:
    """The allowance of speech is the whole video's. Subtitles use none of it."""
    for hit in candidate.parts[:MAX_PARTS]:
        try:
            part = _fetch(hit, allowance)
        except SeehearError as error:
            yield error
            return
        yield part
        allowance -= part.medium.duration if part.medium.origin == "speech" else 0
        if allowance < _LEAST_SPEECH_SECONDS:
            return


def _fetch(hit: Hit, allowance: float) -> Stored | Subtitled | Spoken:
    known = store.medium_at(hit.url, on_site_shelf=True)
    if known and (known.is_whole or known.covered >= allowance - 1):
        return Stored(known)
    with open_page(hit.url, audio_only=True) as visit:
        if words := words_of_page(visit):
            return Subtitled(replace(words[0], location=hit.url, key=_site_key(words[0].key), shelf="site"), words[1])
        source = downloaded_source(download_visited(visit))
    source = replace(source, key=_site_key(source.key))
    duration, note = source.info.duration, "; ".join(visit.page.notes)
    medium = Medium(hit.url, source.key, source.title, duration, "site", "speech", 0, note=note)
    return Spoken(medium, source, min(allowance, duration))


def _site_key(key: str) -> str:
    return SITE_KEY_PREFIX + key
