"""The SHA-256 of a whole file, worked out beside other work since a large file takes long."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.store.identity import file_signature

_CHUNK_BYTES = 4 * 1024**2


class Checksum:
    """A file's hash in the making. `sha256` is None until the whole file is read, and stays so if it cannot be."""

    def __init__(self, path: Path, known: str | None) -> None:
        self.sha256 = known
        self._path = path
        self._size = path.stat().st_size
        self._done = 0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def _read(self) -> None:
        digest = hashlib.sha256()
        with tolerate(OSError), self._path.open("rb") as file:
            while not (self.sha256 or self._stopping.is_set()):
                if not (chunk := file.read(_CHUNK_BYTES)):
                    self.sha256 = digest.hexdigest()
                    return
                digest.update(chunk)
                self._done += len(chunk)

    def wait(self, seconds: float) -> bool:
        """Wait for up to `seconds`, and return whether the reading has ended."""
        self._thread.join(seconds)
        if reading := self._thread.is_alive():
            current_call().progress("Hashing the file", self._done, self._size)
        return not reading

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()


@contextmanager
def hash_in_background(source: Source) -> Iterator[Checksum]:
    """Hash a medium's file while the block runs, unless an earlier call has."""
    # A site's video has one key for its audio alone and for the whole, which are two files.
    entry = CacheEntry(source.key, str, "sha256", file_signature(source.path))
    checksum = Checksum(source.path, known := entry.load())
    try:
        yield checksum
    finally:
        checksum.stop()
        if checksum.sha256 and not known:
            entry.save(checksum.sha256)
