"""Copies of media that were handed to the page. A browser gives a file's content, never its path.

Files arrive in a batch, so that a video and its subtitles can be kept together.
"""

import hashlib
import itertools
import re
import shutil
import time
from pathlib import Path, PureWindowsPath
from uuid import UUID

from seehear.diagnostics import tolerate
from seehear.media.sidecars import SidecarIndex
from seehear.media.suffixes import MEDIA_SUFFIXES
from seehear.search import library

_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)", re.IGNORECASE)
_MAX_STEM_BYTES = 180
_BATCH_PREFIX = ".incoming-"
_ABANDONED_SECONDS = 24 * 3600


def make_safe_name(name: str) -> str:
    """Return the last part of the name, in a form that every file system takes."""
    path = PureWindowsPath(_UNSAFE.sub("_", re.split(r"[\\/]", name)[-1]).strip(". ") or "upload")
    stem = path.stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
    return f"{'_' if _WINDOWS_DEVICE.match(stem) else ''}{stem}{path.suffix[:12]}"


def reserve_file(batch: UUID, folder: str, name: str) -> Path:
    """Return a new path in the batch to receive a file into. Files from one `folder` lie side by side."""
    if not _locate_batch(batch).exists():
        _delete_abandoned_batches()
    shared = hashlib.sha256(ascii(folder).encode()).hexdigest()[:8]
    paths = (_locate_batch(batch) / f"{shared}-{copy}" / make_safe_name(name) for copy in itertools.count())
    path = next(path for path in paths if not path.exists())
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def keep_batch(batch: UUID) -> list[Path]:
    """Give each medium of a batch a folder of its own, with its subtitles, and return the media."""
    kept = []
    for folder in sorted(_locate_batch(batch).glob("*")):
        files = sorted(folder.iterdir())
        index = SidecarIndex(folder, [file.name for file in files])
        sidecars = {
            file: [sidecar.path for sidecar in index.find(file)]
            for file in files
            if file.suffix.lower() in MEDIA_SUFFIXES
        }
        paired = set(itertools.chain(*sidecars.values()))
        kept += [_keep_file(file, sidecars.get(file, [])) for file in files if file not in paired]
    delete_batch(batch)
    return list(dict.fromkeys(kept))


def delete_batch(batch: UUID) -> None:
    shutil.rmtree(_locate_batch(batch), ignore_errors=True)


def is_upload(location: str) -> bool:
    return Path(location).parent.parent == library.uploads_root() and ".." not in Path(location).parts


def strip_upload_folders(text: str) -> str:
    """Return `text` with the path of each copy cut down to its name."""
    return (
        re.sub(rf"{re.escape(str(library.uploads_root()))}[\\/][0-9a-f]{{16}}[\\/]", "", text)
        if "uploads" in text
        else text
    )


def _keep_file(received: Path, sidecars: list[Path]) -> Path:
    # The folder is named after the content, so the same file sent twice is kept once.
    with received.open("rb") as file:
        target = library.uploads_root() / hashlib.file_digest(file, "sha256").hexdigest()[:16] / received.name
    target.parent.mkdir(exist_ok=True)
    if not target.exists():
        received.replace(target)
    for sidecar in sidecars:
        shutil.copyfile(sidecar, target.with_name(sidecar.name))
    return target


def _locate_batch(batch: UUID) -> Path:
    return library.uploads_root() / f"{_BATCH_PREFIX}{batch.hex}"


def _delete_abandoned_batches() -> None:
    # A tab or a server that was killed in mid-upload could not clear up.
    for folder in library.uploads_root().glob(f"{_BATCH_PREFIX}*"):
        with tolerate(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
