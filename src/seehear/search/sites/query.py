"""One search of a site, within its budget."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from seehear.context import Call, Progress, calling, current_call, current_settings
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.search.db import library as store
from seehear.search.db.rows import SPEECH, Contents, EvidenceTrack, Medium
from seehear.search.extractors.speech import make_speech_lines
from seehear.search.library.entries import find_outdated, make_entry, refresh
from seehear.search.library.maintenance import expire_site_media
from seehear.search.loaded_models import find_embedding_model, load_reranker
from seehear.search.retrieval.clips import Findings, SearchRequest
from seehear.search.retrieval.merging import find_clips
from seehear.search.sites.candidates import Candidate, find_candidates
from seehear.search.sites.prefetcher import SpokenPart, StoppedError, fetching
from seehear.sources.readers import record_reading
from seehear.speech.transcript import Transcript
from seehear.timecode import Span


@dataclass(frozen=True)
class SiteQuery:
    query: str
    site: str
    max_videos: int
    max_clips: int
    audio_seconds: float
    budget_seconds: float


@dataclass
class VideoState:
    """How far the search of one video has come."""

    url: str
    title: str
    part_count: int
    parts: dict[str, Medium] = field(default_factory=dict)
    error: SeehearError | None = None
    finished: bool = False

    @property
    def is_covered(self) -> bool:
        return len(self.parts) == self.part_count and all(part.is_whole for part in self.parts.values())


@dataclass(frozen=True)
class SiteFindings:
    findings: Findings
    videos: list[VideoState]
    out_of_time: bool


def search_site(request: SiteQuery, on_partial: Callable[[Callable[[], SiteFindings]], object]) -> SiteFindings:
    """Ask a site and search its top videos. `on_partial` is handed a way to rank what is known so far."""
    expire_site_media()
    search = _SiteSearch(request, on_partial)
    out_of_time = True
    with tolerate(StoppedError), _limit_time(request.budget_seconds):
        search.gather()
        search.add_embeddings()
        out_of_time = False
    found = search.outcome(out_of_time=out_of_time)
    for medium in found.findings.searched:
        record_reading(medium.key, medium.location)
    return found


@contextmanager
def _limit_time(seconds: float) -> Iterator[None]:
    """Raise `StoppedError` from this thread's first report of progress after the time is up."""
    outer = current_call()
    deadline = time.monotonic() + seconds
    thread = threading.current_thread()

    def check(progress: Progress) -> None:
        if outer.on_progress:
            outer.on_progress(progress)
        if time.monotonic() > deadline and threading.current_thread() is thread:
            raise StoppedError

    inner: Call = replace(outer, on_progress=check)
    inner.settings = outer.settings
    with calling(inner):
        yield


class _SiteSearch:
    def __init__(self, request: SiteQuery, on_partial: Callable[[Callable[[], SiteFindings]], object]) -> None:
        self._request = request
        self._on_partial = on_partial
        self._videos: dict[str, VideoState] = {}
        self._model = find_embedding_model(fetch=False)
        self._call = current_call()

    def gather(self) -> None:
        request = self._request
        candidates = find_candidates(request.site, request.query, request.max_videos)
        for candidate in candidates:
            video = candidate.video
            self._videos[video.url] = VideoState(video.url, video.title, len(candidate.parts))
        self._on_partial(self.outcome)
        with fetching(candidates, request.audio_seconds) as arrivals:
            for candidate, part in arrivals:
                self._take(candidate, part)

    def add_embeddings(self) -> None:
        """Embed the parts. It comes last, so that a first download of the model does not keep the words waiting."""
        if media := self._load_media():
            self._model = find_embedding_model()
            refresh(find_outdated(media, self._model), self._model)

    def outcome(self, *, out_of_time: bool = False) -> SiteFindings:
        request = SearchRequest(self._request.query, self._request.max_clips)
        findings = find_clips(request, self._load_media(), self._model, load_reranker(request.query))
        return SiteFindings(findings, list(self._videos.values()), out_of_time)

    def _load_media(self) -> list[Medium]:
        # Read anew, since storing a medium gives it another id.
        parts = [location for video in self._videos.values() for location in video.parts]
        return [medium for location in parts if (medium := store.medium_at(location, from_site=True))]

    def _take(self, candidate: Candidate, part: Medium | Contents | SpokenPart | SeehearError | None) -> None:
        video = self._videos[candidate.video.url]
        match part:
            case None:
                video.finished = True
            case SeehearError():
                video.error = part
            case Medium():
                video.parts[part.location] = part
            case Contents():
                self._store(video, part)
            case SpokenPart():
                self._transcribe(video, part)

    def _transcribe(self, video: VideoState, part: SpokenPart) -> None:
        from seehear.speech.pipeline import stored_transcript, transcribe

        def keep(transcript: Transcript | None) -> None:
            if transcript and transcript.covered_seconds:
                tracks = (EvidenceTrack(SPEECH), *part.medium.tracks)
                medium = replace(part.medium, covered=transcript.covered_seconds, tracks=tracks)
                self._store(video, Contents(medium, make_speech_lines(transcript) + part.subtitles))

        model = current_settings().search_asr_model
        try:
            keep(transcribe(part.source, Span(0, part.seconds), diarize=False, model=model, on_partial=keep))
        except SeehearError as error:
            video.error = error
        except StoppedError:
            keep(stored_transcript(part.source.key))
            raise

    def _store(self, video: VideoState, contents: Contents) -> None:
        medium = contents.medium
        # Outside the budget: words that are in hand should not be lost to it.
        with calling(self._call):
            earlier = store.medium_at(medium.location, from_site=True)
            store.save_entry(make_entry(contents, self._model, store.load_contents(earlier) if earlier else None))
            video.parts[medium.location] = medium
            self._on_partial(self.outcome)
