"""Pairing subtitle files with the media beside them, by their names."""

import logging
import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from seehear.media.suffixes import (
    BITMAP_SUBTITLE_SUFFIXES,
    MEDIA_SUFFIXES,
    SUBTITLE_SUFFIXES,
    UNREAD_SUBTITLE_SUFFIXES,
)
from seehear.text.writing import fold_case

_SIDECAR_SUFFIXES = SUBTITLE_SUFFIXES | BITMAP_SUBTITLE_SUFFIXES | UNREAD_SUBTITLE_SUFFIXES | {".json"}
_NOT_SUBTITLES = (".info.json", ".live_chat.json")

# Zoom adds the view and the size to a video's name alone: GMT20260105-090000_Recording_gallery_1920x1080.
_ZOOM_VIDEO = re.compile(r"(gmt\d{8}-\d{6}_.*?)(?:_(?:gallery|avo|as|gvo))?_\d{3,4}x\d{3,4}(?: ?\(\d+\))?")
# yt-dlp adds the format's number to streams that it has not merged.
_YTDLP_STREAM = re.compile(r"(.+)\.f(?:\d+|hls|dash)[\w=-]*")
# Teams names a recording "Title-20260105_090000-Meeting Recording", in the user's language, and its transcript "Title".
_TEAMS_RECORDING = re.compile(r"(.+)-\d{8}_\d{6}(?:utc)?-.+")

_LANGUAGES = (
    "ar|cs|da|de|el|en|es|fi|fr|he|hi|hu|id|it|ja|ko|nl|pl|pt|ro|ru|sv|th|tr|uk|vi|zh|"
    "chi|chs|cht|deu|eng|fra|fre|ger|ita|jpn|kor|rus|spa|zho|"
    "chinese|english|french|german|japanese|korean|spanish|中文|英文|简体|繁体|繁體"
)
# A language after a dash or the like, as in "Title-en-US". Only known ones, since "talk-old" is another talk.
_TRAILING_LANGUAGE = re.compile(rf"(.+?)[-_ ]+\(?((?:{_LANGUAGES})(?:[-_](?:[a-z]{{2}}|han[st]))?)\)?", re.IGNORECASE)
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*", re.IGNORECASE)
_ROLE_TAGS = frozenset(("cc", "default", "forced", "foreign", "full", "sdh", "sign", "signs", "songs", "transcript"))

# A folder's time of change is coarse, and on FAT it never moves, so a listing is trusted only briefly.
_SETTLED_SECONDS = 0.05
_LISTING_SECONDS = 10

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sidecar:
    """A subtitle file of a medium. `tags` are what its name adds to the medium's, such as `en` and `forced`."""

    path: Path
    tags: tuple[str, ...]

    @property
    def language(self) -> str | None:
        named = [tag for tag in self.tags if tag.lower() not in _ROLE_TAGS]
        return next(filter(_LANGUAGE_TAG.fullmatch, named), ".".join(named) or None)


class SidecarIndex:
    """The subtitle files of one folder, by the media that they belong to. Case and Unicode form do not matter."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        paths = [folder / name for name in sorted(names)]
        stems = {fold_case(path.stem) for path in paths if path.suffix.lower() in MEDIA_SUFFIXES}
        taken = {name for stem in stems for name in _list_base_names(stem)}
        titles = Counter(match[1] for stem in stems if (match := _TEAMS_RECORDING.fullmatch(stem)))
        # Of a weekly meeting's several recordings, none can claim the transcript that bears only the title.
        self._sole_titles = {title for title, count in titles.items() if count == 1} - taken
        self._sidecars: dict[str, list[Sidecar]] = defaultdict(list)
        for path in _select_subtitles(paths):
            for base, tags in _split_tags(path.stem):
                self._sidecars[fold_case(base)].append(Sidecar(path, tags))
                # The longest name wins: `x.part2.srt` belongs to `x.part2.mp4`, and not to `x.mp4` as well.
                if fold_case(base) in taken:
                    break

    def find(self, media: Path) -> list[Sidecar]:
        """Return the sidecars of a medium in this folder, in order of name."""
        stem = fold_case(media.stem)
        names = _list_base_names(stem)
        if (teams := _TEAMS_RECORDING.fullmatch(stem)) and teams[1] in self._sole_titles:
            names.append(teams[1])
        found = {sidecar.path: sidecar for name in reversed(names) for sidecar in self._sidecars.get(name, ())}
        return [found[path] for path in sorted(found) if path != media and path.is_file()]


def find_sidecars(media: Path) -> list[Sidecar]:
    """Return the subtitle files beside a medium. Asking for each file of a folder lists that folder once."""
    try:
        changed = media.parent.stat().st_mtime
        is_settled = abs(time.time() - changed) > _SETTLED_SECONDS
        index_folder = _index_folder if is_settled else _index_folder.__wrapped__
        return index_folder(media.parent, (changed, time.monotonic() // _LISTING_SECONDS)).find(media)
    except OSError as error:
        _log.debug("Cannot look for subtitles beside %s: %s", media, error)
        return []


def describe_alone(path: Path) -> Sidecar:
    """Describe a subtitle file that has no medium. Only a known language at the end of its name is a tag."""
    trailing = _TRAILING_LANGUAGE.fullmatch(path.stem.replace(".", " "))
    return Sidecar(path, (trailing[2],) if trailing else ())


@lru_cache(maxsize=8)
def _index_folder(folder: Path, _version: tuple[float, float]) -> SidecarIndex:
    return SidecarIndex(folder, os.listdir(folder))  # noqa: PTH208 - only the names are wanted


def _list_base_names(stem: str) -> list[str]:
    return [stem, *(match[1] for pattern in (_ZOOM_VIDEO, _YTDLP_STREAM) if (match := pattern.fullmatch(stem)))]


def _select_subtitles(paths: list[Path]) -> Iterator[Path]:
    # The `.sub` beside an `.idx` is the other half of one VobSub track.
    vobsubs = {fold_case(path.stem) for path in paths if path.suffix.lower() == ".idx"}
    for path in paths:
        suffix = path.suffix.lower()
        is_other = path.name.lower().endswith(_NOT_SUBTITLES) or (suffix == ".sub" and fold_case(path.stem) in vobsubs)
        if suffix in _SIDECAR_SUFFIXES and not is_other:
            yield path


def _split_tags(stem: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each way to read a subtitle file's stem as a medium's name and tags, the longest name first."""
    parts = stem.split(".")
    for count in range(len(parts), 0, -1):
        base = ".".join(parts[:count])
        tags = tuple(tag for tag in parts[count:] if tag and f".{tag.lower()}" not in MEDIA_SUFFIXES)
        yield base, tags
        if trailing := _TRAILING_LANGUAGE.fullmatch(base):
            yield trailing[1], (trailing[2], *tags)
