"""The shape of `video_export`'s data."""

from typing import NotRequired, TypedDict

from seehear.result import MissingPartData, ResultData


class ExportedFileData(TypedDict):
    source: str
    path: str
    bytes: int
    new: bool
    """False if an earlier call saved it."""


class FailedFileData(TypedDict):
    source: str
    code: str
    reason: str


class KeptData(TypedDict):
    path: str
    start: float
    end: float


class VideoExportData(ResultData):
    """The file, which lasts `seconds` and holds the stretches in `kept`. `start` and `end` are its first part's.

    Of a folder: `path` is where its `files` are, and the times are 0.
    """

    path: str
    start: float
    end: float
    seconds: float
    kept: list[KeptData]
    removed_seconds: float
    format: str
    bytes: int
    missing: list[MissingPartData]
    text: NotRequired[str]
    """The words that `quote` matched."""
    cues: NotRequired[int]
    slides: NotRequired[int]
    files: NotRequired[list[ExportedFileData]]
    failed: NotRequired[list[FailedFileData]]
