"""Reading a journal that grows, at a cost that does not."""

import json
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from seehear.diagnostics import tolerate

Entry = TypeVar("Entry", bound=BaseModel)


class JournalFile:
    """A file of JSON lines that is only appended to. Each line is parsed once, and filed by its `kind`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._reset()

    def read(self, entry_type: type[Entry]) -> Sequence[Entry]:
        """Return the sound entries of one type, oldest first."""
        kind = entry_type.model_fields["kind"].default
        with self._lock:
            self._read_new_lines()
            for record in self._unchecked.pop(kind, ()):
                with tolerate(ValidationError):
                    self._entries[kind].append(entry_type.model_validate(record))
            return self._entries[kind]

    def _reset(self) -> None:
        self._offset = 0
        self._unchecked: defaultdict[str, list[Any]] = defaultdict(list)
        self._entries: defaultdict[str, list[Any]] = defaultdict(list)

    def _read_new_lines(self) -> None:
        try:
            size = self._path.stat().st_size
            if size == self._offset:
                return
            if size < self._offset:
                self._reset()
            with self._path.open("rb") as file:
                file.seek(self._offset)
                *whole, last = file.read().split(b"\n")
        except FileNotFoundError:
            self._reset()
            return
        for line in whole:
            self._file_line(line)
            self._offset += len(line) + 1
        # The last line has no break after it. If it does not parse, its writer may not have finished.
        if self._file_line(last):
            self._offset += len(last)

    def _file_line(self, line: bytes) -> bool:
        with tolerate(ValueError, TypeError, KeyError, RecursionError):
            if line:
                record = json.loads(line)
                self._unchecked[record["kind"]].append(record)
            return True
        return False


@lru_cache(maxsize=512)
def open_journal(path: Path) -> JournalFile:
    """Return this process's one reader of a journal."""
    return JournalFile(path)
