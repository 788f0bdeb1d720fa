"""The text that was read in pictures, kept by their content."""

import json
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.settings import cache_dir

# The first two characters of a key choose one of 256 folders, so that making room lists few files.
_KEPT_PER_FOLDER = 16


def readings_root() -> Path:
    return cache_dir() / "text"


def stored_reading(key: str) -> str | None:
    """None for a picture that was never read, and for a damaged entry."""
    with tolerate(OSError, ValueError):
        match json.loads(_path(key).read_bytes()):
            case {"version": 1, "text": str(text)}:
                return text
    return None


def store_reading(key: str, text: str) -> None:
    # A full disk costs the cache, not the reading.
    with tolerate(OSError):
        readings_root().mkdir(parents=True, exist_ok=True, mode=0o700)
        folder = write_atomically(_path(key), json.dumps({"version": 1, "text": text})).parent
        for old in sorted(folder.glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)[_KEPT_PER_FOLDER:]:
            old.unlink()


def _path(key: str) -> Path:
    return readings_root() / key[:2] / f"{key}.json"
