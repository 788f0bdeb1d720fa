"""From what a caller names to a medium that can be read."""

import re
from dataclasses import dataclass
from pathlib import Path

from seehear.errors import SeehearError
from seehear.locations import Location, existing_file, is_url, resolve_path, strip_quotes
from seehear.media.bilibili import picture_half, read_title
from seehear.media.probe import MediaInfo, probe
from seehear.media.subtitles import read_subtitle_file
from seehear.media.suffixes import PICTURE_SUFFIXES, is_media_file, is_subtitle_file
from seehear.sources.download_cache import Download
from seehear.sources.readers import record_reading
from seehear.sources.recording_titles import name_recording
from seehear.store.identity import media_key

SUBTITLE_FILE = "subtitles"
"""The format of a source that is only a subtitle file."""


@dataclass(frozen=True)
class Source:
    """A medium on disk. `location` is what the user knows it by: its absolute path, or its URL."""

    path: Path
    location: str
    title: str
    key: str
    info: MediaInfo


def open_source(location: Location, *, audio_only: bool = False, or_subtitles: bool = False) -> Source:
    """Find and probe a medium, `or_subtitles` alone. With `audio_only`, a download may leave the picture out."""
    if is_url(location):
        # yt-dlp is slow to import, and most calls name a file.
        from seehear.sources.downloads import download

        source = downloaded_source(download(strip_quotes(location), audio_only=audio_only))
    elif is_subtitle_file(path := picture_half(existing_file(location))) and or_subtitles:
        end = max((cue.end for cue in read_subtitle_file(path).cues), default=0)
        source = Source(path, str(path), path.stem, media_key(path), MediaInfo(SUBTITLE_FILE, end, None, None))
    else:
        source = Source(path, str(path), name_recording(path) or read_title(path), media_key(path), probe(path))
    record_reading(source.key, source.location)
    return source


def list_pictures(location: Location) -> list[Path]:
    """Return the pictures of a folder that holds no video or audio, in a file manager's order."""
    if is_url(location) or not (folder := resolve_path(location)).is_dir():
        return []
    files = [path for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")]
    pictures = [path for path in files if path.suffix.lower() in PICTURE_SUFFIXES]
    pictures.sort(key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), path.name.casefold()))
    return [] if any(map(is_media_file, files)) else pictures


def downloaded_source(download: Download) -> Source:
    try:
        return Source(download.path, download.url, download.title, download.key, probe(download.path))
    except SeehearError as error:
        raise SeehearError(error.code, error.message.replace(str(download.path), download.url)) from None
