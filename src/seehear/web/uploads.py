"""Copies of media that were handed to the page. A browser gives a file's content, never its path."""

import hashlib
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from seehear.diagnostics import tolerate
from seehear.settings import data_dir

_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)", re.IGNORECASE)
_MAX_STEM_BYTES = 180
_DRAFT_PREFIX = ".incoming-"
_ABANDONED_SECONDS = 24 * 3600


def uploads_root() -> Path:
    return data_dir().resolve() / "uploads"


def safe_name(name: str) -> str:
    """The last part of the name, in a form that every file system takes."""
    path = PureWindowsPath(_UNSAFE.sub("_", re.split(r"[\\/]", name)[-1]).strip(". ") or "upload")
    stem = path.stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
    return f"{'_' if _WINDOWS_DEVICE.match(stem) else ''}{stem}{path.suffix[:12]}"


@contextmanager
def incoming_file() -> Iterator[Path]:
    """A path to receive into, on the disk where uploads are kept. Whatever is left there is removed."""
    uploads_root().mkdir(parents=True, exist_ok=True, mode=0o700)
    for folder in uploads_root().glob(f"{_DRAFT_PREFIX}*"):
        # A server that was killed in mid-upload could not clear up.
        with tolerate(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
    with TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=uploads_root()) as draft:
        yield Path(draft) / "content"


def keep_upload(received: Path, name: str) -> Path:
    """Move a whole file into place. The same file sent twice is kept once."""
    with received.open("rb") as file:
        target = uploads_root() / hashlib.file_digest(file, "sha256").hexdigest()[:16] / safe_name(name)
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        received.replace(target)
    return target


def is_upload(location: str) -> bool:
    return Path(location).parent.parent == uploads_root() and ".." not in Path(location).parts


def delete_upload(location: str) -> None:
    """Remove seehear's copy. Any other file is left alone."""
    if is_upload(location):
        Path(location).unlink(missing_ok=True)
        with tolerate(OSError):
            Path(location).parent.rmdir()
