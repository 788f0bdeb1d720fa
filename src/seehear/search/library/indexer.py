"""Bringing files, folders and URLs into the library, one stored medium at a time."""

import errno
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, advise
from seehear.locations import Location, existing_file, is_url, strip_quotes
from seehear.media.bilibili import picture_half, read_title
from seehear.media.suffixes import PICTURE_SUFFIXES
from seehear.search.db import library as store
from seehear.search.db.rows import SCREEN, VISUAL, Contents, Medium
from seehear.search.extractors import IndexOptions
from seehear.search.library.catalogue import known_media, list_own_media
from seehear.search.library.entries import find_outdated, refresh
from seehear.search.library.extraction import (
    FATAL_CODES,
    Extraction,
    extract_page,
    extract_source,
    is_up_to_date,
    stamp_sidecars,
)
from seehear.search.library.folders import is_picture_file, scan_folder
from seehear.search.library.index_report import IndexProgress, IndexReport, SourceFailure
from seehear.search.library.places import is_within, spell_location, still_holds
from seehear.search.library.tasks import (
    FileTask,
    IndexedSource,
    TaskOutcome,
    index_extraction,
    run_on_threads,
    run_task,
)
from seehear.search.loaded_models import EmbeddingModel, count_workers, find_embedding_model
from seehear.sources.links import bilibili_video, canonical_url
from seehear.sources.readers import record_reading
from seehear.sources.resolution import downloaded_source
from seehear.speech.db import relocate_medium
from seehear.store.cache_folders import delete_media_folder
from seehear.store.identity import has_same_samples, media_key
from seehear.text.dates import find_stamp

# The stamp of a video on a site, which does not change as a plain file on a server may.
_FIXED = "site"


def index_sources(
    places: Sequence[Location],
    options: IndexOptions,
    *,
    ray_address: str | None = None,
    on_purpose: bool = True,
    on_step: Callable[[IndexReport], object],
) -> IndexReport:
    """Index what is new or changed. `on_step` gets the report so far before sources that take work.

    What is not indexed `on_purpose` counts as read, so the agents of other projects do not find it.
    """
    run = _IndexRun(options, on_step, on_purpose)
    files, urls = run.gather(places)
    run.report.waiting = len(files) + len(urls)
    changed = [location for location in files if run.needs_work(location)]
    if ray_address and changed:
        run.index_on_cluster(changed, ray_address)
    else:
        run.index_here(changed)
    run.index_urls(urls)
    run.refresh_kept()
    # Dates are read now, while the files are surely there.
    list_own_media()
    return run.report


class _IndexRun:
    def __init__(self, options: IndexOptions, on_step: Callable[[IndexReport], object], on_purpose: bool) -> None:
        self.report = IndexReport()
        self._on_purpose = on_purpose
        self._options = options
        self._known = {medium.location: medium for medium in known_media()}
        self._progress = IndexProgress(self.report, on_step)
        self._model: EmbeddingModel | None = None
        self._kept: list[Medium] = []
        self._keys: dict[str, str] = {}

    def gather(self, places: Sequence[Location]) -> tuple[list[str], list[str]]:
        """Return the distinct files and URLs that `places` stand for."""
        files: list[str] = []
        urls = [strip_quotes(place) for place in places if is_url(place)]
        for place in (place for place in places if not is_url(place)):
            with self._record_failure(strip_quotes(place)):
                files += self._list_files(place)
        return list(dict.fromkeys(files)), list(dict.fromkeys(urls))

    def needs_work(self, location: str) -> bool:
        """Tell whether a file must be read. One that need not be, or cannot be, is counted here."""
        current_call().progress("Looking for changes")
        with self._record_failure(location):
            path = existing_file(location)
            location.encode()
            key = self._keys[location] = media_key(path)
            known = self._known.get(location) or self._follow_move(path, key)
            if not (known and known.key == key and self._keep(known, stamp_sidecars(path))):
                return True
        self.report.waiting -= 1
        return False

    def index_here(self, files: Sequence[str]) -> None:
        # A photo keeps only one core busy. The first goes alone, so that a download of the model shows its progress.
        photos = [location for location in files if is_picture_file(Path(location))][1:]
        side_by_side = set(photos) if SCREEN not in self._options.extra_kinds else set()
        for task in self._make_tasks(location for location in files if location not in side_by_side):
            with self._progress.working_on(task.location):
                self._store_outcome(task, run_task(task, self._find_model))
        if side_by_side:
            self._store_outcomes(run_on_threads(self._make_tasks(photos), self._find_model, count_workers()))

    def index_on_cluster(self, files: Sequence[str], address: str) -> None:
        from seehear.search.library.cluster import run_on_cluster

        self._progress.publish()
        self._store_outcomes(run_on_cluster(self._make_tasks(files), address, self._progress.beat))

    def index_urls(self, urls: list[str]) -> None:
        # Only the URLs that were given may be lists, so that lists of lists come to an end.
        queue = deque((url, True) for url in urls)
        seen = set(urls)
        while queue:
            url, may_list = queue.popleft()
            shown = _hide_password(url)
            with self._progress.working_on(shown), self._record_failure(shown):
                listed = [other for other in self._index_url(url, may_list=may_list) if other not in seen]
                seen.update(listed)
                queue.extend((other, False) for other in listed)
                self.report.waiting += len(listed)

    def refresh_kept(self) -> None:
        """Embed and cut again the media that were not read, where the model or the settings have changed."""
        if kept := [medium for medium in (*self._kept, *self.report.gone.values()) if medium.has_words]:
            refresh(find_outdated(kept, self._find_model()), self._find_model())

    def _find_model(self) -> EmbeddingModel:
        if self._model is None:
            self._model = find_embedding_model()
            self.report.words_only = self._model.unavailable_reason
        return self._model

    def _list_files(self, place: Location) -> list[str]:
        location = spell_location(place)
        if Path(location).is_file():
            return [str(picture_half(existing_file(place)))]
        gone = {known.id: known for known in self._known.values() if is_within(known.location, location) and known.gone}
        self.report.gone |= gone
        if not Path(location).is_dir():
            return [] if gone else [str(existing_file(place))]
        scan = scan_folder(Path(location), self._wants_picture)
        for error in scan.errors:
            self._fail(error.filename, error)
        self.report.passed_over += scan.passed_over
        if not (scan.sources or gone):
            hint = (
                advise("With visual, its pictures are indexed.") if scan.passed_over.keys() & PICTURE_SUFFIXES else ""
            )
            raise SeehearError(ErrorCode.NO_MEDIA, f"The folder holds no video, audio or subtitle files.{hint}")
        return [str(path) for path in scan.sources]

    def _wants_picture(self, path: Path) -> bool:
        # A search of a folder must not leave out the photos that an earlier run indexed.
        return VISUAL in self._options.extra_kinds or str(path) in self._known

    def _follow_move(self, path: Path, key: str) -> Medium | None:
        gone = (medium for medium in store.media_of(key) if medium.gone)
        former = next((one for one in gone if has_same_samples(key, one.key) or still_holds(str(path), one.key)), None)
        if former is None:
            return None
        self.report.gone.pop(former.id, None)
        moved = replace(former, location=str(path), source_title=read_title(path))
        store.relabel(moved)
        record_reading(key, moved.location)
        relocate_medium(key, moved.location, moved.source_title)
        return moved

    def _keep(self, known: Medium, stamp: str) -> bool:
        """Count a medium as unchanged, if it holds all that this run would store."""
        is_filed_rightly = known.added_by == "indexed" or not self._on_purpose
        if is_kept := is_filed_rightly and is_up_to_date(known, stamp, self._options):
            self.report.add(known, is_new=False)
            self._kept.append(known)
        return is_kept

    def _make_tasks(self, files: Iterable[str]) -> Iterator[FileTask]:
        for location in files:
            key = self._keys[location]
            yield FileTask(location, key, self._options, _load_earlier(location, key))

    def _store_outcomes(self, outcomes: Iterable[TaskOutcome]) -> None:
        for task, outcome in outcomes:
            with self._progress.working_on(task.location):
                self._store_outcome(task, outcome)

    def _store_outcome(self, task: FileTask, outcome: IndexedSource | Exception) -> None:
        with self._record_failure(task.location):
            if isinstance(outcome, Exception):
                raise outcome
            self._store(outcome, task.earlier)

    def _store(self, indexed: IndexedSource, earlier: Contents | None) -> None:
        medium = indexed.entry.medium
        if not self._on_purpose:
            record_reading(medium.key, medium.location)
            known = self._known.get(medium.location)
            medium = replace(medium, added_by=known.added_by if known else "read")
        store.save_entry(replace(indexed.entry, medium=medium))
        # What was cached of a file's old content could never be found again, not even to forget it.
        if earlier and not store.media_with_key(earlier.medium.key):
            delete_media_folder(earlier.medium.key)
        self.report.add(medium, is_new=not _adds_nothing(indexed, earlier), failures=indexed.failures)

    def _index_url(self, url: str, *, may_list: bool) -> Sequence[str]:
        """Index one video, or return the URLs of its parts or of a playlist's entries."""
        from seehear.sources.downloads import open_session
        from seehear.sources.pages import PlaylistError
        from seehear.sources.sites import bilibili_parts

        address = canonical_url(url)
        known = self._known.get(address)
        if known and self._keep(known, _FIXED):
            return ()
        if may_list and (video := bilibili_video(address)) and video[1] is None:
            with open_session() as session:
                if len(parts := bilibili_parts(session, video[0])) > 1:
                    return [part.url for part in parts]
        try:
            self._index_page(url, self._options.add_kinds(known.kinds) if known else self._options)
        except PlaylistError as playlist:
            if may_list and playlist.urls:
                return playlist.urls
            raise
        return ()

    def _index_page(self, url: str, options: IndexOptions) -> None:
        from seehear.sources.downloads import download_visited, open_page

        with open_page(url, audio_only=not options.needs_picture) as page:
            stamp = _FIXED if page.page.identity else ""
            earlier = _load_earlier(page.page.url)
            if not options.needs_picture and (contents := extract_page(page)) and contents.medium.origin:
                extraction = Extraction(replace(contents, medium=replace(contents.medium, stamp=stamp)))
            else:
                source = downloaded_source(download_visited(page))
                earlier = _load_earlier(source.location)
                record_reading(source.key, source.location)
                if earlier and earlier.medium.key == source.key and self._keep(earlier.medium, stamp):
                    return
                extraction = extract_source(source, stamp, options, earlier)
        self._store(index_extraction(extraction, earlier, self._find_model), earlier)
        if published := find_stamp(page.page.published):
            store.save_label(extraction.contents.medium.key, "recorded", published.isoformat(timespec="minutes"))

    @contextmanager
    def _record_failure(self, source: str) -> Iterator[None]:
        try:
            yield
        except (SeehearError, OSError, UnicodeEncodeError) as error:
            if getattr(error, "code", "") in FATAL_CODES or getattr(error, "errno", 0) == errno.ENOSPC:
                raise
            self._fail(source, error)

    def _fail(self, source: str, error: Exception) -> None:
        reason = "Its name is not valid Unicode. Rename it." if isinstance(error, UnicodeError) else str(error)
        code = error.code if isinstance(error, SeehearError) else ErrorCode.IO_ERROR
        self.report.failed.append(SourceFailure(source.encode(errors="replace").decode(), code, reason))


def _load_earlier(location: str, key: str = "") -> Contents | None:
    """Return what the library holds at a location, or else of another file with the content `key`."""
    medium = store.medium_at(location) or next(iter(store.media_with_key(key)), None)
    return store.load_contents(medium) if medium else None


def _adds_nothing(indexed: IndexedSource, earlier: Contents | None) -> bool:
    """Tell whether a source was only read again, as for a newer extractor, and gave the same."""
    if earlier is None:
        return False
    old = earlier.medium
    new = indexed.entry.medium
    describe_file = attrgetter("location", "stamp", "added_by", "covered")
    is_same_file = describe_file(old) == describe_file(new) and (
        old.key == new.key or has_same_samples(old.key, new.key)
    )
    is_same_request = new.versions.keys() <= old.versions.keys() and old.speech_options == new.speech_options
    return is_same_file and is_same_request and set(earlier.lines) == set(indexed.entry.lines)


def _hide_password(url: str) -> str:
    with tolerate(SeehearError):
        return canonical_url(url)
    return url.rpartition("@")[2]
