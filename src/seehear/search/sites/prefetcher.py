"""Getting each part's subtitles or audio, on a thread that runs ahead of the transcription."""

import math
import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from seehear.context import Call, Progress, calling, current_call
from seehear.errors import SeehearError
from seehear.search.db import library as store
from seehear.search.db.rows import SPEECH, Contents, EvidenceLine, Medium
from seehear.search.library.extraction import extract_page
from seehear.search.library.intake import SITE_KEY_PREFIX
from seehear.search.sites.candidates import Candidate
from seehear.sources.downloads import download_visited, open_page
from seehear.sources.resolution import Source, downloaded_source
from seehear.sources.sites import Hit

MAX_PARTS = 8
_LEAST_SPEECH_SECONDS = 10


@dataclass(frozen=True)
class SpokenPart:
    """A part whose first `seconds` are to be transcribed. `subtitles` are those that do not stand for its speech."""

    medium: Medium
    source: Source
    seconds: float
    subtitles: list[EvidenceLine]


Fetched = tuple[Candidate, Medium | Contents | SpokenPart | SeehearError | None]
"""A video with a part: a `Medium` that is known well enough, `Contents` of subtitles, or None after the last."""


class StoppedError(Exception):
    """Ends work that is no longer wanted, from inside its report of progress."""


@contextmanager
def fetching(candidates: Sequence[Candidate], audio_seconds: float) -> Iterator[Iterator[Fetched]]:
    """Yield the parts as they arrive. The wait for one reports progress, which is where a caller can end it."""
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
                self._call.progress(self._latest.stage, self._latest.done, self._latest.total, name=self._latest.name)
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
                    for part in _fetch_parts(candidate, audio_seconds or math.inf):
                        self._arrived.put((candidate, part))
                    self._arrived.put((candidate, None))
        except Exception as error:
            self._arrived.put(error)

    def _note(self, progress: Progress) -> None:
        if self.stopped.is_set():
            raise StoppedError
        self._latest = progress


def _fetch_parts(candidate: Candidate, allowance: float) -> Iterator[Medium | Contents | SpokenPart | SeehearError]:
    """Yield a video's parts. The allowance of speech is the whole video's. Subtitles use none of it."""
    for hit in candidate.parts[:MAX_PARTS]:
        try:
            part = _fetch(hit, allowance)
        except SeehearError as error:
            yield error
            return
        yield part
        medium = part if isinstance(part, Medium) else part.medium
        allowance -= medium.duration if medium.origin == SPEECH else 0
        if allowance < _LEAST_SPEECH_SECONDS:
            return


def _fetch(hit: Hit, allowance: float) -> Medium | Contents | SpokenPart:
    known = store.medium_at(hit.url, from_site=True)
    if known and (known.is_whole or known.covered >= allowance - 1):
        return known
    with open_page(hit.url, audio_only=True) as visit:
        subtitled = extract_page(visit)
        if subtitled and subtitled.medium.origin:
            return _file_under_site(subtitled, hit)
        try:
            source = downloaded_source(download_visited(visit))
        except SeehearError as error:
            # Subtitles too sparse to stand for the speech are still better than nothing.
            if not (subtitled and subtitled.lines):
                raise
            note = f"Only its sparse subtitles were searched. {error.message}"
            return _file_under_site(replace(subtitled, medium=replace(subtitled.medium, note=note)), hit)
    source = replace(source, key=_site_key(source.key))
    duration = source.info.duration
    medium = Medium(hit.url, source.key, source.title, duration, "site", SPEECH, note="; ".join(visit.page.notes))
    if subtitled:
        medium = replace(medium, tracks=subtitled.medium.tracks)
    return SpokenPart(medium, source, min(allowance, duration), subtitled.lines if subtitled else [])


def _file_under_site(contents: Contents, hit: Hit) -> Contents:
    medium = replace(contents.medium, location=hit.url, key=_site_key(contents.medium.key), added_by="site")
    return replace(contents, medium=medium)


def _site_key(key: str) -> str:
    return SITE_KEY_PREFIX + key
