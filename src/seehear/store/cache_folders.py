"""The cache's folders: one for each medium or download, evicted by bytes and spared while in use."""

import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from seehear.context import current_settings
from seehear.diagnostics import tolerate
from seehear.settings import cache_dir
from seehear.store.locks import named_lock

# An agent may still open a path that it was given this long ago.
_RECENT_SECONDS = 30 * 60
# Measuring the cache costs time in proportion to its size, so it is not done for every new folder.
_SECONDS_BETWEEN_EVICTIONS = 60
# A marker outlives a killed process, whose id is used again sooner or later.
_MARKER_SECONDS = 24 * 3600
_MARKER = ".in-use-"
_LOCK = "cache"


class _Leases:
    """The folders that this process's running calls use. Each holds a marker that other processes can see."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running_calls = 0
        self._markers: set[Path] = set()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            self._running_calls += 1
        try:
            yield
        finally:
            with self._lock:
                self._running_calls -= 1
                while self._markers and not self._running_calls:
                    with tolerate(OSError):
                        self._markers.pop().unlink(missing_ok=True)

    def take(self, folder: Path) -> None:
        marker = folder / f"{_MARKER}{os.getpid()}"
        with self._lock:
            if self._running_calls and not marker.exists():
                with named_lock(_LOCK):
                    folder.mkdir(parents=True, exist_ok=True)
                    marker.touch()
                self._markers.add(marker)


_leases = _Leases()
leasing_folders = _leases.held
"""Spare the folders that are used within the block from eviction and from `cache clear`, until it ends."""


def media_root() -> Path:
    return cache_dir() / "media"


def media_folder(key: str) -> Path:
    """Return the folder for a medium's frames, sheets and cached results, and mark it as in use."""
    folder = media_root() / key
    is_new = not folder.exists()
    use_folder(folder)
    if is_new and _eviction_is_due():
        settings = current_settings()
        evict(media_root(), settings.cache_mb * 1e6, max_folders=settings.cached_media)
    return folder


def playable_copy(key: str) -> Path:
    """Return where a medium's copy for browsers is, if one was made."""
    return media_root() / key / "playable.mp4"


def use_folder(folder: Path) -> Path:
    """Create a folder of the cache if need be, and mark it as just used."""
    # Whoever must write there meets the same error. Others can read on a full disk.
    with tolerate(OSError):
        _leases.take(folder)
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
    return folder


def evict(root: Path, max_bytes: float, *, max_folders: int = 0) -> None:
    """Delete the least recently used folders of `root` beyond the limits, but none that was just used."""
    folders = []
    for folder in root.glob("*/"):
        with tolerate(FileNotFoundError):
            folders.append((folder.stat().st_mtime, folder))
    total = 0
    for count, (used, folder) in enumerate(sorted(folders, reverse=True), 1):
        total += folder_bytes(folder)
        if (total > max_bytes or 0 < max_folders < count) and time.time() - used > _RECENT_SECONDS:
            delete_unless_in_use(folder)


def delete_unless_in_use(folder: Path) -> bool:
    """Delete a folder of the cache, and return False if a running call uses it."""
    with _cache_lock():
        if _is_in_use(folder):
            return False
        shutil.rmtree(folder, ignore_errors=True)
    return True


def delete_media_folder(key: str) -> None:
    """Delete all that is cached of a medium, in use or not, because the user wants it forgotten."""
    shutil.rmtree(media_root() / key, ignore_errors=True)


def clear_cache_folders() -> int:
    """Delete the whole cache but what running calls use, and return how many folders that spared."""
    spared = 0
    for kind in cache_dir().glob("*"):
        for path in kind.glob("*") if kind.is_dir() else [kind]:
            if path.is_dir():
                spared += not delete_unless_in_use(path)
            else:
                with tolerate(OSError):
                    path.unlink()
    return spared


def folder_bytes(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with tolerate(OSError):
            total += path.stat().st_size if path.is_file() else 0
    return total


@contextmanager
def _cache_lock() -> Iterator[None]:
    """Hold the cache's lock if it can be had. A full disk may refuse even its empty file, and must be cleared."""
    with ExitStack() as stack:
        with tolerate(OSError):
            stack.enter_context(named_lock(_LOCK))
        yield


def _is_in_use(folder: Path) -> bool:
    import psutil

    for marker in folder.glob(f"{_MARKER}*"):
        with tolerate(OSError, ValueError):
            is_fresh = time.time() - marker.stat().st_mtime < _MARKER_SECONDS
            if is_fresh and psutil.pid_exists(int(marker.name.removeprefix(_MARKER))):
                return True
    return False


def _eviction_is_due() -> bool:
    stamp = cache_dir() / "last-eviction"
    if stamp.exists() and abs(time.time() - stamp.stat().st_mtime) < _SECONDS_BETWEEN_EVICTIONS:
        return False
    with tolerate(OSError):
        stamp.touch()
    return True
