"""Results kept in a medium's cache folder. One that is damaged, or whose files are, counts as absent."""

import hashlib
import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from seehear.files import write_atomically
from seehear.store.artifacts import artifact_dir

T = TypeVar("T")

# Raise it when the same request would give another result.
_VERSION = 1


class CacheEntry(Generic[T]):
    """The place of one result, which `request` names."""

    def __init__(self, media_key: str, kind: type[T], *request: object) -> None:
        self.folder = artifact_dir(media_key)
        # Results hold absolute paths, so those of a home that has moved are not used.
        self.name = hashlib.sha256(ascii((_VERSION, str(self.folder), request)).encode()).hexdigest()[:10]
        self._path = self.folder / "results" / f"{self.name}.json"
        self._kind: Any = kind

    def load(self) -> T | None:
        with suppress(OSError, ValueError, TypeError, RecursionError):
            head, body = self._path.read_bytes().split(b"\n", 1)
            checksum, files = json.loads(head)
            if checksum == zlib.crc32(body) and all(_checksum(Path(path)) == known for path, known in files):
                value: T = _adapter(self._kind).validate_json(body)
                return value
        return None

    def save(self, value: T, files: Iterable[Path] = ()) -> T:
        """Keep `value` for as long as `files` stay as they are."""
        body = _adapter(self._kind).dump_json(value)
        head = json.dumps([zlib.crc32(body), [(str(path), _checksum(path)) for path in files]])
        write_atomically(self._path, head.encode() + b"\n" + body)
        return value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
