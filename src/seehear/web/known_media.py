"""The only files that the page may serve: media in the library, and pictures that seehear made of them."""

from pathlib import Path

from seehear.errors import ErrorCode, SeehearError
from seehear.media.suffixes import PICTURE_SUFFIXES, is_subtitle_file
from seehear.search import library
from seehear.sources.downloads import downloaded_file
from seehear.store.cache_folders import media_root


def find_medium(key: str, location: str | None = None) -> library.Medium:
    """Return the medium with a key. Copies of a file share one, and `location` tells them apart.

    Without it, a copy that is there comes first.
    """
    if found := [medium for medium in library.media_with_key(key) if location in (None, medium.location)]:
        return min(found, key=lambda medium: medium.gone)
    raise SeehearError(ErrorCode.NOT_INDEXED, "That is not in the library. It may have been removed.")


def find_local_file(medium: library.Medium) -> Path | None:
    """Return what can be played or shown of the medium on this machine. A site is never asked."""
    if medium.is_url:
        return downloaded_file(medium.location)
    path = Path(medium.location)
    return None if medium.gone or is_subtitle_file(path) else path


def find_cached_picture(location: str) -> Path:
    """Return the path of a picture in seehear's cache, and refuse any other."""
    path = Path(location)
    # The name is judged before the disk is touched: on Windows, looking at a share would contact its host.
    inside = any(path.is_relative_to(root) for root in (media_root(), media_root().resolve()))
    if not (inside and ".." not in path.parts and path.suffix in PICTURE_SUFFIXES and path.is_file()):
        raise SeehearError(ErrorCode.NOT_FOUND, "That is not one of seehear's frames, or it has left the cache.")
    return path
