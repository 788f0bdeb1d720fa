# The tools with actions, as type checkers see them. Written by `python -m scripts.reference`.
from os import PathLike
from typing import Literal, overload

from seehear.live.data import LiveData
from seehear.result import Result
from seehear.screen.data import RecordingData, RecordingListData, WatchData, WatchListData
from seehear.tools.session_replay.data import (
    ConversationExportData,
    ConversationSearchData,
    PackImportData,
    SessionListData,
    TimelineData,
)
from seehear.tools.transcript_edit.data import (
    Change,
    CorrectionsData,
    CuesData,
    EditsData,
    TranslationData,
    VoicesData,
    WrittenChapter,
)
from seehear.tools.video_reader_setup import SetupData

@overload
def live_listen(
    action: Literal["start"],
    audio: Literal["microphone", "system", "both"] = ...,
    words: list[str] | None = ...,
    language: str = ...,
    vocabulary: list[str] | None = ...,
    max_minutes: float = ...,
    foreground: bool = ...,
) -> Result[LiveData]: ...
@overload
def live_listen(action: Literal["wait"], id: str | None = ..., words: list[str] | None = ...) -> Result[LiveData]: ...
@overload
def live_listen(action: Literal["read"], id: str | None = ..., last: float | str | None = ...) -> Result[LiveData]: ...
@overload
def live_listen(action: Literal["status"], id: str | None = ...) -> Result[LiveData]: ...
@overload
def live_listen(action: Literal["stop"], id: str | None = ...) -> Result[LiveData]: ...
@overload
def screen_record(
    action: Literal["start"],
    seconds: float = ...,
    fps: float = ...,
    region: str = ...,
    max_mb: float = ...,
    width: int = ...,
    mouse: bool = ...,
    audio: Literal["none", "microphone", "system", "both"] = ...,
) -> Result[RecordingData]: ...
@overload
def screen_record(action: Literal["status"], id: str | None = ...) -> Result[RecordingData | RecordingListData]: ...
@overload
def screen_record(action: Literal["stop"], id: str | None = ...) -> Result[RecordingData]: ...
@overload
def screen_watch(
    action: Literal["start"],
    region: str = ...,
    interval_ms: int | None = ...,
    threshold: float = ...,
    max_minutes: float = ...,
    ocr: bool = ...,
    until_text: str = ...,
    until_gone: str = ...,
) -> Result[WatchData]: ...
@overload
def screen_watch(action: Literal["wait"], id: str | None = ..., ocr: bool = ...) -> Result[WatchData]: ...
@overload
def screen_watch(
    action: Literal["status"], id: str | None = ..., offset: int = ...
) -> Result[WatchData | WatchListData]: ...
@overload
def screen_watch(action: Literal["stop"], id: str | None = ...) -> Result[WatchData]: ...
@overload
def session_replay(
    action: Literal["list"] = ...,
    query: str = ...,
    host: Literal["dsh", "claude", "codex", "gemini", "opencode", "pack"] | None = ...,
    offset: int = ...,
    limit: int | None = ...,
) -> Result[SessionListData]: ...
@overload
def session_replay(
    action: Literal["search"],
    query: str,
    host: Literal["dsh", "claude", "codex", "gemini", "opencode", "pack"] | None = ...,
    offset: int = ...,
    limit: int | None = ...,
) -> Result[ConversationSearchData]: ...
@overload
def session_replay(
    action: Literal["show"],
    id: str | PathLike[str],
    query: str = ...,
    kinds: list[Literal["user", "assistant", "tool", "result", "error", "context"]] | None = ...,
    offset: int = ...,
    limit: int | None = ...,
    cursor: int = ...,
    paired: bool = ...,
    highlight: str = ...,
) -> Result[TimelineData]: ...
@overload
def session_replay(
    action: Literal["export"],
    id: str | PathLike[str],
    format: Literal["pack", "html", "md"] | None = ...,
    out: str | PathLike[str] | None = ...,
    notes: str = ...,
    redact: bool = ...,
    images: bool | None = ...,
    overwrite: bool = ...,
) -> Result[ConversationExportData]: ...
@overload
def session_replay(action: Literal["import"], id: str | PathLike[str]) -> Result[PackImportData]: ...
@overload
def transcript_edit(
    action: Literal["name"], path: str | PathLike[str], speaker: str, name: str, remember: bool = ...
) -> Result[EditsData]: ...
@overload
def transcript_edit(
    action: Literal["correct"],
    path: str | PathLike[str],
    old: str | None = ...,
    new: str | None = ...,
    at: float | str | None = ...,
    changes: list[Change] | None = ...,
    dry_run: bool = ...,
) -> Result[CorrectionsData]: ...
@overload
def transcript_edit(
    action: Literal["assign"],
    path: str | PathLike[str],
    speaker: str,
    start: float | str | None = ...,
    end: float | str | None = ...,
    old: str | None = ...,
) -> Result[EditsData]: ...
@overload
def transcript_edit(
    action: Literal["outline"],
    path: str | PathLike[str],
    summary: str | None = ...,
    chapters: list[WrittenChapter] | None = ...,
) -> Result[EditsData]: ...
@overload
def transcript_edit(
    action: Literal["cues"],
    path: str | PathLike[str],
    language: str | None = ...,
    words: str | None = ...,
    offset: int = ...,
) -> Result[CuesData]: ...
@overload
def transcript_edit(
    action: Literal["translate"], path: str | PathLike[str], language: str, lines: dict[int, str | None]
) -> Result[TranslationData]: ...
@overload
def transcript_edit(action: Literal["list"], path: str | PathLike[str], offset: int = ...) -> Result[EditsData]: ...
@overload
def transcript_edit(action: Literal["undo"], path: str | PathLike[str], id: int = ...) -> Result[EditsData]: ...
@overload
def transcript_edit(action: Literal["redo"], path: str | PathLike[str], id: int = ...) -> Result[EditsData]: ...
@overload
def transcript_edit(action: Literal["voices"], forget: str | None = ..., offset: int = ...) -> Result[VoicesData]: ...
@overload
def video_reader_setup(
    action: Literal["status"] = ...,
    components: list[
        Literal["all", "speech", "segmentation", "voices", "events", "embedding", "reranker", "pictures"]
    ] = ...,
) -> Result[SetupData]: ...
@overload
def video_reader_setup(
    action: Literal["install"],
    components: list[
        Literal["all", "speech", "segmentation", "voices", "events", "embedding", "reranker", "pictures"]
    ] = ...,
    mirror: str = ...,
) -> Result[SetupData]: ...
