"""A folder for each downloaded URL, kept within a size."""

import hashlib
import json
import os
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from seehear.files import sampled_hash, write_atomically
from seehear.settings import cache_dir

_FORMAT = 1
_RECORD = "download.json"
# Another process may still be reading a download that it asked for this recently.
_IN_USE_SECONDS = 30 * 60


@dataclass(frozen=True)
class Download:
    path: Path
    url: str
    title: str
    key: str
    version: str | None
    """What the server said of a plain file. None for a site's video, which does not change."""


def downloads_root() -> Path:
    return cache_dir() / "downloads"


def download_dir(url: str, *, audio_only: bool) -> Path:
    name = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:20]
    return downloads_root() / f"{name}-{'audio' if audio_only else 'video'}"


def saved_download(folder: Path) -> Download | None:
    """The folder's download, marked as just used, if it is whole."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads((folder / _RECORD).read_bytes())
        download = Download(**record["download"])
        download = replace(download, path=folder / download.path)
        if record["format"] == _FORMAT and record["hash"] == sampled_hash(download.path):
            os.utime(folder)
            return download
    return None


def save_download(download: Download) -> None:
    fields = asdict(download) | {"path": download.path.name}
    record = {"format": _FORMAT, "hash": sampled_hash(download.path), "download": fields}
    write_atomically(download.path.with_name(_RECORD), json.dumps(record))


def is_unfinished(folder: Path) -> bool:
    return not (folder / _RECORD).exists()


def folder_bytes(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):
            total += path.stat().st_size if path.is_file() else 0
    return total


def evict_downloads(max_bytes: float) -> None:
    """Delete the longest unused downloads that do not fit."""
    folders = []
    for folder in downloads_root().iterdir():
        with suppress(FileNotFoundError):
            if folder.is_dir():
                folders.append((folder.stat().st_mtime, folder))
    total = 0
    for used, folder in sorted(folders, reverse=True):
        total += folder_bytes(folder)
        if total > max_bytes and time.time() - used > _IN_USE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
