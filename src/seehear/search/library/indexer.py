"""Bringing files, folders and URLs into the library, one stored medium at a time."""

import errno
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.locations import Location, existing_file, is_url, unquoted
from seehear.search.db import library as store
from seehear.search.db.rows import IndexEntry, Medium
from seehear.search.library.catalogue import is_within, known_media, location_of, screen_lines
from seehear.search.library.embedding_model import EmbeddingModel, load_meaning
from seehear.search.library.entries import make_entry, outdated, refresh
from seehear.search.library.extraction import Words, sidecar_stamp, words_of_file, words_of_page, words_of_source
from seehear.search.library.folders import sources_in
from seehear.sources.links import bilibili_video, canonical_url
from seehear.sources.resolution import downloaded_source
from seehear.store.identity import media_key

# These would fail every source in turn.
_FATAL_CODES = ("disk_full", "database_damaged", "database_error", "newer_home")
# The stamp of a video on a site, which does not change as a plain file on a server may.
_FIXED = "site"


@dataclass(frozen=True)
class Failure:
    source: str
    code: str
    reason: str


@dataclass
class Report:
    """How an indexing run stands. `waiting` counts the sources that it has not come to yet."""

    indexed: list[Medium] = field(default_factory=list)
    unchanged: list[Medium] = field(default_factory=list)
    gone: list[Medium] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    waiting: int = 0
    words_only: str = ""
    """Why meaning is not indexed, if it is not."""

    @property
    def locations(self) -> set[str]:
        return {medium.location for medium in (*self.indexed, *self.unchanged, *self.gone)}


def index_sources(
    places: Sequence[Location], *, ocr: bool, ray_address: str | None = None, on_step: Callable[[Report], object]
) -> Report:
    """Index what is new or changed. `on_step` runs before each source that takes work."""
    run = _IndexRun(ocr, on_step)
    files, urls = run.gather(places)
    run.report.waiting = len(files) + len(urls)
    changed = [location for location in files if run.needs_work(location)]
    if ray_address and changed:
        run.index_on_cluster(changed, ray_address)
    else:
        for location in changed:
            with run.working_on(location):
                run.save(words_of_file(location, ocr=ocr))
    run.index_urls(urls)
    if kept := run.report.unchanged + run.report.gone:
        refresh(outdated(kept, run.meaning), run.meaning)
    return run.report


class _IndexRun:
    def __init__(self, ocr: bool, on_step: Callable[[Report], object]) -> None:
        self.report = Report()
        self._ocr, self._on_step = ocr, on_step
        self._known = {medium.location: medium for medium in known_media()}

    @cached_property
    def meaning(self) -> EmbeddingModel:
        meaning = load_meaning()
        self.report.words_only = meaning.unavailable_reason
        return meaning

    def gather(self, places: Sequence[Location]) -> tuple[list[str], list[str]]:
        files: list[str] = []
        urls = [unquoted(place) for place in places if is_url(place)]
        for place in (place for place in places if not is_url(place)):
            with self._record_failure(unquoted(place)):
                files += self._files_at(place)
        return list(dict.fromkeys(files)), list(dict.fromkeys(urls))

    def _files_at(self, place: Location) -> list[str]:
        location = location_of(place)
        below = (medium for medium in self._known.values() if is_within(medium.location, location))
        gone = [medium for medium in below if medium.gone]
        self.report.gone += [medium for medium in gone if medium not in self.report.gone]
        if Path(location).is_dir():
            found = [str(path) for path in sources_in(Path(location), lambda error: self._fail(error.filename, error))]
            if not found and not gone:
                raise SeehearError("no_media", "The folder holds no video, audio or subtitle files.")
            return found
        return [] if gone else [str(existing_file(place))]

    def needs_work(self, location: str) -> bool:
        current_call().progress("Looking for changes")
        with self._record_failure(location):
            path = existing_file(location)
            location.encode()
            key = media_key(path)
            known = self._known.get(location) or self._moved_to(path, key)
            if not (known and (known.key, known.stamp) == (key, sidecar_stamp(path)) and self._keeps(known)):
                return True
        self.report.waiting -= 1
        return False

    def _moved_to(self, path: Path, key: str) -> Medium | None:
        former = next((medium for medium in store.media_with_key(key) if medium.gone), None)
        if former is None:
            return None
        self.report.gone = [medium for medium in self.report.gone if medium.id != former.id]
        moved = replace(former, location=str(path), title=path.stem)
        store.relabel(moved)
        return moved

    def _keeps(self, known: Medium) -> bool:
        """Count a medium as unchanged, if it holds all that this run would store."""
        if known.shelf != "indexed" or not known.is_whole or (self._ocr and not known.screen_read):
            return False
        self.report.unchanged.append(known)
        return True

    @contextmanager
    def working_on(self, source: str) -> Iterator[None]:
        report = self.report
        done = len(report.indexed)
        current_call().progress("Indexing", done, done + report.waiting)
        self._on_step(report)
        with self._record_failure(source):
            yield
        report.waiting -= 1

    def save(self, words: Words) -> None:
        self._store(make_entry(*words, self.meaning, store.medium_at(words[0].location)))

    def _store(self, entry: IndexEntry) -> None:
        medium = entry.medium
        earlier = store.medium_at(medium.location)
        # New subtitles do not undo the reading of an unchanged picture.
        if earlier and earlier.key == medium.key and not medium.screen_read and (shown := screen_lines(earlier)):
            entry = make_entry(replace(medium, screen_read=True), entry.lines + shown, self.meaning, earlier)
        store.save_entry(entry)
        self.report.indexed.append(entry.medium)

    def index_on_cluster(self, files: list[str], address: str) -> None:
        from seehear.search.library.cluster import entries_from_cluster

        self._on_step(self.report)
        for location, outcome in entries_from_cluster(files, address, ocr=self._ocr):
            with self.working_on(location):
                if isinstance(outcome, Exception):
                    raise outcome
                self._store(outcome)

    def index_urls(self, urls: list[str]) -> None:
        # Only the URLs that were given may be lists, so that lists of lists come to an end.
        queue, seen = deque((url, True) for url in urls), set(urls)
        while queue:
            url, may_list = queue.popleft()
            with self.working_on(_without_password(url)):
                listed = [other for other in self._index_url(url, may_list=may_list) if other not in seen]
                seen.update(listed)
                queue.extend((other, False) for other in listed)
                self.report.waiting += len(listed)

    def _index_url(self, url: str, *, may_list: bool) -> Sequence[str]:
        """Index one video, or return the URLs of its parts or of a playlist's entries."""
        from seehear.sources.downloads import PlaylistError, download_visited, open_page, open_session
        from seehear.sources.sites import bilibili_parts

        address = canonical_url(url)
        known = self._known.get(address)
        if known and known.stamp == _FIXED and self._keeps(known):
            return ()
        if may_list and (video := bilibili_video(address)) and video[1] is None:
            with open_session() as session:
                if len(parts := bilibili_parts(session, video[0])) > 1:
                    return [part.url for part in parts]
        try:
            with open_page(url, audio_only=not self._ocr) as visit:
                words = None if self._ocr else words_of_page(visit)
                if words is None:
                    source = downloaded_source(download_visited(visit))
                    known = self._known.get(source.location)
                    if known and known.key == source.key and self._keeps(known):
                        return ()
                    words = words_of_source(source, ocr=self._ocr)
        except PlaylistError as playlist:
            if may_list and playlist.urls:
                return playlist.urls
            raise
        self.save((replace(words[0], stamp=_FIXED if visit.page.identity else ""), words[1]))
        return ()

    @contextmanager
    def _record_failure(self, source: str) -> Iterator[None]:
        try:
            yield
        except (SeehearError, OSError, UnicodeEncodeError) as error:
            if getattr(error, "code", "") in _FATAL_CODES or getattr(error, "errno", 0) == errno.ENOSPC:
                raise
            self._fail(source, error)

    def _fail(self, source: str, error: Exception) -> None:
        reason = "Its name is not valid Unicode. Rename it." if isinstance(error, UnicodeError) else str(error)
        code = error.code if isinstance(error, SeehearError) else "io_error"
        self.report.failed.append(Failure(source.encode(errors="replace").decode(), code, reason))


def _without_password(url: str) -> str:
    try:
        return canonical_url(url)
    except SeehearError:
        return url.rpartition("@")[2]
