"""The videos that Bilibili's apps cache: picture and sound in two `.m4s` files, and the title in a third file.

    Desktop: 1001/1001-1-30064.m4s, 1001/1001-1-30280.m4s, 1001/videoInfo.json
    Android: c_1001/64/video.m4s, c_1001/64/audio.m4s, c_1001/entry.json

Either half stands for the whole video, which is known by the path of its picture. Any other file is both its halves.
"""

import json
import re
from pathlib import Path

from seehear.diagnostics import tolerate

DESKTOP_PREFIX = b"0" * 9
"""The desktop app puts this before each stream."""

# The desktop's names end in the number of the stream's format. Those of sound begin with 302.
_HALF = re.compile(r"(?:video|(?P<sound>audio)|(?P<video_id>\d+)(?:_\w+)?-\d+-(?P<format>[13]0\d{3,4}))\.m4s")
_TITLE_FILES = ("videoInfo.json", ".videoInfo", "entry.json", "../entry.json")
_MAX_TITLE_FILE_BYTES = 1_000_000


def is_half(path: Path) -> bool:
    return _HALF.fullmatch(path.name) is not None


def picture_half(path: Path) -> Path:
    """Return the file with the video's picture, or the one with its sound if there is no picture."""
    return _find_half(path, sound=False) or _find_half(path, sound=True) or path


def sound_half(path: Path) -> Path:
    return _find_half(path, sound=True) or path


def read_title(path: Path) -> str:
    """Return the title of a cached video with that of its part or episode, or else the file's name."""
    # Every command imports this module, and `regex` is slow to load.
    from seehear.text.writing import fold_case

    for name in _TITLE_FILES if is_half(path) else ():
        with tolerate(OSError, ValueError, AttributeError, RecursionError), (path.parent / name).open("rb") as file:
            facts = json.loads(file.read(_MAX_TITLE_FILE_BYTES))
            part, episode = (facts.get(key) or {} for key in ("page_data", "ep"))
            names = (facts.get("groupTitle"), facts.get("title"), part.get("part"), episode.get("index"))
            distinct = {fold_case(one): one for one in (*names, episode.get("index_title")) if isinstance(one, str)}
            if title := " ".join(" ".join(distinct.values()).split()):
                return title.encode(errors="replace").decode()
    return path.stem


def _find_half(path: Path, *, sound: bool) -> Path | None:
    """Return the largest file of that kind, since a video may be cached in several qualities."""
    if not (own := _HALF.fullmatch(path.name)):
        return None
    sizes = {}
    for other in sorted(path.parent.glob("*.m4s")):
        if (name := _HALF.fullmatch(other.name)) and name["video_id"] == own["video_id"]:
            is_sound = bool(name["sound"]) or (name["format"] or "").startswith("302")
            with tolerate(OSError):
                sizes[other] = other.stat().st_size if is_sound == sound else 0
    return max(filter(sizes.get, sizes), key=sizes.__getitem__, default=None)
