"""The keys that a file had while it grew, as a recording does that is read before it ends.

Each is another medium to the cache, and forgetting the file must find them all.
"""

import hashlib
import os
import time
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.settings import cache_dir

_GROWING_SECONDS = 60


def note_key_if_growing(path: Path, key: str) -> None:
    """Remember `key` as one of the file's, if the file was written a moment ago."""
    with tolerate(OSError):
        if time.time() - path.stat().st_mtime < _GROWING_SECONDS:
            _notes_root().mkdir(parents=True, exist_ok=True)
            (_notes_root() / f"{_hash_path(path)}-{key}").touch()


def take_noted_keys(path: Path) -> set[str]:
    """Return the keys that were noted for a file, and forget them."""
    notes = list(_notes_root().glob(f"{_hash_path(path)}-*"))
    for note in notes:
        note.unlink(missing_ok=True)
    return {note.name.partition("-")[2] for note in notes}


def _notes_root() -> Path:
    return cache_dir() / "growing"


def _hash_path(path: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()[:20]
