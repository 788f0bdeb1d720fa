"""The SHA-256 of a whole file, worked out beside other work since a large file takes long."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate

_CHUNK_BYTES = 4 * 1024**2


class Checksum:
    """`sha256` is None until the whole file is read, and stays so if it cannot be."""

    def __init__(self, path: Path) -> None:
        self.sha256: str | None = None
        self._path, self._size, self._done = path, path.stat().st_size, 0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def _read(self) -> None:
        digest = hashlib.sha256()
        with tolerate(OSError), self._path.open("rb") as file:
            while not self._stopping.is_set():
                if not (chunk := file.read(_CHUNK_BYTES)):
                    self.sha256 = digest.hexdigest()
                    return
                digest.update(chunk)
                self._done += len(chunk)

    def wait(self, seconds: float) -> bool:
        """Whether the reading has ended by then."""
        self._thread.join(seconds)
        if reading := self._thread.is_alive():
            current_call().progress("Hashing the file", self._done, self._size)
        return not reading

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()


@contextmanager
def hashing(path: Path) -> Iterator[Checksum]:
    checksum = Checksum(path)
    try:
        yield checksum
    finally:
        checksum.stop()
