"""A job's folder and journal, from which any process can tell how the job stands."""

import json
import re
import secrets
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seehear.diagnostics import tolerate
from seehear.jobs import JobState
from seehear.result import MissingPart
from seehear.store.locks import lock_path
from seehear.timecode import clock

START_SECONDS = 60
"""How long a job may take to start before it counts as dead."""
STOPPED = "it was stopped"
_NOTES_SHOWN = 10


class JournalEntry(BaseModel):
    """One line of a journal. `kind` tells the subclasses apart."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    version: Literal[1] = 1
    at: float = Field(default_factory=time.time)


class Started(JournalEntry):
    kind: Literal["started"] = "started"
    subject: str
    pid: int


class JournalNote(JournalEntry):
    kind: Literal["note"] = "note"
    time: float
    text: str
    missing_part: str | None = None
    """The part of the recording that is missing from here on, if one is."""


class Ended(JournalEntry):
    kind: Literal["ended"] = "ended"
    state: JobState
    reason: str
    code: str = ""


E = TypeVar("E", bound=JournalEntry)


@dataclass(frozen=True)
class Job:
    """A job's folder. Its journal is only appended to: Windows cannot replace a file that is being read."""

    folder: Path

    @classmethod
    def create(cls, root: Path, prefix: str, request: JournalEntry) -> Self:
        job = cls(create_private_folder(root, prefix))
        try:
            job._journal.touch(mode=0o600)
            job.write(request)
        except OSError:
            job.delete()
            raise
        return job

    @classmethod
    def all_in(cls, root: Path) -> list[Self]:
        return [cls(journal.parent) for journal in root.glob("*/journal.jsonl")]

    @classmethod
    def find(cls, root: Path, job_id: str) -> Self | None:
        """Return the job with an id that a caller gave, which cannot lead out of `root`."""
        name = job_id.strip()
        job = cls(root / name)
        return job if re.fullmatch(r"[\w-]{1,64}", name) and job._journal.is_file() else None

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def log(self) -> Path:
        return self.folder / "errors.log"

    @property
    def _journal(self) -> Path:
        return self.folder / "journal.jsonl"

    def write(self, entry: JournalEntry) -> None:
        with self._journal.open("ab") as file:
            # The break comes first, so that a line torn by a crash does not spoil the next.
            file.write(b"\n" + entry.model_dump_json().encode())

    def read(self, kind: type[E]) -> Sequence[E]:
        return open_journal(self._journal).read(kind)

    def last(self, kind: type[E]) -> E | None:
        return next(reversed(self.read(kind)), None)

    def last_written(self) -> float:
        try:
            return self._journal.stat().st_mtime
        except FileNotFoundError:
            return 0.0

    def lock(self) -> FileLock:
        """Return the lock that the job's process holds. Unlike a process id, it is seen across sandboxes."""
        path = lock_path(self.id)
        path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(path)

    def ending(self) -> Ended | None:
        """Return how the job's process ended, or None while it runs."""
        if ended := self.last(Ended):
            return ended
        if not self.last(Started) and time.time() - self.last_written() < START_SECONDS:
            return None
        try:
            with self.lock().acquire(blocking=False):
                reason = "its process was killed"
                killed = Ended(state="interrupted", reason=reason, code="killed", at=self.last_written())
                return self.last(Ended) or killed
        except Timeout:
            return None

    def notes(self) -> tuple[str, ...]:
        """Return the latest things that got in the way, each with its time."""
        return tuple(f"{clock(note.time)} {note.text}" for note in self.read(JournalNote)[-_NOTES_SHOWN:])

    def missing_parts(self) -> tuple[MissingPart, ...]:
        """Return each part that fell out, with the first time that it did."""
        first = {note.missing_part: note for note in reversed(self.read(JournalNote)) if note.missing_part}
        return tuple(MissingPart(part, f"At {clock(note.time)}: {note.text}") for part, note in first.items())

    def ask_to_stop(self) -> None:
        (self.folder / "stop").touch()

    def should_stop(self) -> bool:
        return (self.folder / "stop").exists() or not self._journal.exists()

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        # No id is used again, so nobody can be let in twice by this.
        with tolerate(OSError):
            lock_path(self.id).unlink(missing_ok=True)


def create_private_folder(root: Path, prefix: str) -> Path:
    """Create a folder that only the user can read, named so that it sorts by age."""
    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    while True:
        folder = root / f"{prefix}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        with tolerate(FileExistsError):
            folder.mkdir(mode=0o700)
            return folder


def format_local_time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="seconds")


class JournalFile:
    """A file of JSON lines that is only appended to. Each line is parsed once, so reading it again costs little."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._reset()

    def read(self, entry_type: type[E]) -> Sequence[E]:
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
