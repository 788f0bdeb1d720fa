"""A job's folder and journal, from which any process can tell how the job stands."""

import shutil
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, Self, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seehear.diagnostics import tolerate
from seehear.screen.folders import private_folder
from seehear.timecode import clock

State = Literal["running", "finished", "interrupted", "failed"]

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


class Ended(JournalEntry):
    kind: Literal["ended"] = "ended"
    state: State
    reason: str
    code: str = ""


E = TypeVar("E", bound=JournalEntry)


@dataclass(frozen=True)
class ScreenJob:
    """The journal is only ever appended to: Windows cannot replace a file that another process is reading."""

    folder: Path

    @classmethod
    def create(cls, root: Path, prefix: str, request: JournalEntry) -> Self:
        job = cls(private_folder(root, prefix))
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

    def read(self, kind: type[E]) -> list[E]:
        entries = []
        with tolerate(FileNotFoundError):
            for line in self._journal.read_bytes().splitlines():
                with tolerate(ValidationError):
                    entries.append(kind.model_validate_json(line))
        return entries

    def last(self, kind: type[E]) -> E | None:
        return next(reversed(self.read(kind)), None)

    def last_written(self) -> float:
        try:
            return self._journal.stat().st_mtime
        except FileNotFoundError:
            return 0.0

    def lock(self) -> FileLock:
        """Held by the job's process. Unlike a process id, it holds across sandboxes and is never reused."""
        return FileLock(self.folder / "alive.lock")

    def ending(self) -> Ended | None:
        """How the job's process ended, or None while it runs."""
        if ended := self.last(Ended):
            return ended
        if not self.last(Started) and time.time() - self.last_written() < START_SECONDS:
            return None
        try:
            with self.lock().acquire(blocking=False):
                killed = Ended(state="interrupted", reason="its process was killed", at=self.last_written())
                return self.last(Ended) or killed
        except Timeout:
            return None

    def notes(self) -> tuple[str, ...]:
        """The latest things that got in the way, each with its time."""
        return tuple(f"{clock(note.time)} {note.text}" for note in self.read(JournalNote)[-_NOTES_SHOWN:])

    def ask_to_stop(self) -> None:
        (self.folder / "stop").touch()

    def should_stop(self) -> bool:
        return (self.folder / "stop").exists() or not self._journal.exists()

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def local_time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="seconds")
