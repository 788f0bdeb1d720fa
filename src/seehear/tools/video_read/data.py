"""The shape of `video_read`'s data."""

from typing import Any, Literal, NotRequired, TypedDict

from seehear.ocr.doubts import DoubtData
from seehear.result import MissingPartData, ResultData


class ReadSpanData(TypedDict):
    start: float
    end: float


class ChapterData(ReadSpanData):
    title: str


class OutlineChapterData(TypedDict):
    start: float
    title: str
    summary: str


class OutlineData(TypedDict):
    summary: str
    chapters: list[OutlineChapterData]


class SourceData(TypedDict):
    location: str
    title: str | None
    format: str
    duration_seconds: float
    width: int | None
    height: int | None
    streams: list[dict[str, Any]]
    chapters: list[ChapterData]


class ReadFrameData(TypedDict):
    """`spans` comes with `scenes`, `box` and `crop` with `changes`, `name` with a folder, and the rest with `ocr`."""

    time: float
    path: str
    spans: NotRequired[list[ReadSpanData]]
    box: NotRequired[list[int] | None]
    crop: NotRequired[str | None]
    name: NotRequired[str]
    text: NotRequired[str]
    doubtful: NotRequired[list[DoubtData]]
    appeared: NotRequired[list[str]]
    vanished: NotRequired[list[str]]


class ScreenChangeData(TypedDict):
    time: float
    began: float
    box: list[int]
    settled: bool


class CueData(ReadSpanData):
    text: str


class SubtitleTrackData(TypedDict):
    language: str | None
    origin: str
    title: str | None
    stream: int | None
    path: str | None
    encoding: str | None
    stands_for_speech: bool
    note: str | None
    cues: list[CueData]


class SkippedTrackData(TypedDict):
    name: str
    reason: str


class SpokenWordData(ReadSpanData):
    """`flags` comes with `verbatim`."""

    text: str
    confidence: float | None
    flags: NotRequired[list[str]]


class SpokenTurnData(ReadSpanData):
    speaker: str
    language: str
    text: str
    words: list[SpokenWordData]


class ReadTranscriptData(TypedDict):
    """`vocabulary` holds the terms that the call and the on-screen text added to the setting's.

    `unheard` is where someone speaks and no words could be made out.
    """

    language: str
    languages: list[str]
    model: str
    diarized: bool
    provisional: bool
    estimated_times: bool
    tracks: list[int]
    vocabulary: list[str]
    speakers: dict[str, float]
    other_speaker_count: int | None
    turns: list[SpokenTurnData]
    unheard: list[ReadSpanData]
    srt: str | None


class TimelineEntryData(TypedDict):
    """A frame, with its index in `frames` and what it shows anew, or words that were said after it."""

    kind: Literal["frame", "speech", "subtitle"]
    start: float
    text: str
    frame: NotRequired[int]
    end: NotRequired[float]
    speaker: NotRequired[str]


class VideoReadData(ResultData):
    """All that was read. Only the text is paged. `changes` comes with that mode, and `timeline` with that argument.

    `outline` comes if `transcript_edit` has stored one.
    """

    source: SourceData
    range: ReadSpanData
    frames: list[ReadFrameData]
    sheet: str | None
    cuts: list[float]
    changes: NotRequired[list[ScreenChangeData]]
    subtitles: list[SubtitleTrackData]
    skipped_subtitles: list[SkippedTrackData]
    transcript: ReadTranscriptData | None
    outline: NotRequired[OutlineData]
    timeline: NotRequired[list[TimelineEntryData]]
    missing: list[MissingPartData]
    cursor: str | None
