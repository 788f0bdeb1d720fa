"""Where media are: paths and URLs as the library spells them, and what lies there now."""

import os
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.locations import Location, is_url, resolve_path, strip_quotes
from seehear.media.bilibili import picture_half
from seehear.search.db import library as store
from seehear.search.db.rows import SUBTITLES, Medium
from seehear.sources.download_cache import download_dir, saved_download
from seehear.sources.links import canonical_url
from seehear.store.identity import has_only_grown, has_same_samples, media_key


def spell_location(given: Location) -> str:
    """Return the absolute path or the canonical URL."""
    return canonical_url(strip_quotes(given)) if is_url(given) else str(picture_half(resolve_path(given)))


def is_within(location: str, place: str) -> bool:
    """Tell whether a medium is the place itself, a file below that folder, or a part of that video."""
    if is_url(place) or is_url(location):
        return location == place or location.startswith(f"{place}?p=")
    location, place = map(os.path.normcase, (location, place))
    return location == place or location.startswith(place.rstrip(os.sep) + os.sep)


def key_on_disk(location: str) -> str | None:
    """Return the key of what lies at a location now, if anything does. No request is made."""
    if is_url(location):
        saved = saved_download(download_dir(location, audio_only=False))
        return saved.key if saved else None
    with tolerate(OSError, ValueError):
        return media_key(Path(location)) if Path(location).is_file() else None
    return None


def still_holds(location: str, key: str) -> bool:
    """Tell whether the file at a location has the content `key`, if only as its beginning."""
    present = key_on_disk(location)
    with tolerate(OSError):
        return present == key or (present is not None and has_only_grown(Path(location), present, key))
    return False


def has_moved(medium: Medium, location: str) -> bool:
    """Tell whether a medium's file is now at `location`, where the library has nothing yet."""
    if medium.location == location or not medium.gone:
        return False
    return key_on_disk(location) == medium.key and not store.medium_at(location)


def has_changed(medium: Medium) -> bool:
    """Tell whether a medium's file is there, but no longer holds what was indexed."""
    if medium.is_url or (present := key_on_disk(medium.location)) in (None, medium.key):
        return False
    # A large video is not read whole for its subtitles alone, so its samples must do.
    is_retouched = present and medium.kinds <= {SUBTITLES} and has_same_samples(present, medium.key)
    return not (is_retouched or still_holds(medium.location, medium.key))
