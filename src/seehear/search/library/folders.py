"""Finding the media in a folder."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from seehear.access import keep_accessible
from seehear.context import current_call
from seehear.media.bilibili import sound_half
from seehear.media.sidecars import SidecarIndex
from seehear.media.suffixes import PICTURE_SUFFIXES, SUBTITLE_SUFFIXES, is_media_file
from seehear.store.cache_folders import media_root

_UNWANTED_FOLDERS = (".", "$RECYCLE", "node_modules")


@dataclass
class FolderScan:
    """What a folder holds. `passed_over` counts the other files by their suffix."""

    sources: list[Path] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    errors: list[OSError] = field(default_factory=list)


def scan_folder(folder: Path, wants_picture: Callable[[Path], bool]) -> FolderScan:
    """List media at any depth, subtitles that belong to none, and the pictures that are wanted.

    Hidden names are left out. A link to a folder is followed, unless that folder is reached anyway.
    """
    scan = FolderScan()
    visited: set[Path] = set()
    cache = media_root().resolve()
    # Links wait until the real folders are done, so that a file is known by its own path where it has one.
    roots = [folder]
    while roots:
        for parent, folders, names in os.walk(roots.pop(0), onerror=scan.errors.append):
            current_call().progress("Looking for media")
            real = Path(parent).resolve()
            # The cache holds frames of media that may no longer be known, and so cannot be judged.
            if real in visited or (real == cache and current_call().caller.is_agent):
                folders.clear()
                continue
            visited.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith(_UNWANTED_FOLDERS))
            folders[:], names = (keep_accessible(entries, real.joinpath) for entries in (folders, names))
            links = [path for name in folders if (path := Path(parent, name)).is_symlink()]
            # A link to a folder above would bring in all that lies beside this one.
            roots += [link for link in links if not folder.resolve().is_relative_to(os.path.realpath(link))]
            _sort_files(Path(parent), [name for name in names if not name.startswith(".")], scan, wants_picture)
    return scan


def is_picture_file(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def _sort_files(parent: Path, names: list[str], scan: FolderScan, wants_picture: Callable[[Path], bool]) -> None:
    files = [parent / name for name in sorted(names)]
    media = [path for path in files if is_media_file(path)]
    sidecar_index = SidecarIndex(parent, names)
    taken = {*media, *map(sound_half, media), *(sidecar.path for path in media for sidecar in sidecar_index.find(path))}
    scan.sources += media
    for path in (path for path in files if path not in taken):
        if path.suffix.lower() in SUBTITLE_SUFFIXES or (is_picture_file(path) and wants_picture(path)):
            scan.sources.append(path)
        else:
            scan.passed_over[path.suffix.lower()] += 1
