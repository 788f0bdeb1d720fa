"""The one way to delete what seehear knows of a medium."""

import shutil
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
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
from seehear.sources.readers import prune_readers
from seehear.speech.revisions import transcribed_media
from seehear.store.cache_folders import delete_media_folder, media_root
from seehear.store.identity import forget_files, lasting_id, list_places


@dataclass(frozen=True)
class Forgotten:
    """What `forget` removed.

    Attributes:
        media: The library's items.
        copies: The other places that hold the same media, which keep their words and edits.
        found_anything: Whether anything at all was stored, if only frames or a download.
    """

    media: list[Medium]
    copies: list[str]
    found_anything: bool


def uploads_root() -> Path:
    """Return the folder of seehear's own copies of the files that were handed to the page, one subfolder each."""
    return data_dir().resolve() / "uploads"


def forget(places: Sequence[Location], confirm: Callable[[int], object] | None = None) -> Forgotten:
    """Delete every trace of the media at or below `places`, under any path that they ever had.

    That is their words, pictures, transcripts, names and corrections, frames, downloads and uploaded copies. The
    user's own files are not touched. `confirm` gets the number of edits that would go, if any, and may raise.
    """
    # Every listing loads this module, and these are slow to load.
    from seehear.speech.db import list_keys, relocate_medium
    from seehear.speech.edits import count_edits, forget_edits

    wanted = [spell_location(place) for place in places]

    def is_wanted(location: str) -> bool:
        return any(is_within(location, place) for place in wanted)

    # A transcript that is not taken in yet would be missed, and a copy's would be deleted.
    known_media()
    media = store.list_media()
    recorded = _record_files(wanted)
    found = {key for location, keys in recorded.items() if is_wanted(location) for key in keys}
    found |= {medium.key for medium in media if is_wanted(medium.location)}
    found |= {known.key for known in transcribed_media() if is_wanted(known.location)}
    found |= {key for url in filter(is_url, wanted) if (key := key_on_disk(url))}
    ids = set(map(lasting_id, found))
    own = [medium for medium in media if lasting_id(medium.key) in ids]
    others = {place for place, keys in recorded.items() if ids.intersection(map(lasting_id, keys))}
    others = {place for place in others.union(medium.location for medium in own) if not is_wanted(place)}
    copies = {place: key for place in sorted(others) if (key := key_on_disk(place)) and lasting_id(key) in ids}
    copies |= {medium.location: medium.key for medium in own if medium.is_url and medium.location in others}
    doomed = [medium for medium in own if medium.location not in copies]
    kept = [medium for medium in media if medium.location in copies or lasting_id(medium.key) not in ids]
    edits = count_edits()
    without_copies = ids - set(map(lasting_id, copies.values()))
    edited = without_copies & edits.keys()
    if edited and confirm:
        confirm(sum(edits[medium_id] for medium_id in edited))
    locations = {*wanted, *(medium.location for medium in doomed)}
    downloaded = {key for url in filter(is_url, locations) for key in delete_downloads(url)}
    stored = list_keys()
    keys = {key for key in stored.union(found, *recorded.values()) if lasting_id(key) in ids} | downloaded
    keys -= {medium.key for medium in kept}.union(copies.values(), *(recorded.get(place, ()) for place in copies))
    found_anything = bool(own or edited or downloaded or keys & stored) or any(
        (media_root() / key).exists() for key in keys
    )
    forget_edits(without_copies)
    erase(doomed, keys)
    forget_files(lambda location, key: key in keys or is_wanted(location))
    for known in transcribed_media():
        if is_wanted(known.location) and (place := _find_holder(known.key, copies)):
            relocate_medium(known.key, place, Path(place).stem)
    prune_readers()
    _delete_uploads(locations, kept)
    # Free pages may be left from an earlier call that found the disk too full to compact.
    if found_anything or store.has_free_pages():
        store.compact()
    return Forgotten(doomed, list(copies), found_anything)


def erase(media: Iterable[Medium], keys: Collection[str]) -> None:
    """Delete the library's rows of `media`, and the transcripts and cached files of `keys`. Compact afterwards."""
    from seehear.speech.db import forget_transcripts

    for key in keys:
        delete_media_folder(key)
    forget_transcripts(keys)
    store.delete_media(media)
    store.prune_labels()


def _find_holder(key: str, copies: Mapping[str, str]) -> str | None:
    return next((place for place, held in copies.items() if lasting_id(held) == lasting_id(key)), None)


def _record_files(places: Iterable[str]) -> dict[str, set[str]]:
    """Look at the files at `places`, which may have been moved there, and return the keys of every path known."""
    for place in (Path(place) for place in places if not is_url(place)):
        for file in scan_folder(place, wants_picture=lambda _: True).sources if place.is_dir() else [place]:
            key_on_disk(str(file))
    return list_places()


def _delete_uploads(locations: Iterable[str], kept: Sequence[Medium]) -> None:
    root = uploads_root()
    uploads = [Path(location) for location in locations if Path(location).parent.parent == root]
    still_used = {Path(medium.location).parent for medium in kept} if uploads else set()
    for upload in uploads:
        upload.unlink(missing_ok=True)
        # The folder also holds the subtitles that came with it.
        if upload.parent not in still_used:
            shutil.rmtree(upload.parent, ignore_errors=True)
