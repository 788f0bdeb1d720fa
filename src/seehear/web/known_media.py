"""The only files that the page may serve: media in the library, and pictures that seehear made of them."""

from pathlib import Path

from seehear.errors import SeehearError
from seehear.search import library
from seehear.search.library.extraction import is_subtitle_file
from seehear.sources.downloads import downloaded_file
from seehear.store.cache_folders import media_root


def find_medium(key: str, location: str | None = None) -> library.Medium:
    """Copies of a file share a key, and `location` tells them apart. Without it, one that is there comes first."""
    if found := [
        medium for medium in library.known_media() if medium.key == key and location in (None, medium.location)
    ]:
        return min(found, key=lambda medium: medium.gone)
    raise SeehearError("not_found", "That is not in the library. It may have been removed, or the file has changed.")


def local_file(medium: library.Medium) -> Path | None:
    """What can be played of the medium on this machine. A site is never asked."""
    if medium.is_url:
        return downloaded_file(medium.location)
    path = Path(medium.location)
    return None if medium.gone or is_subtitle_file(path) else path


def cached_picture(location: str) -> Path:
    path = Path(location)
    # The name is judged before the disk is touched: on Windows, looking at a share would contact its host.
    inside = any(path.is_relative_to(root) for root in (media_root(), media_root().resolve()))
    if not (inside and ".." not in path.parts and path.suffix in (".jpg", ".png") and path.is_file()):
        raise SeehearError("not_found", "That is not one of seehear's frames, or it has left the cache.")
    return path
