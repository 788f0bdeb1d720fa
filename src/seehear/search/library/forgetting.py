"""The one way to delete what seehear knows of a medium."""

import shutil
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from seehear.locations import Location, is_url
from seehear.search.db import library as store
from seehear.search.db.rows import Medium
from seehear.search.library.catalogue import known_media
from seehear.search.library.folders import scan_folder
from seehear.search.library.places import is_within, key_on_disk, spell_location
from seehear.settings import data_dir
from seehear.sources.download_cache import delete_downloads
from seehear.speech.edits import forget_edits
from seehear.speech.pipeline import forget_transcript, transcribed_media
from seehear.store.cache_folders import delete_media_folder, media_root
from seehear.store.growing_files import take_noted_keys


@dataclass(frozen=True)
class Forgotten:
    """What `forget` removed.

    Attributes:
        media: The library's items.
        copies: The same files at other places, which stay in the library and keep their words.
        found_anything: Whether anything at all was stored, if only frames or a download.
    """

    media: list[Medium]
    copies: list[Medium]
    found_anything: bool


def uploads_root() -> Path:
    """Return the folder of seehear's own copies of the files that were handed to the page, one subfolder each."""
    return data_dir().resolve() / "uploads"


def forget(places: Sequence[Location]) -> Forgotten:
    """Delete every trace of the media at or below `places`, whether or not they were indexed.

    That is their words, pictures, transcripts, names and corrections, frames, downloads and uploaded copies. The
    user's own files are not touched.
    """
    wanted = [spell_location(place) for place in places]

    def is_wanted(location: str) -> bool:
        return any(is_within(location, place) for place in wanted)

    # A transcript that is not taken in yet would be missed, and a copy's would be deleted.
    known_media()
    media = store.list_media()
    doomed = [medium for medium in media if is_wanted(medium.location)]
    kept = [medium for medium in media if not is_wanted(medium.location)]
    # Earlier versions of a file have transcripts under other keys.
    stored_keys = {known.key for known in transcribed_media() if is_wanted(known.location)}
    stored_keys |= {medium.key for medium in doomed}
    locations = {*wanted, *(medium.location for medium in doomed)}
    downloaded = {key for url in filter(is_url, locations) for key in delete_downloads(url)}
    keys = stored_keys | downloaded | _find_keys_on_disk(wanted)
    keys -= {medium.key for medium in kept}
    found_anything = bool(stored_keys or downloaded) or any((media_root() / key).exists() for key in keys)
    for key in keys:
        forget_edits(key)
    erase(doomed, keys)
    _delete_uploads(locations, kept)
    # Free pages may be left from an earlier call that found the disk too full to compact.
    if found_anything or store.has_free_pages():
        store.compact()
    return Forgotten(doomed, [medium for medium in kept if medium.key in stored_keys], found_anything)


def erase(media: Iterable[Medium], keys: Collection[str]) -> None:
    """Delete the library's rows of `media`, and the transcripts and cached files of `keys`. Compact afterwards."""
    for key in keys:
        delete_media_folder(key)
        forget_transcript(key)
    store.delete_media(media)


def _find_keys_on_disk(places: Iterable[str]) -> set[str]:
    """Return the keys of the files at `places`, of which other tools may have cached frames and text."""
    files: list[Path] = []
    for place in (Path(place) for place in places if not is_url(place)):
        files += scan_folder(place, wants_picture=lambda _: True).sources if place.is_dir() else [place]
    current = {key for file in files if (key := key_on_disk(str(file)))}
    return current.union(*map(take_noted_keys, files))


def _delete_uploads(locations: Iterable[str], kept: Sequence[Medium]) -> None:
    root = uploads_root()
    uploads = [Path(location) for location in locations if Path(location).parent.parent == root]
    still_used = {Path(medium.location).parent for medium in kept} if uploads else set()
    for upload in uploads:
        upload.unlink(missing_ok=True)
        # The folder also holds the subtitles that came with it.
        if upload.parent not in still_used:
            shutil.rmtree(upload.parent, ignore_errors=True)
