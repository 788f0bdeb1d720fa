"""What the screen tools give to programs. Listing the tools imports this, so it stays light."""

from typing import Literal, NotRequired, TypedDict

from seehear.devices import AudioChoice
from seehear.jobs import JobState
from seehear.ocr.doubts import DoubtData
from seehear.result import MissingPartData, ResultData


class CapturedFrameData(TypedDict):
    index: int
    time: float
    path: str
    unchanged: bool
    text: NotRequired[str]
    doubtful: NotRequired[list[DoubtData]]


class CapturePageData(ResultData):
    manifest: str
    total_frames: int
    read_frames: int
    remaining_frames: int
    frames: list[CapturedFrameData]
    next: str | None
    missing: list[MissingPartData]


class CaptureData(CapturePageData):
    subject: str
    fps: float
    area: list[int]
    sheet: str | None
    notes: list[str]


class WatchEventData(TypedDict):
    number: int
    time: float
    path: str
    box: list[int]
    settled: bool
    note: str
    text: NotRequired[str]
    doubtful: NotRequired[list[DoubtData]]


class WatchSummary(TypedDict):
    id: str
    state: JobState
    reason: str
    region: str
    subject: str
    started_at: str
    seconds: float
    event_count: int
    notes: list[str]


class WatchData(WatchSummary, ResultData):
    events: list[WatchEventData]


class WatchListData(ResultData):
    watches: list[WatchSummary]


class RecordingSummary(TypedDict):
    id: str
    path: str
    title: str
    origin: Literal["screen", "browser"]
    audio: AudioChoice
    state: JobState
    reason: str
    reason_code: str
    started_at: str
    seconds: float
    bytes: int
    notes: list[str]


class RecordingData(RecordingSummary, ResultData):
    missing: list[MissingPartData]


class RecordingListData(ResultData):
    recordings: list[RecordingSummary]
