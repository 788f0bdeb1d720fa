"""A folder for each downloaded URL, kept within a size."""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.files import sampled_hash, write_atomically
from seehear.settings import cache_dir
from seehear.sources.links import canonical_url
from seehear.store.cache_folders import use_folder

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
    published: str = ""


def downloads_root() -> Path:
    return cache_dir() / "downloads"


def download_dir(url: str, *, audio_only: bool) -> Path:
    name = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:20]
    return downloads_root() / f"{name}-{'audio' if audio_only else 'video'}"


def saved_download(folder: Path) -> Download | None:
    """Return the folder's download, marked as just used, if it is whole."""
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


def delete_downloads(url: str) -> list[str]:
    """Delete every download of a URL, whole or not, with its subtitles, and return the keys of their media."""
    address = canonical_url(url)
    named = {download_dir(address, audio_only=audio_only) for audio_only in (True, False)}
    keys = []
    # A short link, or another name of the same video, has a folder of its own.
    for folder in list(downloads_root().glob("*/")):
        record = {}
        with tolerate(OSError, ValueError, LookupError, TypeError):
            record = dict(json.loads((folder / _RECORD).read_bytes())["download"])
        if folder in named or record.get("url") == address:
            keys += [record["key"]] if "key" in record else []
            shutil.rmtree(folder)
    return list(dict.fromkeys(keys))
