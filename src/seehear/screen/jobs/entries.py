"""What a job is asked to do, and what a watch sees: the journal entries that are particular to each kind."""

import math
from typing import Literal

from seehear.context import Caller
from seehear.devices import AudioChoice
from seehear.geometry import Rect
from seehear.jobs.journal import JournalEntry
from seehear.ocr.doubts import Doubt


class RecordRequest(JournalEntry):
    kind: Literal["record"] = "record"
    region: str
    seconds: float
    fps: float
    max_bytes: int
    width: int
    mouse: bool
    audio: AudioChoice = "none"
    caller: Caller = Caller()


class UploadRequest(JournalEntry):
    kind: Literal["upload"] = "upload"
    title: str
    audio: AudioChoice = "none"


class UploadChunk(JournalEntry):
    kind: Literal["piece"] = "piece"
    count: int
    total_bytes: int


class WatchRequest(JournalEntry):
    kind: Literal["watch"] = "watch"
    region: str
    seconds: float
    interval_seconds: float
    threshold: float
    ocr: bool
    caller: Caller
    until_text: str = ""
    until_gone: str = ""

    @property
    def max_fps(self) -> int:
        """The frames a second that are worth receiving: enough to see a change settle."""
        return max(math.ceil(1 / self.interval_seconds), 5)


class WatchEvent(JournalEntry):
    kind: Literal["change"] = "change"
    number: int
    time: float
    """Seconds since the watch began."""
    box: Rect
    """x, y, width and height in the saved frame."""
    settled: bool
    note: str = ""
    text: str | None = None
    doubts: tuple[Doubt, ...] = ()
    outcome: str = ""
    """What became of the awaited words, as a phrase. An event that has one is the watch's last."""

    @property
    def file(self) -> str:
        return f"{self.number:04}.jpg"
