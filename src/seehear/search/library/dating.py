"""Finding out when a medium was recorded or published."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.media.suffixes import PICTURE_SUFFIXES, is_subtitle_file
from seehear.search.db.rows import Medium
from seehear.sources.download_cache import download_dir, saved_download
from seehear.store.identity import find_oldest_time
from seehear.text.dates import find_stamp

# The most telling first: an export or a download rewrites `creation_time`.
_TAGS = ("com.apple.quicktime.creationdate", "date_recorded", "date", "creation_time")
_EXIF_DIRECTORY = 0x8769
_EXIF_TAKEN = 0x9003


def find_date(medium: Medium) -> str:
    """Return a medium's local time in ISO form: from its metadata, its name, or else the oldest time of its file."""
    stamp = next(filter(None, map(find_stamp, _list_clues(medium))), None)
    seconds = find_oldest_time(medium.key) or medium.stored_at
    return (stamp or datetime.fromtimestamp(max(seconds, 86_400))).isoformat(timespec="minutes")


def _list_clues(medium: Medium) -> Iterator[str]:
    if medium.is_url:
        saved = (saved_download(download_dir(medium.location, audio_only=choice)) for choice in (True, False))
        yield from (download.published for download in saved if download)
        yield medium.source_title
        return
    path = Path(medium.location)
    with tolerate(SeehearError, OSError, ValueError):
        yield from _read_tags(path)
    yield path.stem
    # Zoom names the folder, with a time of day, and not the file.
    if (stamp := find_stamp(path.parent.name)) and (stamp.hour or stamp.minute):
        yield path.parent.name


def _read_tags(path: Path) -> list[str]:
    if is_subtitle_file(path) or not path.is_file():
        return []
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return [_read_exif_time(path)]
    from seehear.media.container import open_media

    with open_media(path) as container:
        owners = (*(stream.metadata for stream in container.streams), container.metadata)
        tags = {name.lower(): value for metadata in owners for name, value in metadata.items()}
    return [tags[name] for name in _TAGS if name in tags]


def _read_exif_time(path: Path) -> str:
    from PIL import Image
    from pillow_heif import register_heif_opener

    register_heif_opener()
    with tolerate(Image.DecompressionBombError), Image.open(path, formats=("JPEG", "PNG", "WEBP", "HEIF")) as photo:
        return str(photo.getexif().get_ifd(_EXIF_DIRECTORY).get(_EXIF_TAKEN, ""))
    return ""
