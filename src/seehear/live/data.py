"""What `live_listen` gives to programs. Listing the tools imports this, so it stays light."""

from typing import TypedDict

from seehear.devices import AudioChoice
from seehear.jobs import JobState
from seehear.result import MissingPartData, ResultData


class LiveTurnData(TypedDict):
    start: float
    end: float
    speaker: str
    text: str
    final: bool


class LiveEventData(TypedDict):
    time: float
    word: str
    text: str


class LiveSummary(TypedDict):
    id: str
    path: str
    title: str
    audio: AudioChoice
    state: JobState
    recording: bool
    """False also while a session that was stopped transcribes the rest."""
    reason: str
    started_at: str
    seconds: float
    words: list[str]
    behind_seconds: float
    muted: bool
    notes: list[str]
    missing: list[MissingPartData]


class LiveData(LiveSummary, ResultData):
    turns: list[LiveTurnData]
    events: list[LiveEventData]
