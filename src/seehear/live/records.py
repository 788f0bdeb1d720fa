"""What a session keeps in its folder: the entries of its journal, and the draft that its process keeps replacing."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ValidationError

from seehear.context import Caller, Progress
from seehear.devices import AudioChoice
from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.jobs.journal import Job, JournalEntry
from seehear.speech.transcript import Word


class ListenRequest(JournalEntry):
    kind: Literal["listen"] = "listen"
    audio: AudioChoice
    language: str
    vocabulary: tuple[str, ...]
    seconds: float
    title: str
    caller: Caller

    @property
    def file(self) -> str:
        return f"{self.title}.mka"


class Awaited(JournalEntry):
    """Words of which `caller` wants to be told, if they are said after `time`."""

    kind: Literal["awaited"] = "awaited"
    words: tuple[str, ...]
    time: float
    caller: Caller


def list_awaited(job: Job) -> list[str]:
    return list({word: None for awaited in job.read(Awaited) for word in awaited.words})


class Said(JournalEntry):
    kind: Literal["said"] = "said"
    number: int
    time: float
    word: str
    text: str
    """The sentences around it, as far as they had been spoken."""


class Delivered(JournalEntry):
    """How far a reader has been given the final words."""

    kind: Literal["delivered"] = "delivered"
    reader: str
    time: float


class Recorded(JournalEntry):
    """The recording is closed. The process goes on until all of it is transcribed."""

    kind: Literal["recorded"] = "recorded"
    seconds: float


@dataclass(frozen=True)
class Utterance:
    """Draft words of one voice, on the recording's timeline."""

    words: tuple[Word, ...]
    language: str
    channel: str
    voice: tuple[float, ...]
    """The sum of its embeddings, weighted by their seconds. Empty without diarization."""


class Draft(BaseModel):
    """What a running session has heard beyond what is stored, and how it fares."""

    key: str = ""
    """The content of the recording whose transcript is stored."""
    final_until: float = 0.0
    utterances: tuple[Utterance, ...] = ()
    """They reach back into the final words, to give an event its sentences."""
    behind: float = 0.0
    """The seconds of sound that have come since the chunk that is being transcribed, if they are many."""
    stage: Progress | None = None
    """What keeps it from transcribing, such as a download."""
    muted_since: float | None = None

    @classmethod
    def load(cls, job: Job) -> "Draft":
        with tolerate(OSError, ValidationError):
            return cls.model_validate_json((job.folder / "draft.json").read_bytes())
        return cls()

    def save(self, job: Job) -> None:
        # Windows cannot replace it while it is read, and the next one follows at once.
        with tolerate(PermissionError):
            write_atomically(job.folder / "draft.json", self.model_dump_json(exclude_defaults=True), private=True)

    @staticmethod
    def delete(job: Job) -> None:
        with tolerate(OSError):
            (job.folder / "draft.json").unlink(missing_ok=True)
