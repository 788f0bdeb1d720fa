"""A folder for each downloaded URL, kept within a size."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.files import sampled_hash, write_atomically
from seehear.settings import cache_dir
from seehear.store.cache_folders import evict, use_folder

_FORMAT = 1
_RECORD = "download.json"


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
    with tolerate(OSError, ValueError, LookupError, TypeError):
        record = json.loads((folder / _RECORD).read_bytes())
        download = Download(**record["download"])
        download = replace(download, path=folder / download.path)
        if record["format"] == _FORMAT and record["hash"] == sampled_hash(download.path):
            use_folder(folder)
            return download
    return None


def save_download(download: Download) -> None:
    fields = asdict(download) | {"path": download.path.name}
    record = {"format": _FORMAT, "hash": sampled_hash(download.path), "download": fields}
    write_atomically(download.path.with_name(_RECORD), json.dumps(record))


def is_unfinished(folder: Path) -> bool:
    return not (folder / _RECORD).exists()


def evict_downloads(max_bytes: float) -> None:
    """Delete the least recently used downloads that do not fit."""
    evict(downloads_root(), max_bytes)
