"""The one cache of results, with one rule for keys, versions and damage."""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.store.cache_folders import media_folder
from seehear.store.locks import named_lock

T = TypeVar("T")


class CacheEntry(Generic[T]):
    """The place of one cached value. One that is damaged, or whose files have changed, counts as absent.

    Args:
        owner: The key of the medium that the value comes from, so that forgetting the medium deletes it. A value
            that belongs to no medium takes a name of its own kind, such as `searches`.
        kind: The value's type: anything that pydantic can write as JSON.
        request: All that the value depends on.
        version: Raise it when the same request would give another value.
    """

    def __init__(self, owner: str, kind: type[T], *request: object, version: int = 1) -> None:
        self.folder = media_folder(owner)
        # Values hold absolute paths, so those of a home that has moved are not used.
        self.name = hashlib.sha256(ascii((version, str(self.folder), request)).encode()).hexdigest()[:12]
        self._path = self.folder / "results" / f"{self.name}.json"
        self._kind: Any = kind

    def load(self) -> T | None:
        """Return the value, or None if there is no sound one."""
        if not self._path.exists():
            return None
        with tolerate(OSError, ValueError, TypeError, RecursionError):
            head, body = self._path.read_bytes().split(b"\n", 1)
            checksum, files = json.loads(head)
            if checksum != zlib.crc32(body) or any(_checksum(Path(path)) != known for path, known in files):
                raise ValueError(f"{self._path} or one of its files has changed")
            value: T = _adapter(self._kind).validate_json(body)
            return value
        return None

    def save(self, value: T, files: Iterable[Path] = ()) -> T:
        """Keep `value` for as long as `files` stay as they are, and return it. A full disk costs only the entry."""
        with tolerate(OSError, ValueError):
            body = _adapter(self._kind).dump_json(value)
            head = json.dumps([zlib.crc32(body), [(str(path), _checksum(path)) for path in files]])
            write_atomically(self._path, head.encode() + b"\n" + body, private=True)
        return value

    def lock(self, while_waiting: Callable[[], object] | None = None) -> AbstractContextManager[None]:
        """Hold the entry's lock, so that a second process waits for the value and does not compute it too."""
        return named_lock(f"entry-{self.name}", while_waiting)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
