"""What a job is asked to do, and what a watch sees: the journal entries that are particular to each kind."""

from typing import Literal

from seehear.context import Caller
from seehear.screen.jobs.journal import JournalEntry


class RecordRequest(JournalEntry):
    kind: Literal["record"] = "record"
    region: str
    process: str
    seconds: float
    fps: float
    max_bytes: int
    width: int
    mouse: bool


class WatchRequest(JournalEntry):
    kind: Literal["watch"] = "watch"
    region: str
    process: str
    seconds: float
    interval_seconds: float
    threshold: float
    ocr: bool
    caller: Caller


class WatchEvent(JournalEntry):
    kind: Literal["change"] = "change"
    number: int
    time: float
    """Seconds since the watch began."""
    box: tuple[int, int, int, int]
    """x, y, width and height in the saved frame."""
    settled: bool
    note: str = ""
    text: str | None = None

    @property
    def file(self) -> str:
        return f"{self.number:04}.jpg"
